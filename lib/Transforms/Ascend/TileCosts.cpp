//===- TileCosts.cpp - The cycles and bytes of a tiling, by layout --------===//

#include "TileProblem.h"

#include "Transforms/TileLayout.h"
#include "sched/AscendCost.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// A score above any number of cycles.
static constexpr double kDoesNotFit = 1e18;
/// What rounding to blocks and registers may add to one launch's buffers.
static constexpr int64_t kSlackBytes = 8 << 10;

namespace {
/// The cycles of each pipe for one task, and the bytes that it needs.
struct Cost {
  double load = 0, vector = 0, store = 0;
  /// Cycles that a core spends only once.
  double setup = 0;
  int64_t bytes = 0;
  int64_t longestRowBytes = 0;

  Cost &operator+=(const Cost &other) {
    load += other.load;
    vector += other.vector;
    store += other.store;
    setup += other.setup;
    bytes += other.bytes;
    longestRowBytes = std::max(longestRowBytes, other.longestRowBytes);
    return *this;
  }
  friend Cost operator+(Cost lhs, const Cost &rhs) { return lhs += rhs; }
};

/// A tile over some of the axes.
struct Tile {
  Tile(ArrayRef<unsigned> order, ArrayRef<int64_t> extents, int64_t packed,
       int64_t alignment)
      : axes(order), sizes(select(order, extents)),
        layout(sizes, sizes, packed, alignment) {}

  /// The partial tile that has `size` along dimension `dim`.
  Tile getTail(size_t dim, int64_t size, int64_t alignment) const {
    Tile tail = *this;
    tail.sizes[dim] = size;
    tail.layout = {tail.sizes, sizes,
                   static_cast<int64_t>(sizes.size() - layout.firstPacked),
                   alignment};
    return tail;
  }

  static SmallVector<int64_t> select(ArrayRef<unsigned> order,
                                     ArrayRef<int64_t> values) {
    auto selected =
        llvm::map_to_vector(order, [&](unsigned axis) { return values[axis]; });
    selected.resize(std::max<size_t>(order.size(), 1), 1);
    return selected;
  }
  /// The axes whose actual sizes are in the strides of others.
  ArrayRef<unsigned> getStrideSetters() const {
    return ArrayRef(axes).drop_front(
        std::min(layout.firstPacked + 1, axes.size()));
  }
  int64_t getStride(unsigned axis) const {
    const unsigned *dim = llvm::find(axes, axis);
    return dim == axes.end() ? 0 : layout.strides[dim - axes.begin()];
  }

  SmallVector<unsigned> axes;
  SmallVector<int64_t> sizes;
  TileLayout<int64_t> layout;
};

class Estimator {
public:
  Estimator(const TileProblem &problem, ArrayRef<int64_t> factors,
            const TileGoal &goal);
  TilePlan run();

private:
  Tile getStageTile(bool isFull, int64_t packed) const;
  SmallVector<unsigned> getCopyOrder(const TileAccess &access,
                                     bool inSourceOrder) const;
  bool isTransposed(const TileAccess &access) const {
    return access.isCached && !access.isWindow() &&
           getCopyOrder(access, true) != getCopyOrder(access, false);
  }
  double getRepeats(bool isFull) const { return isFull ? steps : 1; }
  double getRounds() const {
    return std::ceil(tasks / static_cast<double>(cores));
  }
  int64_t countTiles(unsigned axis) const {
    return llvm::divideCeilSigned(problem.axes[axis].size, factors[axis]);
  }

  std::optional<Cost> estimateTransfer(const TileAccess &access,
                                       const Tile &tile) const;
  double getTailShare(unsigned axis) const;
  double estimateTails(const TileAccess &access, const Tile &tile,
                       double full) const;
  Cost estimatePick(const Tile &from, const Tile &to, int64_t bytes,
                    double repeats, bool mustGather = false) const;
  Cost estimateAccess(const TileAccess &access, TileRoute route,
                      int64_t packed) const;
  Cost estimateFold(const TileStage &stage, const Tile &points,
                    const Tile &results, int64_t &scratch) const;
  Cost estimateStages(int64_t packed) const;
  double estimatePipeline(const Cost &cost) const;
  double getScore(const Cost &cost, double &cycles) const;

