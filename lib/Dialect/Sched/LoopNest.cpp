//===- LoopNest.cpp - The loops of one stage ------------------------------===//

#include "Dialect/Sched/LoopNest.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::sched;

/// Lanes and unrolled iterations are all written out, so they are limited.
static constexpr int64_t kMaxUnrolledPoints = 4096;
/// More blocks than a device runs at once.
static constexpr int64_t kMaxClusterBlocks = 4096;

std::string sched::quote(Value axis) { return '"' + getAxisName(axis) + '"'; }

std::string sched::quote(StageOp stage) {
  return ("stage \"" + stage.getName() + "\"").str();
}

SmallVector<unsigned> sched::getLoopIndices(LoopSet set) {
  SmallVector<unsigned> indices;
  for (; set; set &= set - 1)
    indices.push_back(llvm::countr_zero(set));
  return indices;
}

Role sched::getRole(StageOp stage, Value axis) {
  if (llvm::is_contained(stage.getSpatial(), axis))
    return Role::Spatial;
  if (llvm::is_contained(stage.getReduced(), axis))
    return Role::Reduced;
  auto roles = llvm::map_to_vector(getParentAxes(axis), [&](Value parent) {
    return getRole(stage, parent);
  });
  if (roles.empty())
    return Role::Foreign;
  return llvm::all_equal(roles) ? roles.front() : Role::Mixed;
}

FailureOr<LoopNest> LoopNest::analyze(StageOp stage, IndexAlgebra &algebra,
                                      Refuse refuse) {
  LoopNest nest;
  nest.stage = stage;
  nest.loops = stage.getLoops();
  if (size_t limit = std::numeric_limits<LoopSet>::digits;
      nest.loops.size() > limit)
    return refuse(stage) << quote(stage) << " has more than " << limit
                         << " loops";
  for (Loop loop : nest.loops) {
    nest.roles.push_back(getRole(stage, loop.axis));
    nest.bounds.push_back(algebra.getExtentBound(loop.axis));
  }
  if (failed(nest.deriveAxes(refuse)) || failed(nest.checkCoverage(refuse)) ||
      failed(nest.checkTails(algebra, refuse)) ||
      failed(nest.checkMappings(refuse)))
    return failure();
  return nest;
}

LogicalResult LoopNest::deriveAxes(Refuse refuse) {
  SetVector<Operation *> pending;
  auto learn = [&](Value axis, AxisInfo info) -> LogicalResult {
    if (!axes.try_emplace(axis, info).second)
      return refuse(stage) << "the loops of " << quote(stage) << " run over "
                           << quote(axis) << " twice";
    if (!isa<AxisOp>(axis.getDefiningOp()))
      pending.insert(axis.getDefiningOp());
    return success();
  };

  for (auto [index, loop] : llvm::enumerate(loops)) {
    if (roles[index] == Role::Mixed)
      return refuse(stage) << "the axes in " << quote(loop.axis)
                           << " are not all spatial or all reduced in "
                           << quote(stage);
    LoopSet self = LoopSet{1} << index;
    if (roles[index] != Role::Foreign &&
        failed(learn(loop.axis, {nullptr, self, self})))
      return failure();
  }

  // A relation gives its sources once its results are known.
  auto isReady = [&](Operation *op) {
    return llvm::all_of(op->getResults(), [&](Value v) { return knows(v); });
  };
  for (const auto *next = llvm::find_if(pending, isReady);
       next != pending.end(); next = llvm::find_if(pending, isReady)) {
    Operation *op = *next;
    pending.erase(next);
    relations.push_back(op);
    LoopSet leaves = 0;
    for (Value result : op->getResults())
      leaves |= getLeaves(result);
    for (Value source : getParentAxes(op->getResult(0)))
      if (failed(learn(source, {op, leaves, leaves})))
        return failure();
  }
  return addOriginDependences(refuse);
}

LogicalResult LoopNest::addOriginDependences(Refuse refuse) {
  bool hasOrigin = false;
  for (Operation *relation : relations) {
    LoopSet dependences = 0;
    for (Value result : relation->getResults())
      dependences |= getDependences(result);
    if (auto split = dyn_cast<SplitOp>(relation); split && split.getOrigin()) {
      if (std::exchange(hasOrigin, true))
        return refuse(stage) << quote(stage) << " has two splits with origins";
      for (Value index : split.getOriginIndices()) {
        if (!knows(index))
          return refuse(stage)
                 << "the origin of " << quote(split.getAxis()) << " uses "
                 << quote(index) << ", which " << quote(stage) << " lacks";
        dependences |= getLeaves(index);
      }
    }
    for (Value source : getParentAxes(relation->getResult(0)))
      axes[source].dependences = dependences;
  }
  return success();
}

