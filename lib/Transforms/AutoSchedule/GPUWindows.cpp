//===- GPUWindows.cpp - Default schedules for pooling on a GPU ------------===//

#include "GPU.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// Up to this many loads of a window are written out, to be in flight together.
static constexpr int64_t kMaxUnrolledWindow = 49;

/// Each thread reduces whole windows, and the cache serves their overlap.
static void scheduleDirect(Planner &planner, const Phase &phase) {
  StageOp pool = phase.leader;
  SmallVector<Value> spatial = pool.getSpatial(), window = pool.getReduced();
  const Run &inner = phase.outputRuns.back();
  int64_t lanes =
      std::gcd(getWidestLanes(phase, planner.target), inner.size.divisor);
  lanes = planner.chooseScale("lanes", lanes, lanes);
  planner.explain(llvm::formatv(
      "the input is read through a window, so each thread reduces {0} of them",
      lanes));

  SmallVector<Value> p = planner.tile(
      pool, planner.fuse(pool, spatial),
      {planner.chooseScale("block", kBlockThreads, planner.target.maxThreads),
       lanes});
  SmallVector<Loop> loops{{p[0], Mapping::BlockX}, {p[1], Mapping::ThreadX}};
  llvm::append_range(
      loops,
      unrollWindow(planner, window, phase.isDense ? kMaxUnrolledWindow : 1));
  // Windows side by side overlap, so as lanes they share their loads.
  if (phase.runs.back().isReduced && lanes > 1 && !phase.mustKeepOrder &&
      loops.back() == Loop{phase.runs.back().axes.back(), Mapping::Unroll})
    loops.back().mapping = Mapping::Vector;
  loops.push_back({p[2], Mapping::Vector});
  planner.arrange(pool, loops);
  planner.gather(phase.stages, pool, getInnermost({p[0], p[1]}));
}

void sched::scheduleGPUWindow(Planner &planner, Phase phase) {
  planner.inlineTemporaries(phase);
  // A few large windows are a reduction like any other.
  if (phase.outputRuns.empty() ||
      (phase.reduced.typical > phase.outputs.typical &&
       phase.reduced.least > kMaxUnrolledWindow))
    return scheduleGPUReduction(planner, std::move(phase));
  scheduleDirect(planner, phase);
}
