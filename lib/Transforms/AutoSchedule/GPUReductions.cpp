//===- GPUReductions.cpp - Default schedules for reductions on a GPU ------===//
//
// Rows and columns share one loop nest and differ in its numbers: how many
// lanes, threads and blocks go along the outputs, and how many along the
// reduced axes. Neighbouring threads always follow the input's memory.
//
//===----------------------------------------------------------------------===//

#include "GPU.h"

#include "Transforms/Accesses.h"

#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// Loads that a thread issues before it uses the first.
static constexpr int64_t kLoadsInFlight = 4;
/// The elements that a thread can hold while it makes several passes, and the
/// number at which enough blocks still fit a multiprocessor to overlap.
static constexpr int64_t kMaxResidentBytes = 384, kEasyResidentBytes = 128;
/// A shorter row is mostly head and tail if it is not aligned.
static constexpr int64_t kMinOriginBytes = 1024;
/// So little that the device reads it in one round of loads.
static constexpr int64_t kSmallBytes = 2 << 20;
/// What a cluster reads in about the time that a second step would take.
static constexpr int64_t kMaxClusterBytes = 512 << 10;
/// What one block reads of the partial results before a launch would be faster.
static constexpr int64_t kMaxLastBlockBytes = 64 << 10;

namespace {
struct Tiling {
  bool isRow = true;
  int64_t outputThreads = 1, outputLanes = 1;
  /// Along the reduced axes, from the outermost.
  int64_t blocks = 1, cluster = 1, unroll = 1, threads = 1, lanes = 1;
  /// Narrow columns give a block several outputs of the outer spatial axes.
  std::optional<int64_t> batchThreads;
  /// All of a row is loaded once, and kept in registers.
  bool isResident = false;
  /// Tiles start at aligned addresses instead of the start of the row.
  bool hasOrigin = false;
  /// The block's rows come through workgroup memory, as one flat span.
  bool usesSpan = false;
  /// And they leave that way too.
  bool writesSpan = false;

  int64_t getBlockSize() const {
    return outputThreads * threads * batchThreads.value_or(1);
  }
};

class GPUReduction {
public:
  GPUReduction(Planner &planner, Phase phase)
      : planner(planner), target(planner.target), phase(std::move(phase)) {}

  void schedule();

private:
  void planRows(bool isResident);
  void planColumns(bool isResident);
  void planResidency(int64_t steps, int64_t maxThreads);
  void planSplit();
  int64_t countGroups() const;
  int64_t getResultBytes() const {
    return getByteWidth(getElementTypeOrSelf(phase.getRoot().getResult(0)));
  }
  void apply();
  void finishPartials(StageOp partial, Value blockLoop, Value part);
  void cacheInputs(ArrayRef<StageOp> readers, StageOp leader, Value at);
  void prefetchWeights(StageOp leader, Value at);
  void writeSpan(StageOp local, StageOp copy);
  void explain();

  Planner &planner;
  const Target &target;
  Phase phase;
  Tiling tiling;
};
} // namespace

/// Shares out the `steps` vectors of a resident row among threads and blocks.
void GPUReduction::planResidency(int64_t steps, int64_t maxThreads) {
  int64_t stepBytes = tiling.lanes * tiling.outputLanes * phase.computeBytes;
  int64_t easy = std::max<int64_t>(kEasyResidentBytes / stepBytes, 1);
  int64_t most = std::max<int64_t>(kMaxResidentBytes / stepBytes, 1);
  int64_t threads =
      std::clamp(ceilPowerOf2(ceilDiv(steps, easy)), tiling.threads,
                 std::max(maxThreads, tiling.threads));
  // Few rows cannot fill the device, so each is spread wider.
  tiling.threads = threads;
  while (countGroups() * tiling.getBlockSize() < getThreadsToFill(target) / 4 &&
         tiling.threads * 2 <= std::min(steps, maxThreads * 2))
    tiling.threads *= 2;
  // A larger block is cheaper than a cluster, whose exchanges are slow.
  if (ceilDiv(steps, tiling.threads) > easy * 3 / 2)
    tiling.threads = std::max(tiling.threads, maxThreads * 2);
  if (ceilDiv(steps, tiling.threads) > easy * 2)
    tiling.cluster =
        std::min(ceilPowerOf2(ceilDiv(steps, tiling.threads * easy)),
                 target.maxClusterBlocks);

  while (tiling.isRow && countGroups() * tiling.cluster * 2 <= target.cores &&
         tiling.cluster < target.maxClusterBlocks &&
         ceilDiv(steps, tiling.threads * tiling.cluster) > easy)
    tiling.cluster *= 2;

  tiling.threads = planner.chooseScale(
      "threads", tiling.threads, target.maxThreads / tiling.outputThreads);
  tiling.cluster =
      planner.chooseScale("cluster", tiling.cluster, target.maxClusterBlocks);
  tiling.unroll = ceilDiv(steps, tiling.threads * tiling.cluster);
  tiling.isResident = tiling.unroll <= most;
}

