//===- Footprint.cpp - The box of a stage that one tile reads -------------===//
//
// A box needs no support from the materializer: the stage is rewritten to run
// over the tile's outer axes and a new axis, which readers index directly.
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"

#include "Transforms/Utils.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::sched;

/// Adds `weight * axis` to `outer` as far as the first `depth` loops of
/// `reader` decide it, and the rest to `inner`.
static LogicalResult separate(const LoopNest &reader, unsigned depth,
                              Value axis, int64_t weight, AxisSum &outer,
                              AxisSum &inner) {
  if (!reader.knows(axis))
    return failure();
  LoopSet loops = reader.getDependences(axis);
  LoopSet fixed = loops & firstLoops(depth);
  if (fixed == 0 || fixed == loops) {
    (fixed ? outer : inner).terms.push_back({axis, weight});
    return success();
  }
  auto split = dyn_cast<SplitOp>(reader.getRelation(axis));
  if (!split || split.getOrigin() || split.overlaps())
    return failure();
  auto factor = static_cast<int64_t>(split.getFactor());
  return failure(
      failed(separate(reader, depth, split.getOuter(), weight * factor, outer,
                      inner)) ||
      failed(separate(reader, depth, split.getInner(), weight, outer, inner)));
}

static std::optional<Footprint> findFootprint(StageOp stage, unsigned dim,
                                              const LoopTree &tree,
                                              ArrayRef<Loop> prefix,
                                              IndexAlgebra &algebra) {
  Footprint box{stage.getSpatial()[dim], {}, 0, {}};
  Interval reach{Interval::kUnbounded, -Interval::kUnbounded};
  for (ReadOp read : stage.getReadsOfResults()) {
    const LoopNest &reader = tree.getNode(read.getStage()).nest;
    if (reader.knows(box.axis) ||
        reader.getLoops().take_front(prefix.size()) != prefix)
      return std::nullopt;
    IndexExpr index = algebra.get(read.getIndices()[dim]);
    AxisSum outer, inner{{}, index.getConstantTerm()};
    for (const IndexExpr::Term &term : index.getTerms())
      if (term.atoms.size() != 1 ||
          failed(separate(reader, prefix.size(),
                          algebra.getAtom(term.atoms[0]).value,
                          term.coefficient, outer, inner)))
        return std::nullopt;
    // A box that never moves still gives a dynamic axis a static size.
    auto isStatic = [](Value axis) {
      return ShapedType::isStatic(getStaticExtent(axis));
    };
    bool fixesSize =
        !isStatic(box.axis) && !inner.terms.empty() &&
        llvm::all_of(llvm::make_first_range(inner.terms), isStatic);
    if ((outer.terms.empty() && !fixesSize) ||
        (!box.reads.empty() && outer.terms != box.start.terms))
      return std::nullopt;

    Interval range = Interval::exactly(inner.constant);
    for (auto [axis, weight] : inner.terms) {
      std::optional<int64_t> bound = algebra.getExtentBound(axis);
      if (!bound)
        return std::nullopt;
      range = range + Interval{0, *bound - 1} * Interval::exactly(weight);
    }
    reach = {std::min(reach.min, range.min), std::max(reach.max, range.max)};
    box.start = outer;
    box.reads.push_back({read, inner});
  }
  if (box.reads.empty())
    return std::nullopt;

  box.start.constant = reach.min;
  box.extent = reach.max - reach.min + 1;
  for (auto &[read, position] : box.reads)
    position.constant -= reach.min;
  return box;
}

SmallVector<Footprint> sched::findFootprints(StageOp stage,
                                             const LoopTree &tree,
                                             ArrayRef<Loop> prefix,
                                             IndexAlgebra &algebra) {
  SmallVector<Footprint> boxes;
  DenseSet<Value> used(stage.getSpatial().begin(), stage.getSpatial().end());
  if (stage.isOutput() || !stage.getInit().empty())
    return boxes;
  for (auto [dim, axis] : llvm::enumerate(stage.getSpatial())) {
    if (!isa<AxisOp>(axis.getDefiningOp()) ||
        !llvm::is_contained(stage.getLoops(), Loop{axis}))
      continue;
    std::optional<Footprint> box =
        findFootprint(stage, dim, tree, prefix, algebra);
    if (box && llvm::all_of(box->start.terms, [&](auto term) {
          return getRole(stage, term.first) == Role::Foreign &&
                 used.insert(term.first).second;
        }))
      boxes.push_back(std::move(*box));
  }
  return boxes;
}

