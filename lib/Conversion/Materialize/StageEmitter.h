//===- StageEmitter.h - The loops of one stage ------------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_STAGEEMITTER_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_STAGEEMITTER_H

#include "BodyEmitter.h"
#include "Buffer.h"
#include "Reduction.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::sched {

/// What the stages of one launch share.
struct Launch {
  const LoopTree &tree;
  const StageNode &root;
  IndexEmitter &emitter;
  Device &device;
  /// Of each input, and each result of a stage.
  const DenseMap<Value, Buffer> &buffers;
  /// How `index` elements are held.
  Type positionType;
  /// For a stage that the last block finishes: a zeroed i32 for each group.
  Value counters = {};
  /// For each axis that is spread over the grid: its blocks, and which is this.
  llvm::MapVector<Value, IndexExpr> gridSizes = {}, gridPositions = {};
};

/// A place in the loops of a stage, and what is known there.
struct Frame {
  /// Along each loop that has been entered. The others are at zero.
  SmallVector<IndexExpr> positions = {};
  LoopSet entered = 0;
  /// Axes whose position is known to be in bounds.
  SmallVector<Value> inBounds = {};
  /// Axes that a branch has found to be out of bounds in some lanes.
  SmallVector<Value> tested = {};
  /// Splits whose tile a branch has found to be full, or not.
  SmallVector<Operation *> peeled = {};
  /// Inside the loops of a reduction: where contributions go.
  const Accumulators *accumulators = nullptr;
  /// The code here may run more than once in a launch.
  bool repeats = false;
};

/// Whether `stage` computes nothing.
bool onlyCopies(StageOp stage);

/// A frame with its vector loops spread into lanes.
class Point final : public BodyContext {
public:
  Point(const Launch &launch, const StageNode &node, const Frame &frame,
        LoopSet vectorLoops);

  int64_t getLaneCount() const override { return std::ssize(lanes); }
  bool prefersBranches() const override {
    return !launch.device.getTarget().isGPU();
  }
  bool hasFreeMasks() const override {
    return launch.device.getTarget().hasMaskRegisters();
  }
  LaneIndices getPosition(Value axis) override;
  Value load(ReadOp read, BodyEmitter &body, const Mask &mask,
             bool speculative) override;

  /// The lanes whose position along each of `axes` is in bounds.
  Mask getMask(ArrayRef<Value> axes);
  /// Emits `region` for the lanes of `mask`.
  SmallVector<Value> evaluate(Region &region, const Mask &mask);
  /// Stores the stage's elements at this point.
  void store(ValueRange values, Mask mask);

private:
  const Launch &launch;
  const StageNode &node;
  SmallVector<AxisPositions, 1> lanes;
};

/// Emits one stage, from its attach point inwards, with all that it owns.
class StageEmitter {
public:
  StageEmitter(const Launch &launch, const StageNode &node);

  virtual ~StageEmitter() = default;

  /// `outer` is the place in the owner's loops; the default for a root.
  void emit(Frame outer = {});

protected:
  using Continuation = function_ref<void(const Frame &)>;

  // Loops.
  void emitFrom(unsigned depth, const Frame &frame);
  void emitLoop(unsigned depth, const Frame &frame);
  void emitAttached(unsigned depth, const Frame &frame, Continuation rest);
  void enterLoop(unsigned loop, const Frame &frame, Continuation body);
  void enterSerialLoop(unsigned loop, const Frame &frame, Continuation body);
  void emitBlocks(unsigned loop, const IndexExpr &begin, const IndexExpr &end,
                  ArrayRef<int64_t> blockSizes, const Frame &frame,
                  Continuation body);
  virtual void emitPoint(const Frame &frame);

  // Guards.
  bool canBranchOn(LoopSet loops, unsigned depth, const Frame &frame) const;
  void branchOnTiles(unsigned depth, const Frame &frame, Continuation body);
  void branchOnGuards(unsigned depth, const Frame &frame, Continuation body);
  SmallVector<Value> getOpenGuards(const Frame &frame, LoopSet within) const;
  Mask getWriters() const;
  IndexExpr getThreadPosition(ThreadDigit digit) const;
  bool hasOwnLanes() const;
  void store(Point &point, ValueRange values, const Mask &mask) const;

  // Reductions.
  virtual void emitReduction(unsigned depth, const Frame &frame);
  void forEachOutput(unsigned depth, const Frame &frame, Continuation body);
  virtual void accumulateInBlock(const Frame &frame, Continuation body);
  void finishReduction(const Frame &frame, const Accumulators &accumulators);

  const Launch &launch;
  const StageNode &node;
  const LoopNest &nest;
  mutable StageOp stage;
  IndexEmitter &emitter;
  ImplicitLocOpBuilder &builder;
  IndexAlgebra &algebra;

  LoopSet vectorLoops, threadLoops, reducedLoops;
  /// The axes whose position the loops can carry past their extent.
  SmallVector<Value> guarded;
  std::optional<Reduction> reduction;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_STAGEEMITTER_H