void GPUReduction::planRows(bool isResident) {
  const Size &row = phase.runs.back().size;
  int64_t length = phase.reduced.typical, bytes = phase.widestBytes;
  int64_t wide = getWidestLanes(phase, target);
  tiling.lanes = std::gcd(wide, row.divisor);

  // A few tiny rows together are whole vectors.
  int64_t rows = wide / tiling.lanes;
  while (rows > 2 && rows * getResultBytes() > 2 * target.vectorBytes)
    rows /= 2;
  if (phase.runs.size() > 2)
    rows = std::gcd(rows, phase.runs.end()[-2].size.divisor);
  bool isTiny = row.isStatic() && phase.runs.size() > 1 &&
                !phase.streams.empty() &&
                rows * row.typical * bytes <= 4 * target.vectorBytes;
  // Short rows that are written too would scatter their stores.
  bool writesRows = isResident && phase.isFull(phase.getRoot()) &&
                    !phase.getRoot().isReduction();
  bool isFlat = !phase.streams.empty() && phase.runs.size() <= 2;
  if (tiling.lanes < wide && isTiny && !(writesRows && isFlat)) {
    tiling.outputLanes = rows;
    tiling.lanes = row.typical;
  } else if (tiling.lanes < wide && isFlat) {
    if (length * bytes >= kMinOriginBytes * (bytes < 4 ? 1 : 4)) {
      bool hasWeights =
          planner.getKernel().getInputs().size() > phase.streams.size();
      tiling.hasOrigin =
          llvm::all_of(phase.leader.getReads(),
                       [](ReadOp read) {
                         return llvm::all_of(read.getIndices(), isAxis);
                       }) &&
          llvm::is_contained(phase.getFullReaders(phase.streams[0]),
                             phase.leader) &&
          planner.chooseFlag("origin", !hasWeights || bytes < 4);
    } else if (row.isStatic() && length * bytes < kMinOriginBytes) {
      tiling.usesSpan =
          planner.chooseFlag("span", tiling.lanes * bytes < 4 || length < 32);
    }
    if (tiling.hasOrigin)
      tiling.lanes = wide;
    if (tiling.usesSpan)
      tiling.lanes = 1;
    tiling.writesSpan = tiling.usesSpan && writesRows &&
                        llvm::equal(phase.getRoot().getSpatial(),
                                    llvm::concat<Value>(phase.getAxes(false),
                                                        phase.getAxes(true)));
  }

  int64_t steps =
      ceilDiv(length + (tiling.hasOrigin ? wide - 1 : 0), tiling.lanes);
  // A narrow load brings little, so more of them must be in flight.
  int64_t loads = std::min(kLoadsInFlight * ceilDiv(wide, tiling.lanes),
                           kLoadsInFlight * 2);
  int64_t blockSize = kBlockThreads;
  if (tiling.usesSpan) {
    tiling.threads =
        planner.chooseScale("threads", ceilPowerOf2(ceilDiv(steps, 32)), 32);
    tiling.unroll = ceilDiv(steps, tiling.threads);
    tiling.isResident = isResident;
  } else if (isResident) {
    // A row's threads should at least cover a cache line together.
    tiling.threads = std::min(floorPowerOf2(steps),
                              ceilPowerOf2(ceilDiv(128, tiling.lanes * bytes)));
    planResidency(steps, kBlockThreads);
    blockSize = kBlockThreads / 2;
  } else {
    int64_t threads =
        std::clamp(floorPowerOf2(steps / loads * 3 / 2),
                   std::min<int64_t>(floorPowerOf2(steps), 4), kBlockThreads);
    // Threads that share a tiny row would have one narrow load each.
    if (phase.runs.size() > 2 ? isTiny : steps <= 4 && tiling.lanes < wide)
      threads = 1;
    // Many rows need no more than a warp each, which spares the barrier.
    if (threads > target.subgroupSize && steps < threads * loads * 2)
      threads /= 2;
    while (ceilDiv(phase.outputs.typical, tiling.outputLanes) * threads <
               getThreadsToFill(target) / 2 &&
           threads * 2 <= std::min(steps, kBlockThreads))
      threads *= 2;
    // A little data in few rows is read in one round, by a cluster of large
    // blocks.
    if (phase.isDense &&
        phase.outputs.typical * target.maxClusterBlocks <= target.cores &&
        length * bytes <= kMaxClusterBytes && phase.stateValues <= 2)
      threads = std::clamp(
          ceilPowerOf2(ceilDiv(steps, loads * target.maxClusterBlocks)),
          threads, target.maxThreads);
    tiling.threads = planner.chooseScale("threads", threads, target.maxThreads);
    tiling.unroll = planner.chooseScale(
        "unroll", balanceTile(ceilDiv(steps, tiling.threads), loads * 3 / 2),
        32);
    if (ceilDiv(steps, tiling.threads) > loads * 4)
      tiling.unroll = planner.chooseScale("unroll", loads, 32);
  }
  blockSize = planner.chooseScale("block", blockSize, target.maxThreads);
  tiling.outputThreads = std::min(
      std::max<int64_t>(blockSize / tiling.threads, 1),
      ceilPowerOf2(ceilDiv(phase.outputs.typical, tiling.outputLanes)));
}

