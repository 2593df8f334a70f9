//===- CPUMaps.cpp - Default schedules for copies and transposes on a CPU -===//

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

/// Schedules `stage` as tasks over `outer` around `inner`, which handles
/// `elements` outputs, and gathers the phase's other stages there.
static void finish(Planner &planner, const Phase &phase, StageOp stage,
                   ArrayRef<Value> outer, ArrayRef<Loop> inner,
                   int64_t elements) {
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

void sched::scheduleAlongOutput(Planner &planner, const Phase &phase) {
  StageOp stage = phase.leader;
  SmallVector<Value> window = stage.getReduced();
  SmallVector<Loop> inner =
      unrollWindow(planner, window, phase.isDense ? kMaxWrittenOutWindow : 1);
  SmallVector<Value> outer = fuseSpatialRuns(planner, stage, phase.outputRuns);
  if (failed(planner.getStatus()))
    return;
  if (outer.empty())
    return finish(planner, phase, stage, {}, inner, 1);

  Value axis = outer.pop_back_val();
  Size size = Size::of(planner.getAlgebra(), axis);
  int64_t width = getRegisterLanes(phase, planner.target), lanes = width;
  bool slides = phase.hasWindow && phase.runs.back().isReduced;
  if (phase.isDense && !slides)
    lanes = std::clamp(floorPowerOf2(size.least), width, width * 4);
  if (size.isStatic() && size.typical < width)
    lanes = size.typical;

  // A few channels do not fill a register, so it takes several positions.
  if (phase.isDense && !slides && !outer.empty() && size.isStatic() &&
      size.typical * 2 <= width) {
    Size positions = Size::of(planner.getAlgebra(), outer.back());
    int64_t count = std::min(width / std::gcd(width, size.typical),
                             floorPowerOf2(positions.least));
    SmallVector<Value> parts =
        planner.tile(stage, outer.back(), count, Tail::Shift);
    outer.back() = parts[0];
    inner.push_back({parts[1], Mapping::Vector});
  }
  lanes = planner.chooseScale("lanes", lanes, 256);
  planner.explain(llvm::formatv("{0} lanes go along the result", lanes));

  SmallVector<Value> parts =
      planner.tile(stage, axis, lanes, getSpatialTail(size, lanes));
  inner.push_back({parts[1], Mapping::Vector});
  // In a row that is written out, it is known which lanes read padding.
  if (slides && phase.isDense && size.isStatic() && size.typical <= lanes * 8) {
    inner.insert(inner.begin(), {parts[0], Mapping::Unroll});
    return finish(planner, phase, stage, outer, inner, size.typical);
  }
  outer.push_back(parts[0]);
  finish(planner, phase, stage, outer, inner, lanes);
}

/// Square tiles are transposed in registers, in blocks that fit the cache.
static void scheduleTranspose(Planner &planner, const Phase &phase) {
  StageOp root = phase.getRoot();
  IndexAlgebra &algebra = planner.getAlgebra();
  const Run &read = phase.runs.back(), &written = phase.outputRuns.back();
  // Rows a page apart share a cache set, so a larger tile would evict itself.
  constexpr int64_t kMaxRowBytes = 32, kMaxRows = 16;
  int64_t width = std::min({getRegisterLanes(phase, planner.target),
                            kMaxRowBytes / phase.widestBytes, kMaxRows});
  auto getLanes = [&](const Size &size) {
    if (size.isStatic() && size.typical < width)
      return size.typical <= 4 ? size.typical : floorPowerOf2(size.typical);
    return width;
  };
  int64_t readLanes =
      planner.chooseScale("read-lanes", getLanes(read.size), width);
  int64_t writeLanes =
      planner.chooseScale("write-lanes", getLanes(written.size), width);
  planner.explain(
      llvm::formatv("the input is transposed, so tiles of {0} by {1} "
                    "are turned in registers",
                    writeLanes, readLanes));

  SmallVector<Value> outer;
  for (const Run &run : phase.outputRuns)
    if (&run != &written)
      for (Value axis : run.axes)
        if (!llvm::is_contained(read.axes, axis))
          outer.push_back(axis);
  SmallVector<Value> a =
      planner.tile(root, planner.fuse(root, read.axes), readLanes,
                   getSpatialTail(read.size, readLanes));
  SmallVector<Value> b =
      planner.tile(root, planner.fuse(root, written.axes), writeLanes,
                   getSpatialTail(written.size, writeLanes));
  if (failed(planner.getStatus()))
    return;

  // A block uses up the cache lines that it touches on both sides.
  auto block = [&](StringRef name, Value tiles, int64_t lanes, int64_t bytes) {
    int64_t count = tiles ? Size::of(algebra, tiles).typical : 1;
    return planner.tile(
        root, tiles,
        planner.chooseScale(
            name, balanceTile(count, bytes / (lanes * phase.widestBytes)),
            256));
  };
  SmallVector<Value> aBlocks = block("read-block", a[0], readLanes, 128);
  SmallVector<Value> bBlocks = block("write-block", b[0], writeLanes, 512);
  outer.append({aBlocks[0], bBlocks[0], aBlocks[1], bBlocks[1]});
  finish(planner, phase, root, outer,
         {{a[1], Mapping::Vector}, {b[1], Mapping::Vector}},
         readLanes * writeLanes);
}

void sched::scheduleCPUMap(Planner &planner, Phase phase) {
  planner.inlineTemporaries(phase);
  if (phase.isDense && phase.isTranspose())
    return scheduleTranspose(planner, phase);
  scheduleAlongOutput(planner, phase);
}
