//===- AxisPositions.cpp - What splits and fuses mean ---------------------===//

#include "Dialect/Sched/LoopNest.h"

using namespace mlir;
using namespace mlir::sched;

IndexExpr sched::getDenseOffset(IndexAlgebra &algebra, Value tensor,
                                ArrayRef<IndexExpr> indices) {
  IndexExpr offset;
  for (auto [dim, index] : llvm::enumerate(indices))
    offset = offset * algebra.getDim(tensor, static_cast<int64_t>(dim)) + index;
  return offset;
}

IndexExpr AxisPositions::get(Value axis) {
  if (auto position = known.find(axis); position != known.end())
    return position->second;
  IndexExpr position = compute(axis);
  return known[axis] = position;
}

IndexExpr AxisPositions::getTileStart(SplitOp split) {
  auto factor = static_cast<int64_t>(split.getFactor());
  IndexExpr start = get(split.getOuter()) * factor;
  if (split.getTail() == Tail::Shift)
    return algebra->min(start, algebra->getExtent(split.getAxis()) - factor);
  if (split.getTail() == Tail::Lead)
    return algebra->max(getLeadingTileEnd(split) - factor, 0);
  if (!split.getOrigin())
    return start;

  AxisPositions atZero(*nest, *algebra, loopPositions);
  atZero.known[split.getAxis()] = 0;
  auto indices = llvm::map_to_vector(
      split.getOriginIndices(), [&](Value axis) { return atZero.get(axis); });
  return start -
         algebra->mod(getDenseOffset(*algebra, split.getOrigin(), indices),
                      static_cast<int64_t>(*split.getAlignment()));
}

IndexExpr AxisPositions::getLeadingTileEnd(SplitOp split) {
  // The last tile ends with the axis.
  IndexExpr later =
      algebra->getExtent(split.getOuter()) - 1 - get(split.getOuter());
  return algebra->getExtent(split.getAxis()) -
         later * static_cast<int64_t>(split.getFactor());
}

IndexExpr AxisPositions::compute(Value axis) {
  Operation *relation = nest->getRelation(axis);
  if (!relation)
    return loopPositions[llvm::countr_zero(nest->getLeaves(axis))];
  if (auto split = dyn_cast<SplitOp>(relation))
    return getTileStart(split) + get(split.getInner());

  auto fuse = cast<FuseOp>(relation);
  IndexExpr rest = get(fuse.getFused());
  for (Value part : llvm::reverse(fuse.getAxes().drop_front())) {
    IndexExpr extent = algebra->getExtent(part);
    if (part == axis)
      return algebra->mod(rest, extent);
    rest = algebra->floorDiv(rest, extent);
  }
  return rest;
}
