//===- GPUTiling.cpp - The numbers of a reduction's schedule --------------===//

#include "GPUTiling.h"

#include "Transforms/Accesses.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// Loads that a thread issues before it uses the first.
static constexpr int64_t kLoadsInFlight = 4;
/// What a thread should load in all, to be worth its start.
static constexpr int64_t kMinThreadBytes = 64;
static constexpr int64_t kSectorBytes = 32, kLineBytes = 128;
/// What a thread can hold while it makes several passes, and the amount at
/// which enough blocks still fit a multiprocessor to overlap.
static constexpr int64_t kMaxResidentBytes = 384, kEasyResidentBytes = 128;
/// The registers that a thread's accumulators may take.
static constexpr int64_t kMaxStateBytes = 96;
/// A shorter row is mostly head and tail if it is not aligned.
static constexpr int64_t kMinOriginBytes = 1024;
/// The elements of a span that each thread reduces.
static constexpr int64_t kSpanElementsPerThread = 32;
/// So little that the device reads it in one round of loads.
static constexpr int64_t kSmallBytes = 2 << 20;
/// What a cluster reads in about the time that a second step would take.
static constexpr int64_t kMaxClusterBytes = 512 << 10;
/// A column this short writes a fair share of what it reads.
static constexpr int64_t kShortColumn = 64;

namespace {
class TilingPlanner {
public:
  TilingPlanner(Planner &planner, const Phase &phase, bool wantsResident)
      : planner(planner), target(planner.target), phase(phase),
        wantsResident(wantsResident), inner(phase.runs.back().size),
        bytes(phase.widestBytes), wide(getWidestLanes(phase, target)) {}

  GPUTiling plan();

private:
  void planRows();
  bool packTinyRows();
  void alignRows();
  int64_t chooseRowThreads(int64_t steps, int64_t loads, bool isTiny) const;
  void planColumns();
  int64_t chooseColumnLanes(bool isSmall) const;
  int64_t chooseThreadsAcross(bool isSmall, int64_t blockSize) const;
  void planResidency(int64_t steps, int64_t maxThreads);
  void planUnroll(int64_t steps, int64_t loads, int64_t mostInOneTrip,
                  int64_t mostBalanced);
  void planSplit();

  /// As many of `threads` as can pass the states of their `outputs` through
  /// workgroup memory.
  int64_t fitStates(int64_t threads, int64_t outputs) const {
    int64_t stateBytes = outputs * phase.stateValues * phase.computeBytes;
    return std::min(threads,
                    floorPowerOf2(target.workgroupBytes * 3 / 4 / stateBytes));
  }
  /// Whether a thread's `outputs` results are too wide for one full store.
  bool scattersStores(int64_t outputs) const {
    Type element = getElementTypeOrSelf(phase.getRoot().getResult(0));
    return outputs * getByteWidth(element) > kSectorBytes;
  }
  /// Whether the root writes an element at each point of rows that stay on
  /// chip.
  bool writesRows() const {
    return wantsResident && phase.isFull(phase.getRoot()) &&
           !phase.getRoot().isReduction();
  }
  bool writesPoints() const {
    return llvm::any_of(phase.stages, [&](StageOp stage) {
      return phase.isFull(stage) && !stage.isReduction() && stage.isOutput();
    });
  }
  /// Whether the rows of the inputs lie end to end.
  bool isFlat() const {
    return !phase.streams.empty() && phase.runs.size() <= 2;
  }
  int64_t countOutputVectors() const {
    return ceilDiv(phase.outputs.typical, tiling.outputLanes);
  }

  Planner &planner;
  const Target &target;
  const Phase &phase;
  bool wantsResident;
  /// The innermost run, the element size and the lanes of a full vector.
  const Size &inner;
  int64_t bytes, wide;
  GPUTiling tiling;
};
} // namespace

