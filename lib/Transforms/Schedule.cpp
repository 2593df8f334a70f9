//===- Schedule.cpp - Edits that happen whole or not at all ---------------===//

#include "Edit.h"
#include "Step.h"

#include "Transforms/Utils.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::sched;

Schedule::Schedule(RewriterBase &rewriter, KernelOp kernel,
                   std::optional<Location> errorLoc)
    : rewriter(rewriter), kernel(kernel), errorLoc(errorLoc), algebra(kernel) {}

const LoopTree &Schedule::getLoopTree() {
  // The kernel was verified, and every edit since has kept it legal.
  if (!tree)
    tree = LoopTree::build(kernel, algebra);
  return *tree;
}

bool Schedule::begin(const Twine &newAction) {
  action = newAction.str();
  return succeeded(status);
}

InFlightDiagnostic Schedule::refuse(StageOp stage) {
  status = failure();
  Location loc = errorLoc.value_or(stage ? stage.getLoc() : kernel.getLoc());
  return emitError(loc) << "cannot " << action << ": ";
}

std::optional<unsigned> Schedule::findLoop(StageOp stage, Value axis) {
  OperandRange leaves = stage.getLeaves();
  if (auto leaf = llvm::find(leaves, axis); leaf != leaves.end())
    return leaf - leaves.begin();
  InFlightDiagnostic error = refuse(stage);
  error << quote(stage) << " has no such loop";
  if (!leaves.empty()) {
    error << "; its loops are ";
    llvm::interleaveComma(leaves, error,
                          [&](Value leaf) { error << quote(leaf); });
  }
  return std::nullopt;
}

void Schedule::eraseUnusedAxes() {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*kernel.getBody())))
    if (isa<AxisOp, SplitOp, FuseOp, CombinerOp>(op) && op.use_empty())
      rewriter.eraseOp(&op);
  // It may have known what is gone.
  algebra = IndexAlgebra(kernel);
}

LogicalResult Schedule::editLoops(StageOp stage, unsigned index,
                                  LoopEdit edit) {
  const StageNode *owner = &getLoopTree().getNode(stage);
  while (owner->owner && owner->depth > index)
    owner = owner->owner;

  struct Change {
    StageOp stage;
    SmallVector<Loop> loops;
    int64_t shared;

    /// Exchanges the change with what the stage has, so a second call undoes.
    void exchange(RewriterBase &rewriter) {
      SmallVector<Loop> previous = stage.getLoops();
      rewriter.modifyOpInPlace(stage, [&] {
        stage.setLoops(std::exchange(loops, previous));
        if (std::optional<uint64_t> current = stage.getSharedLoops())
          stage.setSharedLoops(std::exchange(shared, *current));
      });
    }
  };
  SmallVector<Change, 4> changes;
  for (const StageNode &node : tree->getNodes()) {
    if (!node.isInside(*owner, index + 1))
      continue;
    Change change{node.getStage(), node.getStage().getLoops(), node.depth};
    if (failed(edit(change.loops, change.shared))) {
      eraseUnusedAxes();
      return failure();
    }
    changes.push_back(std::move(change));
  }

  for (Change &change : changes)
    change.exchange(rewriter);
  tree = LoopTree::build(kernel, algebra, [&](StageOp s) { return refuse(s); });
  ++numEdits;
  if (tree)
    return success();
  for (Change &change : changes)
    change.exchange(rewriter);
  eraseUnusedAxes();
  return failure();
}

LogicalResult Schedule::editStages(
    function_ref<void(Edit &)> edit,
    function_ref<LogicalResult(Edit &, const LoopTree &)> check) {
  IRRewriter trialRewriter(kernel);
  Edit trial{trialRewriter};
  OwningOpRef<KernelOp> copy =
      cast<KernelOp>(trialRewriter.clone(*kernel, trial.mapping));
  edit(trial);
  IndexAlgebra trialAlgebra(*copy);
  FailureOr<LoopTree> trialTree = LoopTree::build(
      *copy, trialAlgebra, [&](StageOp stage) { return refuse(stage); });
  if (failed(trialTree) || (check && failed(check(trial, *trialTree))))
    return failure();
  copy = nullptr;

  OpBuilder::InsertionGuard guard(rewriter);
  Edit real{rewriter};
  edit(real);
  ++numEdits;
  tree.reset();
  eraseUnusedAxes();
  return success();
}

