//===- TileStageEmitter.h - A stage whose points are tiles ------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILESTAGEEMITTER_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILESTAGEEMITTER_H

#include "../StageEmitter.h"
#include "TileSpace.h"

namespace mlir::sched {

/// Keeps the loops and guards of any stage, which see a tile as its first
/// element, and computes on the whole tile inside them.
class TileStageEmitter final : public StageEmitter {
public:
  TileStageEmitter(const Launch &launch, const StageNode &node,
                   TileDevice &device)
      : StageEmitter(launch, node), device(device) {}

  void emitTiles(const Frame &outer);

private:
  void emitPoint(const Frame &frame) override;
  void emitReduction(unsigned depth, const Frame &frame) override;
  void accumulateInBlock(const Frame &frame, Continuation body) override;

  void checkLoops();
  /// Calls `body` if the tile at `frame` has elements, along `loops`.
  void ifInBounds(const Frame &frame, LoopSet loops, function_ref<void()> body);
  SmallVector<Value> evaluate(Region &region, TileSpace &space,
                              const Frame &frame);
  SmallVector<Value> combine(Region &region, TileSpace &space, ValueRange lhs,
                             ValueRange rhs);
  SmallVector<Value> allocateResults(TileSpace &space);
  void setToIdentity(TileSpace &space, ValueRange tensors);
  void finish(TileSpace &space, ValueRange values, const Frame &frame);

  TileDevice &device;
  /// Whether later stages of the launch read the results.
  bool isKept = false;
  /// Inside the loops of a reduction: where contributions go.
  SmallVector<Value> state;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILESTAGEEMITTER_H
