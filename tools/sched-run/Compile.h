//===- Compile.h - From the command line to open libraries ------*- C++ -*-===//

#ifndef SCHED_RUN_COMPILE_H
#define SCHED_RUN_COMPILE_H

#include "Loader.h"
#include "Options.h"

namespace mlir::sched::runtime {

struct Program {
  /// Opens the libraries that `options` names, or has sched-compile make them.
  static Program load(const Options &options);

  Entry entry;
  /// The unscheduled function, under `--check`.
  std::optional<Entry> reference;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_COMPILE_H
