//===- RFactor.cpp - Split a reduction into partials and their sum --------===//

#include "Edit.h"
#include "Step.h"

using namespace mlir;
using namespace mlir::sched;

Value Schedule::Edit::dropStep(CombinerOp combiner) const {
  if (combiner.getStep().empty())
    return combiner;
  rewriter.setInsertionPointAfter(combiner);
  auto copy = cast<CombinerOp>(rewriter.cloneWithoutRegions(*combiner));
  rewriter.cloneRegionBefore(combiner.getMerge(), copy.getMerge(),
                             copy.getMerge().end());
  return copy;
}

StageOp Schedule::rfactor(StageOp stage, ArrayRef<Value> axes) {
  Step step(*this, "rfactor", stage);
  step << axes;
  if (failed(status) || !begin("rfactor " + quote(stage)))
    return nullptr;
  if (!stage.isReduction() || axes.empty()) {
    refuse(stage) << "it takes a reduction and at least one reduced loop";
    return nullptr;
  }
  if (!stage.getCombinerOp().canMerge()) {
    refuse(stage) << "its combiner cannot be regrouped";
    return nullptr;
  }
  for (Value axis : axes) {
    if (!findLoop(stage, axis))
      return nullptr;
    if (getRole(stage, axis) != Role::Reduced) {
      refuse(stage) << quote(axis) << " is not reduced";
      return nullptr;
    }
  }
  auto isKept = [&](Value axis) { return llvm::is_contained(axes, axis); };
  auto isFolded = [&](Value axis) {
    return getRole(stage, axis) == Role::Reduced && !isKept(axis);
  };

  // The partial results are laid out like the elements that they sum up.
  const LoopNest &nest = getLoopTree().getNode(stage).nest;
  SmallVector<Value> spatial = stage.getSpatial(), kept;
  SmallVector<Value> inner;
  if (SmallVector<ReadOp> reads = stage.getReads(); !reads.empty())
    for (Value index : llvm::reverse(reads.front().getIndices())) {
      if (!llvm::is_contained(spatial, index))
        break;
      inner.push_back(index);
    }
  llvm::append_range(kept, llvm::make_filter_range(stage.getLeaves(), isKept));
  spatial.insert(
      llvm::find_if(
          spatial, [&](Value axis) { return llvm::is_contained(inner, axis); }),
      kept.begin(), kept.end());

  std::optional<SmallVector<Value>> digits = nest.getReducedDigits();
  SmallVector<Value> folded = llvm::filter_to_vector(
      digits.value_or(SmallVector<Value>(stage.getLeaves())), isFolded);
  SmallVector<Loop> loops = stage.getLoops();
  SmallVector<Loop> combiningLoops = llvm::filter_to_vector(
      loops, [&](Loop loop) { return !isFolded(loop.axis); });

  StageOp partial;
  if (failed(editStages([&](Edit &edit) {
        StageOp total = edit(stage);
        Value unordered = edit.dropStep(total.getCombinerOp());
        partial = edit.createStage(total, total.getName() + ".partial",
                                   total.getResultTypes(), edit(spatial),
                                   edit(folded),
                                   digits ? total.getCombiner() : unordered);
        partial.setLoops(edit(loops));
        partial.setSharedLoops(total.getSharedLoops());
        edit.rewriter.mergeBlocks(&total.getBody().front(),
                                  &partial.getBody().front());
        edit.rewriter.modifyOpInPlace(total, [&] {
          total.getBody().emplaceBlock();
          total.getReducedMutable().assign(edit(kept));
          total.getCombinerMutable().assign(unordered);
          total.setLoops(edit(combiningLoops));
        });
        edit.yieldReads(total, partial.getResults(), partial.getSpatial());
      })))
    return nullptr;
  return partial;
}
