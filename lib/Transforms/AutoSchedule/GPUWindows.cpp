//===- GPUWindows.cpp - Default schedules for pooling on a GPU ------------===//

#include "GPU.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// Up to this many loads of a window are written out, to be in flight together.
static constexpr int64_t kMaxWindowLoads = 49;
/// And up to this many, if its axes are reduced one at a time.
static constexpr int64_t kMaxSeparatedWindow = 1024;
/// The lanes, over windows and their elements, that one thread may take.
static constexpr int64_t kMaxWindowLanes = 80;

/// How many windows hold each element of the input, whatever its size.
static int64_t getOverlap(Planner &planner, const Phase &phase) {
  StageOp pool = phase.leader;
  int64_t step = 1;
  for (Value axis : pool.getReduced()) {
    if (std::optional<WindowSlide> slide =
            planner.findWindowSlide(pool, axis)) {
      step *= slide->stride;
      continue;
    }
    auto input = cast<ShapedType>(phase.mainInput.getType());
    if (!input.hasStaticShape() || input.getNumElements() == 0)
      return phase.reduced.typical / 2;
    return phase.getTypicalBytes() / phase.widestBytes / input.getNumElements();
  }
  return phase.reduced.typical / step;
}

/// Each thread reduces whole windows, and the cache serves their overlap.
static void scheduleDirect(Planner &planner, const Phase &phase) {
  StageOp pool = phase.leader;
  SmallVector<Value> spatial = pool.getSpatial(), window = pool.getReduced();
  int64_t lanes = std::gcd(getWidestLanes(phase, planner.target),
                           phase.outputRuns.back().size.divisor);
  // A thread's windows should step over no more than one vector of a row.
  bool slides = phase.runs.back().isReduced;
  std::optional<WindowSlide> slide =
      planner.findWindowSlide(pool, window.back());
  int64_t stride = slides && slide ? slide->stride : 1;
  lanes = planner.chooseScale(
      "lanes",
      std::min(lanes, floorPowerOf2(getWidestLanes(phase, planner.target) /
                                    std::max<int64_t>(stride, 1))),
      lanes);
  SmallVector<Loop> windowLoops =
      unrollWindow(planner, window, phase.isDense ? kMaxWindowLoads : 1);

  // Neighbouring windows overlap, so as lanes they share their loads. With
  // channels innermost, that is the last window axis and a strip along it.
  size_t shared = slides ? window.size() : 1;
  int64_t sharedLanes =
      lanes * Size::of(planner.getAlgebra(), ArrayRef(window).take_back(shared))
                  .typical;
  // A strip also shares the divisions by dynamic sizes.
  int64_t slightOverlap = !slides ? 4 : phase.outputs.isStatic() ? 2 : 1;
  bool hasStrips = window.size() > 1 && spatial.size() > 1 &&
                   getOverlap(planner, phase) > slightOverlap;
  if (phase.mustKeepOrder || sharedLanes > kMaxWindowLanes ||
      !(slides || hasStrips) ||
      windowLoops.end()[-shared].mapping != Mapping::Unroll)
    shared = 0;
  Value strip;
  if (shared > 0 && hasStrips) {
    Value &rows = spatial.end()[-2];
    Size height = Size::of(planner.getAlgebra(), rows);
    int64_t most = std::min(kMaxWindowLanes * (slides ? 1 : 2) / sharedLanes,
                            std::max<int64_t>(height.least, 1));
    int64_t count = planner.chooseScale(
        "rows",
        balanceTile(height.typical, std::min(most, slides ? 8 / lanes : 4)),
        most);
    SmallVector<Value> parts = planner.tile(pool, rows, count, Tail::Shift);
    std::tie(rows, strip) = std::pair(parts[0], parts[1]);
    llvm::erase(spatial, Value());
  }
  std::reverse(windowLoops.end() - shared, windowLoops.end());
  for (Loop &loop : MutableArrayRef(windowLoops).take_back(shared))
    loop.mapping = Mapping::Vector;
  planner.explain("the input is read through a window, so each thread reduces "
                  "a few of them");

  int64_t threads = planner.chooseThreads("block", kBlockThreads);
  SmallVector<Value> p =
      planner.tile(pool, planner.fuse(pool, spatial), {threads, lanes});
  SmallVector<Loop> loops{{p[0], Mapping::BlockX}, {p[1], Mapping::ThreadX}};
  llvm::append_range(loops, windowLoops);
  loops.append({{strip, Mapping::Vector}, {p[2], Mapping::Vector}});
  planner.arrange(pool, loops);
  planner.gather(phase.stages, pool, getInnermost({p[0], p[1]}));
}

