//===- Grouping.cpp - Which stages share a kernel -------------------------===//
//
// The first stage of a kernel sets its spatial and its reduced axes. Another
// stage joins if its axes can be renamed to those, such that it reads the
// stages of the kernel only where they are being computed.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

/// Larger kernels gain little, and need more registers than there are.
static constexpr size_t kMaxStages = 24;
/// How many of the latest kernels that read an input a stage tries to join.
static constexpr size_t kMaxSiblings = 16;

namespace {

/// A renaming of the axes of a stage to those of a kernel.
class AxisMatch {
public:
  AxisMatch(const Stage &stage, const Stage &leader)
      : stage(stage), leader(leader), targets(stage.axes.size()) {}

  bool hasRightRank() const {
    if (stage.combiner)
      return stage.axes.size() == leader.axes.size() &&
             stage.reduced.size() == leader.reduced.size();
    return stage.axes.size() == leader.axes.size() || isSpatialOnly();
  }

  /// Renames the axis that `index` is to `target`, if it can.
  bool bind(const IndexExpr &index, unsigned target) {
    const Axis *axis = llvm::find_if(
        stage.axes, [&](const Axis &axis) { return axis.variable == index; });
    if (axis == stage.axes.end())
      return false;
    unsigned position = axis - stage.axes.begin();
    if (targets[position] || llvm::is_contained(targets, target))
      return targets[position] == target;
    bool hasFixedRole = stage.combiner || isSpatialOnly();
    if (axis->extent != leader.axes[target].extent ||
        (hasFixedRole && llvm::is_contained(stage.reduced, position) !=
                             llvm::is_contained(leader.reduced, target)))
      return false;
    targets[position] = target;
    return true;
  }

  /// Lines up two reads of one tensor, as far as it can.
  void align(Expr read, Expr kernelRead) {
    for (auto [own, other] : llvm::zip(read->operands, kernelRead->operands))
      for (auto [target, axis] : llvm::enumerate(leader.axes))
        if (axis.variable == other->index)
          bind(own->index, target);
  }

  /// Renames the remaining axes in order, and returns the renamed stage.
  std::optional<Stage> complete(ExprBuilder &exprs) {
    Indices before, after;
    for (auto [axis, target] : llvm::zip(stage.axes, targets)) {
      if (llvm::none_of(llvm::seq(leader.axes.size()), [&](unsigned other) {
            return bind(axis.variable, other);
          }))
        return std::nullopt;
      before.push_back(axis.variable);
      after.push_back(leader.axes[*target].variable);
    }
    Stage renamed = stage;
    renamed.axes = leader.axes;
    for (unsigned &position :
         llvm::concat<unsigned>(renamed.spatial, renamed.reduced))
      position = *targets[position];
    if (stage.combiner) {
      // A `step` relies on the order of the contributions.
      if (!stage.combiner->step.empty() && renamed.reduced != leader.reduced)
        return std::nullopt;
      renamed.reduced = leader.reduced;
    }
    Substitution substitution(before, after);
    renamed.substitute(exprs, substitution);
    return renamed;
  }

private:
  bool isSpatialOnly() const {
    return stage.axes.size() == leader.spatial.size();
  }

  const Stage &stage, &leader;
  SmallVector<std::optional<unsigned>> targets;
};

class Grouper {
public:
  explicit Grouper(ExprBuilder &exprs) : exprs(exprs) {}

  /// Stages must come after those that they read.
  void place(Stage &stage);
  SmallVector<Kernel> takeKernels();

private:
  struct Group {
    Kernel stages;
    /// Its reads of tensors from outside.
    SetVector<Expr> reads;
    SetVector<unsigned> producers;
  };
  /// Tells the tensors that reads take elements from apart.
  static const void *getSource(Expr read) {
    return read->stage ? read->stage : read->value.getAsOpaquePointer();
  }

  bool isInside(Expr read, unsigned group) const {
    return read->stage && groupOf.at(read->stage) == group;
  }
  bool wouldMakeCycle(ArrayRef<Expr> reads, unsigned group) const;
  bool tryToJoin(Stage &stage, ArrayRef<Expr> reads, unsigned group);

