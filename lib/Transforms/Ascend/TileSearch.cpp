//===- TileSearch.cpp - A local search for the sizes of tiles -------------===//

#include "TileProblem.h"

#include "Dialect/NDDMA/Limits.h"

#include <cmath>
#include <map>

using namespace mlir;
using namespace mlir::sched;

/// No transfer or vector call gains from more tile loops.
static constexpr int64_t kMaxTileLoops = 6;
static constexpr int64_t kMaxFactor = 1 << 15;
/// About how far the estimates of two plans stray from the device model's.
static constexpr double kEstimateError = 0.04;

/// Whether no box of a tile of `factor` can hang further over its tensor than
/// a DMA transfer can pad.
static bool canPad(const TileProblem &problem, size_t index, int64_t factor) {
  const TileAxis &axis = problem.axes[index];
  int64_t unused =
      axis.isStatic ? llvm::alignTo(axis.size, factor) - axis.size : factor - 1;
  return llvm::all_of(problem.accesses, [&](const TileAccess &access) {
    return !access.isWindow() || access.scales[index] == 0 ||
           unused * access.scales[index] + access.reaches[index] <=
               nddma::kMaxNDPadding;
  });
}

/// Round sizes, and those that divide the axis into a round number of tiles.
static SmallVector<int64_t> listFactors(const TileProblem &problem,
                                        size_t index, const TileGoal &goal) {
  const TileAxis &axis = problem.axes[index];
  if (!axis.canTile)
    return {1};
  if (axis.isReduced && goal.keepsReduced)
    return {axis.size};
  SmallVector<int64_t> factors{1};
  for (int64_t power = 1; power <= axis.size; power *= 2)
    for (int64_t round : {power, power + power / 2}) {
      if (axis.isStatic)
        factors.push_back(llvm::divideCeilSigned(axis.size, round));
      if (round == power || !axis.isStatic || round >= problem.alignment)
        factors.push_back(round);
    }
  factors.push_back(axis.size);
  llvm::erase_if(factors, [&](int64_t factor) {
    return factor > 1 &&
           (factor > std::min(axis.size - !axis.isBounded, kMaxFactor) ||
            !canPad(problem, index, factor));
  });
  llvm::sort(factors);
  factors.erase(llvm::unique(factors), factors.end());
  return factors;
}

namespace {
class Search {
public:
  Search(const TileProblem &problem, const TileGoal &goal)
      : problem(problem), goal(goal) {
    for (size_t index : llvm::seq(problem.axes.size()))
      choices.push_back(listFactors(problem, index, goal));
  }

  /// Grows tiles of about `points` along the contiguous axes of each access.
  SmallVector<int64_t> getStart(int64_t points) const;
  TilePlan descend(SmallVector<int64_t> factors);

private:
  const TilePlan &evaluate(const SmallVector<int64_t> &factors);
  /// The choice `by` places from `factor`, or the last in that direction.
  int64_t move(size_t axis, int64_t factor, int by) const;
  /// The largest choice up to `most`, or else the smallest.
  int64_t roundDown(size_t axis, int64_t most) const {
    const int64_t *above = llvm::upper_bound(choices[axis], most);
    return above == choices[axis].begin() ? *above : above[-1];
  }

  const TileProblem &problem;
  const TileGoal &goal;
  SmallVector<SmallVector<int64_t>, 0> choices;
  std::map<SmallVector<int64_t>, TilePlan> plans;
};
} // namespace

const TilePlan &Search::evaluate(const SmallVector<int64_t> &factors) {
  auto [entry, isNew] = plans.try_emplace(factors);
  if (!isNew)
    return entry->second;
  double points = 1;
  for (int64_t factor : factors)
    points *= static_cast<double>(factor);
  if (points > nddma::kUnifiedBufferBytes ||
      std::ssize(factors) - llvm::count(factors, 1) > kMaxTileLoops)
    return entry->second = {.factors = factors, .score = 1e30 * points};
  return entry->second = planLayouts(problem, factors, goal);
}

int64_t Search::move(size_t axis, int64_t factor, int by) const {
  ArrayRef<int64_t> list = choices[axis];
  return list[std::clamp<int64_t>(llvm::find(list, factor) - list.begin() + by,
                                  0, std::ssize(list) - 1)];
}

SmallVector<int64_t> Search::getStart(int64_t points) const {
  auto factors = llvm::map_to_vector(
      choices, [](ArrayRef<int64_t> list) { return list.front(); });
  // In turn, each access doubles its innermost axis that can still grow.
  for (bool isGrown = true; std::exchange(isGrown, false);)
    for (const TileAccess &access : problem.accesses) {
      std::optional<size_t> inner;
      for (auto [axis, stride] : llvm::enumerate(access.strides))
        if (stride != 0 && factors[axis] < choices[axis].back() &&
            (!inner || stride < access.strides[*inner]))
          inner = axis;
      if (!inner || llvm::product_of(factors) >= points)
        continue;
      int64_t &factor = factors[*inner];
      factor = std::max(roundDown(*inner, factor * 2), move(*inner, factor, 1));
      isGrown = true;
    }
  return factors;
}

TilePlan Search::descend(SmallVector<int64_t> factors) {
  const TilePlan *best = &evaluate(factors);
  auto consider = [&](size_t axis, int64_t factor, size_t other,
                      int64_t otherFactor) {
    SmallVector<int64_t> next = factors;
    next[other] = otherFactor;
    next[axis] = factor;
    if (const TilePlan &plan = evaluate(next); plan.score < best->score)
      best = &plan;
  };
  do {
    factors = best->factors;
    for (size_t axis : llvm::seq(factors.size())) {
      int64_t factor = factors[axis];
      for (int by : {-64, -4, -2, -1, 1, 2, 4, 64})
        consider(axis, move(axis, factor, by), axis, 0);
    }
    if (best->factors != factors)
      continue;
    // One axis grows at the expense of another.
    for (size_t axis : llvm::seq(factors.size()))
      for (int by : {1, 3, 64})
        for (size_t other : llvm::seq(factors.size())) {
          int64_t grown = move(axis, factors[axis], by);
          int64_t shrunk =
              roundDown(other, factors[other] * factors[axis] / grown);
          if (other == axis || grown == factors[axis] || factors[other] == 1)
            continue;
          consider(axis, grown, other, shrunk);
          consider(axis, grown, other, move(other, shrunk, 1));
        }
  } while (best->factors != factors);
  return *best;
}

TilePlan sched::planTiles(const TileProblem &problem, const TileGoal &goal,
                          bool thorough) {
  Search search(problem, goal);
  TilePlan best = search.descend(search.getStart(2048));
  auto keepBetter = [](TilePlan &plan, TilePlan other) {
    if (other.score < plan.score)
      plan = std::move(other);
  };
  if (!thorough)
    return best;
  if (goal.policy.layout != DMALayout::Auto) {
    keepBetter(best, search.descend(search.getStart(8192)));
    return best;
  }

  // The fixed rules' best plans are starts too, and stand unless clearly
  // beaten.
  TilePlan fixed{.factors = {}, .score = HUGE_VAL};
  for (DMALayout layout : {DMALayout::Published, DMALayout::Normal}) {
    TileGoal rule = goal;
    rule.policy.layout = layout;
    TilePlan plan = planTiles(problem, rule, thorough);
    keepBetter(best, search.descend(plan.factors));
    keepBetter(fixed, std::move(plan));
  }
  return best.score < fixed.score * (1 - kEstimateError) ? best : fixed;
}
