//===- GPUReductions.cpp - Default schedules for reductions on a GPU ------===//

#include "GPUTiling.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// What one block reads of the partial results before a launch would be faster.
static constexpr int64_t kMaxLastBlockBytes = 16 << 10;
/// What a thread may hold of each weight.
static constexpr int64_t kMaxWeightBytes = 128;

namespace {
/// Turns a tiling into primitives.
class GPUReduction {
public:
  GPUReduction(Planner &planner, Phase phase, const GPUTiling &tiling)
      : planner(planner), target(planner.target), phase(std::move(phase)),
        tiling(tiling) {}

  void explain();
  void apply();

private:
  void finishPartials(StageOp partial, Value blockLoop, Value part);
  void cacheInputs(ArrayRef<StageOp> stages, StageOp leader, Value at);
  void prefetchWeights(StageOp leader, Value at);
  void writeSpan(StageOp local, StageOp copy);

  Planner &planner;
  const Target &target;
  Phase phase;
  GPUTiling tiling;
};
} // namespace

/// Loads the inputs ahead of their use, into registers or workgroup memory.
void GPUReduction::cacheInputs(ArrayRef<StageOp> stages, StageOp leader,
                               Value at) {
  for (Value input : phase.streams) {
    auto readers = llvm::filter_to_vector(stages, [&](StageOp stage) {
      return llvm::any_of(stage.getBody().getOps<ReadOp>(), [&](ReadOp read) {
        return read.getSource() == input;
      });
    });
    if (failed(planner.getStatus()))
      return;
    if (readers.empty())
      continue;
    if (tiling.usesSpan)
      planner.cacheSpan(input, readers, at, getWidestLanes(phase, target));
    else
      prefetch(planner, input, readers, leader, at);
  }
}

/// With few rows, nothing hides the latency of a load that follows the
/// reduction, so what the last pass reads along the row is loaded first.
void GPUReduction::prefetchWeights(StageOp leader, Value at) {
  // Registers are to spare only while a multiprocessor has one modest block.
  int64_t threads =
      tiling.countGroups(phase) * tiling.cluster * tiling.getBlockSize();
  bool isAlone = threads <= getThreadsToFill(target) / 4 &&
                 tiling.getBlockSize() <= kBlockThreads * 2;
  if (tiling.hasOrigin || threads >= getThreadsToFill(target) / 2 ||
      tiling.unroll * tiling.lanes * phase.computeBytes >
          kMaxWeightBytes / (isAlone ? 1 : 2))
    return;
  StageOp last = phase.getRoot();
  SmallVector<Value> row = phase.getAxes(/*reduced=*/true);
  for (ReadOp read : last.getReads())
    if (!llvm::is_contained(phase.streams, read.getSource()) &&
        llvm::equal(read.getIndices(), row) &&
        isPlainRead(read, planner.getAlgebra()))
      prefetch(planner, read.getSource(), last, leader, at);
}

/// Schedules the stages that are left once `partial` is spread over blocks.
void GPUReduction::finishPartials(StageOp partial, Value blockLoop,
                                  Value part) {
  int64_t partialBytes = tiling.blocks * tiling.getOutputsPerBlock() *
                         phase.stateValues * phase.computeBytes;
  Value groups = blockLoop;
  bool hasFewGroups =
      !groups ||
      Size::of(planner.getAlgebra(), groups).isAtMost(kMaxLastBlockGroups);
  if (!hasFewGroups || !planner.target.hasDeviceFences ||
      !planner.chooseFlag("last-block", partialBytes <= kMaxLastBlockBytes)) {
    planner.explain("a second launch combines the blocks");
    planner.bind(partial, part, Mapping::BlockY);
    if (succeeded(planner.getStatus()))
      schedulePhase(planner, *Phase::analyze(planner, phase.stages));
    return;
  }

  planner.explain("the last block to finish combines them");
  StageOp total = phase.leader;
  planner.follow(total, partial);
  int64_t unroll = balanceTile(ceilDiv(tiling.blocks, tiling.threads), 8);
  SmallVector<Value> loops =
      planner.tile(total, part, {unroll, tiling.threads});
  planner.arrange(total, {{loops[0]},
                          {loops[1], Mapping::Unroll},
                          {loops[2], tiling.getReducedMapping()}});
  planner.gather(phase.stages, total, blockLoop);
  if (loops[1])
    for (Value result : partial.getResults())
      prefetch(planner, result, total, total,
               getInnermost({blockLoop, loops[0]}));
  planner.bind(partial, part, Mapping::BlockY);
  planner.computeAt(partial, total, blockLoop);
}

