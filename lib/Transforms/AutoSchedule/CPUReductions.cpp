//===- CPUReductions.cpp - Default schedules for reductions on a CPU ------===//

#include "CPU.h"

#include "Transforms/Accesses.h"
#include "llvm/TargetParser/Triple.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// Independent chains that hide the latency of an addition.
static constexpr int64_t kChains = 4;
/// The rows that a column sum streams at once, so that each accumulator is
/// loaded and stored only once for all of them.
static constexpr int64_t kRowsAtOnce = 4;
/// A row of up to this many vectors takes longer to finish than to read.
static constexpr int64_t kShortRowVectors = 16;
/// The rows that a processor can prefetch at once.
static constexpr int64_t kMaxStreams = 8;
/// A run this long hides the time that the processor takes to notice it.
static constexpr int64_t kLongRunBytes = 128 << 10;

namespace {
class CPUReduction {
public:
  CPUReduction(Planner &planner, Phase phase)
      : planner(planner), target(planner.target), phase(std::move(phase)),
        leader(this->phase.leader),
        width(getRegisterLanes(this->phase, target)),
        isUncached(isBeyondCache(planner, this->phase)) {}

  void schedule();

private:
  /// The loops inside the tasks, and the spatial and reduced ones among them.
  struct Nest {
    SmallVector<Value> outer;
    SmallVector<Loop> reduced;
    SmallVector<Loop> inner;
    /// The outputs of one iteration of `outer`.
    int64_t outputs = 1;
    /// The lanes along the innermost axis.
    int64_t lanes = 1;
  };

  int64_t getChains() const;
  Nest tileRows();
  int64_t countNarrowRows(int64_t lanes);
  SmallVector<Value> tileDown(Value axis, int64_t vectors, bool isWholeRow);
  Nest tileColumns();
  Value splitOverCores(Nest &nest);
  void prefetch(const Nest &nest);
  void apply(Nest nest);

  Planner &planner;
  const Target &target;
  Phase phase;
  StageOp leader;
  int64_t width;
  bool isUncached;
  /// Several at once, where prefetches would only get in the way.
  bool readsLongRuns = false;
  SmallVector<Value> runs;
};
} // namespace

/// As many accumulators as fit a quarter of the registers.
int64_t CPUReduction::getChains() const {
  if (!phase.isDense)
    return 1;
  int64_t values = 1;
  for (StageOp stage : phase.stages)
    values = std::max<int64_t>(values,
                               stage.isReduction() ? stage.getNumResults() : 0);
  return planner.chooseScale(
      "chains",
      std::min(kChains, floorPowerOf2(target.vectorRegisters / 4 / values)),
      16);
}

CPUReduction::Nest CPUReduction::tileRows() {
  Nest nest;
  for (auto [run, axis] : llvm::zip(phase.runs, ArrayRef(runs).drop_back()))
    if (run.isReduced)
      nest.reduced.push_back({axis});
    else
      nest.outer.push_back(axis);

  const Size &row = phase.runs.back().size;
  Size rows = nest.outer.empty()
                  ? Size()
                  : Size::of(planner.getAlgebra(), nest.outer.back());
  int64_t chains = getChains();
  // Short rows go side by side, so that one set of shuffles finishes them all
  // and the rest of the work is on vectors too.
  int64_t together = 1, lanes = width * chains;
  if (phase.isDense && row.isAtMost(width * kShortRowVectors) &&
      rows.typical >= width) {
    together = planner.chooseScale(
        "rows",
        row.isAtMost(width * (phase.countPasses() > 1 ? 4 : 2))
            ? std::min<int64_t>(width, 16)
            : 4,
        width);
    lanes = row.isAtMost(width) ? row.typical : width;
    // The shuffles for a flat run grow with the square of an odd length.
    if (lanes > 10 && lanes % 4 != 0)
      lanes = ceilPowerOf2(lanes);
  } else if (row.most) {
    lanes = std::min(lanes, std::max(floorPowerOf2(row.typical / 2), width));
  }
  planner.explain(
      llvm::formatv("the innermost axis is reduced, so {0} lanes go "
                    "along each of {1} rows at a time",
                    lanes, together));

  if (together > 1) {
    SmallVector<Value> m =
        planner.tile(leader, nest.outer.pop_back_val(), together,
                     getSpatialTail(rows, together));
    nest.outer.push_back(m[0]);
    nest.inner.push_back({m[1], Mapping::Vector});
    nest.outputs = together;
  }
  SmallVector<Value> n = planner.tile(leader, runs.back(), lanes, Tail::Peel);
  nest.reduced.push_back({n[0]});
  nest.lanes = lanes;
  nest.inner.push_back({n[1], Mapping::Vector});
  return nest;
}

