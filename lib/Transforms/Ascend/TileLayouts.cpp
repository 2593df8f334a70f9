//===- TileLayouts.cpp - Choosing the order and packing of each buffer ----===//

#include "Estimator.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::ascend;

/// The trailing tile loops that are contiguous in all stores, or in all
/// transposed loads.
int64_t Estimator::countContiguous(bool stores, bool inSourceOrder) const {
  int64_t least = std::ssize(tiled);
  for (const TileAccess &access : problem.accesses) {
    if (stores ? !access.isStore : !isTransposed(access))
      continue;
    int64_t count = 0, expected = 1;
    for (SmallVector<unsigned> order = getCopyOrder(access, inSourceOrder);
         unsigned axis : llvm::reverse(order)) {
      if (access.strides[axis] != expected)
        break;
      ++count;
      expected *= factors[axis];
    }
    least = std::min(least, count);
  }
  return least;
}

/// The published transpose in the buffer takes only 2- and 4-byte elements, and
/// at most 3 loops out to the first that is split.
bool Estimator::allowsBufferTemplate() const {
  auto inner = llvm::reverse(tiled);
  auto split = llvm::find_if(inner, [&](unsigned axis) {
    return factors[axis] < problem.axes[axis].size;
  });
  return std::min<int64_t>(split - inner.begin() + 1, std::ssize(tiled)) <= 3 &&
         llvm::all_of(problem.accesses, [&](const TileAccess &access) {
           return !isTransposed(access) || access.bytes == 2 ||
                  access.bytes == 4;
         });
}

SmallVector<int64_t> Estimator::listPacked(size_t rank,
                                           int64_t published) const {
  int64_t most = std::clamp<int64_t>(rank, 1, nddma::kMaxNDRank);
  switch (goal.policy.layout) {
  case DMALayout::Auto:
    return llvm::to_vector(llvm::seq_inclusive<int64_t>(1, most));
  case DMALayout::Normal:
    return {1};
  case DMALayout::Compact:
    return {std::min<int64_t>(2, most)};
  case DMALayout::Published:
    return {std::clamp<int64_t>(published, 1, most)};
  }
}

SmallVector<TileRoute> Estimator::listRoutes(const TileAccess &access,
                                             DMATranspose transpose,
                                             int64_t packed) const {
  if (!access.isCached)
    return {TileRoute()};
  size_t rank = getCopyOrder(access, false).size();
  SmallVector<TileRoute> routes;
  bool isTurned = isTransposed(access);
  if (isTurned && transpose != DMATranspose::NDDMA)
    for (int64_t count :
         listPacked(rank, std::max<int64_t>(countContiguous(false, true), 2)))
      routes.push_back({.isInSourceOrder = true, .packed = count});
  bool isBroadcast = !access.isWindow() && access.stages.size() == 1 &&
                     rank < getStageTile(access.isFull, 1).axes.size();
  if (isBroadcast && transpose == DMATranspose::NDDMA)
    return {{.isInlined = true}};
  if (!isTurned || transpose != DMATranspose::Buffer)
    for (int64_t count : listPacked(rank, packed))
      routes.push_back({.packed = count});
  return routes;
}

TilePlan Estimator::plan(DMATranspose transpose, int64_t packed) const {
  TilePlan plan{SmallVector<int64_t>(factors), packed};
  // Each access takes the route that is best beside those before it.
  Cost total = estimateStages(packed);
  for (bool hasChoice : {false, true})
    for (auto [index, access] : llvm::enumerate(problem.accesses)) {
      plan.routes.resize(problem.accesses.size());
      if (access.isCached != hasChoice)
        continue;
      std::optional<Cost> best;
      for (TileRoute route : listRoutes(access, transpose, packed)) {
        Cost cost = total + estimateAccess(access, route, packed);
        if (best && getScore(cost, plan.cycles) >= getScore(*best, plan.cycles))
          continue;
        best = cost;
        plan.routes[index] = route;
      }
      total = best.value_or(total);
    }
  plan.score = getScore(total, plan.cycles);
  plan.bytes = total.bytes;
  plan.fits = plan.score < kDoesNotFit;
  return plan;
}

TilePlan Estimator::run() {
  bool transposes = llvm::any_of(
      problem.accesses, [&](auto &access) { return isTransposed(access); });
  // The published change decides for a whole graph.
  SmallVector<DMATranspose> templates{goal.policy.transpose};
  if (goal.policy.layout == DMALayout::Published &&
      goal.policy.transpose == DMATranspose::Auto) {
    templates = {DMATranspose::NDDMA};
    if (!transposes || allowsBufferTemplate())
      templates.push_back(DMATranspose::Buffer);
  }
  std::optional<TilePlan> best;
  for (DMATranspose transpose : templates) {
    int64_t published = 1;
    if (transposes)
      published = std::max<int64_t>(countContiguous(true, false),
                                    transpose == DMATranspose::Buffer ? 2 : 1);
    for (int64_t packed : listPacked(tiled.size(), published))
      if (TilePlan next = plan(transpose, packed);
          !best || next.score < best->score)
        best = std::move(next);
  }
  return best.value_or(TilePlan());
}

TilePlan sched::planLayouts(const TileProblem &problem,
                            ArrayRef<int64_t> factors, const TileGoal &goal) {
  return Estimator(problem, factors, goal).run();
}
