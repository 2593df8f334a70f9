//===- GPUTiling.h - The numbers of a reduction's schedule ------*- C++ -*-===//
//
// Rows and columns share one loop nest and differ in its numbers: how many
// lanes, threads and blocks go along the outputs, and how many along the
// reduced axes. Neighbouring threads always follow the input's memory.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPUTILING_H
#define SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPUTILING_H

#include "GPU.h"

namespace mlir::sched {

struct GPUTiling {
  /// For several passes over elements that are loaded once, if they fit.
  static std::optional<GPUTiling> planResident(Planner &planner,
                                               const Phase &phase);
  /// For passes that each load the elements.
  static GPUTiling planStreaming(Planner &planner, const Phase &phase);

  int64_t getBlockSize() const {
    return outputThreads * threads * batchThreads.value_or(1);
  }
  int64_t getOutputsPerBlock() const {
    return outputRepeats * outputThreads * outputLanes *
           batchThreads.value_or(1);
  }
  /// The blocks that the outputs alone give.
  int64_t countGroups(const Phase &phase) const {
    return ceilDiv(phase.outputs.typical, getOutputsPerBlock());
  }

  Mapping getReducedMapping() const {
    return isRow && !hasPieceInLanes ? Mapping::ThreadX : Mapping::ThreadY;
  }

  /// The innermost axis is reduced.
  bool isRow = true;
  /// But it is within a thread's lanes, so its neighbour takes the next output.
  bool hasPieceInLanes = false;
  /// The `blocks` are one large cluster, whose first collects their results.
  bool isCollected = false;
  /// Along the outputs, from the outermost.
  int64_t outputRepeats = 1, outputThreads = 1, outputLanes = 1;
  /// Along the reduced axes, from the outermost.
  int64_t blocks = 1, cluster = 1, unroll = 1, threads = 1, lanes = 1;
  /// Narrow columns give a block several outputs of the outer spatial axes.
  std::optional<int64_t> batchThreads;
  /// All of a row is loaded once, and kept on chip.
  bool isResident = false;
  /// Tiles start at aligned addresses instead of the start of the row.
  bool hasOrigin = false;
  /// The elements that those addresses are multiples of.
  int64_t alignment = 1;
  /// The block's rows come through workgroup memory, as one flat span.
  bool usesSpan = false;
  /// And they leave that way too.
  bool writesSpan = false;
};

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPUTILING_H