  int64_t countContiguous(bool stores, bool inSourceOrder) const;
  bool allowsBufferTemplate() const;
  SmallVector<int64_t> listPacked(size_t rank, int64_t published) const;
  SmallVector<TileRoute> listRoutes(const TileAccess &access,
                                    DMATranspose transpose,
                                    int64_t packed) const;
  TilePlan plan(DMATranspose transpose, int64_t packed) const;

  const TileProblem &problem;
  ArrayRef<int64_t> factors;
  const TileGoal &goal;
  /// The axes that have tile loops.
  SmallVector<unsigned> tiled;
  /// The tasks, and the tiles of a task along the reduced axes.
  double tasks = 1, steps = 1;
  int64_t cores;
};
} // namespace

Estimator::Estimator(const TileProblem &problem, ArrayRef<int64_t> factors,
                     const TileGoal &goal)
    : problem(problem), factors(factors), goal(goal) {
  for (auto [index, axis, factor] : llvm::enumerate(problem.axes, factors)) {
    if (factor > 1)
      tiled.push_back(index);
    (axis.isReduced ? steps : tasks) *= static_cast<double>(countTiles(index));
  }
  auto all = static_cast<double>(goal.target.cores);
  if (goal.spreadsReduced) {
    double chunks = std::clamp(std::floor(all / tasks), 1.0, steps);
    steps = std::ceil(steps / chunks);
    tasks *= chunks;
  }
  cores = static_cast<int64_t>(std::min(tasks, all));
}

Tile Estimator::getStageTile(bool isFull, int64_t packed) const {
  auto isKept = [&](unsigned axis) {
    return isFull || !problem.axes[axis].isReduced;
  };
  int64_t kept = llvm::count_if(ArrayRef(tiled).take_back(packed), isKept);
  return {llvm::filter_to_vector(tiled, isKept), factors,
          std::max<int64_t>(kept, 1), problem.alignment};
}

SmallVector<unsigned> Estimator::getCopyOrder(const TileAccess &access,
                                              bool inSourceOrder) const {
  SmallVector<unsigned> order;
  for (auto [axis, stride] : llvm::enumerate(access.strides))
    if (stride != 0 &&
        (factors[axis] > 1 || (access.isWindow() && access.reaches[axis] > 1)))
      order.push_back(axis);
  if (inSourceOrder)
    llvm::sort(order, [&](unsigned lhs, unsigned rhs) {
      return std::pair(-access.strides[lhs], lhs) <
             std::pair(-access.strides[rhs], rhs);
    });
  return order;
}

//===----------------------------------------------------------------------===//
// Costs
//===----------------------------------------------------------------------===//

/// Null for a store that the layout does not allow.
std::optional<Cost> Estimator::estimateTransfer(const TileAccess &access,
                                                const Tile &tile) const {
  SmallVector<TransferDim<int64_t>> dims;
  for (auto [dim, axis] : llvm::enumerate(tile.axes)) {
    int64_t size = tile.sizes[dim];
    dims.push_back({size, access.strides[axis], tile.layout.strides[dim], size,
                    dim < tile.layout.firstPacked,
                    access.isWindow() && access.reaches[axis] > 1});
  }
  mergeTransferDims(dims);
  bool isRows = arrangeAsRows(dims, access.isStore);
  if (!isRows && access.isStore)
    return std::nullopt;

  size_t rank = isRows ? 2 + nddma::kMaxCopyLoops : nddma::kMaxNDRank;
  double calls = 1;
  if (int64_t &rows = dims.end()[isRows ? -2 : -1].size;
      isRows && rows > nddma::kMaxRows) {
    int64_t parts = llvm::divideCeilSigned(rows, kRowsPerCopy);
    rows = llvm::divideCeilSigned(rows, parts);
    calls = static_cast<double>(parts);
  }
  ascend::Dma dma{access.bytes, cores, 0, {}};
  for (const TransferDim<int64_t> &dim : llvm::reverse(dims))
    if (static_cast<size_t>(dma.rank) < rank)
      dma.dims[dma.rank++] = {dim.size, dim.globalStride, dim.localStride};
    else
      calls *= static_cast<double>(dim.size);
  if (access.isStore)
    return Cost{.store = calls * ascend::estimateStore(dma)};
  return Cost{.load = calls * (isRows ? ascend::estimateLoad(dma)
                                      : ascend::estimateNdDma(dma)),
              .longestRowBytes = dma.dims[0].extent * access.bytes};
}