/// Shares out the `steps` vectors of a resident row among threads and blocks.
void TilingPlanner::planResidency(int64_t steps, int64_t maxThreads) {
  int64_t stepBytes = tiling.lanes * tiling.outputLanes * phase.computeBytes;
  int64_t easy = std::max<int64_t>(kEasyResidentBytes / stepBytes, 1);
  auto getShare = [&] {
    return ceilDiv(steps, tiling.threads * tiling.cluster);
  };
  // A row of narrow loads is bound by their number, and not by its registers.
  int64_t loads = tiling.isRow ? std::min(easy, kLoadsInFlight * 2) : easy;
  tiling.threads =
      std::max(tiling.threads,
               std::min(ceilPowerOf2(ceilDiv(steps, loads)), maxThreads));

  // Few rows cannot fill the device, so each is spread wider.
  while (tiling.countGroups(phase) * tiling.getBlockSize() <
             getThreadsToFill(target) / 4 &&
         tiling.threads * 2 <= std::min(steps, maxThreads * 2))
    tiling.threads *= 2;
  // A larger block is cheaper than a cluster, whose exchanges are slow.
  if (getShare() > easy * 3 / 2)
    tiling.threads = std::max(tiling.threads, maxThreads * 2);
  if (getShare() > easy * 2)
    tiling.cluster = std::min(ceilPowerOf2(ceilDiv(getShare(), easy)),
                              target.maxClusterBlocks);
  while (tiling.isRow && getShare() > easy &&
         tiling.cluster < target.maxClusterBlocks &&
         tiling.countGroups(phase) * tiling.cluster * 2 <= target.cores)
    tiling.cluster *= 2;

  tiling.threads =
      planner.chooseThreads("threads", tiling.threads, tiling.outputThreads);
  tiling.cluster =
      planner.chooseScale("cluster", tiling.cluster, target.maxClusterBlocks);
  tiling.unroll = getShare();
  // With nothing to write at each point, one merged pass reads no more, and is
  // better than a cluster or a crowded multiprocessor.
  tiling.isResident =
      tiling.unroll <= std::max<int64_t>(kMaxResidentBytes / stepBytes, 1) &&
      planner.chooseFlag("resident",
                         writesPoints() ||
                             (tiling.cluster == 1 &&
                              tiling.getBlockSize() < target.maxThreads &&
                              tiling.unroll <= easy * 3 / 2));
}

