//===- SeparateWindow.cpp - Reduce a window one axis at a time ------------===//

#include "Edit.h"
#include "Step.h"

#include "Transforms/Utils.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
struct Slide : WindowSlide {
  /// If the body is a guard that can move out of the partial stage: which of
  /// its indices is that position, and the constant that is added to it.
  std::optional<unsigned> guarded = {};
  int64_t offset = 0;
};
} // namespace

/// Whether reducing any number of copies of the guard's padding gives it back.
static bool isPaddingStable(GuardOp guard, CombinerOp combiner) {
  Block &merge = combiner.getMerge().front();
  if (merge.getOperations().size() != 2 ||
      !matchPattern(guard.getOtherwise(), m_Constant()))
    return false;
  if (isa<arith::AddFOp, arith::AddIOp>(merge.front()))
    return matchPattern(guard.getOtherwise(), m_AnyZeroFloat()) ||
           matchPattern(guard.getOtherwise(), m_Zero());
  return isa<arith::MaximumFOp, arith::MinimumFOp, arith::MaxSIOp,
             arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp, arith::AndIOp,
             arith::OrIOp>(merge.front());
}

static std::optional<Slide> matchSlide(StageOp stage, Value window,
                                       IndexAlgebra &algebra) {
  if (!stage.isReduction() || !stage.getCombinerOp().canMerge() ||
      !isUnscheduled(stage) || stage.getReduced().size() < 2 ||
      !llvm::is_contained(stage.getReduced(), window) ||
      getStaticExtent(window) < 2)
    return std::nullopt;

  // The indices that anything but index arithmetic consumes.
  SmallVector<IndexExpr> uses;
  stage.getBody().walk([&](Operation *op) {
    if (op->getNumResults() != 1 ||
        algebra.dependsOn(algebra.get(op->getResult(0)), op->getResult(0)))
      for (Value operand : op->getOperands())
        if (operand.getType().isIntOrIndex())
          uses.push_back(algebra.get(operand));
  });
  auto getWeight = [&](const IndexExpr &use, Value axis) -> int64_t {
    for (const IndexExpr::Term &term : use.getTerms())
      if (IndexExpr({term.atoms, 1}) == algebra.get(axis))
        return term.coefficient;
    return 0;
  };

  Slide slide;
  for (const IndexExpr &use : uses)
    for (Value output : stage.getSpatial())
      if (getWeight(use, window) > 0 && getWeight(use, output) > 0)
        slide = {{output, getWeight(use, output), getWeight(use, window)}};
  if (!slide.output || (slide.stride != 1 && slide.dilation != 1))
    return std::nullopt;
  IndexExpr position = algebra.get(slide.output) * slide.stride +
                       algebra.get(window) * slide.dilation;
  auto slides = [&](const IndexExpr &expr) {
    return algebra.dependsOn(expr, window) ||
           algebra.dependsOn(expr, slide.output);
  };
  if (llvm::any_of(uses, [&](const IndexExpr &use) {
        return slides(use) && slides(use - position);
      }))
    return std::nullopt;

  auto guard = stage.getYielded().front().getDefiningOp<GuardOp>();
  if (!guard || stage.getNumResults() != 1 ||
      !isPaddingStable(guard, stage.getCombinerOp()) ||
      algebra.getRange(algebra.getExtent(stage.getReduced())).min < 1)
    return slide;
  for (auto [index, value, bound] :
       llvm::enumerate(guard.getIndices(), guard.getBounds())) {
    std::optional<int64_t> offset =
        (algebra.get(value) - position).asConstant();
    if (offset && !isAxis(bound) &&
        !stage->isAncestor(bound.getParentBlock()->getParentOp())) {
      slide.guarded = index;
      slide.offset = *offset;
    }
  }
  return slide;
}

std::optional<WindowSlide> Schedule::findWindowSlide(StageOp stage,
                                                     Value axis) {
  if (failed(status))
    return std::nullopt;
  return matchSlide(stage, axis, algebra);
}