/// The share of its tiles that are last along `axis`, for the core that has the
/// most of those. Tasks go to the cores in turn.
double Estimator::getTailShare(unsigned axis) const {
  int64_t tiles = countTiles(axis), run = 1;
  if (problem.axes[axis].isReduced)
    return 1 / static_cast<double>(tiles);
  for (unsigned inner : llvm::seq<unsigned>(axis + 1, factors.size()))
    if (!problem.axes[inner].isReduced)
      run = std::min<int64_t>(run * countTiles(inner), 1 << 20);
  int64_t classes = std::gcd(run * tiles, cores);
  double share =
      static_cast<double>(llvm::divideCeilSigned(run, classes) * classes) /
      static_cast<double>(run * tiles);
  return std::ceil(share * getRounds()) / getRounds();
}

/// What partial tiles add to the `full` cycles of a transfer, on average. Costs
/// jump with the strides, so a smaller tile can take far longer.
double Estimator::estimateTails(const TileAccess &access, const Tile &tile,
                                double full) const {
  double extra = 0;
  for (auto [dim, axis] : llvm::enumerate(tile.axes)) {
    int64_t rest = problem.axes[axis].size % factors[axis];
    if (rest == 0 || access.isWindow())
      continue;
    Tile tail = tile.getTail(dim, rest, problem.alignment);
    Cost cost = estimateTransfer(access, tail).value_or(Cost());
    if (double more = cost.load + cost.store - full; more > 0)
      extra += more * getTailShare(axis);
  }
  return extra;
}

/// Filling the index table of `tile`, as the emitted `IndexTable` does: by
/// division until a slice starts a block, and from there by doubling.
static double estimateTable(const Tile &tile) {
  constexpr int64_t kBlock = nddma::kBlockBytes / 4;
  constexpr int64_t kChunk = nddma::kTableWorkBytes / 12;
  auto estimateCall = [](int64_t elements) {
    return ascend::estimateVector(ascend::VectorCost::Simple, 4 * elements);
  };
  int64_t seeded = 0, seedCalls = 1, doublings = 2;
  for (auto [size, stride] : llvm::zip(tile.sizes, tile.layout.strides)) {
    int64_t slices = 1;
    if (!seeded && stride % kBlock != 0 && stride > 1) {
      slices = std::min(kBlock / std::gcd(stride, kBlock), size);
      seeded = slices * stride;
    }
    if (seeded)
      seedCalls += stride == 1 ? 3 : 7;
    if (stride > 1 && (!seeded || slices > 1))
      doublings += llvm::Log2_64_Ceil(llvm::divideCeilSigned(size, slices));
  }
  int64_t chunks = llvm::divideCeilSigned(seeded, kChunk);
  return 1.5 * estimateCall(tile.layout.span) +
         static_cast<double>(doublings) * ascend::kVectorCallCycles +
         static_cast<double>(chunks * seedCalls) *
             estimateCall(std::min(seeded, kChunk));
}

