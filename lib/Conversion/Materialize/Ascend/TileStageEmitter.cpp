//===- TileStageEmitter.cpp - A stage whose points are tiles --------------===//

#include "TileStageEmitter.h"

#include "../Lanes.h"
#include "TileBody.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// The tile of a stage at some place in its other loops.
class TilePoint final : public TileContext {
public:
  /// Only the positions along the loops that a tile's size depends on matter.
  TilePoint(const Launch &launch, const StageNode &node, TileDevice &device,
            ArrayRef<IndexExpr> outer)
      : launch(launch), node(node), device(device),
        algebra(launch.emitter.getAlgebra()), outer(outer),
        positions(node.nest, algebra, getLoopPositions()) {}

  /// All of the tile, or only its results.
  TileSpace getSpace(bool withReduced);
  IndexExpr getPosition(Value axis) override { return positions.get(axis); }
  TileSource locate(ReadOp read, ArrayRef<IndexExpr> indices) override;

private:
  SmallVector<IndexExpr> getLoopPositions() const;
  IndexExpr findPosition(const StageNode &producer, Value axis,
                         ArrayRef<IndexExpr> indices);

  const Launch &launch;
  const StageNode &node;
  TileDevice &device;
  IndexAlgebra &algebra;
  ArrayRef<IndexExpr> outer;
  AxisPositions positions;
};
} // namespace

SmallVector<IndexExpr> TilePoint::getLoopPositions() const {
  SmallVector<IndexExpr> all(outer);
  all.resize(node.nest.getLoops().size());
  for (auto [position, loop] : llvm::zip(all, node.nest.getLoops()))
    if (loop.isTile())
      position = algebra.get(loop.axis);
  return all;
}

static bool isPartOf(Value part, Value whole) {
  return llvm::any_of(getParentAxes(part), [&](Value parent) {
    return parent == whole || isPartOf(parent, whole);
  });
}

TileSpace TilePoint::getSpace(bool withReduced) {
  const LoopNest &nest = node.nest;
  StageOp stage = node.getStage();
  LoopSet reduced = nest.getLoopsWith(Role::Reduced);
  SmallVector<unsigned> loops =
      getLoopIndices(nest.getLoopsWhere(&Loop::isTile));
  auto packed = static_cast<int64_t>(stage.getPacked().value_or(1));
  SmallVector<TileDim> dims;
  int64_t packedDims = 0;
  for (auto [place, loop] : llvm::enumerate(loops)) {
    bool isReduced = reduced >> loop & 1;
    if (isReduced && !withReduced)
      continue;
    Value axis = nest.getLoops()[loop].axis;
    dims.push_back(
        {axis, algebra.getExtent(axis), nest.getSize(loop), isReduced});
    packedDims += static_cast<int64_t>(loops.size() - place) <= packed;
  }

  // A tile ends with each axis that it is a part of.
  TileSpace full(device, dims, 1, stage);
  for (Operation *relation : nest.getRelations()) {
    auto split = dyn_cast<SplitOp>(relation);
    if (!split || (!withReduced && (nest.getLeaves(split.getAxis()) & reduced)))
      continue;
    IndexExpr extent = algebra.getExtent(split.getAxis());
    if (algebra.isMultipleOf(extent, static_cast<int64_t>(split.getFactor())))
      continue;
    auto [linear, rest] = full.separate(positions.get(split.getAxis()));
    int moving = rest != 0 ? 2 : 0;
    for (auto [dim, step] : llvm::zip(dims, linear.steps)) {
      if (step == 0)
        continue;
      ++moving;
      // Such a tile would end before the results that it must keep.
      if (!dim.isReduced && stage.isReduction() &&
          llvm::any_of(stage.getSpatial(), [&](Value spatial) {
            return isPartOf(spatial, split.getAxis());
          }))
        device.refuse("the last tile of " + quote(split.getAxis()) + " in " +
                      quote(stage) +
                      " is no box of partial results; bind to 'tile' only "
                      "the parts that stay reduced");
      dim.size =
          algebra.min(dim.size, algebra.ceilDiv(extent - linear.base, step));
    }
    if (moving > 1)
      device.refuse("the last tile of " + quote(split.getAxis()) + " in " +
                    quote(stage) +
                    " is no box; bind only one of its parts to 'tile'");
  }
  for (TileDim &dim : dims)
    if (dim.size != algebra.getExtent(dim.axis))
      dim.size = device.narrow(dim.size, {1, dim.bound});
  return {device, dims, std::max<int64_t>(packedDims, 1), stage};
}

