//===- CPUWindows.cpp - Default schedules for pooling on a CPU ------------===//

#include "CPU.h"

using namespace mlir;
using namespace mlir::sched;

/// A large window is reduced along the rows of a plane, which are kept, and
/// then down its columns.
static bool scheduleSeparable(Planner &planner, const Phase &phase) {
  StageOp pool = phase.leader;
  if (!phase.isDense || pool.getReduced().size() != 2 ||
      !phase.reduced.isStatic() || phase.reduced.typical <= 16 ||
      !phase.reduced.isAtMost(kMaxWrittenOutWindow * kMaxWrittenOutWindow) ||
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
         unrollWindow(planner, stage.getReduced().front(), kMaxWrittenOutWindow)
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
