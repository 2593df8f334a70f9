//===- GPUColumnTiling.cpp - The numbers for columns ----------------------===//

#include "GPUTilingPlanner.h"

using namespace mlir;
using namespace mlir::sched;

/// What a thread should load in all, to be worth its start.
static constexpr int64_t kMinThreadBytes = 64;
/// The registers that a thread's accumulators may take.
static constexpr int64_t kMaxStateBytes = 96;
/// So little that the device reads it in one round of loads.
static constexpr int64_t kSmallBytes = 2 << 20;
/// A column this short writes a fair share of what it reads.
static constexpr int64_t kShortColumn = 64;

int64_t TilingPlanner::chooseColumnLanes(bool isSmall) const {
  // Little data is bound by latency, so it is spread more thinly, and so are
  // states that take long to compute.
  bool isHeavy = phase.stateValues > 1;
  int64_t loadBytes = target.vectorBytes;
  if (isSmall)
    loadBytes = 1;
  else if (isHeavy && (phase.computeBytes > 4 || hasAtMost(12)))
    loadBytes = 4;
  else if ((isHeavy && wantsResident && phase.reduced.isStatic()) ||
           hasAtMost(4))
    loadBytes = 8;
  int64_t lanes = std::clamp<int64_t>(loadBytes / bytes, 1, wide);
  int64_t height = phase.reduced.typical;
  // A short column stays with one thread, which then needs no exchange. Each
  // lane is merged by itself, so narrow types take few even in a tall one.
  while (lanes > 1 && lanes * bytes > 4 && wantsResident &&
         (height <= kShortColumn / 2 || bytes < 4) &&
         lanes * height * phase.computeBytes > kEasyResidentBytes)
    lanes /= 2;
  // Its results take a store that fills sectors, or one store if they are most
  // of the traffic.
  while (lanes > 1 &&
         (height <= 4 ? lanes * getResultBytes() > target.vectorBytes
                      : height <= kShortColumn && lanes * bytes > 4 &&
                            lanes * getResultBytes() > kSectorBytes))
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
  if (wantsResident && !isRagged() && across * loadBytes >= kSectorBytes * 2 &&
      across > 1 &&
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
  bool isLarge = wantsResident ? !hasAtMost(32) || !phase.outputs.most
                               : tiling.outputLanes < lanes;
  int64_t blockSize =
      planner.chooseThreads("block", kBlockThreads * (isLarge ? 2 : 1));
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
    tiling.threads =
        std::min(ceilPowerOf2(forWholeLines),
                 floorPowerOf2(std::min(steps / kLoadsInFlight, most)));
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
    tiling.threads =
        planner.chooseScale("threads",
                            std::min({ceilPowerOf2(needed), even,
                                      floorPowerOf2(steps / kLoadsInFlight)}),
                            most);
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
