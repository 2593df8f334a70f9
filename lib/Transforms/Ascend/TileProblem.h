//===- TileProblem.h - A launch on Ascend, as its costs see it --*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_ASCEND_TILEPROBLEM_H
#define SCHED_LIB_TRANSFORMS_ASCEND_TILEPROBLEM_H

#include "Transforms/TransposeDMA.h"

namespace mlir::sched {

/// A loop of the leading stage. The stages of a launch tile it alike.
struct TileAxis {
  Value loop;
  bool isReduced;
  /// Its bound, or a guess if it has none.
  int64_t size;
  bool isBounded, isStatic;
  /// Every index is linear in it, and the combiner lets it be regrouped.
  bool canTile;
};

/// A tensor that is loaded or stored.
struct TileAccess {
  Value tensor;
  /// The stages that read the same elements of it; for a store, its stage.
  SmallVector<StageOp, 2> stages;
  bool isStore;
  int64_t bytes;
  /// Along each axis, taking the tensor to be dense and of typical size.
  SmallVector<int64_t> strides;
  /// It goes over the reduced axes too.
  bool isFull;
  /// It is loaded by a stage of its own, which can have another layout.
  bool isCached = false;
  StageOp copy = {};
  /// For a window, a tile of `n` along an axis reads `(n - 1) * scale + reach`.
  /// The scale is 0 along an axis that indexes the tensor as it is.
  SmallVector<int64_t> scales = {}, reaches = {};

  bool isWindow() const { return !scales.empty(); }
};

/// What some vector calls take for each element that they run on.
struct VectorWork {
  int64_t calls = 0;
  double cycles = 0;
  /// The scratch area at its fullest, and the tables.
  int64_t scratchBytes = 0, tableBytes = 0;
};

struct TileStage {
  StageOp stage;
  bool isFull;
  VectorWork body, merge;
  /// The bytes of one element of each result.
  int64_t resultBytes = 0;
  bool hasTileReduction = false;
  /// The element sizes of the results of other stages that it broadcasts.
  SmallVector<int64_t, 2> broadcasts = {};
};

struct TileProblem {
  /// `stages` are one launch, and have the `loops` of `leader` where they have
  /// its axes. With `sharesReads`, equal reads of several stages are one load.
  TileProblem(Schedule &schedule, ArrayRef<StageOp> stages, StageOp leader,
              ArrayRef<Value> loops, bool sharesReads);

  SmallVector<TileAxis> axes;
  SmallVector<TileAccess, 0> accesses;
  SmallVector<TileStage, 0> work;
  int64_t alignment;
};

/// How one access moves.
struct TileRoute {
  /// The tile of its copy is in the order of its tensor, not of its readers.
  bool isInSourceOrder = false;
  /// NDDMA broadcasts it, so it needs no copy.
  bool isInlined = false;
  int64_t packed = 1;
};

struct TilePlan {
  /// The tile along each axis; 1 if that has no tile loop.
  SmallVector<int64_t> factors;
  /// The packed loops of the stages that compute.
  int64_t packed = 1;
  SmallVector<TileRoute> routes = {};
  double cycles = 0;
  int64_t bytes = 0;
  /// The cycles; or more than any cycles, if it needs too many bytes.
  double score = 0;
  bool fits = false;
};

struct TileGoal {
  const Target &target;
  DMAPolicy policy;
  /// Reduced axes are not split, or are spread over the cores too.
  bool keepsReduced = false, spreadsReduced = false;
};

/// The best layouts for tiles of `factors`, and what they cost.
TilePlan planLayouts(const TileProblem &problem, ArrayRef<int64_t> factors,
                     const TileGoal &goal);
/// The best tiles that a local search finds. A `thorough` one takes longer.
TilePlan planTiles(const TileProblem &problem, const TileGoal &goal,
                   bool thorough);
/// Gives the stages and copies of `problem` the layouts of `plan`.
void applyLayouts(Schedule &schedule, const TileProblem &problem,
                  const TilePlan &plan);

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_ASCEND_TILEPROBLEM_H
