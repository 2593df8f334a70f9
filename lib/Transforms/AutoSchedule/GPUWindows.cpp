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
/// What a block copies of whole planes, so that several fit a multiprocessor.
static constexpr int64_t kPlanesBytes = 12 << 10;

/// Each thread reduces whole windows, and the cache serves their overlap.
static void scheduleDirect(Planner &planner, const Phase &phase) {
  StageOp pool = phase.leader;
  SmallVector<Value> spatial = pool.getSpatial(), window = pool.getReduced();
  int64_t lanes = std::gcd(getWidestLanes(phase, planner.target),
                           phase.outputRuns.back().size.divisor);
  lanes = planner.chooseScale("lanes", lanes, lanes);
  SmallVector<Loop> windowLoops =
      unrollWindow(planner, window, phase.isDense ? kMaxWindowLoads : 1);

  // Neighbouring windows overlap, so as lanes they share their loads. With
  // channels innermost, that is the last window axis and a strip along it.
  bool slides = phase.runs.back().isReduced;
  size_t shared = slides ? window.size() : 1;
  int64_t sharedLanes =
      lanes * Size::of(planner.getAlgebra(), ArrayRef(window).take_back(shared))
                  .typical;
  bool hasStrips = window.size() > 1 && spatial.size() > 1 &&
                   phase.getOverlap() > (slides ? 2 : 4);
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
      getStaticExtent(along) > kMaxRows ||
      !planner.chooseFlag("strips", phase.getOverlap() > 9))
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

/// Gives each thread a piece of a line along `along`, in its lanes, and spreads
/// the lines over `threads`.
static void walkLines(Planner &planner, StageOp stage, Value along,
                      int64_t threads) {
  SmallVector<Value> lines =
      llvm::filter_to_vector(stage.getLeaves(), [&](Value leaf) {
        return getRole(stage, leaf) == Role::Spatial &&
               !llvm::is_contained(stage.getLoops(),
                                   Loop{leaf, Mapping::BlockX});
      });
  SmallVector<Value> piece = planner.tile(
      stage, along,
      balanceTile(getStaticExtent(along), planner.chooseScale("line", 20, 64)));
  *llvm::find(lines, along) = piece[0];
  llvm::erase(lines, Value());
  SmallVector<Value> loops =
      planner.tile(stage, planner.fuse(stage, lines), threads);
  planner.arrange(stage, {{loops[0]},
                          {loops[1], Mapping::ThreadX},
                          {stage.getReduced().front(), Mapping::Unroll},
                          {piece[1], Mapping::Vector}});
}

/// A block holds whole planes in workgroup memory, and reduces the window by
/// rows and then by columns.
static bool schedulePlanes(Planner &planner, const Phase &phase) {
  StageOp pool = phase.leader;
  auto input = cast<ShapedType>(phase.mainInput.getType());
  SmallVector<Value> spatial = pool.getSpatial();
  if (!phase.isDense || !phase.runs.back().isReduced || spatial.size() < 3 ||
      pool.getReduced().size() != 2 || !phase.reduced.isStatic() ||
      !phase.reduced.isAtMost(kMaxSeparatedWindow) ||
      phase.mainInput.getDefiningOp<StageOp>() ||
      input.getRank() != std::ssize(spatial) || pool.getReads().size() != 1 ||
      !llvm::equal(pool.getReads().front().getIndices().drop_back(2),
                   ArrayRef(spatial).drop_back(2)) ||
      !planner.findWindowSlide(pool, pool.getReduced().front()))
    return false;
  Value width = spatial.pop_back_val(), height = spatial.pop_back_val();
  ArrayRef<int64_t> plane = input.getShape().take_back(2);
  if (std::min({plane[0], plane[1], getStaticExtent(width),
                getStaticExtent(height)}) < 1)
    return false;
  int64_t elements = plane[0] * plane[1],
          lanes = getWidestLanes(phase, planner.target);
  int64_t bytes = std::max(plane[0], getStaticExtent(height) + 32) *
                  std::max(plane[1], getStaticExtent(width)) *
                  phase.computeBytes;
  if (bytes > kPlanesBytes * 6 ||
      !llvm::all_of(llvm::enumerate(spatial),
                    [&](auto axis) {
                      IndexAlgebra &algebra = planner.getAlgebra();
                      return algebra.getExtent(axis.value()) ==
                             algebra.getDim(phase.mainInput, axis.index());
                    }) ||
      !planner.chooseFlag("separable", phase.getOverlap() > 16))
    return false;

  int64_t planes = planner.chooseScale(
      "planes", floorPowerOf2(kPlanesBytes / (elements * phase.computeBytes)),
      256);
  int64_t threads = planner.chooseThreads(
      "block", std::clamp<int64_t>(
                   ceilPowerOf2(planes * std::max(plane[0], plane[1]) * 2), 64,
                   kBlockThreads * 2));
  planner.explain(
      llvm::formatv("the window is large, so a block copies {0} planes "
                    "and reduces them by rows and then by columns",
                    planes));

  StageOp rows = planner.separateWindow(pool, pool.getReduced().front());
  SmallVector<Value> blocks =
      planner.tile(pool, planner.fuse(pool, spatial), planes);
  planner.arrange(pool, {{blocks[0], Mapping::BlockX}});
  planner.follow(rows, pool);
  if (failed(planner.getStatus()))
    return true;
  walkLines(planner, rows, width, threads);
  walkLines(planner, pool, height, threads);
  planner.gather(phase.stages, pool, blocks[0]);
  planner.computeAt(rows, pool, blocks[0]);
  planner.cacheSpan(phase.mainInput, rows, blocks[0], lanes);
  return true;
}

void sched::scheduleGPUWindow(Planner &planner, Phase phase) {
  planner.inlineTemporaries(phase);
  // A few large windows are a reduction like any other.
  if (phase.leader.getSpatial().empty() ||
      (phase.reduced.typical > phase.outputs.typical &&
       phase.reduced.least > kMaxWindowLoads))
    return scheduleGPUReduction(planner, std::move(phase));
  if (!schedulePlanes(planner, phase) && !scheduleStrips(planner, phase))
    scheduleDirect(planner, phase);
}