/// How many rows of a few columns go side by side, in about `lanes` lanes.
int64_t CPUReduction::countNarrowRows(int64_t lanes) {
  const Size &across = phase.runs.back().size;
  const Run &down = phase.runs.end()[-2];
  int64_t rows = lanes / std::max(ceilPowerOf2(across.typical), width);
  if (across.isStatic()) {
    // They are one flat run, which should fill whole vectors.
    rows = width / std::gcd(width, across.typical);
    while (rows * across.typical * 2 <= lanes)
      rows *= 2;
    while (rows > 1 &&
           (rows * across.typical > lanes * 2 || rows > down.size.typical))
      rows /= 2;
  }
  if (phase.mustKeepOrder || (across.isStatic() && !down.isReduced))
    rows = 1;
  planner.explain(llvm::formatv(
      "the innermost axis is kept and narrow, so {0} rows at a time {1}", rows,
      across.isStatic() ? "are read as one run" : "go side by side"));
  return rows;
}

/// Returns the loop down a strip of `vectors`, and the one over the rows that
/// are added to it together.
SmallVector<Value> CPUReduction::tileDown(Value axis, int64_t vectors,
                                          bool isWholeRow) {
  if (!phase.isDense || vectors == 1)
    return {axis, nullptr};
  if (!isUncached || !isWholeRow || phase.countPasses() > 1)
    return planner.tile(
        leader, axis, planner.chooseScale("rows", kRowsAtOnce, 16), Tail::Peel);

  // Each row goes on into the next, so rows that are far apart are long runs.
  Size height = Size::of(planner.getAlgebra(), axis);
  int64_t part = ceilDiv(height.typical, kMaxStreams);
  if (phase.mustKeepOrder || !height.isStatic() || part < 2 ||
      part * phase.runs.back().size.typical * phase.narrowestBytes <
          kLongRunBytes)
    return {axis, nullptr};
  readsLongRuns = true;
  SmallVector<Value> parts = planner.tile(leader, axis, part);
  return {parts[1], parts[0]};
}