StageOp Schedule::Edit::createStage(StageOp next, const Twine &name,
                                    TypeRange like, ValueRange spatial,
                                    ValueRange reduced, Value combiner) const {
  rewriter.setInsertionPoint(next);
  auto elements = llvm::map_to_vector(
      like, [](Type type) { return getElementTypeOrSelf(type); });
  return StageOp::create(rewriter, next.getLoc(),
                         getUnusedName(next.getKernel(), name), elements,
                         spatial, reduced, combiner);
}

void Schedule::Edit::yieldReads(StageOp stage, ValueRange sources,
                                ValueRange indices) const {
  rewriter.setInsertionPointToEnd(&stage.getBody().front());
  auto values = llvm::map_to_vector(sources, [&](Value source) -> Value {
    return ReadOp::create(rewriter, stage.getLoc(), source, indices);
  });
  YieldOp::create(rewriter, stage.getLoc(), values);
}

KernelOp Schedule::specialize(StringRef suffix,
                              const Requirements &requirements) {
  Step step(*this, "specialize");
  step.name(suffix);
  if (requirements.denseAlignment != 0)
    step << "dense" << requirements.denseAlignment;
  for (const ExtentRequirement &extent : requirements.extents) {
    step << "when" << extent.axes;
    for (auto [keyword, bound] : {std::pair("at_least", extent.atLeast),
                                  std::pair("at_most", extent.atMost),
                                  std::pair("multiple_of", extent.multipleOf)})
      if (bound != 0)
        step << keyword << bound;
  }
  if (!begin("specialize kernel \"" + kernel.getName() + "\""))
    return nullptr;
  if (requirements.denseAlignment != 0 &&
      !llvm::isPowerOf2_64(requirements.denseAlignment)) {
    refuse() << "the alignment must be a power of two";
    return nullptr;
  }
  for (const ExtentRequirement &extent : requirements.extents)
    if (std::min({extent.atLeast, extent.atMost, extent.multipleOf}) < 0 ||
        (extent.atMost != 0 && extent.atMost < extent.atLeast)) {
      refuse() << "no extent meets the requirement";
      return nullptr;
    } else if (std::max(extent.atLeast, extent.atMost) > (int64_t{1} << 48) ||
               extent.multipleOf > (1 << 30)) {
      refuse() << "a bound is at most 2^48, and a multiple at most 2^30";
      return nullptr;
    }

  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPointAfter(kernel);
  IRMapping mapping;
  auto variant = cast<KernelOp>(rewriter.clone(*kernel, mapping));
  step.variant = variant;
  rewriter.replaceAllUsesWith(kernel.getResults(), variant.getResults());
  rewriter.modifyOpInPlace(variant, [&] {
    variant.setName((kernel.getName() + "." + suffix).str());
    variant.getFallbackMutable().assign(kernel.getResults());
  });

  Location loc = kernel.getLoc();
  auto bound = [&](int64_t value) {
    return value == 0 ? IntegerAttr() : rewriter.getI64IntegerAttr(value);
  };
  for (const ExtentRequirement &extent : requirements.extents) {
    if (extent.axes.empty())
      continue;
    SmallVector<Value> axes = llvm::map_to_vector(
        extent.axes, [&](Value axis) { return mapping.lookup(axis); });
    setInsertionPointAfterAxes(rewriter, variant);
    RequireExtentOp::create(rewriter, loc, axes, bound(extent.atLeast),
                            bound(extent.atMost), bound(extent.multipleOf));
  }
  if (requirements.denseAlignment != 0) {
    setInsertionPointAfterAxes(rewriter, variant);
    RequireDenseOp::create(rewriter, loc, requirements.denseAlignment);
  }
  return variant;
}
