//===- GPU.h - Rules of thumb that the GPU schedulers share -----*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_H
#define SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_H

#include "Planner.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::sched {

/// Small enough for blocks to overlap on a multiprocessor, and large enough
/// that starting them is no limit.
constexpr int64_t kBlockThreads = 256;

/// The threads that the device can hold at once, given modest registers.
inline int64_t getThreadsToFill(const Target &target) {
  return target.cores * 2 * target.maxThreads;
}

/// The lanes of the widest access that all of the phase's tensors allow.
inline int64_t getWidestLanes(const Phase &phase, const Target &target) {
  return phase.isDense
             ? std::max<int64_t>(target.vectorBytes / phase.widestBytes, 1)
             : 1;
}

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_H
