//===- Candidates.h - Finding the fastest of several schedules --*- C++ -*-===//

#ifndef SCHED_RUN_CANDIDATES_H
#define SCHED_RUN_CANDIDATES_H

#include "Options.h"

#include <functional>

namespace mlir::sched::runtime {

/// Checks and times each library in the directory `options.program`, which
/// `sched-compile --emit=candidates` made, and returns the fastest one's
/// script. `run` does what sched-run would, and returns its exit code.
std::string pickCandidate(const Options &options,
                          const std::function<int(const Options &)> &run);

} // namespace mlir::sched::runtime

#endif // SCHED_RUN_CANDIDATES_H
