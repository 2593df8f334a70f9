//===- AutoSchedule.h - The default scheduler -------------------*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_AUTOSCHEDULE_H
#define SCHED_TRANSFORMS_AUTOSCHEDULE_H

#include "Target/Target.h"
#include "Transforms/Schedule.h"

#include <map>

namespace mlir::sched {

/// A number that the default scheduler picks by a rule of thumb. Any positive
/// value gives a right schedule or a refusal, so a tuner may try others.
struct Choice {
  std::string name;
  int64_t value;
  /// Other values that are worth trying.
  SmallVector<int64_t> alternatives;
};

struct SchedulerOptions {
  /// Says in a remark what was decided for each variant, and why.
  bool explain = false;
  /// Values to use for the choices of these names.
  std::map<std::string, int64_t, std::less<>> overrides = {};
  /// If not null, receives each choice that is made.
  SmallVectorImpl<Choice> *choices = nullptr;
  /// If not null, receives each step that is taken.
  Script *script = nullptr;
};

/// What a run of `sched-auto-schedule` did.
struct SchedulerReport {
  std::string script;
  SmallVector<Choice, 0> choices;
};

/// Whether anything in `kernel` has been scheduled or specialized.
bool isScheduled(KernelOp kernel);

/// Schedules `kernel` for `target`, with primitives alone. It gains variants
/// for dense tensors and for classes of its dynamic sizes.
LogicalResult autoSchedule(RewriterBase &rewriter, KernelOp kernel,
                           const Target &target,
                           const SchedulerOptions &options = {});

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_AUTOSCHEDULE_H