StageOp Schedule::separateWindow(StageOp stage, Value axis, bool padded) {
  Step step(*this, "separate_window", stage);
  step << axis;
  if (padded)
    step << "padded";
  if (failed(status) ||
      !begin("separate " + quote(axis) + " in " + quote(stage)))
    return nullptr;
  std::optional<Slide> slide = matchSlide(stage, axis, algebra);
  if (!slide) {
    refuse(stage) << "it must be one of several window axes of an unscheduled "
                     "reduction that can be regrouped, have a constant extent, "
                     "and be used only in output * stride + window * dilation, "
                     "with a stride or a dilation of 1";
    return nullptr;
  }

  if (padded)
    slide = Slide{WindowSlide(*slide)};

  // The partial stage covers the input, or else all that the windows reach.
  Location loc = stage.getLoc();
  AffineExpr d0, d1;
  bindDims(stage.getContext(), d0, d1);
  OpBuilder::InsertionGuard insertion(rewriter);
  rewriter.setInsertionPoint(kernel);
  OpFoldResult extent;
  if (slide->guarded) {
    auto guard = stage.getYielded().front().getDefiningOp<GuardOp>();
    extent = getAsOpFoldResult(guard.getBounds()[*slide->guarded]);
  } else {
    int64_t reach = (getStaticExtent(axis) - 1) * slide->dilation + 1;
    OpFoldResult outputs = slide->output.getDefiningOp<AxisOp>().getExtent();
    // Without outputs there are no windows, and nothing may be read.
    extent = affine::makeComposedFoldedAffineMin(
        rewriter, loc,
        AffineMap::get(
            1, 0,
            {(d0 - 1) * slide->stride + reach, d0 * (slide->stride + reach)},
            stage.getContext()),
        outputs);
    extent = affine::makeComposedFoldedAffineMax(
        rewriter, loc,
        AffineMap::get(1, 0, {d0, rewriter.getAffineConstantExpr(0)},
                       stage.getContext()),
        extent);
  }

  StageOp partial;
  if (failed(editStages([&](Edit &edit) {
        RewriterBase &rewriter = edit.rewriter;
        StageOp total = edit(stage);
        Value window = edit(axis), output = edit(slide->output);
        auto apply = [&](AffineExpr expr, ArrayRef<OpFoldResult> operands) {
          return getValueOrCreateConstantIndexOp(
              rewriter, loc,
              affine::makeComposedFoldedAffineApply(rewriter, loc, expr,
                                                    operands));
        };
        setInsertionPointAfterAxes(rewriter, total.getKernel());
        Value input = AxisOp::create(
            rewriter, loc,
            getUnusedName(total.getKernel(), getAxisName(output) + ".in"),
            extent);
        SmallVector<Value> spatial = total.getSpatial(),
                           reduced = total.getReduced();
        size_t dim = llvm::find(spatial, output) - spatial.begin();
        spatial[dim] = input;
        llvm::erase(reduced, window);
        partial = edit.createStage(total, total.getName() + ".partial",
                                   total.getResultTypes(), spatial, reduced,
                                   total.getCombiner());

        // Whichever axis has a weight of one carries the whole position.
        rewriter.setInsertionPointToEnd(&partial.getBody().front());
        IRMapping mapping;
        bool byWindow = slide->dilation == 1;
        mapping.map(byWindow ? window : output,
                    apply(d0 - slide->offset, {input}));
        mapping.map(byWindow ? output : window,
                    arith::ConstantIndexOp::create(rewriter, loc, 0));
        YieldOp::create(rewriter, loc,
                        cloneBody(rewriter, total.getBody(), mapping));

        Operation *yield = total.getBody().front().getTerminator();
        rewriter.setInsertionPoint(yield);
        spatial[dim] =
            apply(d0 * slide->stride + d1 * slide->dilation + slide->offset,
                  {output, window});
        auto read = [&] {
          return llvm::map_to_vector(
              partial.getResults(), [&](Value result) -> Value {
                return ReadOp::create(rewriter, loc, result, spatial);
              });
        };
        SmallVector<Value> values;
        if (slide->guarded) {
          auto old = yield->getOperand(0).getDefiningOp<GuardOp>();
          auto guard = GuardOp::create(
              rewriter, loc, old.getType(), spatial[dim],
              old.getBounds()[*slide->guarded], old.getOtherwise());
          rewriter.createBlock(&guard.getRegion());
          YieldOp::create(rewriter, loc, read());
          values = {guard};
        } else {
          values = read();
        }
        rewriter.modifyOpInPlace(yield, [&] { yield->setOperands(values); });
        eraseDeadOps(rewriter, total.getBody());
        Value unordered = edit.dropStep(total.getCombinerOp());
        rewriter.modifyOpInPlace(total, [&] {
          total.getReducedMutable().assign(window);
          total.getCombinerMutable().assign(unordered);
          total.setLoops(llvm::map_to_vector(
              total.getAxes(), [](Value own) { return Loop{own}; }));
        });
      })))
    return nullptr;
  return partial;
}
