//===- GPUSplits.cpp - Several blocks for each of a few outputs -----------===//

#include "GPUTilingPlanner.h"

using namespace mlir;
using namespace mlir::sched;

/// What a block should read, to be worth its part in the merge.
static constexpr int64_t kMinWaveBytes = 128 << 10;
/// The values that one block collects faster than a fence and a counter would.
static constexpr int64_t kMaxCollectedValues = 1024;

/// Whether one thread can finish each output, so that the others of a cluster
/// need not wait for its reduction.
bool TilingPlanner::hasLoneFinish() const {
  auto isInLaunch = [&](ReadOp read) {
    return !phase.getRoot()->isBeforeInBlock(read.getStage());
  };
  return target.isCUDA() && llvm::all_of(phase.stages, [&](StageOp stage) {
           bool isLeader = stage == phase.leader;
           SmallVector<ReadOp, 8> uses = stage.getReadsOfResults();
           return (isLeader || !phase.isFull(stage)) &&
                  (llvm::none_of(uses, isInLaunch) ||
                   (llvm::all_of(uses, isInLaunch) &&
                    (isLeader || readsAtAxes(stage))));
         });
}

/// Whether the first of `blocks` blocks can collect the states of all.
bool TilingPlanner::canCollect(int64_t blocks) const {
  SmallVector<Value> axes = phase.getAxes(/*reduced=*/false);
  int64_t step = tiling.getOutputsPerBlock();
  if (tiling.batchThreads) {
    axes.pop_back_n(phase.runs.back().axes.size());
    step = *tiling.batchThreads;
  }
  std::optional<int64_t> most = Size::of(planner.getAlgebra(), axes).most;
  if (blocks <= target.maxClusterBlocks || !most || !hasLoneFinish())
    return false;
  int64_t collectors = blocks >= tiling.threads
                           ? tiling.threads
                           : std::gcd(tiling.threads, floorPowerOf2(blocks));
  // Twice as many, in case positions take 64 bits.
  int64_t words = 2 * phase.stateValues * ceilDiv(phase.computeBytes, 4);
  return ceilDiv(blocks, collectors) * tiling.outputLanes *
                 tiling.outputRepeats * words <=
             kMaxCollectedWords &&
         ceilDiv(*most, step) <=
             kMaxPostedWords / (blocks * tiling.getOutputsPerBlock() * words);
}

/// How many blocks should share each output.
int64_t TilingPlanner::countWantedBlocks() const {
  int64_t groups = tiling.countGroups(phase);
  int64_t toFill = getThreadsToFill(target),
          threads = groups * tiling.getBlockSize();
  int64_t wanted = toFill / threads;
  // A large state takes registers, so fewer threads fill the device. But the
  // outputs may be fewer than their bound, and a later pass has no state.
  bool mayBeFewer =
      !phase.outputs.isStatic() && phase.outputs.isAtMost(kBlockThreads * 2);
  if (phase.stateValues * tiling.outputLanes > 16)
    wanted = wanted * (mayBeFewer ? 2 : 1) * (writesPoints() ? 2 : 1) / 4;
  // With little data, its merges are much of the time.
  else if (phase.stateValues > 2 && !mayBeFewer && hasAtMost(32))
    wanted /= 4;
  // Partial results for any number of outputs could outgrow the input.
  if (!phase.outputs.most)
    return floorPowerOf2(std::min(wanted, target.maxClusterBlocks));
  if (!phase.outputs.isStatic() || !phase.reduced.isStatic())
    return wanted;

  // Blocks that end at different times leave memory idle, unless more follow.
  constexpr int64_t kWaves = 4;
  int64_t total = phase.getTypicalBytes();
  if (tiling.threads <= kBlockThreads &&
      (tiling.isRow || tiling.outputLanes < wide || phase.stateValues > 2))
    wanted = std::max(wanted, std::min(toFill * kWaves / threads,
                                       total / groups / kMinWaveBytes));
  // A few blocks of a last wave would have the device to themselves.
  if (int64_t wave = toFill / threads;
      tiling.isRow && wave >= 8 && wanted > wave)
    wanted = wave * std::min(ceilDiv(wanted, wave), kWaves);
  // Their states stay within 2% of the input, and a megabyte.
  int64_t stateBytes = phase.outputs.typical * phase.stateValues *
                       std::max<int64_t>(phase.computeBytes, 4);
  return std::min(wanted, (total / 50 + (768 << 10)) / stateBytes);
}

/// Spreads the reduced axes over blocks, if the outputs are too few.
void TilingPlanner::planSplit() {
  int64_t tiles = ceilDiv(phase.reduced.typical,
                          tiling.unroll * tiling.threads * tiling.lanes);
  if (phase.mustKeepOrder || tiles < 3 || !phase.isDense)
    return;
  // Blocks side by side share the sectors at their edges. The cache serves
  // those only while the blocks keep in step, as they do for a single tile.
  bool sharesSectors = !tiling.isRow && !tiling.batchThreads &&
                       tiling.threads > 1 && isRagged() &&
                       phase.getTypicalBytes() > target.sharedCacheBytes;
  if (sharesSectors && phase.stateValues == 1 && phase.reduced.most &&
      tiles <= target.maxClusterBlocks) {
    tiling.cluster =
        planner.chooseScale("cluster", tiles, target.maxClusterBlocks);
    return;
  }
  int64_t wanted = planner.chooseScale(
      "split", std::max<int64_t>(countWantedBlocks(), 1), tiles);
  if (wanted < 2)
    return;

  // A cluster needs no workspace and no second step, but has only so many
  // blocks. That is enough while latency counts for more than bandwidth.
  int64_t blocks = balanceTile(tiles, wanted);
  // As many partial results as elements would be split again, without end.
  if (blocks >= phase.reduced.typical)
    return;
  bool collects = canCollect(blocks);
  bool isQuickToCollect =
      collects && phase.stateValues == 1 && tiling.threads < target.maxThreads;
  int64_t groupBytes =
      phase.reduced.typical * tiling.outputLanes * tiling.outputThreads * bytes;
  bool suffices = (wanted <= target.maxClusterBlocks &&
                   floorPowerOf2(wanted) * 4 > wanted * 3 &&
                   (hasAtMost(32) || !phase.outputs.isStatic())) ||
                  groupBytes <= kMaxClusterBytes / (isQuickToCollect ? 4 : 1);
  if (target.maxClusterBlocks > 1 &&
      planner.chooseFlag("clustered", suffices)) {
    tiling.cluster =
        floorPowerOf2(std::min({wanted, tiles, target.maxClusterBlocks}));
    return;
  }
  tiling.blocks = blocks;
  tiling.isCollected =
      collects &&
      planner.chooseFlag("collect", blocks * tiling.getOutputsPerBlock() *
                                            phase.stateValues <=
                                        kMaxCollectedValues);
}
