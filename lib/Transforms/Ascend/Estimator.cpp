//===- Estimator.cpp - The cycles and bytes of a tiling -------------------===//

#include "Estimator.h"

#include "sched/AscendCost.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::ascend;

/// What rounding to blocks and registers may add to one launch's buffers.
static constexpr int64_t kSlackBytes = 8 << 10;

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
  Dma dma{access.bytes, cores, 0, {}};
  for (const TransferDim<int64_t> &dim : llvm::reverse(dims))
    if (static_cast<size_t>(dma.rank) < rank)
      dma.dims[dma.rank++] = {dim.size, dim.globalStride, dim.localStride};
    else
      calls *= static_cast<double>(dim.size);
  if (access.isStore)
    return Cost{.store = calls * estimateStore(dma)};
  return Cost{.load = calls * (isRows ? estimateLoad(dma) : estimateNdDma(dma)),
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
    return estimateVector(VectorCost::Simple, 4 * elements);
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
         static_cast<double>(doublings) * kVectorCallCycles +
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
    cost.vector = repeats * estimateBroadcast(
                                llvm::product_of(ArrayRef(*shape).drop_back()),
                                shape->back() * bytes);
    return cost;
  }
  cost.vector = repeats * estimateGather(to.layout.span);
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
  return static_cast<double>(work.calls) * kVectorCallCycles +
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
    cost.vector += static_cast<double>(values) * estimateGather(count);
    cost.setup += 2 * estimateVector(VectorCost::Simple, 4 * count);
  }
  // Whether it is a matrix may differ in a partial tile.
  cost.bytes += 4 * values * (points.layout.capacity + results.layout.capacity);
  scratch += 2 * stage.resultBytes * points.layout.capacity;
  int64_t span = isMatrix ? points.layout.span : count;
  int64_t rows = isRows ? kept : count / kept;
  if (stage.hasTileReduction) {
    cost.vector += estimateReduction(
        rows, llvm::divideCeilSigned(span, rows) * stage.resultBytes, isRows);
    return cost;
  }
  cost.vector += estimateCalls(stage.merge, 0) * llvm::Log2_64(count / kept) +
                 estimateCalls(stage.merge, span) +
                 static_cast<double>(values) * estimateGather(span);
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
  double start = estimateLoadPipe(cost.longestRowBytes);
  // The pipes overlap, but for the first and last tiles.
  if (steps > 1)
    return start + kStorePipeCycles + cost.setup + getRounds() * slowest +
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
    next.store = cost.store + (round == 0 ? kStorePipeCycles : 0) +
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