CPUReduction::Nest CPUReduction::tileColumns() {
  Nest nest;
  for (auto [run, axis] : llvm::zip(phase.runs, runs))
    if (run.isReduced)
      nest.reduced.push_back({axis});
    else
      nest.outer.push_back(axis);
  if (nest.outer.empty())
    return nest;
  Value columns = nest.outer.pop_back_val();
  const Size &across = phase.runs.back().size;
  int64_t chains = getChains(), lanes = width * chains;

  // Where all columns fit in registers, several rows give the chains.
  if (phase.isDense && across.isAtMost(lanes * (across.isStatic() ? 3 : 1))) {
    SmallVector<Value> k =
        planner.tile(leader, nest.reduced.pop_back_val().axis,
                     countNarrowRows(lanes), Tail::Peel);
    nest.reduced.push_back({k[0]});
    nest.inner = {{k[1], Mapping::Vector}, {columns, Mapping::Vector}};
    nest.outputs = across.typical;
    return nest;
  }

  // A strip's accumulators stay in the first cache, and if it is read again,
  // the strip itself in the second.
  lanes =
      planner.chooseScale("lanes", getTileLanes(across, width, chains), 256);
  int64_t limit = target.l1Bytes / (phase.stateValues * phase.computeBytes);
  // Memory is fastest when it is read by whole rows, which is worth the cache.
  if (!isUncached || !across.isAtMost(limit))
    limit /= 4;
  if (phase.countPasses() > 1)
    limit = std::min(limit,
                     std::max(std::min(target.l2Bytes / 4, kMaxKeptBytes) /
                                  (phase.reduced.typical * phase.computeBytes),
                              lanes));
  int64_t vectors = planner.chooseScale(
      "strip",
      phase.reduced.isAtMost(kMaxStreams)
          ? 1
          : balanceTile(ceilDiv(across.typical, lanes), limit / lanes),
      1024);
  planner.explain(llvm::formatv("the innermost axis is kept, so rows are added "
                                "to a strip of {0} accumulators",
                                vectors * lanes));
  SmallVector<Value> c =
      planner.tile(leader, columns, lanes, getSpatialTail(across, lanes));
  SmallVector<Value> strips = planner.tile(leader, c[0], vectors);
  SmallVector<Value> k = tileDown(nest.reduced.pop_back_val().axis, vectors,
                                  across.isAtMost(vectors * lanes));
  nest.outer.push_back(strips[0]);
  nest.reduced.push_back({k[0]});
  nest.inner = {{strips[1]}, {k[1], Mapping::Unroll}, {c[1], Mapping::Vector}};
  nest.outputs = vectors * lanes;
  nest.lanes = lanes;
  return nest;
}

/// Cuts the outermost reduced loop into chunks, and returns the loop over them.
Value CPUReduction::splitOverCores(Nest &nest) {
  IndexAlgebra &algebra = planner.getAlgebra();
  llvm::erase_if(nest.reduced, [](Loop loop) { return !loop.axis; });
  if (nest.reduced.empty())
    return nullptr;
  int64_t trips = Size::of(algebra, nest.reduced.front().axis).typical;
  int64_t stepBytes = std::max<int64_t>(
      phase.reduced.typical / trips * nest.outputs * phase.narrowestBytes, 1);
  // The partial results should be small beside what they sum up.
  int64_t chunkBytes = std::max(kTaskBytes, nest.outputs * phase.stateValues *
                                                phase.computeBytes * 64);
  int64_t chunk = ceilDiv(chunkBytes, stepBytes);
  if (phase.reduced.isStatic())
    chunk = balanceTile(trips, std::max(chunk, trips / (kEnoughTasks * 4)));
  chunk = planner.chooseScale("chunk", chunk, trips);
  if (chunk >= trips)
    return nullptr;
  planner.explain("outputs are few, so cores share each in chunks of " +
                  Twine(chunk * stepBytes >> 10) + " KiB");
  SmallVector<Value> parts =
      planner.tile(leader, nest.reduced.front().axis, chunk);
  nest.reduced.front() = {parts[1]};
  return parts[0];
}

void CPUReduction::prefetch(const Nest &nest) {
  if (failed(planner.getStatus()))
    return;
  if (!phase.outputRuns.empty())
    prepareResult(planner, phase, phase.outputRuns.back().size,
                  phase.isFull(phase.getRoot()) &&
                          !phase.getRoot().isReduction()
                      ? nest.lanes
                      : nest.outputs);
  SmallVector<StageOp> readers = phase.getFullReaders(phase.mainInput);
  if (readers.empty() || readsLongRuns)
    return;
  // A later pass finds its elements in the cache, so it can fetch the next's.
  int64_t pass = phase.narrowestBytes * (phase.runs.back().isReduced
                                             ? phase.runs.back().size.typical
                                             : nest.outputs);
  if (readers.size() == 1 || pass > target.l2Bytes)
    return prefetchInput(planner, phase, readers.front());
  prefetchInput(planner, phase, readers[1],
                phase.runs.back().isReduced ? std::max(pass, kPrefetchBytes)
                                            : pass);
}

