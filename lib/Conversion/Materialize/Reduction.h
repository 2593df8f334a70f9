//===- Reduction.h - The accumulators of a stage ----------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_REDUCTION_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_REDUCTION_H

#include "BodyEmitter.h"
#include "Device.h"

namespace mlir::sched {

/// A state for each lane, in each of some slots. A slot stands for one
/// iteration of the spatial loops that are inside a reduced loop.
struct Accumulators {
  IndexEmitter &emitter;
  SmallVector<Buffer, 1> buffers;

  SmallVector<Value> load(const IndexExpr &slot) const;
  void store(const IndexExpr &slot, ValueRange state) const;
};

/// How a reduction stage folds its contributions.
class Reduction {
public:
  Reduction(const LoopNest &nest, IndexEmitter &emitter, Device &device,
            Type positionType);

  /// The number of loops outside the accumulators.
  unsigned getDepth() const { return depth; }
  IndexExpr getSlot(ArrayRef<IndexExpr> positions) const;
  /// The iterations of a serial loop that are summed by themselves, at each
  /// level from the outermost. A long running sum would lose its small terms.
  ArrayRef<int64_t> getBlockSizes(unsigned loop) const {
    return blockSizes[loop];
  }

  /// Each level of blocks has one set, which all its blocks use in turn.
  const Accumulators &getAccumulators(const Accumulators *outer);
  /// Calls `body` for each slot.
  void forEachSlot(function_ref<void(const IndexExpr &)> body) const;

  /// A state may be held in wider types than the stage's elements.
  SmallVector<Value> toState(ValueRange elements) const;
  SmallVector<Value> toElements(SmallVector<Value> state) const;

  SmallVector<Value> getIdentity() const;
  /// Adds the lanes of `contribution` that `counts` leaves on.
  SmallVector<Value> accumulate(SmallVector<Value> state,
                                ValueRange contribution,
                                const Mask &counts) const;
  SmallVector<Value> merge(ValueRange lhs, ValueRange rhs) const;
  /// Merges along the reduced vector loops, leaving the spatial ones' lanes.
  SmallVector<Value> mergeLanes(SmallVector<Value> state) const;

private:
  void planTurns();
  void planBlocks();
  SmallVector<Value> apply(Region &region, ValueRange lhs,
                           ValueRange rhs) const;

  const LoopNest &nest;
  mutable CombinerOp combiner;
  IndexEmitter &emitter;
  Device &device;
  HeldTypes types;
  unsigned depth;
  LoopSet slotLoops;
  int64_t slots = 1;
  bool isInOrder;
  /// Lanes along reduced loops share an accumulator.
  bool foldsLanes;
  /// The lanes of a point that go into the accumulators together.
  SmallVector<SmallVector<int64_t>, 1> turns;
  SmallVector<SmallVector<int64_t, 2>> blockSizes;
  std::map<const Accumulators *, Accumulators> levels;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_REDUCTION_H