/// Each thread takes a strip of windows down a column. It reduces each row that
/// they cover once, into registers, and then each window's rows.
static bool scheduleStrips(Planner &planner, const Phase &phase) {
  StageOp pool = phase.leader;
  if (!phase.isDense || pool.getReduced().size() != 2 ||
      !phase.reduced.isStatic() || phase.reduced.least == 0 ||
      !phase.reduced.isAtMost(kMaxSeparatedWindow))
    return false;
  Value down = pool.getReduced()[0], along = pool.getReduced()[1];
  std::optional<WindowSlide> slide = planner.findWindowSlide(pool, down);
  constexpr int64_t kStrip = 8, kMaxRows = 32;
  if (!slide || slide->output == pool.getSpatial().back() ||
      (kStrip - 1) * slide->stride + getStaticExtent(down) * slide->dilation >
          kMaxRows ||
      getStaticExtent(along) > kMaxRows)
    return false;
  Size height = Size::of(planner.getAlgebra(), slide->output);
  if (height.typical < 2)
    return false;
  int64_t lanes = std::gcd(
      std::min<int64_t>(getWidestLanes(phase, planner.target),
                        16 / std::min<int64_t>(phase.computeBytes, 16)),
      phase.outputRuns.back().size.divisor);
  lanes = planner.chooseScale("lanes", lanes, lanes);
  int64_t count =
      planner.chooseScale("rows", balanceTile(height.typical, kStrip), 16);
  planner.explain(
      llvm::formatv("the window is large, so each thread reduces {0} of "
                    "them by rows and then by columns",
                    count * lanes));

  StageOp rows = planner.separateWindow(pool, down);
  SplitAxes strips = planner.split(pool, slide->output, count);
  SmallVector<Value> spatial = pool.getSpatial();
  *llvm::find(spatial, slide->output) = strips.outer;
  SmallVector<Value> p =
      planner.tile(pool, planner.fuse(pool, spatial),
                   {planner.chooseThreads("block", kBlockThreads / 2), lanes});
  planner.arrange(pool, {{p[0], Mapping::BlockX},
                         {p[1], Mapping::ThreadX},
                         {p[2], Mapping::Vector},
                         {strips.inner, Mapping::Unroll},
                         {down, Mapping::Unroll}});
  planner.gather(phase.stages, pool, getInnermost(p));
  planner.computeAt(rows, pool, getInnermost(p));
  if (failed(planner.getStatus()))
    return true;
  // Windows side by side overlap too, so as lanes they share their loads. If
  // they do not, a large box is taken a column at a time, to spare registers.
  Value box = rows.getLeaves().end()[-2];
  bool sharesLoads = phase.runs.back().isReduced && lanes > 1;
  if (!sharesLoads &&
      getStaticExtent(box) * getStaticExtent(along) > kMaxWindowLanes)
    planner.arrange(rows, {{along}, {box, Mapping::Unroll}});
  else
    planner.arrange(rows,
                    {{box, Mapping::Unroll},
                     {along, sharesLoads ? Mapping::Vector : Mapping::Unroll}});
  return true;
}

void sched::scheduleGPUWindow(Planner &planner, Phase phase) {
  planner.inlineTemporaries(phase);
  // A few large windows are a reduction like any other.
  if (phase.leader.getSpatial().empty() ||
      (phase.reduced.typical > phase.outputs.typical &&
       phase.reduced.least > kMaxWindowLoads))
    return scheduleGPUReduction(planner, std::move(phase));
  int64_t overlap = getOverlap(planner, phase);
  bool isLarge = overlap > 9, slides = phase.runs.back().isReduced;
  // Strips load whole vectors of long, aligned rows, which tiles cannot. With
  // channels innermost, they suit the windows that are too small for tiles, and
  // channels that may be too few to fill one.
  const Size &row = phase.outputRuns.back().size;
  bool prefersStrips =
      slides ? isLarge && row.least >= 64 && phase.computeBytes <= 4 &&
                   row.isMultipleOf(getWidestLanes(phase, planner.target))
             : overlap > 4 && (!isLarge || (!row.isStatic() && row.least < 32));
  if (planner.chooseFlag("strips", prefersStrips) &&
      scheduleStrips(planner, phase))
    return;
  if (planner.chooseFlag("tiles", isLarge) &&
      scheduleGPUWindowTiles(planner, phase))
    return;
  if (!isLarge || !scheduleStrips(planner, phase))
    scheduleDirect(planner, phase);
}