void CPUReduction::apply(Nest nest) {
  if (isUncached)
    prefetch(nest);
  llvm::erase(nest.outer, Value());
  int64_t bytes = nest.outputs * phase.reduced.typical * phase.narrowestBytes;
  int64_t groups = ceilDiv(phase.outputs.typical, nest.outputs);
  Value chunks;
  if (phase.countPasses() == 1 && !phase.mustKeepOrder && phase.isDense &&
      groups < kEnoughTasks / 2 && bytes >= 2 * kTaskBytes)
    chunks = splitOverCores(nest);

  SmallVector<Loop> loops;
  if (chunks) {
    for (Value axis : nest.outer)
      loops.push_back({axis, Mapping::Core});
    loops.push_back({chunks});
  } else {
    loops = makeTasks(planner, leader, nest.outer, bytes * phase.countPasses());
  }
  Value at = loops.empty() ? Value() : loops.back().axis;
  llvm::append_range(loops, nest.reduced);
  llvm::append_range(loops, nest.inner);
  planner.arrange(leader, loops);
  if (!chunks)
    return planner.gather(phase.stages, leader, at);

  // What is left of the stage combines the partial results, along their lanes.
  planner.parallel(planner.rfactor(leader, chunks), chunks);
  if (groups * nest.outputs * phase.computeBytes < target.l1Bytes)
    for (Value axis : nest.outer)
      planner.bind(leader, axis, Mapping::Serial);
  planner.gather(phase.stages, leader, getInnermost(nest.outer));
}

void CPUReduction::schedule() {
  // What several passes use is kept, if it stays in the cache; else recomputed.
  bool isRow = phase.runs.back().isReduced && !phase.mustKeepOrder;
  int64_t keptBytes =
      phase.reduced.typical * phase.computeBytes *
      (isRow ? phase.reduced.isAtMost(width * kShortRowVectors) ? width : 1
             : width * kChains * 2);
  int64_t temporaries = llvm::count_if(phase.stages, [&](StageOp stage) {
    return phase.isFull(stage) && !stage.isReduction() && !stage.isOutput();
  });
  if (!phase.reduced.most || !phase.isDense || temporaries > (isRow ? 2 : 1) ||
      keptBytes * temporaries > kMaxKeptBytes)
    planner.inlineTemporaries(phase);

  // A few long rows would leave cores idle, unless each pass is split.
  int64_t groups = isRow ? phase.outputs.typical
                         : ceilDiv(phase.outputs.typical, width * kChains);
  if (phase.countPasses() > 1 &&
      (phase.mustKeepOrder ||
       (groups < kEnoughTasks / 8 &&
        phase.getTypicalBytes() / groups > target.l2Bytes))) {
    planner.explain("each pass over the elements is a launch");
    for (Phase &pass : planner.splitPasses(phase))
      schedulePhase(planner, std::move(pass));
    return;
  }

  for (const Run &run : phase.runs)
    runs.push_back(planner.fuse(leader, run.axes));
  if (succeeded(planner.getStatus()))
    apply(isRow ? tileRows() : tileColumns());
}

void sched::prepareForCPU(Planner &planner) {
  // NEON has the maximum of IEEE 754, but like x86 only for wide types.
  bool isX86 = llvm::Triple(planner.target.triple).isX86();
  for (StageOp stage : planner.getKernel().getStages())
    if (planner.canCompareAsIntegers(stage) &&
        (isX86 || llvm::all_of(stage.getReads(), [](ReadOp read) {
           return getByteWidth(read.getType()) < 4;
         })))
      planner.compareAsIntegers(stage);
}

void sched::scheduleCPUReduction(Planner &planner, Phase phase) {
  CPUReduction(planner, std::move(phase)).schedule();
}
