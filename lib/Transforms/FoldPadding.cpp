//===- FoldPadding.cpp - Move the padding of readers into a box -----------===//

#include "Edit.h"
#include "Step.h"

using namespace mlir;
using namespace mlir::sched;

/// The guards around the read of `copy`, if its body does nothing else.
static SmallVector<GuardOp> getBoxGuards(StageOp copy) {
  SmallVector<GuardOp> guards;
  if (copy.isReduction() || copy.isOutput() || copy.getNumResults() != 1)
    return guards;
  Value value = copy.getYielded().front();
  while (auto guard = value.getDefiningOp<GuardOp>()) {
    guards.push_back(guard);
    value = guard.getBody()->getTerminator()->getOperand(0);
  }
  if (!value.getDefiningOp<ReadOp>())
    guards.clear();
  return guards;
}

/// The guard that pads `read` exactly where one of `boxGuards` fails.
static GuardOp getPaddingGuard(ReadOp read, ArrayRef<GuardOp> boxGuards,
                               IndexAlgebra &algebra) {
  auto guard = dyn_cast<GuardOp>(read->getParentOp());
  if (!guard || guard.getBody()->getTerminator()->getOperand(0) != read ||
      !llvm::hasSingleElement(guard.getOps<ReadOp>()) ||
      read.getStage()->isAncestor(
          guard.getOtherwise().getParentBlock()->getParentOp()))
    return nullptr;

  // Both conditions, in terms of the reader's loops.
  StageOp copy = read.getProducer();
  auto inLoops = [&](Value axis) -> std::optional<IndexExpr> {
    for (Operation *user : axis.getUsers())
      if (auto split = dyn_cast<SplitOp>(user);
          split && llvm::is_contained(copy.getSpatial(), split.getOuter()))
        return algebra.get(split.getOuter()) *
                   static_cast<int64_t>(split.getFactor()) +
               algebra.get(split.getInner());
    return std::nullopt;
  };
  auto atRead = [&](Value axis) -> std::optional<IndexExpr> {
    for (auto [own, index] : llvm::zip(copy.getSpatial(), read.getIndices()))
      if (own == axis)
        return algebra.get(index);
    return std::nullopt;
  };
  SmallVector<std::pair<IndexExpr, IndexExpr>> known;
  for (GuardOp box : boxGuards)
    for (auto [index, bound] : llvm::zip(box.getIndices(), box.getBounds()))
      known.push_back(
          {algebra.substitute(algebra.get(index), atRead), algebra.get(bound)});
  for (auto [index, bound] : llvm::zip(guard.getIndices(), guard.getBounds())) {
    IndexExpr position = algebra.substitute(algebra.get(index), inLoops);
    if (!llvm::is_contained(known, std::pair(position, algebra.get(bound))))
      return nullptr;
  }
  return guard;
}

/// The guard of each read of `copy`, if they all add the same padding.
static SmallVector<GuardOp> getPaddingGuards(StageOp copy,
                                             IndexAlgebra &algebra) {
  SmallVector<GuardOp> boxGuards = getBoxGuards(copy), guards;
  for (ReadOp read : copy.getReadsOfResults()) {
    guards.push_back(getPaddingGuard(read, boxGuards, algebra));
    if (boxGuards.empty() || !guards.back() ||
        guards.back().getOtherwise() != guards.front().getOtherwise())
      return {};
  }
  return guards;
}

bool Schedule::canFoldPadding(StageOp stage) {
  return succeeded(status) && !getPaddingGuards(stage, algebra).empty();
}

void Schedule::foldPadding(StageOp stage) {
  Step step(*this, "fold_padding", stage);
  if (failed(status) || !begin("fold padding into " + quote(stage)))
    return;
  SmallVector<GuardOp> guards = getPaddingGuards(stage, algebra);
  if (guards.empty()) {
    refuse(stage) << "it must be a copy of a box, whose readers all pad it "
                     "with one value along the box's axes";
    return;
  }
  Value padding = guards.front().getOtherwise();
  (void)editStages([&](Edit &edit) {
    RewriterBase &editor = edit.rewriter;
    for (GuardOp box : getBoxGuards(edit(stage)))
      editor.modifyOpInPlace(
          box, [&] { box.getOtherwiseMutable().assign(padding); });
    for (GuardOp guard : edit(guards)) {
      Operation *yield = guard.getBody()->getTerminator();
      editor.inlineBlockBefore(guard.getBody(), guard);
      editor.replaceOp(guard, yield->getOperands());
      editor.eraseOp(yield);
    }
  });
}
