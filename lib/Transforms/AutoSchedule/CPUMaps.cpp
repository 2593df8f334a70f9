//===- CPUMaps.cpp - Default schedules for elementwise work on a CPU ------===//

#include "CPU.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

SmallVector<Loop> sched::makeTasks(Planner &planner, StageOp stage,
                                   ArrayRef<Value> outer, int64_t bytes) {
  SmallVector<Loop> loops;
  bool isTask = false;
  for (Value axis : llvm::reverse(outer)) {
    if (!axis || failed(planner.getStatus()))
      continue;
    Size size = Size::of(planner.getAlgebra(), axis);
    int64_t grain = ceilDiv(kTaskBytes, std::max<int64_t>(bytes, 1));
    if (isTask) {
      loops.push_back({axis, Mapping::Core});
    } else if (size.isAtMost(grain * 2 - 1)) {
      loops.push_back({axis});
      bytes *= size.typical;
    } else {
      if (size.isStatic())
        grain = balanceTile(size.typical, grain);
      SmallVector<Value> parts = planner.tile(stage, axis, grain);
      if (parts[1])
        loops.push_back({parts[1]});
      loops.push_back({parts[0], Mapping::Core});
      isTask = true;
    }
  }
  std::ranges::reverse(loops);
  return loops;
}

void sched::arrangeAsTasks(Planner &planner, const Phase &phase,
                           ArrayRef<Value> outer, ArrayRef<Loop> inner,
                           int64_t elements) {
  StageOp stage = phase.leader;
  SmallVector<Loop> loops =
      makeTasks(planner, stage, outer,
                elements * std::min<int64_t>(phase.reduced.typical + 1, 4) *
                    phase.widestBytes);
  llvm::append_range(loops, inner);
  Value at;
  for (Loop loop :
       llvm::make_filter_range(loops, [](Loop l) { return l.axis; })) {
    if (loop.isVector() || getRole(stage, loop.axis) == Role::Reduced)
      break;
    at = loop.axis;
  }
  planner.arrange(stage, loops);
  planner.gather(phase.stages, stage, at);
}

/// Fuses each spatial run of `runs` in `stage`.
static SmallVector<Value> fuseSpatialRuns(Planner &planner, StageOp stage,
                                          ArrayRef<Run> runs) {
  SmallVector<Value> axes;
  for (const Run &run : runs)
    if (!run.isReduced)
      axes.push_back(planner.fuse(stage, run.axes));
  return axes;
}

/// Where short rows only change places, a few that are neighbours in the result
/// are taken at a time, and otherwise the input's order. `outer` has a loop for
/// each run of the result but the last.
static void blockRows(Planner &planner, const Phase &phase,
                      SmallVector<Value> &outer) {
  constexpr int64_t kRunBytes = 8 * kCacheLineBytes;
  const Size &row = phase.outputRuns.back().size;
  if (!phase.isDense || phase.stateValues || outer.size() < 2 ||
      phase.runs.size() < 3 || !row.isAtMost(kRunBytes / phase.widestBytes))
    return;
  size_t next = llvm::find_if(phase.outputRuns,
                              [&](const Run &run) {
                                return run.axes == phase.runs.end()[-2].axes;
                              }) -
                phase.outputRuns.begin();
  if (next + 1 >= outer.size())
    return;
  // More rows than this would evict each other where the stride is round.
  int64_t count = planner.chooseScale(
      "rows",
      std::min<int64_t>(
          ceilPowerOf2(kRunBytes / (row.typical * phase.widestBytes)), 16),
      256);
  Size rows = Size::of(planner.getAlgebra(), outer.back());
  if (rows.isAtMost(count / 4))
    return;
  Value alongInput = outer[next], alongResult = outer.pop_back_val();
  outer.erase(outer.begin() + next);
  SmallVector<Value> parts{nullptr, alongResult};
  if (!rows.isAtMost(count * 2))
    parts = planner.tile(phase.leader, alongResult, count);
  outer.append({parts[0], alongInput, parts[1]});
  llvm::erase(outer, Value());
}

void sched::scheduleAlongOutput(Planner &planner, const Phase &phase) {
  StageOp stage = phase.leader;
  SmallVector<Value> window = stage.getReduced();
  auto writeOut = [&](int64_t lanes) {
    return unrollWindow(planner, window,
                        phase.isDense ? getMaxWrittenOutLoads(lanes) : 1);
  };
  SmallVector<Value> outer = fuseSpatialRuns(planner, stage, phase.outputRuns);
  if (failed(planner.getStatus()))
    return;
  if (outer.empty())
    return arrangeAsTasks(planner, phase, {}, writeOut(1), 1);

  Value axis = outer.pop_back_val();
  Size size = Size::of(planner.getAlgebra(), axis);
  int64_t width = getRegisterLanes(phase, planner.target), lanes = width;
  bool slides = phase.hasWindow && phase.runs.back().isReduced;
  if (phase.isDense && !slides)
    lanes = getTileLanes(size, width, 4);
  if (size.isStatic() && size.typical < width)
    lanes = size.typical;
  blockRows(planner, phase, outer);

  // A few channels do not fill a register, so it takes several positions.
  Value together;
  int64_t count = 1;
  if (phase.isDense && !slides && !outer.empty() && size.isStatic() &&
      size.typical * 2 <= width) {
    Size positions = Size::of(planner.getAlgebra(), outer.back());
    count = std::min(width / std::gcd(width, size.typical),
                     floorPowerOf2(positions.least));
    SmallVector<Value> parts =
        planner.tile(stage, outer.back(), count, Tail::Shift);
    outer.back() = parts[0];
    together = parts[1];
  }
  lanes = planner.chooseScale("lanes", lanes, 256);
  planner.explain(llvm::formatv("{0} lanes go along the result", lanes));
  if (isBeyondCache(planner, phase)) {
    prefetchInput(planner, phase, stage);
    prepareResult(planner, phase, size, lanes);
  }

  SmallVector<Value> parts =
      planner.tile(stage, axis, lanes, getSpatialTail(size, lanes));
  SmallVector<Loop> inner = writeOut(count * lanes);
  inner.append({{together, Mapping::Vector}, {parts[1], Mapping::Vector}});
  // In a row that is written out, it is known which lanes read padding.
  if (slides && phase.isDense && size.isStatic() &&
      ceilDiv(size.typical, lanes) <=
          getMaxWrittenOutLoads(lanes * phase.reduced.typical, 8)) {
    inner.insert(inner.begin(), {parts[0], Mapping::Unroll});
    return arrangeAsTasks(planner, phase, outer, inner, size.typical);
  }
  outer.push_back(parts[0]);
  arrangeAsTasks(planner, phase, outer, inner, lanes);
}

void sched::scheduleCPUMap(Planner &planner, Phase phase) {
  planner.inlineTemporaries(phase);
  if (phase.isDense && phase.isTranspose())
    return scheduleCPUTranspose(planner, phase);
  scheduleAlongOutput(planner, phase);
}