LogicalResult LoopNest::checkCoverage(Refuse refuse) const {
  LoopSet covering = 0;
  DenseSet<Value> declared;
  for (Value axis : stage.getAxes()) {
    if (!declared.insert(axis).second)
      return refuse(stage) << quote(stage) << " lists " << quote(axis)
                           << " twice";
    if (!knows(axis))
      return refuse(stage) << "the loops of " << quote(stage)
                           << " do not cover " << quote(axis);
    covering |= getLeaves(axis);
  }
  for (Value axis : stage.getAxes())
    for (Value other : stage.getAxes())
      if (axis != other && (getLeaves(axis) & getLeaves(other)) &&
          llvm::any_of(getParentAxes(axis), [&](Value parent) {
            return getRole(stage, parent) != Role::Foreign;
          }))
        return refuse(stage) << quote(stage) << " lists both " << quote(other)
                             << " and its part " << quote(axis);

  LoopSet shared = firstLoops(stage.getSharedLoops().value_or(0));
  LoopSet stray = firstLoops(loops.size()) & ~covering &
                  ~(shared & getLoopsWith(Role::Foreign));
  if (stray)
    return refuse(stage) << quote(loops[llvm::countr_zero(stray)].axis)
                         << " is no part of the axes of " << quote(stage);
  if (LoopSet reduced = shared & getLoopsWith(Role::Reduced))
    return refuse(stage) << quote(stage) << " reduces "
                         << quote(loops[llvm::countr_zero(reduced)].axis)
                         << ", so it is not complete inside that loop";

  Value unknown;
  stage->walk([&](Operation *op) {
    if (op != stage)
      for (Value operand : op->getOperands())
        if (isAxis(operand) && !knows(operand))
          unknown = operand;
  });
  if (unknown)
    return refuse(stage) << quote(stage) << " uses " << quote(unknown)
                         << ", which its loops do not determine";

  LoopSet reduced = getLoopsWith(Role::Reduced);
  WalkResult init = stage.getInit().walk([&](Operation *op) {
    return WalkResult(failure(llvm::any_of(op->getOperands(), [&](Value v) {
      return isAxis(v) && (getDependences(v) & reduced);
    })));
  });
  if (init.wasInterrupted())
    return refuse(stage) << "the initial value of " << quote(stage)
                         << " depends on a reduced axis";
  return success();
}

LogicalResult LoopNest::checkTails(IndexAlgebra &algebra, Refuse refuse) const {
  LoopSet reduced = getLoopsWith(Role::Reduced);
  for (Operation *relation : relations) {
    auto split = dyn_cast<SplitOp>(relation);
    if (!split)
      continue;
    Value axis = split.getAxis();
    IndexExpr extent = algebra.getExtent(axis);
    auto factor = static_cast<int64_t>(split.getFactor());
    if (split.getTail() == Tail::Exact && !algebra.isMultipleOf(extent, factor))
      return refuse(stage) << "the extent of " << quote(axis)
                           << " is not known to be a multiple of " << factor
                           << "; guard the tail, or specialize on the extent";
    if (split.overlaps() && (getLeaves(axis) & reduced))
      return refuse(stage) << quote(stage) << " reduces " << quote(axis)
                           << ", so a shifted tail would count elements twice";
    if (split.overlaps() && algebra.getRange(extent).min < factor)
      return refuse(stage) << quote(axis) << " may be shorter than " << factor
                           << ", so its tail cannot shift; guard it instead";
    if (!(getLeaves(axis) & reduced) && (getDependences(axis) & reduced))
      return refuse(stage) << "the origin of " << quote(axis)
                           << " depends on an axis that " << quote(stage)
                           << " reduces";
  }
  return success();
}

