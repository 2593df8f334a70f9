//===- GPURowTiling.cpp - The numbers for rows ----------------------------===//

#include "GPUTilingPlanner.h"

using namespace mlir;
using namespace mlir::sched;

/// A shorter row is mostly head and tail if it is not aligned.
static constexpr int64_t kMinOriginBytes = 1024;
/// The elements of a span that each thread reduces.
static constexpr int64_t kSpanElementsPerThread = 32;

/// Gives a thread a few tiny rows, which together are whole vectors. Returns
/// whether the rows are that tiny.
bool TilingPlanner::packTinyRows() {
  int64_t rows = wide / tiling.lanes;
  while (rows > 2 && rows * getResultBytes() > kSectorBytes)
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

/// Starts the tiles of a long row at aligned addresses, if that pays.
void TilingPlanner::planOrigin() {
  // Weights along the row are then the ones out of line.
  bool hasWeights = writesPoints() && planner.getKernel().getInputs().size() >
                                          phase.streams.size();
  int64_t rowBytes = phase.reduced.typical * bytes;
  bool isNarrow = bytes < 4, isLong = rowBytes >= kMinOriginBytes * 16;
  bool pays = isNarrow || !hasWeights ||
              (rowBytes > kMinOriginBytes * 64 && !hasAtMost(16));
  StageOp leader = phase.leader;
  tiling.hasOrigin =
      readsAtAxes(leader) &&
      llvm::is_contained(phase.getFullReaders(phase.streams[0]), leader) &&
      planner.chooseFlag("origin", pays);
  if (!tiling.hasOrigin)
    return;
  tiling.lanes =
      std::gcd(planner.chooseScale(
                   "lanes", getOriginLanes(phase, target, hasWeights), wide),
               wide);
  tiling.alignment = isLong ? kLineBytes / bytes : tiling.lanes;
}

/// Finds a way to load whole vectors of rows that do not start at one.
void TilingPlanner::alignRows() {
  // Both ways are for inputs, and not for an earlier launch's partial results.
  if (llvm::any_of(phase.streams, [](Value tensor) {
        return tensor.getDefiningOp<StageOp>() != nullptr;
      }))
    return;
  int64_t length = phase.reduced.typical;
  // Elements of four bytes load well enough one by one, until rows are long.
  if (length * bytes >= kMinOriginBytes * (bytes < 4 ? 1 : 4)) {
    planOrigin();
  } else if (inner.isStatic() && length * bytes < kMinOriginBytes) {
    int64_t spanBytes = kBlockThreads * kSpanElementsPerThread * bytes;
    // The trips through workgroup memory take time that little data cannot
    // hide, the more so if there are several passes.
    bool isLittle = hasAtMost(wantsResident && length > 100 ? 64 : 4);
    tiling.usesSpan =
        (std::ssize(phase.streams) + 1) * spanBytes <= target.workgroupBytes &&
        planner.chooseFlag("span", (tiling.lanes * bytes < 4 && !isLittle) ||
                                       length < target.subgroupSize);
  }
  if (tiling.usesSpan)
    tiling.lanes = 1;
  tiling.writesSpan =
      tiling.usesSpan && writesRows() &&
      llvm::equal(phase.getRoot().getSpatial(),
                  llvm::concat<Value>(phase.getAxes(/*reduced=*/false),
                                      phase.getAxes(/*reduced=*/true)));
}

/// A row in short pieces lies between those of its neighbours, so a block must
/// have room for enough rows to read whole lines.
int64_t TilingPlanner::countThreadsForPieces() const {
  if (phase.runs.size() <= 2 || !inner.most)
    return target.maxThreads;
  int64_t neighbours = std::min(ceilDiv(kLineBytes, inner.typical * bytes),
                                phase.runs.end()[-2].size.typical);
  int64_t rows = ceilPowerOf2(ceilDiv(neighbours, tiling.outputLanes));
  return rows == 1 ? target.maxThreads
                   : std::max<int64_t>(kBlockThreads / rows, 1);
}

/// Gives a row more than a common block's `threads`, where that spares merges
/// between blocks.
int64_t TilingPlanner::enlargeBlock(int64_t threads, int64_t steps,
                                    int64_t loads) const {
  // A little data in few rows is read in one round, by a block or a cluster.
  // Single values are merged as quickly by a large cluster of small blocks.
  int64_t rows = phase.outputs.typical;
  int64_t blocks = ceilDiv(steps, loads * target.maxThreads);
  if (blocks <= target.maxClusterBlocks && rows * blocks <= target.cores &&
      (blocks == 1 || phase.stateValues > 1 || !hasLoneFinish()))
    return std::max(threads,
                    std::min(ceilPowerOf2(ceilDiv(steps, loads * blocks)),
                             target.maxThreads));
  // Enough long rows fill the device with a block each.
  if (threads == kBlockThreads && phase.outputs.isStatic() &&
      rows * 2 >= target.cores * 3 && steps >= 16 * target.maxThreads)
    return std::max(threads,
                    std::min(floorPowerOf2(getThreadsToFill(target) / rows),
                             target.maxThreads));
  return threads;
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
  // Bytes leave the fewest instructions to spend on merges.
  if (phase.stateValues > 1 && bytes == 1 && steps >= 16 &&
      steps < threads * loads * 4 && threads * tiling.lanes > kSectorBytes)
    threads /= 2;
  // A state of several values is slow to merge, so it is spread less.
  int64_t enough = getThreadsToFill(target) / (phase.stateValues > 1 ? 8 : 2);
  while (countOutputVectors() * threads < enough &&
         threads * 2 <= std::min(steps, kBlockThreads))
    threads *= 2;
  if (phase.isDense)
    threads = enlargeBlock(threads, steps, loads);
  threads = std::min(threads, countThreadsForPieces());
  if (!target.hasShuffles)
    threads = fitStates(threads, tiling.outputLanes);
  return planner.chooseThreads("threads", threads);
}

void TilingPlanner::planRows() {
  tiling.lanes = std::gcd(wide, inner.divisor);
  bool isAligned = tiling.lanes == wide, isTiny = packTinyRows();
  if (!isAligned && !isTiny && isFlat())
    alignRows();

  int64_t steps =
      ceilDiv(phase.reduced.typical + tiling.alignment - 1, tiling.lanes);
  int64_t blockSize = kBlockThreads;
  if (tiling.usesSpan) {
    int64_t share =
        kSpanElementsPerThread / (wantsResident && steps > 64 ? 2 : 1);
    tiling.threads = planner.chooseScale(
        "threads", ceilPowerOf2(ceilDiv(steps, share)), target.subgroupSize);
    tiling.unroll = ceilDiv(steps, tiling.threads);
    tiling.isResident = wantsResident;
  } else if (wantsResident) {
    // A row's threads should at least cover a cache line together.
    tiling.threads =
        std::min({floorPowerOf2(steps),
                  ceilPowerOf2(ceilDiv(kLineBytes, tiling.lanes * bytes)),
                  target.subgroupSize});
    // With no stores to keep whole, each has enough to be worth the merges.
    // So it has where rows may be far shorter than their bound.
    if (!writesPoints() || (!inner.isStatic() && tiling.lanes == 1))
      tiling.threads =
          std::min(tiling.threads, floorPowerOf2(phase.reduced.typical /
                                                 (writesPoints() ? 4 : 8)));
    planResidency(steps, kBlockThreads);
    tiling.isResident &=
        writesPoints() || tiling.threads <= countThreadsForPieces();
    blockSize = kBlockThreads / 2;
  } else {
    // A narrow load brings little, so more of them must be in flight.
    int64_t loads = kLoadsInFlight * (tiling.lanes < wide ? 2 : 1);
    tiling.threads = chooseRowThreads(steps, loads, isTiny);
    tiling.hasPieceInLanes =
        isTiny && phase.runs.size() > 2 && tiling.threads > 1 &&
        tiling.lanes == inner.typical && phase.outputs.isStatic() &&
        countOutputVectors() <=
            std::min(kBlockThreads, target.maxThreads) / 4 &&
        planner.chooseFlag("pieces", true);
    // A block takes every output, so that it reads one run of memory.
    if (tiling.hasPieceInLanes) {
      tiling.outputThreads = countOutputVectors();
      tiling.threads =
          std::min(tiling.threads,
                   floorPowerOf2(fitStates(std::min(kBlockThreads * 3 / 2,
                                                    target.maxThreads),
                                           tiling.outputLanes) /
                                 tiling.outputThreads));
      return planUnroll(steps, loads, loads * 3 / 2, loads * 4);
    }
    planUnroll(steps, loads, loads * 3 / 2, loads * 4);
  }
  if (!target.hasShuffles)
    blockSize = fitStates(blockSize, tiling.outputLanes);
  blockSize = planner.chooseThreads("block", blockSize);
  tiling.outputThreads = std::clamp<int64_t>(
      blockSize / tiling.threads, 1, ceilPowerOf2(countOutputVectors()));
}