/// Bringing a tile into the layout of another.
Cost Estimator::estimatePick(const Tile &from, const Tile &to, int64_t bytes,
                             double repeats, bool mustGather) const {
  auto strides = llvm::map_to_vector(
      to.axes, [&](unsigned axis) { return from.getStride(axis); });
  strides.resize(to.sizes.size(), 1);
  // Strides that agree only in full tiles do not agree.
  auto isSettled = [&](const Tile &tile) {
    return llvm::all_of(tile.getStrideSetters(), [&](unsigned axis) {
      return problem.axes[axis].isStatic &&
             problem.axes[axis].size % factors[axis] == 0;
    });
  };
  if (!mustGather && strides == to.layout.strides &&
      ((from.axes == to.axes &&
        from.layout.firstPacked == to.layout.firstPacked) ||
       (isSettled(from) && isSettled(to))))
    return {};

  // The table is counted even for a broadcast, which a partial tile may deny.
  Cost cost{.bytes = to.layout.capacity * (bytes + 4)};
  auto shape = getDenseShape<int64_t>(
      to.sizes, to.layout.strides, [](int64_t outer, int64_t inner) {
        return outer % inner == 0 ? std::optional(outer / inner) : std::nullopt;
      });
  if (!mustGather && from.axes.size() < to.axes.size() && shape &&
      getBroadcastShape<int64_t>(*shape, strides)) {
    cost.vector = repeats * ascend::estimateBroadcast(
                                llvm::product_of(ArrayRef(*shape).drop_back()),
                                shape->back() * bytes);
    return cost;
  }
  cost.vector = repeats * ascend::estimateGather(to.layout.span);
  cost.setup = estimateTable(to);
  // A partial tile needs another table, and the next tile the first again.
  double refills = 0;
  for (unsigned axis : to.axes) {
    bool setsStride = llvm::is_contained(from.getStrideSetters(), axis);
    if (problem.axes[axis].size % factors[axis] != 0 &&
        (axis != to.axes.front() || setsStride))
      refills += 2 * getTailShare(axis);
  }
  cost.vector += std::min(refills, 1 - 1 / (getRounds() * steps)) *
                 (mustGather ? 1 : repeats) * cost.setup;
  return cost;
}

Cost Estimator::estimateAccess(const TileAccess &access, TileRoute route,
                               int64_t packed) const {
  Tile tile = getStageTile(access.isFull, packed);
  double repeats = getRepeats(access.isFull);
  Cost cost;
  if (access.isCached && !route.isInlined) {
    SmallVector<int64_t> extents(factors);
    if (access.isWindow())
      for (auto [extent, scale, reach] :
           llvm::zip(extents, access.scales, access.reaches))
        extent = scale == 0 ? extent : (extent - 1) * scale + reach;
    Tile copy(getCopyOrder(access, route.isInSourceOrder), extents,
              route.packed, problem.alignment);
    for ([[maybe_unused]] StageOp reader : access.stages)
      cost +=
          estimatePick(copy, tile, access.bytes, repeats, access.isWindow());
    tile = copy;
    repeats = access.isWindow() ? 1 : repeats;
  }

  std::optional<Cost> direct = estimateTransfer(access, tile);
  if (!direct) {
    Tile rows(tile.axes, factors, 1, problem.alignment);
    cost += estimatePick(tile, rows, access.bytes, repeats);
    direct = estimateTransfer(access, tile = rows);
  }
  Cost transfer = direct.value_or(Cost());
  double &cycles = access.isStore ? transfer.store : transfer.load;
  cycles = repeats * (cycles + estimateTails(access, tile, cycles));
  cost += transfer;
  cost.bytes += 2 * tile.layout.capacity * access.bytes;
  if (tile.layout.capacity + nddma::kRegisterBytes >
      nddma::kMaxNarrowGatherElements)
    cost.bytes += goal.target.workgroupBytes;
  return cost;
}

static double estimateCalls(const VectorWork &work, int64_t elements) {
  return static_cast<double>(work.calls) * ascend::kVectorCallCycles +
         work.cycles * static_cast<double>(elements);
}

Cost Estimator::estimateFold(const TileStage &stage, const Tile &points,
                             const Tile &results, int64_t &scratch) const {
  auto isReduced = [&](unsigned axis) { return problem.axes[axis].isReduced; };
  int64_t values = StageOp(stage.stage).getNumResults();
  int64_t count = llvm::product_of(points.sizes);
  int64_t kept = llvm::product_of(results.sizes);
  Cost cost{.vector = estimateCalls(stage.merge, results.layout.span)};
  scratch += (stage.merge.scratchBytes + 4 * stage.resultBytes) *
             results.layout.capacity;
  if (count == kept)
    return cost;

  bool isLast = isReduced(points.axes.back());
  bool isRows = isLast && (stage.hasTileReduction || kept == 1);
  bool isMatrix =
      std::ranges::is_partitioned(
          points.axes, [&](unsigned a) { return isReduced(a) != isRows; }) &&
      points.layout.firstPacked <=
          (isRows ? 0 : std::min<size_t>(1, results.axes.size()));
  if (!isMatrix) {
    cost.vector += static_cast<double>(values) * ascend::estimateGather(count);
    cost.setup +=
        2 * ascend::estimateVector(ascend::VectorCost::Simple, 4 * count);
  }
  // Whether it is a matrix may differ in a partial tile.
  cost.bytes += 4 * values * (points.layout.capacity + results.layout.capacity);
  scratch += 2 * stage.resultBytes * points.layout.capacity;
  int64_t span = isMatrix ? points.layout.span : count;
  int64_t rows = isRows ? kept : count / kept;
  if (stage.hasTileReduction) {
    cost.vector += ascend::estimateReduction(
        rows, llvm::divideCeilSigned(span, rows) * stage.resultBytes, isRows);
    return cost;
  }
  cost.vector += estimateCalls(stage.merge, 0) * llvm::Log2_64(count / kept) +
                 estimateCalls(stage.merge, span) +
                 static_cast<double>(values) * ascend::estimateGather(span);
  cost.bytes += 2 * values * points.layout.capacity;
  scratch += (stage.merge.scratchBytes + stage.resultBytes) *
             points.layout.capacity / 2;
  return cost;
}