LogicalResult LoopNest::checkMappings(Refuse refuse) const {
  bool inOrderOnly = stage.isReduction() && !stage.getCombinerOp().canMerge();
  bool insideReduction = false;
  int64_t points = 1, threads = 1, blocks = 1;
  for (auto [index, loop] : llvm::enumerate(loops)) {
    bool isReduced = roles[index] == Role::Reduced;
    StringRef mapping = stringifyMapping(loop.mapping);
    if (isReduced && !loop.isSequential() && inOrderOnly)
      return refuse(stage) << "the combiner of " << quote(stage)
                           << " cannot be regrouped, so " << quote(loop.axis)
                           << " must run in order, not as '" << mapping << "'";
    if (isReduced && loop.isGrid())
      return refuse(stage) << quote(stage) << " reduces " << quote(loop.axis)
                           << ", and iterations on '" << mapping
                           << "' cannot exchange results; rfactor it first";

    bool isSerial = loop.mapping == Mapping::Serial;
    if (!bounds[index] && !isSerial && !loop.isGrid())
      return refuse(stage) << quote(loop.axis) << " has no constant bound, "
                           << "which '" << mapping
                           << "' needs; split it, or specialize on its extent";
    if (!bounds[index] && isSerial && insideReduction && !isReduced)
      return refuse(stage) << quote(loop.axis)
                           << " is inside a reduced loop of " << quote(stage)
                           << " and needs a constant bound, to size the "
                              "accumulators; split it first";
    insideReduction |= isReduced;
    if (isSerial || loop.isGrid() || loop.isTile())
      continue;

    auto [count, limit, unit] =
        loop.isThread() ? std::tuple(&threads, kMaxBlockThreads, "threads")
        : loop.isCluster()
            ? std::tuple(&blocks, kMaxClusterBlocks, "blocks in a cluster")
            : std::tuple(&points, kMaxUnrolledPoints,
                         "lanes and unrolled iterations");
    *count *= getSize(index);
    if (*count > limit)
      return refuse(stage) << "with " << quote(loop.axis) << " as '" << mapping
                           << "', " << quote(stage) << " has " << *count << ' '
                           << unit << ", and the limit is " << limit
                           << "; split it first";
  }
  if (int tiled = llvm::popcount(getLoopsWhere(&Loop::isTile));
      stage.getPacked() > static_cast<uint64_t>(tiled))
    return refuse(stage) << quote(stage) << " packs " << *stage.getPacked()
                         << " loops, but has " << tiled << " bound to 'tile'";
  if (inOrderOnly && !accumulatesInOrder())
    return refuse(stage) << "the combiner of " << quote(stage)
                         << " cannot be regrouped, so its reduced loops must "
                            "keep their order";
  return success();
}

LoopSet LoopNest::getLoopsWith(Role role) const {
  LoopSet set = 0;
  for (auto [index, other] : llvm::enumerate(roles))
    set |= static_cast<LoopSet>(other == role) << index;
  return set;
}

ThreadDigit LoopNest::getThreadDigit(unsigned index) const {
  Loop loop = loops[index];
  ThreadDigit digit{kClusterDim, 1, getSize(index)};
  if (loop.isThread())
    digit.dim = static_cast<unsigned>(loop.mapping) -
                static_cast<unsigned>(Mapping::ThreadX);
  for (size_t inner : llvm::seq<size_t>(index + 1, loops.size()))
    if (loops[inner].mapping == loop.mapping)
      digit.stride *= getSize(inner);
  return digit;
}

ThreadShape LoopNest::getThreadShape() const {
  ThreadShape shape{1, 1, 1, 1};
  for (auto [index, loop] : llvm::enumerate(loops))
    if (loop.isAcrossThreads()) {
      ThreadDigit digit = getThreadDigit(index);
      shape[digit.dim] *= digit.size;
    }
  return shape;
}

std::optional<SmallVector<Value>> LoopNest::getReducedDigits() const {
  SmallVector<Value> digits = stage.getReduced();
  for (Operation *relation : llvm::reverse(relations)) {
    OperandRange sources = getParentAxes(relation->getResult(0));
    if (getRole(stage, sources.front()) != Role::Reduced)
      continue;
    Value *first = llvm::find(digits, sources.front());
    if (digits.end() - first < static_cast<ptrdiff_t>(sources.size()) ||
        !std::equal(sources.begin(), sources.end(), first))
      return std::nullopt;
    first = digits.erase(first, first + sources.size());
    // An origin that moves with a later digit takes elements out of turn.
    if (auto split = dyn_cast<SplitOp>(relation))
      for (Value index : split.getOriginIndices())
        if (std::any_of(first, digits.end(), [&](Value later) {
              return getLeaves(later) & getLeaves(index);
            }))
          return std::nullopt;
    digits.insert(first, relation->result_begin(), relation->result_end());
  }
  return digits;
}

bool LoopNest::accumulatesInOrder(bool foldsLanes) const {
  std::optional<SmallVector<Value>> digits = getReducedDigits();
  if (!digits)
    return false;
  int previous = -1;
  for (Value digit : *digits) {
    int index = llvm::countr_zero(getLeaves(digit));
    if (foldsLanes && loops[index].isVector())
      index += static_cast<int>(loops.size());
    else if (!loops[index].isSequential())
      continue;
    if (index < previous)
      return false;
    previous = index;
  }
  return true;
}
