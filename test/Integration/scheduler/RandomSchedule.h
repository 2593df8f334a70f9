//===- RandomSchedule.h - Random legal edits to a schedule ------*- C++ -*-===//

#ifndef SCHED_TEST_RANDOMSCHEDULE_H
#define SCHED_TEST_RANDOMSCHEDULE_H

#include "Dialect/Sched/SchedOps.h"
#include "Target/Target.h"

namespace mlir::sched {

/// Tries a few related primitives, picked by `seed`, on one of `kernels`, and
/// adds those that are not refused to `log`. A new variant takes the place of
/// its kernel. Fails if a primitive leaves invalid IR, or refuses without a
/// reason or after an edit.
LogicalResult takeRandomStep(MutableArrayRef<KernelOp> kernels,
                             const Target &target, uint64_t seed,
                             SmallVectorImpl<std::string> &log);

} // namespace mlir::sched

#endif // SCHED_TEST_RANDOMSCHEDULE_H
