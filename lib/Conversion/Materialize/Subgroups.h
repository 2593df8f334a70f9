//===- Subgroups.h - Launches that suit any subgroup ------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_SUBGROUPS_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_SUBGROUPS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::sched {

/// Frees a finished launch from what only CUDA promises: that a subgroup is a
/// known number of consecutive threads, and that a block may be deep. A shuffle
/// that reaches past the device's subgroup goes through `allocateScratch()`,
/// which is workgroup memory with an i32 for each thread.
void fitThreadsToAnyDevice(gpu::LaunchOp launch,
                           function_ref<Value()> allocateScratch);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_SUBGROUPS_H
