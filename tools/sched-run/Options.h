//===- Options.h - The command line of sched-run ----------------*- C++ -*-===//

#ifndef SCHED_RUN_OPTIONS_H
#define SCHED_RUN_OPTIONS_H

#include "Array.h"

#include <chrono>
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

/// A value that random elements take, and how often compared with the others.
struct WeightedValue {
  std::string text;
  int64_t weight;
};

struct Options {
  static Options parse(std::span<const std::string> arguments);
  static const char *getUsage();

  bool help = false;
  bool listDevices = false;
  /// IR or a library; "-" is standard input.
  std::string program;
  /// A file of command lines, to run in place of a program.
  std::optional<std::string> batch;
  std::optional<std::string> target;
  std::string device;
  std::optional<std::string> entry;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<Shape> shapes;
  std::vector<std::vector<WeightedValue>> values;
  int64_t seed = 0;
  Placement placement;
  bool check = false;
  std::optional<std::string> reference;
  bool benchmark = false;
  std::chrono::milliseconds measuringTime{200};
  std::vector<std::string> compilerFlags;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_OPTIONS_H