  ExprBuilder &exprs;
  std::vector<Group> groups;
  DenseMap<Stage *, unsigned> groupOf;
  DenseMap<const void *, SetVector<unsigned>> readers;
};

} // namespace

bool Grouper::wouldMakeCycle(ArrayRef<Expr> reads, unsigned group) const {
  SetVector<unsigned> earlier;
  for (Expr read : reads)
    if (read->stage && !isInside(read, group))
      earlier.insert(groupOf.at(read->stage));
  for (size_t next = 0; next < earlier.size(); ++next)
    earlier.insert_range(groups[earlier[next]].producers);
  return earlier.contains(group);
}

bool Grouper::tryToJoin(Stage &stage, ArrayRef<Expr> reads, unsigned group) {
  AxisMatch match(stage, *groups[group].stages.front());
  if (groups[group].stages.size() >= kMaxStages || !match.hasRightRank() ||
      llvm::any_of(reads, [&](Expr read) {
        return isInside(read, group) && read->stage->isLarge;
      }))
    return false;
  for (Expr read : reads)
    if (isInside(read, group))
      for (auto [index, axis] : llvm::zip(read->operands, read->stage->spatial))
        if (!match.bind(index->index, axis))
          return false;
  for (Expr read : reads)
    for (Expr other : groups[group].reads)
      if (getSource(read) == getSource(other))
        match.align(read, other);

  std::optional<Stage> renamed = match.complete(exprs);
  auto savesTraffic = [&](Expr read) {
    return isInside(read, group) || groups[group].reads.contains(read);
  };
  if (!renamed || llvm::none_of(renamed->getReads(), savesTraffic) ||
      wouldMakeCycle(reads, group))
    return false;
  stage = std::move(*renamed);
  return true;
}

void Grouper::place(Stage &stage) {
  // Sizes may have been found equal since the stage was made.
  Indices before, after;
  for (auto [position, axis] : llvm::enumerate(stage.axes)) {
    before.push_back(axis.variable);
    axis.extent = exprs.rebuild(axis.extent);
    after.push_back(axis.variable = exprs.getVariable(position, axis.extent));
  }
  Substitution substitution(before, after);
  stage.substitute(exprs, substitution);

  // Producers first, then the kernels that read what the stage reads.
  Exprs reads = stage.getReads();
  SetVector<unsigned> candidates;
  for (Expr read : llvm::reverse(reads))
    if (read->stage)
      candidates.insert(groupOf.at(read->stage));
  for (Expr read : reads)
    candidates.insert_range(llvm::reverse(
        readers[getSource(read)].getArrayRef().take_back(kMaxSiblings)));
  const auto *joined = llvm::find_if(candidates, [&](unsigned group) {
    return tryToJoin(stage, reads, group);
  });
  unsigned group = joined == candidates.end() ? groups.size() : *joined;
  if (group == groups.size())
    groups.emplace_back();

  groups[group].stages.push_back(&stage);
  groupOf[&stage] = group;
  for (Expr read : stage.getReads()) {
    if (isInside(read, group))
      continue;
    groups[group].reads.insert(read);
    readers[getSource(read)].insert(group);
    if (read->stage)
      groups[group].producers.insert(groupOf.at(read->stage));
  }
}

SmallVector<Kernel> Grouper::takeKernels() {
  SmallVector<Kernel> kernels;
  auto isTaken = [&](unsigned group) { return groups[group].stages.empty(); };
  while (kernels.size() < groups.size())
    for (auto [index, group] : llvm::enumerate(groups))
      if (!isTaken(index) && llvm::all_of(group.producers, isTaken))
        kernels.push_back(std::exchange(group.stages, {}));
  return kernels;
}

SmallVector<Kernel> Plan::group() {
  mergeNestedReductions();
  Grouper grouper(exprs);
  for (Stage *stage : getLiveStages())
    grouper.place(*stage);
  SmallVector<Kernel> kernels = grouper.takeKernels();
  for (Kernel &kernel : kernels)
    shareExpressions(kernel);
  return kernels;
}
