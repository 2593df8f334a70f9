//===- LoopTree.cpp - The launches and shared loops of a kernel -----------===//

#include "Dialect/Sched/LoopTree.h"

using namespace mlir;
using namespace mlir::sched;

bool StageNode::isInside(const StageNode &other, unsigned loops) const {
  if (this == &other)
    return true;
  return owner == &other ? depth >= loops
                         : owner && owner->isInside(other, loops);
}

SmallVector<const StageNode *> LoopTree::getLaunches() const {
  SmallVector<const StageNode *> roots;
  for (const StageNode &node : getNodes())
    if (!node.owner)
      roots.push_back(&node);
  return roots;
}

bool LoopTree::readsAny(const StageNode &node,
                        ArrayRef<StageOp> producers) const {
  return llvm::any_of(producers, [&](StageOp producer) {
    return llvm::any_of(producer.getReadsOfResults(), [&](ReadOp read) {
      return getNode(read.getStage()).isInside(node, 0);
    });
  });
}

LogicalResult LoopTree::attach(StageNode &node, ArrayRef<StageNode *> later,
                               Refuse refuse) {
  StageOp stage = node.getStage();
  if (!stage.getSharedLoops())
    return success();
  node.depth = *stage.getSharedLoops();
  ArrayRef<Loop> prefix = node.nest.getLoops().take_front(node.depth);
  auto hasPrefix = [&](StageNode *other) {
    return other->nest.getLoops().take_front(node.depth) == prefix;
  };

  SmallVector<StageNode *> candidates;
  // What is declared global may be for a later launch, so readers do not count.
  if (stage.getScope() != Scope::Global)
    for (ReadOp read : stage.getReadsOfResults())
      candidates.push_back(nodeOf.at(read.getStage()));
  llvm::append_range(candidates, later);
  auto *host = llvm::find_if(candidates, hasPrefix);
  if (host == candidates.end()) {
    InFlightDiagnostic error = refuse(stage);
    error << quote(stage) << " is attached, but no later stage ";
    if (prefix.empty())
      return error << "exists";
    return error << "has the same loops up to " << quote(prefix.back().axis);
  }

  // A shared loop belongs to the last stage that shares it.
  node.owner = *host;
  while (node.owner->owner && node.owner->depth >= node.depth)
    node.owner = node.owner->owner;
  node.owner->attached.insert(node.owner->attached.begin(), &node);
  return success();
}

LogicalResult LoopTree::checkGrid(StageNode &node, IndexAlgebra &algebra,
                                  Refuse refuse) {
  StageOp stage = node.getStage();
  const LoopNest &nest = node.nest;
  const StageNode &root = node.getRoot();
  LoopSet grid = nest.getLoopsWhere(&Loop::isGrid);
  LoopSet cores =
      nest.getLoopsWhere([](Loop l) { return l.mapping == Mapping::Core; });
  ThreadShape shape = nest.getThreadShape();
  if (cores && (grid != cores || root.threads != ThreadShape{1, 1, 1, 1}))
    return refuse(stage) << quote(stage)
                         << " mixes CPU cores with GPU blocks or threads";

  if (int64_t count = root.threads[0] * root.threads[1] * root.threads[2];
      count > kMaxBlockThreads)
    return refuse(stage) << "the stages in the launch of "
                         << quote(root.getStage()) << " need " << count
                         << " threads between them, and the "
                         << "limit is " << kMaxBlockThreads;

  // Threads that sit a stage out would be missing from its shuffles.
  bool combines = nest.getLoopsWith(Role::Reduced) &
                  nest.getLoopsWhere(&Loop::isAcrossThreads);
  for (unsigned dim : llvm::seq(kThreadDims))
    if (shape[dim] != 1 && shape[dim] != root.threads[dim] &&
        (combines || dim == kClusterDim))
      return refuse(stage) << quote(stage) << " uses " << shape[dim]
                           << " of the launch's " << root.threads[dim]
                           << " indices along " << "xyzc"[dim]
                           << ", but must use all or one";
  if (!node.owner)
    return success();

  const LoopNest &owner = node.owner->nest;
  LoopSet shared = firstLoops(node.depth);
  if (LoopSet missed = owner.getLoopsWhere(&Loop::isGrid) & ~shared)
    return refuse(stage)
           << quote(stage) << " must be attached at or inside "
           << quote(owner.getLoops()[llvm::countr_zero(missed)].axis)
           << ", which " << quote(node.owner->getStage())
           << " spreads over blocks or cores";
  for (auto [index, loop] :
       llvm::enumerate(nest.getLoops().take_front(node.depth)))
    if (loop.isAcrossThreads() &&
        nest.getThreadDigit(index) != owner.getThreadDigit(index))
      return refuse(stage) << quote(stage) << " and "
                           << quote(node.owner->getStage()) << " share "
                           << quote(loop.axis)
                           << " but give it to different threads; bind the "
                              "loops inside it to another dimension";

  if (!(grid & ~shared))
    return success();
  node.isFinishedByLastBlock = true;
  IndexExpr groups =
      algebra.getExtent(stage.getLeaves().take_front(node.depth));
  if (cores || node.owner != &root || root.attached.front() != &node ||
      (shared & ~grid) || root.threads[kClusterDim] != 1 ||
      algebra.getRange(groups).max > kMaxLastBlockGroups)
    return refuse(stage)
           << quote(stage) << " runs on more blocks or cores than "
           << quote(node.owner->getStage())
           << "; the last block can finish only the first stage of a launch "
              "without clusters, attached at its block loops, which number at "
              "most "
           << kMaxLastBlockGroups;
  return success();
}

FailureOr<LoopTree> LoopTree::build(KernelOp kernel, IndexAlgebra &algebra,
                                    Refuse refuse) {
  LoopTree tree;
  SmallVector<StageNode *> order;
  for (StageOp stage : kernel.getOps<StageOp>()) {
    FailureOr<LoopNest> nest = LoopNest::analyze(stage, algebra, refuse);
    if (failed(nest))
      return failure();
    tree.nodes.push_back(std::make_unique<StageNode>(StageNode{*nest}));
    order.push_back(tree.nodeOf[stage] = tree.nodes.back().get());
  }
  for (size_t index : llvm::reverse(llvm::seq(order.size())))
    if (failed(tree.attach(*order[index], ArrayRef(order).drop_front(index + 1),
                           refuse)))
      return failure();

  for (StageNode *node : order) {
    ThreadShape &threads = tree.nodeOf.at(node->getRoot().getStage())->threads;
    for (auto [dim, size] : llvm::enumerate(node->nest.getThreadShape()))
      threads[dim] = std::max(threads[dim], size);
  }
  for (StageNode *node : order)
    if (failed(tree.checkGrid(*node, algebra, refuse)))
      return failure();
  for (StageNode *node : order)
    if (failed(tree.planStorage(*node, algebra, refuse)))
      return failure();
  return tree;
}

FailureOr<LoopTree> LoopTree::build(KernelOp kernel, IndexAlgebra &algebra) {
  return build(kernel, algebra,
               [](StageOp stage) { return emitError(stage.getLoc()); });
}
