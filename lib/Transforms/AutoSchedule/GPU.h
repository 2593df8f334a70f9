//===- GPU.h - Rules of thumb that the GPU schedulers share -----*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_H
#define SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_H

#include "Planner.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::sched {

/// Small enough for blocks to overlap on a multiprocessor, and large enough
/// that starting them is no limit.
constexpr int64_t kBlockThreads = 256;
/// What memory delivers at a time, and what the cache keeps together.
constexpr int64_t kSectorBytes = 32, kLineBytes = 128;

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

/// The lanes for tiles with an origin. Weights are then loaded one by one, each
/// a vector from the next thread's, which is too far for narrow elements.
inline int64_t getOriginLanes(const Phase &phase, const Target &target,
                              bool hasWeights) {
  int64_t wide = getWidestLanes(phase, target);
  return hasWeights && wide > 4 ? wide / 2 : wide;
}

/// Whether `stage` has no computed index, which would rule out an origin.
inline bool readsAtAxes(StageOp stage) {
  return llvm::all_of(stage.getReads(), [](ReadOp read) {
    return llvm::all_of(read.getIndices(), isAxis);
  });
}

/// Whether `read` is its stage's only read of an input, is unconditional, and
/// has a whole axis of its own for each dimension.
bool isPlainRead(ReadOp read, IndexAlgebra &algebra);

/// Loads what `readers` read of `tensor` into registers, with the loops of
/// `leader`, at the start of the loop over `at`.
inline void prefetch(Planner &planner, Value tensor, ArrayRef<StageOp> readers,
                     StageOp leader, Value at) {
  StageOp copy = planner.cacheRead(tensor, readers);
  planner.follow(copy, leader);
  planner.computeAt(copy, readers.front(), at);
}

/// Takes a large window through tiles in workgroup memory, if that suits it.
bool scheduleGPUWindowTiles(Planner &planner, const Phase &phase);

/// Loads the inputs that have an element for each point of `root` before it
/// stores anything, so that the loads are in flight together.
void prefetchInputs(Planner &planner, StageOp root, Value at);

/// Schedules a phase without reductions so that threads follow its result.
void scheduleGPUCopy(Planner &planner, const Phase &phase);

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPU_H
