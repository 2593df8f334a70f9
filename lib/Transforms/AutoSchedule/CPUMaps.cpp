//===- CPUMaps.cpp - Default schedules for copies and pooling on a CPU ----===//

#include "CPU.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// Up to this many loads of a window are written out.
static constexpr int64_t kMaxUnrolledWindow = 27;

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

/// Lanes follow the result's memory, around the loops of any window.
static void scheduleAlongOutput(Planner &planner, const Phase &phase) {
  StageOp stage = phase.leader;
  SmallVector<Value> window = stage.getReduced();
  SmallVector<Loop> inner =
      unrollWindow(planner, window, phase.isDense ? kMaxUnrolledWindow : 1);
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
  int64_t width =
      std::min<int64_t>(getRegisterLanes(phase, planner.target), 16);
  auto getLanes = [&](const Size &size) {
    if (size.isStatic() && size.typical < width)
      return size.typical <= 4 ? size.typical : floorPowerOf2(size.typical);
    return width;
  };
  int64_t readLanes = getLanes(read.size), writeLanes = getLanes(written.size);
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

/// A large window is reduced along the rows of a plane, which are kept, and
/// then down its columns.
static bool scheduleSeparable(Planner &planner, const Phase &phase) {
  StageOp pool = phase.leader;
  if (!phase.isDense || pool.getReduced().size() != 2 ||
      !phase.reduced.isStatic() || phase.reduced.typical <= 16 ||
      !phase.reduced.isAtMost(kMaxUnrolledWindow * kMaxUnrolledWindow) ||
      !planner.findWindowSlide(pool, pool.getReduced().front()))
    return false;
  // The planes are all axes before the first that the window slides along.
  SmallVector<Value> spatial = pool.getSpatial();
  size_t planeRank = phase.runs.back().isReduced ? 2 : 3;
  auto input = cast<ShapedType>(phase.mainInput.getType());
  if (spatial.size() < planeRank || input.getRank() != std::ssize(spatial) ||
      !llvm::all_of(pool.getReads(), [&](ReadOp read) {
        return read.getSource() == phase.mainInput &&
               llvm::equal(read.getIndices().drop_back(planeRank),
                           ArrayRef(spatial).drop_back(planeRank));
      }))
    return false;
  ArrayRef<Value> plane = ArrayRef(spatial).take_back(planeRank);
  int64_t height = input.getShape().take_back(planeRank).front();
  Size across = Size::of(planner.getAlgebra(), plane.back());
  Size row = Size::of(planner.getAlgebra(), plane.drop_front().take_front());
  int64_t lanes =
      std::min(getRegisterLanes(phase, planner.target), across.typical);
  if (height < 1 || !across.isStatic() || !row.isStatic() || across.least < 1 ||
      getStaticExtent(plane.front()) < 1 ||
      (height * 2 + phase.reduced.typical) * llvm::alignTo(row.typical, lanes) *
              (planeRank == 3 ? lanes : 1) * phase.computeBytes >
          kMaxKeptBytes ||
      !planner.chooseFlag("separable", phase.getOverlap() > 8))
    return false;
  planner.explain(
      "the window is large, so it is reduced by rows and then by columns");

  StageOp rows = planner.separateWindow(pool, pool.getReduced().front());
  SmallVector<Value> parts =
      planner.tile(pool, plane.back(), lanes, Tail::Shift);
  SmallVector<Value> outer(ArrayRef(spatial).drop_back(planeRank));
  if (planeRank == 3)
    outer.push_back(parts[0]);
  SmallVector<Loop> loops = makeTasks(
      planner, pool, outer, height * row.typical * phase.reduced.typical);
  Value at = loops.empty() ? Value() : loops.back().axis;
  // In a row that is written out, it is known which lanes read padding.
  Loop along = planeRank == 3
                   ? Loop{plane[1]}
                   : Loop{parts[0], row.typical <= lanes * 8 ? Mapping::Unroll
                                                             : Mapping::Serial};
  auto arrange = [&](StageOp stage, Value down) {
    if (failed(planner.getStatus()))
      return;
    SmallVector<Loop> own = loops;
    own.append(
        {{down},
         along,
         unrollWindow(planner, stage.getReduced().front(), kMaxUnrolledWindow)
             .front(),
         {parts[1], Mapping::Vector}});
    planner.arrange(stage, own);
  };
  planner.follow(rows, pool);
  if (failed(planner.getStatus()))
    return true;
  arrange(rows, rows.getSpatial()[spatial.size() - planeRank]);
  arrange(pool, plane.front());
  planner.gather(phase.stages, pool, plane.front());
  planner.computeAt(rows, pool, at);
  return true;
}

void sched::scheduleCPUWindow(Planner &planner, Phase phase) {
  planner.inlineTemporaries(phase);
  // A few large windows are a reduction like any other.
  if (phase.reduced.least > phase.outputs.typical)
    return scheduleCPUReduction(planner, std::move(phase));
  if (!scheduleSeparable(planner, phase))
    scheduleAlongOutput(planner, phase);
}