Cost Estimator::estimateStages(int64_t packed) const {
  Tile points = getStageTile(true, packed),
       results = getStageTile(false, packed);
  Cost total;
  int64_t mostScratch = 0;
  for (const TileStage &stage : problem.work) {
    StageOp op = stage.stage;
    const Tile &tile = stage.isFull ? points : results;
    Cost cost{.vector = estimateCalls(stage.body, tile.layout.span),
              .bytes = stage.body.tableBytes * tile.layout.capacity +
                       (stage.body.calls + stage.merge.calls) * 64};
    int64_t scratch = stage.body.scratchBytes * tile.layout.capacity;
    for (int64_t bytes : stage.broadcasts)
      cost += estimatePick(results, points, bytes, 1);
    if (op.isReduction())
      cost += estimateFold(stage, points, results, scratch);
    if (&stage != &problem.work.back())
      cost.bytes += stage.resultBytes *
                    (op.isReduction() ? results : tile).layout.capacity;
    cost.vector *= getRepeats(stage.isFull);
    total += cost;
    mostScratch = std::max(mostScratch, scratch);
  }
  total.bytes += mostScratch + nddma::kTableWorkBytes + kSlackBytes;
  if (points.layout.capacity + nddma::kRegisterBytes >
      nddma::kMaxNarrowGatherElements)
    total.bytes += goal.target.workgroupBytes;
  return total;
}

/// The cycles of the core that has the most tasks.
double Estimator::estimatePipeline(const Cost &cost) const {
  double slowest = std::max({cost.load, cost.vector, cost.store});
  double start = ascend::estimateLoadPipe(cost.longestRowBytes);
  // The pipes overlap, but for the first and last tiles.
  if (steps > 1)
    return start + ascend::kStorePipeCycles + cost.setup +
           getRounds() * slowest +
           (cost.load + cost.vector + cost.store - slowest) / steps;

  // When each pipe ends the last two tiles; a queue has two buffers.
  struct Ends {
    double load = 0, vector = 0, store = 0;
  } before, last{start};
  constexpr double kRoundsToSettle = 4;
  double rounds = std::min(getRounds(), kRoundsToSettle);
  for (int round = 0; round < rounds; ++round) {
    Ends next;
    next.load = cost.load +
                std::max(last.load, cost.vector ? before.vector : before.store);
    next.vector = cost.vector + (round == 0 ? cost.setup : 0) +
                  std::max({next.load, last.vector, before.store});
    next.store = cost.store + (round == 0 ? ascend::kStorePipeCycles : 0) +
                 std::max(next.vector, last.store);
    before = std::exchange(last, next);
  }
  return last.store + (getRounds() - rounds) * slowest;
}

double Estimator::getScore(const Cost &cost, double &cycles) const {
  cycles = estimatePipeline(cost);
  if (cost.bytes > goal.target.workgroupBytes)
    return kDoesNotFit * static_cast<double>(cost.bytes);
  // Between equals, the smaller buffers win.
  return cycles + static_cast<double>(cost.bytes) * 1e-6;
}

//===----------------------------------------------------------------------===//
// Choices
//===----------------------------------------------------------------------===//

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
  if (isBroadcast && goal.policy.transpose == DMATranspose::NDDMA)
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
    if (transposes && allowsBufferTemplate())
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
