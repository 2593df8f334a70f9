//===- Passes.h - Passes that schedule kernels ------------------*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_PASSES_H
#define SCHED_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::sched {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Transforms/Passes.h.inc"

struct SchedulerReport;

/// A pass that also fills `report`, unless that is null.
std::unique_ptr<Pass> createAutoSchedule(AutoScheduleOptions options,
                                         SchedulerReport *report);

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_PASSES_H
