//===- GPUTiling.cpp - The numbers of a reduction's schedule --------------===//

#include "GPUTilingPlanner.h"

using namespace mlir;
using namespace mlir::sched;

/// The most that a thread can hold while it makes several passes.
static constexpr int64_t kMaxResidentBytes = 384;

/// One multiprocessor takes longer to move a few long rows than a cluster of
/// small blocks takes to exchange their states.
void TilingPlanner::spreadFewRows(int64_t steps) {
  constexpr int64_t kWidest = 8;
  int64_t rows = tiling.countGroups(phase);
  int64_t cluster = rows * kWidest <= target.cores ? kWidest : kWidest / 2;
  int64_t threads = std::clamp(ceilPowerOf2(ceilDiv(steps, kWidest)),
                               kBlockThreads / 2, kBlockThreads);
  if (cluster > target.maxClusterBlocks || rows * cluster > target.cores * 2 ||
      steps <= kBlockThreads * 2 || steps > cluster * threads * kLoadsInFlight)
    return;
  tiling.cluster = cluster;
  tiling.threads = threads;
}

/// Shares out the `steps` vectors of a resident row among threads and blocks.
void TilingPlanner::planResidency(int64_t steps, int64_t maxThreads) {
  int64_t stepBytes = tiling.lanes * tiling.outputLanes * phase.computeBytes;
  // With an origin a thread's first and last steps are masked, so it takes
  // more.
  bool takesMore = tiling.hasOrigin && !writesPoints();
  int64_t easy = std::max<int64_t>(
      kEasyResidentBytes * (takesMore ? 3 : 2) / 2 / stepBytes, 1);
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
  while (tiling.isRow && getShare() > easy / 2 &&
         tiling.cluster < target.maxClusterBlocks &&
         tiling.countGroups(phase) * tiling.cluster * 2 <= target.cores)
    tiling.cluster *= 2;
  if (tiling.isRow && writesPoints() && phase.reduced.isStatic())
    spreadFewRows(steps);

  tiling.threads =
      planner.chooseThreads("threads", tiling.threads, tiling.outputThreads);
  tiling.cluster =
      planner.chooseScale("cluster", tiling.cluster, target.maxClusterBlocks);
  tiling.unroll = getShare();
  // A full block has few registers for each thread, and a few crowded blocks
  // leave most of the device idle.
  bool hasRoom = tiling.getBlockSize() <= kBlockThreads * 2 &&
                 tiling.countGroups(phase) * tiling.cluster >= target.cores;
  int64_t most = kMaxResidentBytes / (hasRoom ? 1 : 2) / stepBytes;
  // With nothing to write at each point, one merged pass reads no more, and is
  // better than a cluster or a crowded multiprocessor.
  tiling.isResident =
      tiling.unroll <= std::max<int64_t>(most, 1) &&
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
