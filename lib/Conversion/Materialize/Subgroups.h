//===- Subgroups.h - Launches that suit any subgroup ------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_SUBGROUPS_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_SUBGROUPS_H

#include "Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::sched {

/// Frees a finished launch from what only CUDA promises: that a subgroup is a
/// known number of consecutive threads, and that a block may be deep. On
/// Vulkan, a shuffle that reaches past the device's subgroup goes through
/// `allocateScratch()`, which is workgroup memory with an i32 for each thread.
/// OpenCL tells each kernel's width, so its launcher refuses one too narrow.
void fitThreadsToAnyDevice(gpu::LaunchOp launch, const Target &target,
                           function_ref<Value()> allocateScratch);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_SUBGROUPS_H