void GPUReduction::planColumns(bool isResident) {
  tiling.isRow = false;
  const Size &width = phase.runs.back().size;
  int64_t wide = getWidestLanes(phase, target), bytes = phase.widestBytes;
  // Little data is bound by latency, so it is spread as thinly as it can be.
  bool isSmall = phase.getTypicalBytes() * phase.stateValues <= kSmallBytes;
  if (isSmall)
    wide = 1;
  // A short column stays with one thread, which then needs no exchange.
  while (isResident && wide * bytes > 4 && phase.reduced.typical <= 32 &&
         wide * phase.reduced.typical * phase.computeBytes > kEasyResidentBytes)
    wide /= 2;
  // Wide results of short columns would be stored in scattered pieces.

  while (wide * bytes > 4 && phase.reduced.typical <= 64 &&
         wide * getResultBytes() > 2 * target.vectorBytes)
    wide /= 2;
  // Each lane has a state of its own, and they all need registers.
  while (wide > 1 && wide * phase.stateValues * phase.computeBytes > 96)
    wide /= 2;
  tiling.outputLanes = std::gcd(
      planner.chooseScale("lanes", wide, getWidestLanes(phase, target)),
      width.divisor);
  int64_t across = ceilDiv(width.typical, tiling.outputLanes);
  int64_t blockSize = planner.chooseScale(
      "block",
      kBlockThreads * (tiling.outputLanes < wide || isResident ? 2 : 1),
      target.maxThreads);

  const Run *above = phase.runs.size() > 1 ? &phase.runs.end()[-2] : nullptr;
  bool isNarrow = width.most && across < (isSmall ? 8 : target.subgroupSize) &&
                  above && above->isReduced && !phase.mustKeepOrder;
  if (isNarrow) {
    // Whole rows side by side are one flat run of memory.
    tiling.outputThreads = across;
    tiling.batchThreads = 1;
    if (across == 1 && width.isStatic())
      tiling.lanes = std::gcd(std::max<int64_t>(wide / tiling.outputLanes, 1),
                              above->size.divisor);
  } else {
    int64_t segment = isSmall && phase.reduced.typical > 64 ? 32
                      : isResident                          ? 128
                                                            : 512;
    tiling.outputThreads = planner.chooseScale(
        "across",
        std::min(ceilPowerOf2(ceilDiv(segment, tiling.outputLanes * bytes)),
                 target.subgroupSize * (isResident ? 1 : 2)),
        blockSize);
  }

  int64_t steps = ceilDiv(phase.reduced.typical, tiling.lanes);
  int64_t most = std::max<int64_t>(blockSize / tiling.outputThreads, 1);
  int64_t loads = tiling.outputLanes * tiling.lanes * bytes < target.vectorBytes
                      ? kLoadsInFlight * 2
                      : kLoadsInFlight;
  if (phase.mustKeepOrder) {
    tiling.unroll = std::min(steps, loads);
  } else if (isResident) {
    planResidency(steps,
                  floorPowerOf2(std::min(most, target.maxThreads / 2 /
                                                   tiling.outputThreads)));
  } else {
    // Threads go down the columns only as far as it takes to fill the device,
    // and to read whole cache lines of narrow ones.
    int64_t needed =
        ceilDiv(getThreadsToFill(target) * 2,
                ceilDiv(phase.outputs.typical, tiling.outputLanes));
    if (isNarrow)
      needed = std::max(needed, ceilDiv(target.subgroupSize, across));
    tiling.threads = planner.chooseScale(
        "threads",
        std::min({ceilPowerOf2(needed), most, floorPowerOf2(steps / 2)}), most);
    tiling.unroll =
        planner.chooseScale("unroll",
                            balanceTile(ceilDiv(steps, tiling.threads),
                                        phase.stateValues > 1 ? 8 : 16),
                            32);
    if (ceilDiv(steps, tiling.threads) > loads * 8)
      tiling.unroll = planner.chooseScale("unroll", loads, 32);
  }

  int64_t spare = std::max<int64_t>(most / tiling.threads, 1);
  if (isNarrow)
    tiling.batchThreads = std::min(
        {spare, int64_t{64}, ceilDiv(phase.outputs.typical, width.typical)});
  else
    tiling.outputThreads = std::min(
        tiling.outputThreads * floorPowerOf2(spare),
        ceilPowerOf2(ceilDiv(phase.outputs.typical, tiling.outputLanes)));
}

