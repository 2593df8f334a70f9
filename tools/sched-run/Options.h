//===- Options.h - The command line of sched-run ----------------*- C++ -*-===//

#ifndef SCHED_RUN_OPTIONS_H
#define SCHED_RUN_OPTIONS_H

#include "Array.h"

#include <optional>
#include <span>

namespace mlir::sched::runtime {

/// How inputs are placed in memory, in elements.
struct Placement {
  /// The gap after each row of the last dimension.
  int64_t rowPadding = 0;
  /// The distance from an aligned address to the first element.
  int64_t offset = 0;
};

struct Options {
  static Options parse(std::span<char *> arguments);
  static const char *getUsage();

  bool help = false;
  /// IR or a library; "-" is standard input.
  std::string program;
  std::optional<std::string> target;
  std::optional<std::string> entry;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Shape> shapes;
  int64_t seed = 0;
  Placement placement;
  bool check = false;
  std::optional<std::string> reference;
  bool benchmark = false;
  std::vector<std::string> compilerFlags;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_OPTIONS_H
