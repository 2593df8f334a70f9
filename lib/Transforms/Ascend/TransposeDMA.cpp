//===- TransposeDMA.cpp - Choosing how tiles lie and move -----------------===//

#include "TileProblem.h"

using namespace mlir;
using namespace mlir::sched;

static SmallVector<Value> getTileLoops(StageOp stage) {
  SmallVector<Value> loops;
  for (Loop loop : stage.getLoops())
    if (loop.isTile())
      loops.push_back(loop.axis);
  return loops;
}

static void setPacked(Schedule &schedule, StageOp stage, int64_t packed) {
  packed = std::max<int64_t>(packed, 1);
  if (static_cast<int64_t>(stage.getPacked().value_or(1)) != packed)
    schedule.pack(stage, packed);
}

void sched::applyLayouts(Schedule &schedule, const TileProblem &problem,
                         const TilePlan &plan) {
  SmallVector<Value> tiled;
  for (auto [axis, factor] : llvm::zip(problem.axes, plan.factors))
    if (factor > 1)
      tiled.push_back(axis.loop);
  for (const TileStage &work : problem.work) {
    SmallVector<Value> own = getTileLoops(work.stage);
    setPacked(
        schedule, work.stage,
        llvm::count_if(ArrayRef(tiled).take_back(plan.packed),
                       [&](Value l) { return llvm::is_contained(own, l); }));
  }

  for (auto [access, route] : llvm::zip(problem.accesses, plan.routes)) {
    if (!access.copy || failed(schedule.getStatus()))
      continue;
    if (route.isInlined) {
      schedule.computeInline(access.copy);
      continue;
    }
    SmallVector<Value> own = getTileLoops(access.copy);
    auto getRank = [&](Value loop) {
      size_t axis = llvm::find_if(problem.axes,
                                  [&](TileAxis a) { return a.loop == loop; }) -
                    problem.axes.begin();
      return std::pair(route.isInSourceOrder ? -access.strides[axis] : 0, axis);
    };
    if (!access.isWindow()) {
      llvm::sort(own,
                 [&](Value a, Value b) { return getRank(a) < getRank(b); });
      schedule.reorder(access.copy, own);
    }
    setPacked(schedule, access.copy, std::min(route.packed, std::ssize(own)));
  }
}

/// The stages of the launch of `root`, with the one whose tile has most loops
/// as `leader`. None if they do not all tile its loops.
static SmallVector<StageOp> findLaunch(const LoopTree &tree,
                                       const StageNode &root, StageOp &leader) {
  SmallVector<StageOp> stages;
  auto getRank = [](StageOp stage) {
    return std::tuple(getTileLoops(stage).size(), stage.isReduction());
  };
  for (const StageNode &node : tree.getNodes()) {
    if (&node.getRoot() != &root)
      continue;
    stages.push_back(node.getStage());
    if (!leader || getRank(stages.back()) >= getRank(leader))
      leader = stages.back();
  }
  SmallVector<Value> loops = getTileLoops(leader);
  bool isAlike = llvm::all_of(stages, [&](StageOp stage) {
    return llvm::all_of(getTileLoops(stage), [&](Value loop) {
      return llvm::is_contained(loops, loop);
    });
  });
  return isAlike && !loops.empty() ? stages : SmallVector<StageOp>();
}

LogicalResult sched::rewriteTransposeDMA(Schedule &schedule,
                                         const Target &target,
                                         DMAPolicy policy) {
  auto roots = llvm::map_to_vector(schedule.getLoopTree().getLaunches(),
                                   std::mem_fn(&StageNode::getStage));
  for (StageOp root : roots) {
    const LoopTree &tree = schedule.getLoopTree();
    StageOp leader;
    SmallVector<StageOp> stages = findLaunch(tree, tree.getNode(root), leader);
    if (stages.empty())
      continue;
    SmallVector<Value> loops = leader.getLeaves();
    TileProblem problem(schedule, stages, leader, loops, /*sharesReads=*/false);

    // A tile loop stands for the axis that it was split from, if it can.
    SmallVector<int64_t> factors;
    for (auto [loop, axis] : llvm::zip(leader.getLoops(), problem.axes))
      factors.push_back(loop.isTile() ? axis.size : 1);
    for (auto [inner, factor] : llvm::zip(problem.axes, factors)) {
      auto split = inner.loop.getDefiningOp<SplitOp>();
      if (factor == 1 || !split || !llvm::is_contained(loops, split.getOuter()))
        continue;
      TileAxis &outer =
          problem.axes[llvm::find(loops, split.getOuter()) - loops.begin()];
      int64_t whole = getStaticExtent(split.getAxis());
      inner.isStatic = ShapedType::isStatic(whole);
      inner.size =
          inner.isStatic ? std::max(whole, factor) : factor * outer.size;
      outer.size = 1;
    }
    applyLayouts(schedule, problem,
                 planLayouts(problem, factors, {target, policy}));
    if (failed(schedule.getStatus()))
      return failure();
  }
  return success();
}