/// A thread with many steps takes `loads` at a time. One with few takes them in
/// equal trips, so that the last is not nearly empty.
void TilingPlanner::planUnroll(int64_t steps, int64_t loads,
                               int64_t mostInOneTrip, int64_t mostBalanced) {
  int64_t share = ceilDiv(steps, tiling.threads);
  tiling.unroll = planner.chooseScale(
      "unroll",
      share > mostBalanced ? loads : balanceTile(share, mostInOneTrip), 32);
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

/// Gives a thread a few tiny rows, which together are whole vectors. Returns
/// whether the rows are that tiny.
bool TilingPlanner::packTinyRows() {
  int64_t rows = wide / tiling.lanes;
  while (rows > 2 && scattersStores(rows))
    rows /= 2;
  if (phase.runs.size() > 2)
    rows = std::gcd(rows, phase.runs.end()[-2].size.divisor);
  if (!inner.isStatic() || phase.runs.size() < 2 || phase.streams.empty() ||
      rows * inner.typical * bytes > kLoadsInFlight * target.vectorBytes ||
      (writesRows() && isFlat() && inner.typical != tiling.lanes))
    return false;
  if (tiling.lanes < wide) {
    tiling.outputLanes = rows;
    tiling.lanes = inner.typical;
  }
  return true;
}

/// Finds a way to load whole vectors of rows that do not start at one.
void TilingPlanner::alignRows() {
  int64_t length = phase.reduced.typical;
  // Elements of four bytes load well enough one by one, until rows are long.
  bool isNarrow = bytes < 4;
  if (length * bytes >= kMinOriginBytes * (isNarrow ? 1 : 4)) {
    // Weights along the row would then be the ones out of line.
    bool hasWeights = writesPoints() && planner.getKernel().getInputs().size() >
                                            phase.streams.size();
    StageOp leader = phase.leader;
    tiling.hasOrigin =
        readsAtAxes(leader) &&
        llvm::is_contained(phase.getFullReaders(phase.streams[0]), leader) &&
        planner.chooseFlag("origin", isNarrow || !hasWeights);
  } else if (inner.isStatic() && length * bytes < kMinOriginBytes) {
    int64_t spanBytes = kBlockThreads * kSpanElementsPerThread * bytes;
    // Only an input has a span, and not an earlier launch's partial results.
    tiling.usesSpan =
        llvm::none_of(phase.streams,
                      [](Value tensor) {
                        return tensor.getDefiningOp<StageOp>() != nullptr;
                      }) &&
        (std::ssize(phase.streams) + 1) * spanBytes <= target.workgroupBytes &&
        planner.chooseFlag("span", tiling.lanes * bytes < 4 ||
                                       length < target.subgroupSize);
  }
  if (tiling.hasOrigin)
    tiling.lanes = wide;
  if (tiling.usesSpan)
    tiling.lanes = 1;
  tiling.writesSpan =
      tiling.usesSpan && writesRows() &&
      llvm::equal(phase.getRoot().getSpatial(),
                  llvm::concat<Value>(phase.getAxes(/*reduced=*/false),
                                      phase.getAxes(/*reduced=*/true)));
}

int64_t TilingPlanner::chooseRowThreads(int64_t steps, int64_t loads,
                                        bool isTiny) const {
  int64_t threads =
      std::clamp(floorPowerOf2(steps / loads * 3 / 2),
                 std::min<int64_t>(floorPowerOf2(steps), 4), kBlockThreads);
  // Threads that share a tiny row would have one narrow load each.
  if (phase.runs.size() > 2 ? isTiny
                            : steps <= kLoadsInFlight && tiling.lanes < wide)
    threads = 1;
  if (threads > target.subgroupSize && steps < threads * loads * 2)
    threads /= 2;
  // A state of several values is slow to merge, so it is spread less.
  int64_t enough = getThreadsToFill(target) / (phase.stateValues > 1 ? 8 : 2);
  while (countOutputVectors() * threads < enough &&
         threads * 2 <= std::min(steps, kBlockThreads))
    threads *= 2;
  // A little data in few rows is read in one round, by clusters of large
  // blocks.
  if (phase.isDense && phase.stateValues <= 2 &&
      phase.outputs.typical * target.maxClusterBlocks <= target.cores &&
      phase.reduced.typical * bytes <= kMaxClusterBytes)
    threads = std::clamp(
        ceilPowerOf2(ceilDiv(steps, loads * target.maxClusterBlocks)), threads,
        target.maxThreads);
  if (!target.hasShuffles)
    threads = fitStates(threads, tiling.outputLanes);
  return planner.chooseThreads("threads", threads);
}

void TilingPlanner::planRows() {
  tiling.lanes = std::gcd(wide, inner.divisor);
  bool isAligned = tiling.lanes == wide, isTiny = packTinyRows();
  if (!isAligned && !isTiny && isFlat())
    alignRows();

  int64_t steps = ceilDiv(
      phase.reduced.typical + (tiling.hasOrigin ? wide - 1 : 0), tiling.lanes);
  int64_t blockSize = kBlockThreads;
  if (tiling.usesSpan) {
    tiling.threads = planner.chooseScale(
        "threads", ceilPowerOf2(ceilDiv(steps, kSpanElementsPerThread)),
        target.subgroupSize);
    tiling.unroll = ceilDiv(steps, tiling.threads);
    tiling.isResident = wantsResident;
  } else if (wantsResident) {
    // A row's threads should at least cover a cache line together.
    tiling.threads =
        std::min(floorPowerOf2(steps),
                 ceilPowerOf2(ceilDiv(kLineBytes, tiling.lanes * bytes)));
    // With no stores to keep whole, each has enough to be worth the merges.
    if (!writesPoints())
      tiling.threads =
          std::min(tiling.threads, floorPowerOf2(phase.reduced.typical / 8));
    planResidency(steps, kBlockThreads);
    blockSize = kBlockThreads / 2;
  } else {
    // A narrow load brings little, so more of them must be in flight.
    int64_t loads = kLoadsInFlight * (tiling.lanes < wide ? 2 : 1);
    tiling.threads = chooseRowThreads(steps, loads, isTiny);
    planUnroll(steps, loads, loads * 3 / 2, loads * 4);
  }
  if (!target.hasShuffles)
    blockSize = fitStates(blockSize, tiling.outputLanes);
  blockSize = planner.chooseThreads("block", blockSize);
  tiling.outputThreads = std::clamp<int64_t>(
      blockSize / tiling.threads, 1, ceilPowerOf2(countOutputVectors()));
}

//===----------------------------------------------------------------------===//
// Columns
//===----------------------------------------------------------------------===//

int64_t TilingPlanner::chooseColumnLanes(bool isSmall) const {
  // Little data is bound by latency, so it is spread as thinly as it can be.
  int64_t lanes = isSmall ? 1 : wide, height = phase.reduced.typical;
  // A short column stays with one thread, which then needs no exchange. Each
  // lane is merged by itself, so narrow types take few even in a tall one.
  while (lanes > 1 && lanes * bytes > 4 && wantsResident &&
         (height <= kShortColumn / 2 || bytes < 4) &&
         lanes * height * phase.computeBytes > kEasyResidentBytes)
    lanes /= 2;
  while (lanes > 1 && lanes * bytes > 4 && height <= kShortColumn &&
         scattersStores(lanes))
    lanes /= 2;
  while (lanes > 1 &&
         lanes * phase.stateValues * phase.computeBytes > kMaxStateBytes)
    lanes /= 2;
  return lanes;
}

int64_t TilingPlanner::chooseThreadsAcross(bool isSmall,
                                           int64_t blockSize) const {
  int64_t loadBytes = tiling.outputLanes * bytes,
          height = phase.reduced.typical;
  // Few columns of unknown number may fill only part of a wide block.
  bool mayBeFew = !inner.isStatic() && inner.isAtMost(kBlockThreads);
  int64_t segment = wantsResident || mayBeFew ? kLineBytes : kLineBytes * 4;
  if (isSmall && height > kShortColumn)
    segment = kSectorBytes;
  int64_t across =
      std::min({ceilPowerOf2(ceilDiv(segment, loadBytes)),
                target.subgroupSize * (wantsResident ? 1 : 2), blockSize});

  // Narrower blocks fill the device without an exchange between them, where
  // there is too little data to pay for one.
  bool isModest = phase.getTypicalBytes() <= target.sharedCacheBytes &&
                  height * kSectorBytes <= kMaxClusterBytes / 8;
  while (isModest && height > kShortColumn &&
         across * loadBytes > kSectorBytes && across > 1 &&
         ceilDiv(countOutputVectors(), across) < target.cores)
    across /= 2;
  // A block that needs all of a multiprocessor overlaps with nothing.
  int64_t residentBytes =
      across * tiling.outputLanes * height * phase.computeBytes;
  if (wantsResident && across * loadBytes >= kSectorBytes * 2 && across > 1 &&
      residentBytes > kEasyResidentBytes * target.maxThreads * 3 / 4)
    across /= 2;
  return planner.chooseScale("across", across, blockSize);
}

void TilingPlanner::planColumns() {
  tiling.isRow = false;
  bool isSmall = phase.getTypicalBytes() <= kSmallBytes / phase.stateValues;
  int64_t lanes = chooseColumnLanes(isSmall);
  tiling.outputLanes =
      std::gcd(planner.chooseScale("lanes", lanes, wide), inner.divisor);
  int64_t across = ceilDiv(inner.typical, tiling.outputLanes);
  int64_t blockSize = planner.chooseThreads(
      "block",
      kBlockThreads * (tiling.outputLanes < lanes || wantsResident ? 2 : 1));
  blockSize = fitStates(blockSize, lanes);

  const Run *above = phase.runs.size() > 1 ? &phase.runs.end()[-2] : nullptr;
  bool isNarrow = inner.most &&
                  across < target.subgroupSize / (isSmall ? 4 : 1) && above &&
                  above->isReduced && !phase.mustKeepOrder;
  if (isNarrow) {
    // Whole rows side by side are one flat run of memory.
    tiling.outputThreads = across;
    tiling.batchThreads = 1;
    if (across == 1 && inner.isStatic())
      tiling.lanes = std::gcd(std::max<int64_t>(lanes / tiling.outputLanes, 1),
                              above->size.divisor);
  } else {
    tiling.outputThreads = chooseThreadsAcross(isSmall, blockSize);
  }

  int64_t steps = ceilDiv(phase.reduced.typical, tiling.lanes);
  int64_t most = std::max<int64_t>(blockSize / tiling.outputThreads, 1);
  bool isFullVector =
      tiling.outputLanes * tiling.lanes * bytes >= target.vectorBytes;
  int64_t loads = kLoadsInFlight * (isFullVector ? 1 : 2);
  // A warp reads whole cache lines of narrow columns if it has rows enough.
  int64_t forWholeLines = isNarrow ? ceilDiv(target.subgroupSize, across) : 1;
  if (phase.mustKeepOrder) {
    tiling.unroll = std::min(steps, loads);
  } else if (wantsResident) {
    tiling.threads = std::min(ceilPowerOf2(forWholeLines),
                              floorPowerOf2(std::min(steps / 2, most)));
    planResidency(steps,
                  floorPowerOf2(std::min(most, target.maxThreads / 2 /
                                                   tiling.outputThreads)));
  } else {
    // Threads go down the columns only as far as it takes to fill the device.
    int64_t needed =
        std::max(ceilDiv(getThreadsToFill(target) * 2, countOutputVectors()),
                 forWholeLines);
    // Many threads merge in rounds, for which their number needs factors.
    int64_t even = most > target.subgroupSize ? most - most % 8 : most;
    tiling.threads = planner.chooseScale(
        "threads",
        std::min({ceilPowerOf2(needed), even, floorPowerOf2(steps / 2)}), most);
    planUnroll(steps, loads, kLoadsInFlight * (phase.stateValues > 1 ? 2 : 4),
               loads * 8);
  }

  // The threads that are left take more outputs.
  constexpr int64_t kMaxThreadsAlongZ = 64;
  // Those that meet at barriers do better in smaller blocks.
  if (wantsResident && tiling.threads > 1)
    most /= 2;
  int64_t spare = std::max<int64_t>(most / tiling.threads, 1);
  if (isNarrow)
    tiling.batchThreads =
        std::min({spare, kMaxThreadsAlongZ,
                  ceilDiv(phase.outputs.typical, inner.typical)});
  else
    tiling.outputThreads = std::min(tiling.outputThreads * floorPowerOf2(spare),
                                    ceilPowerOf2(countOutputVectors()));

  // A short column that is read in narrow loads keeps little in flight, so a
  // thread takes several, a block's width apart.
  int64_t threadBytes =
      ceilDiv(steps, tiling.threads) * tiling.outputLanes * bytes;
  if (!isNarrow && phase.isDense && tiling.threads == 1)
    tiling.outputRepeats = planner.chooseScale(
        "repeats",
        floorPowerOf2(
            std::min({kMinThreadBytes / threadBytes, kLoadsInFlight,
                      countOutputVectors() / getThreadsToFill(target)})),
        8);
}

//===----------------------------------------------------------------------===//
// Few outputs
//===----------------------------------------------------------------------===//

/// Spreads the reduced axes over blocks, if the outputs are too few.
void TilingPlanner::planSplit() {
  int64_t tiles = ceilDiv(phase.reduced.typical,
                          tiling.unroll * tiling.threads * tiling.lanes);
  int64_t wanted = getThreadsToFill(target) /
                   (tiling.countGroups(phase) * tiling.getBlockSize());
  // A large state takes registers, so fewer threads fill the device. But the
  // outputs may be fewer than their bound, and a later pass has no state.
  bool mayBeFewer =
      !phase.outputs.isStatic() && phase.outputs.isAtMost(kBlockThreads * 2);
  if (phase.stateValues * tiling.lanes * tiling.outputLanes > 16)
    wanted = wanted * (mayBeFewer ? 2 : 1) * (writesPoints() ? 2 : 1) / 4;
  if (phase.mustKeepOrder || tiles < 3 || !phase.isDense)
    return;
  wanted = planner.chooseScale("split", std::max<int64_t>(wanted, 1), tiles);
  if (wanted < 2)
    return;

  // A cluster needs no workspace and no second step, but has only so many
  // blocks. That is enough while latency counts for more than bandwidth.
  int64_t groupBytes =
      phase.reduced.typical * tiling.outputLanes * tiling.outputThreads * bytes;
  bool clusterSuffices = wanted <= target.maxClusterBlocks &&
                         floorPowerOf2(wanted) * 4 > wanted * 3;
  if (target.maxClusterBlocks > 1 &&
      planner.chooseFlag("clustered",
                         clusterSuffices || groupBytes <= kMaxClusterBytes))
    tiling.cluster =
        floorPowerOf2(std::min({wanted, tiles, target.maxClusterBlocks}));
  else
    tiling.blocks = balanceTile(tiles, wanted);
}

GPUTiling TilingPlanner::plan() {
  if (phase.runs.back().isReduced && !phase.mustKeepOrder)
    planRows();
  else
    planColumns();
  if (!wantsResident)
    planSplit();
  return tiling;
}

std::optional<GPUTiling> GPUTiling::planResident(Planner &planner,
                                                 const Phase &phase) {
  if (phase.countPasses() < 2 || !phase.isDense || !phase.reduced.most ||
      phase.mustKeepOrder)
    return std::nullopt;
  GPUTiling tiling =
      TilingPlanner(planner, phase, /*wantsResident=*/true).plan();
  if (!tiling.isResident)
    return std::nullopt;
  return tiling;
}

GPUTiling GPUTiling::planStreaming(Planner &planner, const Phase &phase) {
  return TilingPlanner(planner, phase, /*wantsResident=*/false).plan();
}
