//===- Planner.cpp - What the default schedulers share --------------------===//

#include "Planner.h"

using namespace mlir;
using namespace mlir::sched;

Value sched::getInnermost(ArrayRef<Value> axes) {
  for (Value axis : llvm::reverse(axes))
    if (axis)
      return axis;
  return nullptr;
}

SmallVector<Loop> sched::unrollWindow(Planner &planner, ArrayRef<Value> window,
                                      int64_t limit) {
  SmallVector<Loop> loops;
  for (auto [index, axis] : llvm::enumerate(window)) {
    Size inner = Size::of(planner.getAlgebra(), window.drop_front(index));
    loops.push_back(
        {axis, inner.isStatic() && inner.isAtMost(limit) && inner.least > 0
                   ? Mapping::Unroll
                   : Mapping::Serial});
  }
  return loops;
}

int64_t Planner::choose(StringRef name, int64_t value,
                        ArrayRef<int64_t> alternatives) {
  if (auto given = options.overrides.find(name);
      given != options.overrides.end())
    value = llvm::is_contained(alternatives, 0)
                ? given->second
                : std::max<int64_t>(given->second, 1);
  // The fallback for strided tensors is not what a tuner would be timing.
  if (options.choices && !getKernel().getOps<RequireDenseOp>().empty())
    options.choices->push_back(
        {name.str(), value,
         llvm::filter_to_vector(
             alternatives, [&](int64_t other) { return other != value; })});
  return value;
}

int64_t Planner::chooseScale(StringRef name, int64_t value, int64_t most) {
  SmallVector<int64_t> alternatives;
  for (int64_t other : {value / 4, value / 2, value * 2, value * 4})
    if (other >= 1 && other <= most)
      alternatives.push_back(other);
  return std::min(choose(name, value, alternatives), std::max(most, value));
}

void Planner::explain(const Twine &reason) {
  explanation += (explanation.empty() ? "" : "; ") + reason.str();
}

SmallVector<Value> Planner::tile(StageOp stage, Value axis,
                                 ArrayRef<int64_t> factors, Tail tail,
                                 std::optional<SplitOrigin> origin) {
  SmallVector<Value> loops(factors.size() + 1);
  int64_t size = llvm::product_of(factors);
  if (!axis || size == 1) {
    loops.front() = axis;
    return loops;
  }
  if (origin || getStaticExtent(axis) != size) {
    SplitAxes parts = split(stage, axis, size, tail, origin);
    loops.front() = parts.outer;
    axis = parts.inner;
  }
  for (auto [index, factor] : llvm::enumerate(factors)) {
    if (factor == 1)
      continue;
    size /= factor;
    SplitAxes parts =
        size == 1 ? SplitAxes{axis, {}} : split(stage, axis, size);
    loops[index + 1] = parts.outer;
    axis = parts.inner;
  }
  return loops;
}

void Planner::arrange(StageOp stage, ArrayRef<Loop> loops) {
  SmallVector<Value> order;
  for (Loop loop : loops)
    if (loop.axis)
      order.push_back(loop.axis);
  reorder(stage, order);
  for (Loop loop : loops)
    if (loop.axis && loop.mapping != Mapping::Serial)
      bind(stage, loop.axis, loop.mapping);
}

void Planner::gather(ArrayRef<StageOp> stages, StageOp leader, Value axis) {
  for (StageOp stage : stages)
    if (stage != leader)
      follow(stage, leader);
  for (StageOp stage : llvm::reverse(stages.drop_back())) {
    if (succeeded(getStatus()) &&
        llvm::any_of(stage.getReadsOfResults(), [&](ReadOp read) {
          return stages.back()->isBeforeInBlock(read.getStage());
        }))
      setScope(stage, Scope::Global);
    computeAt(stage, stages.back(), axis);
  }
}

void Planner::inlineTemporaries(Phase &phase) {
  SmallVector<StageOp> kept;
  for (StageOp stage : phase.stages) {
    if (phase.isFull(stage) && !stage.isReduction() && !stage.isOutput() &&
        stage != phase.getRoot())
      computeInline(stage);
    else
      kept.push_back(stage);
  }
  if (kept.size() != phase.stages.size() && succeeded(getStatus()))
    phase = *Phase::analyze(*this, kept);
}

SmallVector<Phase, 0> Planner::splitPasses(Phase phase) {
  inlineTemporaries(phase);
  SmallVector<SmallVector<StageOp>> groups;
  for (StageOp stage : phase.stages) {
    // What is over the spatial axes alone stays with the reduction before it.
    if (groups.empty() || phase.isFull(stage) ||
        !groups.back().front().isReduction())
      groups.emplace_back();
    groups.back().push_back(stage);
  }
  return llvm::map_to_vector<0>(groups, [&](ArrayRef<StageOp> group) {
    return *Phase::analyze(*this, group);
  });
}