/// The blocks that the outputs alone give.
int64_t GPUReduction::countGroups() const {
  if (tiling.batchThreads)
    return ceilDiv(phase.outputs.typical,
                   phase.runs.back().size.typical * *tiling.batchThreads);
  return ceilDiv(phase.outputs.typical,
                 tiling.outputThreads * tiling.outputLanes);
}

/// Spreads the reduced axes over blocks, if the outputs are too few.
void GPUReduction::planSplit() {
  int64_t tiles = ceilDiv(phase.reduced.typical,
                          tiling.unroll * tiling.threads * tiling.lanes);
  int64_t wanted =
      getThreadsToFill(target) / (countGroups() * tiling.getBlockSize());
  // A large state takes registers, so fewer threads fill the device.
  if (phase.stateValues * tiling.lanes * tiling.outputLanes > 16)
    wanted /= 4;
  if (phase.mustKeepOrder || wanted < 2 || tiles < 3 || !phase.isDense)
    return;
  // A cluster needs no workspace and no second step, but has only so many
  // blocks. That is enough while latency counts for more than bandwidth.
  if (target.maxClusterBlocks > 1 &&
      planner.chooseFlag("clustered",
                         wanted <= target.maxClusterBlocks ||
                             phase.reduced.typical * tiling.outputLanes *
                                     tiling.outputThreads * phase.widestBytes <=
                                 kMaxClusterBytes)) {
    tiling.cluster = planner.chooseScale(
        "cluster",
        floorPowerOf2(std::min({wanted, tiles, target.maxClusterBlocks})),
        target.maxClusterBlocks);
    return;
  }
  tiling.blocks =
      planner.chooseScale("blocks", ceilDiv(tiles, ceilDiv(tiles, wanted)),
                          std::min<int64_t>(tiles, 65535));
}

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
    if (tiling.usesSpan) {
      planner.cacheSpan(input, readers, at, getWidestLanes(phase, target));
      continue;
    }
    StageOp copy = planner.cacheRead(input, readers);
    planner.follow(copy, leader);
    planner.computeAt(copy, readers.front(), at);
  }
}

