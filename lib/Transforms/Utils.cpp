//===- Utils.cpp - Edits that the importer and primitives share -----------===//

#include "Transforms/Utils.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::sched;

SmallVector<KernelOp> sched::getKernels(Operation *root) {
  SmallVector<KernelOp> kernels;
  root->walk([&](KernelOp kernel) { kernels.push_back(kernel); });
  return kernels;
}

bool sched::isUnscheduled(StageOp stage) {
  return !stage.getSharedLoops() && !stage.getScope() &&
         llvm::equal(
             stage.getLoops(), stage.getAxes(), [](Loop loop, Value axis) {
               return loop == Loop{axis} && axis.getDefiningOp<AxisOp>();
             });
}

void sched::eraseDeadOps(RewriterBase &rewriter, Region &region) {
  SmallVector<Operation *> ops;
  region.walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : llvm::reverse(ops))
    if (isOpTriviallyDead(op))
      rewriter.eraseOp(op);
}

SmallVector<Value> sched::cloneBody(OpBuilder &builder, Region &region,
                                    IRMapping &mapping) {
  for (Operation &op : region.front().without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      region.front().back().getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

void sched::inlineRead(RewriterBase &rewriter, ReadOp read, StageOp producer) {
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(read);
  IRMapping mapping;
  mapping.map(producer.getSpatial(), read.getIndices());
  SmallVector<Value> values = cloneBody(rewriter, producer.getBody(), mapping);
  rewriter.replaceOp(
      read, values[cast<OpResult>(read.getSource()).getResultNumber()]);
}

void sched::setInsertionPointAfterAxes(OpBuilder &builder, KernelOp kernel) {
  builder.setInsertionPointToStart(kernel.getBody());
  for (Operation &op : *kernel.getBody())
    if (isa<AxisOp, SplitOp, FuseOp, RequireExtentOp, RequireDenseOp>(op))
      builder.setInsertionPointAfter(&op);
}

/// Whether `first` is defined before `second`; both reach the same op.
static bool precedes(Value first, Value second, DominanceInfo &dominance) {
  if (first.getParentBlock() != second.getParentBlock())
    return dominance.properlyDominates(first.getParentBlock(),
                                       second.getParentBlock());
  Operation *firstOp = first.getDefiningOp(),
            *secondOp = second.getDefiningOp();
  if (firstOp != secondOp)
    return !firstOp || (secondOp && firstOp->isBeforeInBlock(secondOp));
  auto getNumber = [](Value value) {
    auto result = dyn_cast<OpResult>(value);
    return result ? result.getResultNumber()
                  : cast<BlockArgument>(value).getArgNumber();
  };
  return getNumber(first) < getNumber(second);
}

std::string sched::getTensorName(KernelOp kernel, Value tensor) {
  if (auto stage = tensor.getDefiningOp<StageOp>();
      stage && stage.getKernel() == kernel) {
    unsigned number = cast<OpResult>(tensor).getResultNumber();
    return stage.getName().str() +
           (number == 0 ? "" : "#" + std::to_string(number));
  }
  // The order of their uses would change with the schedule.
  DominanceInfo dominance;
  return "in" +
         std::to_string(llvm::count_if(kernel.getInputs(), [&](Value input) {
           return precedes(input, tensor, dominance);
         }));
}

std::string sched::getUnusedName(KernelOp kernel, const Twine &base) {
  llvm::StringSet<> used;
  for (StageOp stage : kernel.getOps<StageOp>())
    used.insert(stage.getName());
  for (AxisOp axis : kernel.getOps<AxisOp>())
    used.insert(axis.getName());
  std::string name = base.str();
  for (unsigned suffix = 2; used.contains(name); ++suffix)
    name = (base + Twine(suffix)).str();
  return name;
}
