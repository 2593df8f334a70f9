//===- Point.cpp - Positions, loads and stores at one point of a stage ----===//

#include "Lanes.h"
#include "StageEmitter.h"
#include "Transforms/Schedule.h"

using namespace mlir;
using namespace mlir::sched;

Point::Point(const Launch &launch, const StageNode &node, const Frame &frame,
             LoopSet vectorLoops)
    : launch(launch), node(node) {
  SmallVector<SmallVector<IndexExpr>, 1> positions{frame.positions};
  for (unsigned loop : getLoopIndices(vectorLoops))
    for (SmallVector<IndexExpr> &outer : std::exchange(positions, {}))
      for (int64_t lane : llvm::seq(node.nest.getSize(loop))) {
        outer[loop] = lane;
        positions.push_back(outer);
      }
  for (SmallVector<IndexExpr> &lane : positions)
    lanes.emplace_back(node.nest, launch.emitter.getAlgebra(), std::move(lane));
}

LaneIndices Point::getPosition(Value axis) {
  LoopSet vectorLoops = node.nest.getLoopsWhere(&Loop::isVector);
  if (!(node.nest.getDependences(axis) & vectorLoops))
    return {lanes.front().get(axis)};
  return llvm::map_to_vector<1>(
      lanes, [&](AxisPositions &lane) { return lane.get(axis); });
}

Mask Point::getMask(ArrayRef<Value> axes) {
  IndexAlgebra &algebra = launch.emitter.getAlgebra();
  Mask mask;
  for (Value axis : axes)
    mask.requireInRange(getPosition(axis), algebra.getExtent(axis), algebra);
  return mask;
}

/// Fetches what `access`, a read or a stage, asks for beyond `offsets`.
static void prefetch(const Launch &launch, Operation *access,
                     const Buffer &buffer, LaneIndices offsets) {
  auto steps = access->getAttrOfType<DenseI64ArrayAttr>(kPrefetchAttrName);
  if (!steps || !launch.device.getTarget().isCPU())
    return;
  IndexExpr distance;
  for (auto [step, stride] : llvm::zip(steps.asArrayRef(), buffer.strides))
    distance += stride * step;
  for (IndexExpr &offset : offsets)
    offset += distance;
  buffer.prefetch(launch.emitter, offsets);
}

Value Point::load(ReadOp read, BodyEmitter &body, const Mask &mask,
                  bool speculative) {
  SmallVector<LaneIndices> indices;
  if (StageOp producer = read.getProducer()) {
    // A dimension is one of the producer's axes, or a part that both share.
    OperandRange axes = producer.getSpatial();
    for (Value dim : launch.tree.getNode(producer).storage.dims) {
      auto own = llvm::find(axes, dim);
      indices.push_back(
          own == axes.end()
              ? getPosition(dim)
              : body.getIndices(read.getIndices()[own - axes.begin()]));
    }
  } else {
    for (Value index : read.getIndices())
      indices.push_back(body.getIndices(index));
  }
  Buffer buffer = launch.buffers.at(read.getSource());
  buffer.defersUses =
      launch.device.getTarget().isCUDA() && onlyCopies(node.getStage());
  LaneIndices offsets = buffer.getOffsets(indices);
  prefetch(launch, read, buffer, offsets);
  return buffer.load(launch.emitter, offsets, mask, speculative);
}

SmallVector<Value> Point::evaluate(Region &region, const Mask &mask) {
  Type index = launch.emitter.getBuilder().getIndexType();
  return BodyEmitter(launch.emitter, {index}, getLaneCount(), this, mask)
      .emitElements(region, launch.positionType);
}

void Point::store(ValueRange values, Mask mask) {
  // A leading tile leaves the overlap to its neighbour, unless a later stage
  // of this tile could need it.
  for (Operation *relation : node.nest.getRelations())
    if (auto split = dyn_cast<SplitOp>(relation);
        split && split.getTail() == Tail::Lead &&
        node.getStage().getReadsOfResults().empty()) {
      auto getRoom = [&](AxisPositions &lane) {
        return lane.getLeadingTileEnd(split) - 1 - lane.get(split.getAxis());
      };
      mask.requireNonNegative(llvm::map_to_vector(lanes, getRoom),
                              launch.emitter.getAlgebra());
    }

  auto indices = llvm::map_to_vector(
      node.storage.dims, [&](Value dim) { return getPosition(dim); });
  for (auto [result, value] : llvm::zip(node.getStage().getResults(), values)) {
    const Buffer &buffer = launch.buffers.at(result);
    LaneIndices offsets = buffer.getOffsets(indices);
    offsets.resize(getLaneCount(), IndexExpr(offsets.front()));
    prefetch(launch, node.getStage(), buffer, offsets);
    buffer.store(launch.emitter, offsets, mask, value);
  }
}