/// Copies the rows of a block from workgroup memory to the result, as one run.
void GPUReduction::writeSpan(StageOp local, StageOp copy) {
  SmallVector<Value> p = planner.tile(
      copy, planner.fuse(copy, phase.getAxes(false)), tiling.outputThreads);
  SmallVector<Value> span = phase.getAxes(/*reduced=*/true);
  if (p[1])
    span.insert(span.begin(), p[1]);
  bool hasRows = tiling.threads > 1;
  SmallVector<Value> loops = planner.tile(
      copy, planner.fuse(copy, span),
      {tiling.outputThreads, tiling.threads, getWidestLanes(phase, target)});
  planner.arrange(copy,
                  {{p[0], Mapping::BlockX},
                   {loops[0], Mapping::Unroll},
                   {loops[1], hasRows ? Mapping::ThreadY : Mapping::ThreadX},
                   {loops[2], Mapping::ThreadX},
                   {loops[3], Mapping::Vector}});
  planner.computeAt(local, copy, p[0]);
}

void GPUReduction::apply() {
  StageOp leader = phase.leader, result = phase.getRoot();
  if (tiling.writesSpan)
    phase.stages.back() = planner.cacheWrite(result);
  std::optional<SplitOrigin> origin;
  if (tiling.hasOrigin)
    origin = {phase.streams.front(),
              std::gcd(tiling.alignment, tiling.threads * tiling.lanes)};
  Value reduced = planner.fuse(leader, phase.getAxes(/*reduced=*/true));
  int64_t tileSize =
      tiling.cluster * tiling.unroll * tiling.threads * tiling.lanes;
  // Peeling pays where there are full tiles to run without a guard.
  Tail tail = phase.isDense && phase.reduced.typical >= 2 * tileSize
                  ? Tail::Peel
                  : Tail::Guard;
  // With the cluster inside the steps, only the first and last have guards.
  SmallVector<Value> r = planner.tile(
      leader, reduced,
      {tiling.unroll, tiling.cluster, tiling.threads, tiling.lanes}, tail,
      origin);

  // Blocks take tiles in turn, so their number need not depend on the size.
  Value part;
  SmallVector<StageOp> stages = phase.stages;
  if (tiling.blocks > 1 && r[0]) {
    SmallVector<Value> turns = planner.tile(leader, r[0], tiling.blocks);
    r[0] = turns[0];
    part = turns[1];
  }
  bool hasPartials = part && !tiling.isCollected;
  if (hasPartials) {
    leader = planner.rfactor(leader, part);
    stages = {leader};
  }
  if (failed(planner.getStatus()))
    return;

  SmallVector<Value> spatial = phase.getAxes(/*reduced=*/false);
  SmallVector<Value> batch(2), p;
  Value repeats;
  if (tiling.batchThreads) {
    ArrayRef<Value> inner = phase.runs.back().axes;
    batch = planner.tile(
        leader, planner.fuse(leader, ArrayRef(spatial).drop_back(inner.size())),
        *tiling.batchThreads);
    p = planner.tile(leader, planner.fuse(leader, inner), tiling.outputLanes);
    p.insert(p.begin(), batch[0]);
  } else {
    p = planner.tile(
        leader, planner.fuse(leader, spatial),
        {tiling.outputRepeats, tiling.outputThreads, tiling.outputLanes});
    repeats = p[1];
    p.erase(p.begin() + 1);
  }

  Mapping alongReduced = tiling.getReducedMapping();
  Mapping alongOutputs = alongReduced == Mapping::ThreadX && tiling.threads > 1
                             ? Mapping::ThreadY
                             : Mapping::ThreadX;
  Loop lanes[] = {{p[2], Mapping::Vector}, {r[4], Mapping::Vector}};
  planner.arrange(leader,
                  {{p[0], Mapping::BlockX},
                   {part, hasPartials ? Mapping::Serial : Mapping::Cluster},
                   {batch[1], Mapping::ThreadZ},
                   {p[1], alongOutputs},
                   {r[0]},
                   {r[2], Mapping::Cluster},
                   {r[1], Mapping::Unroll},
                   {r[3], alongReduced},
                   {repeats, Mapping::Vector},
                   lanes[tiling.isRow ? 0 : 1],
                   lanes[tiling.isRow ? 1 : 0]});
  if (hasPartials)
    finishPartials(leader, p[0], part);
  else
    planner.gather(stages, leader, p[0]);

  if (tiling.writesSpan)
    writeSpan(stages.back(), result);

  auto readers = llvm::filter_to_vector(stages, [&](StageOp stage) {
    return hasPartials || phase.isFull(stage);
  });
  if (tiling.isResident && tiling.isRow)
    prefetchWeights(leader, p[0]);
  if (tiling.isResident || tiling.usesSpan)
    cacheInputs(readers, leader, p[0]);
  else if (tiling.unroll > 1)
    for (StageOp reader : readers)
      // With no loop to share, an unbounded copy would split the launch.
      if (p[0] || part || phase.reduced.most || reader == stages.front())
        cacheInputs(reader, reader,
                    getInnermost({p[0], part, batch[1], p[1], r[0]}));
}