/// The position along an `axis` of `producer` of the element at `indices`.
IndexExpr TilePoint::findPosition(const StageNode &producer, Value axis,
                                  ArrayRef<IndexExpr> indices) {
  for (auto [own, index] : llvm::zip(producer.getStage().getSpatial(), indices))
    if (own == axis)
      return index;
  auto split = axis.getDefiningOp<SplitOp>();
  if (!split) {
    IndexExpr position;
    for (Value part : getParentAxes(axis))
      position = position * algebra.getExtent(part) +
                 findPosition(producer, part, indices);
    return position;
  }
  // The verifier has checked that both stages divide a shared axis alike.
  if (producer.nest.getLeaves(split.getAxis()) & firstLoops(producer.depth))
    return positions.get(axis);
  IndexExpr whole = findPosition(producer, split.getAxis(), indices);
  auto factor = static_cast<int64_t>(split.getFactor());
  return axis == split.getOuter() ? algebra.floorDiv(whole, factor)
                                  : algebra.mod(whole, factor);
}

TileSource TilePoint::locate(ReadOp read, ArrayRef<IndexExpr> indices) {
  const StageNode *producer =
      read.getProducer() ? &launch.tree.getNode(read.getProducer()) : nullptr;
  if (!producer || &producer->getRoot() != &launch.root) {
    const Buffer &buffer = launch.buffers.at(read.getSource());
    IndexExpr offset;
    for (auto [index, stride] : llvm::zip(indices, buffer.strides))
      offset += index * stride;
    return {.global = &buffer, .offset = offset};
  }

  // The layout is the producer's alone, so every reader follows it.
  TileSpace space =
      TilePoint(launch, *producer, device, outer.take_front(producer->depth))
          .getSpace(/*withReduced=*/false);
  IndexExpr offset;
  for (auto [dim, stride] : llvm::zip(space.dims, space.layout.strides))
    if (dim.bound > 1)
      offset += findPosition(*producer, dim.axis, indices) * stride;
  return {.local = device.stageTiles.at(read.getSource()),
          .offset = offset,
          .capacity = space.layout.capacity};
}

void TileStageEmitter::checkLoops() {
  for (Operation *relation : nest.getRelations())
    if (auto split = dyn_cast<SplitOp>(relation);
        split && (split.overlaps() || split.getOrigin()))
      device.refuse(quote(stage) + " shifts the tiles of " +
                    quote(split.getAxis()) +
                    ", which 'ascend' has no use for; guard or peel them");
  bool isReducing = false;
  for (auto [index, loop] : llvm::enumerate(nest.getLoops())) {
    bool isReduced = reducedLoops >> index & 1;
    isReducing |= isReduced;
    if (loop.isTile() && index < node.depth)
      device.refuse(quote(stage) + " is attached inside the tile loop " +
                    quote(loop.axis) + "; attach it further out");
    if (!loop.isTile() && !isReduced && index >= node.depth &&
        (isKept || isReducing) && algebra.getExtent(loop.axis) != 1 &&
        nest.getBound(index) != 0)
      device.refuse(quote(stage) + " is kept in the unified buffer across " +
                    quote(loop.axis) +
                    ", so that loop must be bound to 'tile' or move further "
                    "out");
  }
}

void TileStageEmitter::emitTiles(const Frame &outer) {
  Location previous = builder.getLoc();
  builder.setLoc(stage.getLoc());
  isKept = llvm::any_of(stage.getReadsOfResults(), [&](ReadOp read) {
    return &launch.tree.getNode(read.getStage()).getRoot() == &launch.root;
  });
  checkLoops();
  if (isKept) {
    TileSpace space =
        TilePoint(launch, node, device,
                  ArrayRef(outer.positions).take_front(node.depth))
            .getSpace(/*withReduced=*/false);
    for (auto [result, tensor] :
         llvm::zip(stage.getResults(), allocateResults(space)))
      device.stageTiles[result] = tensor;
  }
  builder.setLoc(previous);
  if (!device.hasFailed())
    emit(outer);
}

void TileStageEmitter::ifInBounds(const Frame &frame, LoopSet loops,
                                  function_ref<void()> body) {
  Mask mask = Point(launch, node, frame, /*vectorLoops=*/0)
                  .getMask(getOpenGuards(frame, loops));
  createIfThen(builder, mask.emitAll(emitter), body);
}

SmallVector<Value> TileStageEmitter::evaluate(Region &region, TileSpace &space,
                                              const Frame &frame) {
  TilePoint point(launch, node, device, frame.positions);
  return TileBody(space, builder.getIndexType(), &point)
      .emit(region, {}, launch.positionType);
}

