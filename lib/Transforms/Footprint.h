//===- Footprint.h - The box of a stage that one tile reads -----*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_FOOTPRINT_H
#define SCHED_LIB_TRANSFORMS_FOOTPRINT_H

#include "Dialect/Sched/LoopTree.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::sched {

/// A weighted sum of axes, plus a constant.
struct AxisSum {
  SmallVector<std::pair<Value, int64_t>> terms;
  int64_t constant = 0;
};

/// Along `axis`, one iteration of an attach point reads the `extent` positions
/// from `start`.
struct Footprint {
  Value axis;
  AxisSum start;
  int64_t extent;
  /// Each read, with its position in the box.
  SmallVector<std::pair<ReadOp, AxisSum>> reads;
};

/// The axes of `stage` that can shrink to a box once it is inside `prefix`.
SmallVector<Footprint> findFootprints(StageOp stage, const LoopTree &tree,
                                      ArrayRef<Loop> prefix,
                                      IndexAlgebra &algebra);

/// Replaces the footprint's axis in `stage` by those of its start and a new one
/// over the box. `mapping` leads from the footprint's values to the stage's.
void shrinkToFootprint(RewriterBase &rewriter, StageOp stage,
                       const Footprint &footprint, const IRMapping &mapping);

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_FOOTPRINT_H