/// With few rows, nothing hides the latency of a load that follows the
/// reduction, so what the last pass reads along the row is loaded first.
void GPUReduction::prefetchWeights(StageOp leader, Value at) {
  StageOp last = phase.getRoot();
  SmallVector<Value> row = phase.getAxes(/*reduced=*/true);
  for (ReadOp read : last.getReads()) {
    Value weights = read.getSource();
    IndexAlgebra &algebra = planner.getAlgebra();
    if (tiling.hasOrigin || read.getProducer() || read->getParentOp() != last ||
        llvm::is_contained(phase.streams, weights) ||
        !llvm::equal(read.getIndices(), row) ||
        llvm::count_if(
            last.getReads(),
            [&](ReadOp other) { return other.getSource() == weights; }) > 1 ||
        llvm::any_of(llvm::enumerate(row), [&](auto axis) {
          return algebra.getExtent(axis.value()) !=
                 algebra.getDim(weights, axis.index());
        }))
      continue;
    StageOp copy = planner.cacheRead(weights, last);
    planner.follow(copy, leader);
    planner.computeAt(copy, last, at);
  }
}

/// Schedules the stages that are left once `partial` is spread over blocks.
void GPUReduction::finishPartials(StageOp partial, Value blockLoop,
                                  Value part) {
  int64_t partialBytes = tiling.blocks * tiling.outputThreads *
                         tiling.outputLanes * tiling.batchThreads.value_or(1) *
                         phase.stateValues * phase.computeBytes;
  Value groups = blockLoop;
  bool hasFewGroups =
      !groups ||
      Size::of(planner.getAlgebra(), groups).isAtMost(kMaxLastBlockGroups);
  if (!hasFewGroups ||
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
  planner.arrange(
      total, {{loops[0]},
              {loops[1], Mapping::Unroll},
              {loops[2], tiling.isRow ? Mapping::ThreadX : Mapping::ThreadY}});
  planner.gather(phase.stages, total, blockLoop);
  if (loops[1]) {
    for (Value result : partial.getResults()) {
      StageOp copy = planner.cacheRead(result, total);
      planner.follow(copy, total);
      planner.computeAt(copy, total, getInnermost({blockLoop, loops[0]}));
    }
  }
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
    origin = {phase.streams.front(), tiling.lanes};
  Value reduced = planner.fuse(leader, phase.getAxes(/*reduced=*/true));
  int64_t tileSize =
      tiling.cluster * tiling.unroll * tiling.threads * tiling.lanes;
  // Peeling pays where there are full tiles to run without a guard.
  Tail tail = phase.isDense && phase.reduced.typical >= 2 * tileSize
                  ? Tail::Peel
                  : Tail::Guard;
  SmallVector<Value> r = planner.tile(
      leader, reduced,
      {tiling.cluster, tiling.unroll, tiling.threads, tiling.lanes}, tail,
      origin);

  // Blocks take tiles in turn, so their number need not depend on the size.
  Value part;
  SmallVector<StageOp> stages = phase.stages;
  if (tiling.blocks > 1 && r[0]) {
    SmallVector<Value> turns = planner.tile(leader, r[0], tiling.blocks);
    r[0] = turns[0];
    part = turns[1];
    leader = planner.rfactor(leader, part);
    stages = {leader};
  }
  if (failed(planner.getStatus()))
    return;

  SmallVector<Value> spatial = phase.getAxes(/*reduced=*/false);
  SmallVector<Value> batch(2), p;
  if (tiling.batchThreads) {
    ArrayRef<Value> inner = phase.runs.back().axes;
    batch = planner.tile(
        leader, planner.fuse(leader, ArrayRef(spatial).drop_back(inner.size())),
        *tiling.batchThreads);
    p = planner.tile(leader, planner.fuse(leader, inner), tiling.outputLanes);
    p.insert(p.begin(), batch[0]);
  } else {
    p = planner.tile(leader, planner.fuse(leader, spatial),
                     {tiling.outputThreads, tiling.outputLanes});
  }

  Mapping alongOutputs =
      tiling.isRow && tiling.threads > 1 ? Mapping::ThreadY : Mapping::ThreadX;
  Mapping alongReduced = tiling.isRow ? Mapping::ThreadX : Mapping::ThreadY;
  Loop lanes[] = {{p[2], Mapping::Vector}, {r[4], Mapping::Vector}};
  planner.arrange(leader, {{p[0], Mapping::BlockX},
                           {part},
                           {batch[1], Mapping::ThreadZ},
                           {p[1], alongOutputs},
                           {r[0]},
                           {r[1], Mapping::Cluster},
                           {r[2], Mapping::Unroll},
                           {r[3], alongReduced},
                           lanes[tiling.isRow ? 0 : 1],
                           lanes[tiling.isRow ? 1 : 0]});
  if (part)
    finishPartials(leader, p[0], part);
  else
    planner.gather(stages, leader, p[0]);

  if (tiling.writesSpan)
    writeSpan(stages.back(), result);

  auto readers = llvm::filter_to_vector(
      stages, [&](StageOp stage) { return part || phase.isFull(stage); });
  if (tiling.isResident && tiling.isRow &&
      countGroups() * tiling.getBlockSize() < getThreadsToFill(target) / 8)
    prefetchWeights(leader, p[0]);
  if (tiling.isResident || tiling.usesSpan)
    cacheInputs(readers, leader, p[0]);
  else if (tiling.unroll > 1)
    for (StageOp reader : readers)
      cacheInputs(reader, reader,
                  getInnermost({p[0], part, batch[1], p[1], r[0]}));
}

void GPUReduction::explain() {
  planner.explain(llvm::formatv(
      "the innermost axis is {0}, so a block takes {1} outputs and gives each "
      "{2} threads, which load {3} elements at a time",
      tiling.isRow ? "reduced" : "kept",
      tiling.outputThreads * tiling.outputLanes *
          tiling.batchThreads.value_or(1),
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

void GPUReduction::schedule() {
  auto plan = [&](bool isResident) {
    tiling = {};
    if (phase.runs.back().isReduced && !phase.mustKeepOrder)
      planRows(isResident);
    else
      planColumns(isResident);
  };
  bool hasPasses = phase.countPasses() > 1;
  if (hasPasses && phase.isDense && phase.reduced.most && !phase.mustKeepOrder)
    plan(/*isResident=*/true);

  // With nothing to write at each point, one merged pass needs no cluster.
  if (tiling.isResident && llvm::none_of(phase.stages, [&](StageOp stage) {
        return phase.isFull(stage) && !stage.isReduction() && stage.isOutput();
      }))
    tiling.isResident = planner.chooseFlag("resident", tiling.cluster == 1);

  if (!tiling.isResident) {
    planner.inlineTemporaries(phase);
    if (phase.isDense)
      mergePasses(planner, phase);
    hasPasses = phase.countPasses() > 1;
    plan(/*isResident=*/false);
    planSplit();
    if (hasPasses && (tiling.blocks > 1 || phase.mustKeepOrder)) {
      planner.explain("the elements do not fit on chip, so each pass over "
                      "them is a launch");
      for (Phase &pass : planner.splitPasses(phase))
        schedulePhase(planner, std::move(pass));
      return;
    }
  }
  explain();
  apply();
}

void sched::scheduleGPUReduction(Planner &planner, Phase phase) {
  GPUReduction(planner, std::move(phase)).schedule();
}