static Value createSum(OpBuilder &builder, Location loc, const AxisSum &sum,
                       const IRMapping &mapping) {
  AffineExpr expr = builder.getAffineConstantExpr(sum.constant);
  SmallVector<OpFoldResult> axes;
  for (auto [axis, weight] : sum.terms) {
    expr = expr + builder.getAffineDimExpr(axes.size()) * weight;
    axes.push_back(mapping.lookupOrDefault(axis));
  }
  return getValueOrCreateConstantIndexOp(
      builder, loc,
      affine::makeComposedFoldedAffineApply(builder, loc, expr, axes));
}

/// Makes the body of `stage` yield zeros where `position` is outside `extent`:
/// a box may hang over the edge, where the body's reads would be out of bounds.
/// The rewriter's insertion point is where the original body starts.
static void guardBody(RewriterBase &rewriter, StageOp stage, Value position,
                      OpFoldResult extent) {
  Location loc = stage.getLoc();
  Block &body = stage.getBody().front();
  Region original;
  Block *rest = rewriter.splitBlock(&body, rewriter.getInsertionPoint());
  rewriter.moveBlockBefore(rest, &original, original.end());

  rewriter.setInsertionPointToEnd(&body);
  Value bound = getValueOrCreateConstantIndexOp(rewriter, loc, extent);
  SmallVector<Value> results;
  for (auto [index, type] : llvm::enumerate(rest->back().getOperandTypes())) {
    Value zero =
        arith::ConstantOp::create(rewriter, loc, rewriter.getZeroAttr(type));
    auto guard = GuardOp::create(rewriter, loc, type, position, bound, zero);
    OpBuilder::InsertionGuard insertion(rewriter);
    rewriter.createBlock(&guard.getRegion());
    IRMapping mapping;
    YieldOp::create(rewriter, loc,
                    cloneBody(rewriter, original, mapping)[index]);
    results.push_back(guard);
  }
  YieldOp::create(rewriter, loc, results);
  rewriter.eraseBlock(rest);
}

void sched::shrinkToFootprint(RewriterBase &rewriter, StageOp stage,
                              const Footprint &footprint,
                              const IRMapping &mapping) {
  Location loc = stage.getLoc();
  auto whole = mapping.lookupOrDefault(footprint.axis).getDefiningOp<AxisOp>();
  rewriter.setInsertionPoint(whole);
  Value box = AxisOp::create(
      rewriter, loc, getUnusedName(stage.getKernel(), whole.getName() + ".box"),
      rewriter.getIndexAttr(footprint.extent));

  SmallVector<Value> outer =
      llvm::map_to_vector(footprint.start.terms, [&](auto term) {
        return mapping.lookupOrDefault(term.first);
      });
  size_t dim = llvm::find(stage.getSpatial(), whole.getAxis()) -
               stage.getSpatial().begin();
  auto replaceDim = [&](MutableOperandRange indices, Value inBox) {
    SmallVector<Value> values = outer;
    values.push_back(inBox);
    SmallVector<Value> all = OperandRange(indices);
    all.insert(all.erase(all.begin() + dim), values.begin(), values.end());
    indices.assign(all);
  };

  for (auto [original, position] : footprint.reads) {
    auto read = cast<ReadOp>(mapping.lookupOrDefault(original.getOperation()));
    rewriter.setInsertionPoint(read);
    Value index = createSum(rewriter, read.getLoc(), position, mapping);
    rewriter.modifyOpInPlace(
        read, [&] { replaceDim(read.getIndicesMutable(), index); });
  }

  AxisSum inWhole = footprint.start;
  inWhole.terms.push_back({box, 1});
  rewriter.setInsertionPointToStart(&stage.getBody().front());
  Value position = createSum(rewriter, loc, inWhole, mapping);
  rewriter.replaceUsesWithIf(whole, position, [&](OpOperand &use) {
    return stage->isProperAncestor(use.getOwner());
  });
  guardBody(rewriter, stage, position, whole.getExtent());

  rewriter.modifyOpInPlace(stage, [&] {
    replaceDim(stage.getSpatialMutable(), box);
    stage->replaceUsesOfWith(whole, box);
    auto shape = llvm::map_to_vector(stage.getSpatial(), getStaticExtent);
    for (Value result : stage.getResults())
      result.setType(cast<RankedTensorType>(result.getType()).clone(shape));
  });
}
