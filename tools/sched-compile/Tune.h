//===- Tune.h - A search over the default scheduler's choices ---*- C++ -*-===//

#ifndef SCHED_TOOLS_SCHEDCOMPILE_TUNE_H
#define SCHED_TOOLS_SCHEDCOMPILE_TUNE_H

#include "Transforms/AutoSchedule.h"

namespace mlir::sched {

/// Overrides of the scheduler's choices, such as `threads=128`.
using Overrides = ArrayRef<std::string>;

struct Tuner {
  /// Writes the candidates, as `N.so` and `N.mlir`, and `reference.so` to
  /// `directory`, which must be new or empty. Candidate 0 is the default.
  LogicalResult writeCandidates(StringRef directory) const;

  /// Has the program `runner`, with `flags`, time the candidates, and returns
  /// the script of the fastest.
  FailureOr<std::string> tune(StringRef runner,
                              ArrayRef<std::string> flags) const;

  MLIRContext *context;
  /// The most candidates to build.
  unsigned limit;
  /// What the user has fixed.
  Overrides fixed;
  function_ref<FailureOr<SchedulerReport>(Overrides)> schedule;
  function_ref<FailureOr<std::string>(Overrides)> buildLibrary;
  function_ref<FailureOr<std::string>()> buildReference;
};

} // namespace mlir::sched

#endif // SCHED_TOOLS_SCHEDCOMPILE_TUNE_H