void GPUReduction::explain() {
  planner.explain(llvm::formatv(
      "the innermost axis is {0}, so a block takes {1} outputs and gives each "
      "{2} threads, which load {3} elements at a time",
      tiling.isRow ? "reduced" : "kept", tiling.getOutputsPerBlock(),
      tiling.threads, tiling.lanes * tiling.outputLanes));
  if (tiling.hasOrigin)
    planner.explain(
        "rows are not aligned, so tiles start at aligned addresses");
  if (tiling.usesSpan)
    planner.explain("rows are short and not aligned, so a block's rows are "
                    "copied as one span");
  if (tiling.isResident)
    planner.explain("the elements fit on chip, so they are read once");
  if (tiling.cluster > 1)
    planner.explain("a cluster of " + Twine(tiling.cluster) +
                    " blocks shares each output");
  if (tiling.blocks > 1)
    planner.explain("outputs are few, so " + Twine(tiling.blocks) +
                    " blocks share each");
  if (tiling.isCollected)
    planner.explain("they are one cluster, whose first block combines them");
}

/// Merges the first two reductions of `phase` for as long as that is legal.
static void mergePasses(Planner &planner, Phase &phase) {
  constexpr int64_t kMaxStateValues = 8;
  while (phase.stateValues < kMaxStateValues) {
    auto reductions = llvm::filter_to_vector(
        phase.stages, [](StageOp stage) { return stage.isReduction(); });
    if (reductions.size() < 2 ||
        !planner.canMergeReductions(reductions[0], reductions[1]))
      return;
    planner.explain(quote(reductions[0]) + " and " + quote(reductions[1]) +
                    " merge into one pass");
    SmallVector<StageOp> stages = phase.stages;
    stages.insert(llvm::find(stages, reductions[0]),
                  planner.mergeReductions(reductions[0], reductions[1]));
    if (failed(planner.getStatus()))
      return;
    phase = *Phase::analyze(planner, stages);
  }
}

void sched::scheduleGPUReduction(Planner &planner, Phase phase) {
  std::optional<GPUTiling> tiling = GPUTiling::planResident(planner, phase);
  if (!tiling) {
    planner.inlineTemporaries(phase);
    if (phase.isDense)
      mergePasses(planner, phase);
    tiling = GPUTiling::planStreaming(planner, phase);
    if (phase.countPasses() > 1 &&
        (tiling->blocks > 1 || phase.mustKeepOrder)) {
      planner.explain("the elements do not fit on chip, so each pass over "
                      "them is a launch");
      for (Phase &pass : planner.splitPasses(phase))
        schedulePhase(planner, std::move(pass));
      return;
    }
  }
  GPUReduction reduction(planner, std::move(phase), *tiling);
  reduction.explain();
  reduction.apply();
}