SmallVector<Value> TileStageEmitter::combine(Region &region, TileSpace &space,
                                             ValueRange lhs, ValueRange rhs) {
  return TileBody(space, launch.positionType)
      .emit(region, llvm::to_vector(llvm::concat<Value>(lhs, rhs)),
            launch.positionType);
}

SmallVector<Value> TileStageEmitter::allocateResults(TileSpace &space) {
  return llvm::map_to_vector(stage.getResultTypes(), [&](Type type) {
    Type element = getElementTypeOrSelf(type);
    return space.unit.allocate(
        getHeldType(element.isIndex() ? launch.positionType : element));
  });
}

void TileStageEmitter::setToIdentity(TileSpace &space, ValueRange tensors) {
  for (auto [tensor, attr] :
       llvm::zip(tensors, *stage.getCombinerOp().getIdentity())) {
    Value value;
    if (auto integer = dyn_cast<IntegerAttr>(attr))
      value = emitter.emit(integer.getType().isInteger(1)
                               ? integer.getValue().getBoolValue()
                               : integer.getValue().getSExtValue(),
                           nddma::getElementType(tensor));
    else
      value = arith::ConstantOp::create(builder, cast<TypedAttr>(attr));
    space.unit.fill(tensor, value);
  }
}

void TileStageEmitter::finish(TileSpace &space, ValueRange values,
                              const Frame &frame) {
  TilePoint point(launch, node, device, frame.positions);
  for (auto [result, value] : llvm::zip(stage.getResults(), values)) {
    if (node.storage.scope == Scope::Global) {
      const Buffer &buffer = launch.buffers.at(result);
      IndexExpr offset;
      for (auto [axis, stride] : llvm::zip(stage.getSpatial(), buffer.strides))
        offset += point.getPosition(axis) * stride;
      space.store(value, buffer, offset, result.getAsOpaquePointer());
    }
    if (isKept)
      space.unit.assign(device.stageTiles.at(result), value);
  }
}

void TileStageEmitter::emitPoint(const Frame &frame) {
  if (!reduction)
    device.restartTables(stage);
  ifInBounds(frame, ~LoopSet{0}, [&] {
    TilePoint point(launch, node, device, frame.positions);
    TileSpace space = point.getSpace(/*withReduced=*/true);
    if (device.hasFailed())
      return;
    SmallVector<Value> values = evaluate(stage.getBody(), space, frame);
    if (!reduction)
      return finish(space, values, frame);

    CombinerOp combiner = stage.getCombinerOp();
    if (llvm::none_of(space.dims, std::mem_fn(&TileDim::isReduced))) {
      bool canStep = nest.accumulatesInOrder() && !combiner.getStep().empty();
      return space.unit.assign(
          state, combine(canStep ? combiner.getStep() : combiner.getMerge(),
                         space, state, values));
    }
    TileSpace results = point.getSpace(/*withReduced=*/false);
    values =
        space.fold(values, combiner.getMerge(), results, launch.positionType);
    results.unit.assign(state,
                        combine(combiner.getMerge(), results, state, values));
  });
}

void TileStageEmitter::emitReduction(unsigned depth, const Frame &frame) {
  device.restartTables(stage);
  ifInBounds(frame, ~reducedLoops, [&] {
    TileSpace space = TilePoint(launch, node, device, frame.positions)
                          .getSpace(/*withReduced=*/false);
    CombinerOp combiner = stage.getCombinerOp();
    state = allocateResults(space);
    if (combiner.canMerge())
      setToIdentity(space, state);
    else
      space.unit.assign(state, evaluate(stage.getInit(), space, frame));

    // The loops only ask whether there are accumulators.
    Accumulators inState{emitter, {}};
    Frame inside = frame;
    inside.accumulators = &inState;
    llvm::append_range(inside.inBounds, getOpenGuards(frame, ~reducedLoops));
    branchOnGuards(depth + 1, inside,
                   [&](const Frame &here) { emitLoop(depth, here); });

    if (combiner.canMerge() && !stage.getInit().empty())
      state = combine(combiner.getMerge(), space,
                      evaluate(stage.getInit(), space, frame), state);
    finish(space, state, frame);
  });
}

void TileStageEmitter::accumulateInBlock(const Frame &frame,
                                         Continuation body) {
  TileSpace space = TilePoint(launch, node, device, frame.positions)
                        .getSpace(/*withReduced=*/false);
  llvm::SaveAndRestore total(state, allocateResults(space));
  setToIdentity(space, state);
  body(frame);
  space.unit.assign(total.get(), combine(stage.getCombinerOp().getMerge(),
                                         space, total.get(), state));
}
