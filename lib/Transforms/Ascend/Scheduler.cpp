//===- Scheduler.cpp - Default schedules for Ascend -----------------------===//

#include "../AutoSchedule/Planner.h"
#include "TileProblem.h"

#include "Transforms/Accesses.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::sched;

/// A DMA transfer pays for this much of a row, however short it is.
static constexpr int64_t kMinRowBytes = 128;
/// About what a second launch takes to combine partial results.
static constexpr double kCombineCycles = 2500;

namespace {
/// Schedules the stages of one launch.
class TileScheduler {
public:
  /// `order` has the loops of `leader`, from the slowest in memory.
  TileScheduler(Planner &planner, ArrayRef<StageOp> stages, StageOp leader,
                ArrayRef<Value> order);

  /// Whether a tile can hold all of the reduced axes.
  bool canKeepReduced(int64_t narrowestBytes);
  /// The elements of the outermost reduced loop that a core should take, if
  /// there are too few outputs to keep the cores busy.
  std::optional<int64_t> findChunk();
  void schedule(bool keepsReduced, Value chunks = {});

private:
  void fuseContiguous();
  TileProblem getProblem(bool sharesReads) {
    return {planner, stages, leader, order, sharesReads};
  }
  void tile(TileProblem &problem, const TilePlan &plan);
  void cache(TileAccess &access);

  Planner &planner;
  SmallVector<StageOp> stages;
  StageOp leader;
  /// The loops of one iteration stay outermost, and join no others.
  SmallVector<Value> units, order;
  TileGoal goal;
  bool isDense;
  /// The innermost loops over tasks, and over the tiles of a task.
  Value lastTask, lastStep;
};
} // namespace

TileScheduler::TileScheduler(Planner &planner, ArrayRef<StageOp> stages,
                             StageOp leader, ArrayRef<Value> loops)
    : planner(planner), stages(stages), leader(leader),
      goal{planner.target,
           {static_cast<DMALayout>(planner.chooseWord("layout")),
            static_cast<DMATranspose>(planner.chooseWord("transpose"))}},
      isDense(!planner.getKernel().getOps<RequireDenseOp>().empty()) {
  for (Value loop : loops)
    (planner.getAlgebra().getExtent(loop) == 1 ? units : order).push_back(loop);
}

bool TileScheduler::canKeepReduced(int64_t narrowestBytes) {
  TileProblem problem = getProblem(/*sharesReads=*/true);
  SmallVector<int64_t> factors;
  double points = 1;
  for (const TileAxis &axis : problem.axes) {
    if (axis.isReduced && (!axis.isBounded || !axis.canTile))
      return false;
    factors.push_back(axis.isReduced ? axis.size : 1);
    points *= static_cast<double>(factors.back());
  }
  if (factors.empty() ||
      points > static_cast<double>(goal.target.workgroupBytes) ||
      llvm::count_if(problem.axes, std::mem_fn(&TileAxis::isReduced)) > 4)
    return false;
  if (!planLayouts(problem, factors, goal).fits)
    return false;
  if (const TileAxis &last = problem.axes.back();
      !last.isReduced && last.canTile)
    factors.back() = std::min(last.size, kMinRowBytes / narrowestBytes);
  return planLayouts(problem, factors, goal).fits;
}

std::optional<int64_t> TileScheduler::findChunk() {
  TileProblem problem = getProblem(/*sharesReads=*/false);
  const TileAxis *first =
      llvm::find_if(problem.axes, std::mem_fn(&TileAxis::isReduced));
  // With unbounded outputs, the partial results could be any size.
  if (first == problem.axes.end() || !first->canTile ||
      llvm::any_of(problem.axes, [](const TileAxis &axis) {
        return !axis.isReduced && !axis.isBounded;
      }))
    return std::nullopt;
  TileGoal spread = goal;
  spread.spreadsReduced = true;
  TilePlan plan = planTiles(problem, spread, isDense);
  if (plan.score + kCombineCycles >= planTiles(problem, goal, isDense).score)
    return std::nullopt;

  int64_t tasks = 1;
  for (auto [axis, factor] : llvm::zip(problem.axes, plan.factors))
    tasks *= axis.isReduced ? 1 : ceilDiv(axis.size, factor);
  int64_t chunk =
      ceilDiv(first->size, std::max<int64_t>(goal.target.cores / tasks, 1));
  return chunk < first->size ? std::optional(std::min<int64_t>(chunk, 1 << 30))
                             : std::nullopt;
}

void TileScheduler::fuseContiguous() {
  // In an empty tensor all axes seem contiguous.
  if (!isDense || planner.getAlgebra().getExtent(ValueRange(order)) == 0)
    return;
  SmallVector<StageAccesses, 0> accesses;
  for (StageOp stage : stages)
    accesses.emplace_back(planner.getLoopTree().getNode(stage).nest,
                          planner.getAlgebra());
  auto goesOn = [&](Value outer, Value inner) {
    return isa<AxisOp>(outer.getDefiningOp()) &&
           isa<AxisOp>(inner.getDefiningOp()) &&
           getRole(leader, outer) == getRole(leader, inner) &&
           llvm::all_of(accesses, [&](const StageAccesses &each) {
             return each.areContiguous(outer, inner);
           });
  };
  SmallVector<SmallVector<Value>> runs;
  for (Value loop : order) {
    if (runs.empty() || !goesOn(runs.back().back(), loop))
      runs.emplace_back();
    runs.back().push_back(loop);
  }
  order = llvm::map_to_vector(
      runs, [&](ArrayRef<Value> run) { return planner.fuse(leader, run); });
  for (StageOp stage : stages)
    if (stage != leader)
      planner.follow(stage, leader);
}

/// Splits the leader's loops, and replaces those of `problem` by the tiles.
void TileScheduler::tile(TileProblem &problem, const TilePlan &plan) {
  SmallVector<Loop> tasks, steps, tiles;
  for (Value unit : units)
    (getRole(leader, unit) == Role::Reduced ? steps : tasks).push_back({unit});
  for (auto [index, axis, factor] :
       llvm::enumerate(problem.axes, plan.factors)) {
    // A box is placed by the outer part of its axis, even if there is one tile.
    bool hasBox = llvm::any_of(problem.accesses, [&](TileAccess &access) {
      return access.isWindow() && access.scales[index] != 0;
    });
    SplitAxes parts{axis.loop, nullptr};
    if (factor > 1 && (factor < axis.size || hasBox))
      parts = planner.split(leader, axis.loop, factor);
    else if (factor > 1)
      parts = {nullptr, axis.loop};
    if (parts.outer && axis.isReduced)
      steps.push_back({parts.outer});
    else if (parts.outer)
      tasks.push_back({parts.outer, Mapping::Core});
    if (parts.inner)
      tiles.push_back({axis.loop = parts.inner, Mapping::Tile});
  }
  lastTask = tasks.empty() ? Value() : tasks.back().axis;
  lastStep = steps.empty() ? lastTask : steps.back().axis;
  planner.arrange(leader,
                  llvm::to_vector(llvm::concat<Loop>(tasks, steps, tiles)));
}

void TileScheduler::cache(TileAccess &access) {
  // With no loop to share, a new stage would end the launch of those before it.
  if (!lastTask && access.stages.front() != stages.front())
    return;
  StageOp copy = access.copy = planner.cacheRead(access.tensor, access.stages);
  if (!copy)
    return;
  StageOp reader = access.stages.front();
  planner.follow(copy, reader);
  bool isPerTask = goal.keepsReduced || access.isWindow() || !access.isFull;
  planner.computeAt(copy, reader, isPerTask ? lastTask : lastStep);
  if (!access.isWindow() || failed(planner.getStatus()))
    return;

  // The box's own loops go where the tensor has them.
  SmallVector<Value> inside;
  for (Value axis : copy.getSpatial()) {
    const LoopNest &nest = planner.getLoopTree().getNode(copy).nest;
    for (unsigned loop : getLoopIndices(nest.getLeaves(axis) &
                                        ~firstLoops(*copy.getSharedLoops())))
      if (Value leaf = copy.getLeaves()[loop];
          !llvm::is_contained(inside, leaf) && getStaticExtent(leaf) != 1)
        inside.push_back(leaf);
  }
  planner.reorder(copy, inside);
  for (Value leaf : inside)
    if (!llvm::is_contained(copy.getLoops(), Loop{leaf, Mapping::Tile}))
      planner.bind(copy, leaf, Mapping::Tile);
  if (planner.canFoldPadding(copy))
    planner.foldPadding(copy);
}

void TileScheduler::schedule(bool keepsReduced, Value chunks) {
  goal.keepsReduced = keepsReduced;
  fuseContiguous();
  if (failed(planner.getStatus()))
    return;
  TileProblem problem = getProblem(/*sharesReads=*/keepsReduced);
  for (TileAxis &axis : problem.axes)
    axis.canTile &= axis.loop != chunks;
  TilePlan plan = planTiles(problem, goal, isDense);
  planner.explain(llvm::formatv(
      "tiles of {0:$[x]} take at most {1} bytes and an estimated {2:f0} cycles",
      llvm::iterator_range(plan.factors), plan.bytes, plan.cycles));

  tile(problem, plan);
  planner.gather(stages, leader, lastTask);
  for (TileAccess &access : problem.accesses)
    if (access.isCached && succeeded(planner.getStatus()))
      cache(access);
  if (succeeded(planner.getStatus()))
    applyLayouts(planner, problem, plan);
}

/// Gives each core a chunk of the outermost reduced run, and combines their
/// results in a second launch.
static void splitOverCores(Planner &planner, const Phase &phase,
                           SmallVector<Value> order, Value reduced,
                           int64_t chunk) {
  planner.explain("outputs are few, so cores share each in chunks of " +
                  Twine(chunk));
  SplitAxes parts{reduced, nullptr};
  if (chunk > 1) {
    parts = planner.split(phase.leader, reduced, chunk);
    Value *place = llvm::find(order, reduced);
    *place = parts.inner;
    order.insert(place, parts.outer);
  }
  planner.reorder(phase.leader, order);
  StageOp partial = planner.rfactor(phase.leader, parts.outer);
  if (!partial)
    return;
  SmallVector<Value> partialOrder = partial.getSpatial();
  TileScheduler(planner, partial, partial, order)
      .schedule(/*keepsReduced=*/false, parts.outer);
  if (succeeded(planner.getStatus()))
    TileScheduler(planner, phase.stages, phase.leader, partialOrder)
        .schedule(/*keepsReduced=*/false);
}

/// Each tap of a window is a gather of a whole tile. If a launch for one of its
/// axes and one for the rest would save most of those, schedules them.
static bool trySeparateWindow(Planner &planner, const Phase &phase) {
  if (!phase.hasWindow || phase.countPasses() != 1 || !phase.reduced.isStatic())
    return false;
  for (Value axis : phase.getAxes(/*reduced=*/true)) {
    int64_t taps = getStaticExtent(axis);
    std::optional<WindowSlide> slide =
        planner.findWindowSlide(phase.leader, axis);
    if (!slide || taps < 2 ||
        2 * (taps + phase.reduced.typical / taps * slide->stride) >
            phase.reduced.typical)
      continue;
    planner.explain("the window is reduced along one axis at a time");
    StageOp partial = planner.separateWindow(phase.leader, axis);
    for (ArrayRef stages : {ArrayRef(partial), ArrayRef(phase.stages)})
      if (succeeded(planner.getStatus()))
        schedulePhase(planner, *Phase::analyze(planner, stages));
    return true;
  }
  return false;
}

void sched::scheduleAscend(Planner &planner, Phase phase) {
  if (trySeparateWindow(planner, phase))
    return;
  auto getOrder = [&] {
    SmallVector<Value> order;
    for (const Run &run :
         phase.leader.isReduction() ? phase.runs : phase.outputRuns)
      llvm::append_range(order, run.axes);
    return order;
  };
  auto getScheduler = [&](ArrayRef<Value> order) {
    return TileScheduler(planner, phase.stages, phase.leader, order);
  };
  if (phase.countPasses() > 1 && phase.leader.isReduction()) {
    if (getScheduler(getOrder()).canKeepReduced(phase.narrowestBytes)) {
      planner.explain("a tile holds all that is reduced, and is read once");
      return getScheduler(getOrder()).schedule(/*keepsReduced=*/true);
    }
    int64_t columns =
        phase.runs.back().isReduced ? 1 : kMinRowBytes / phase.narrowestBytes;
    if (phase.mustKeepOrder ||
        phase.outputs.isAtMost(planner.target.cores * columns / 2)) {
      planner.explain("each pass over the elements is a launch");
      for (Phase &pass : planner.splitPasses(phase))
        schedulePhase(planner, std::move(pass));
      return;
    }
  }
  if (phase.leader.isReduction())
    planner.inlineTemporaries(phase);
  if (failed(planner.getStatus()))
    return;

  SmallVector<Value> order = getOrder();
  const Run *run = llvm::find_if(phase.runs, [](const Run &candidate) {
    return candidate.isReduced && !candidate.size.isAtMost(1);
  });
  if (run != phase.runs.end() && phase.countPasses() == 1 && phase.isDense &&
      phase.leader == phase.stages.front()) {
    auto axes = llvm::filter_to_vector(
        run->axes, [](Value axis) { return getStaticExtent(axis) != 1; });
    Value reduced = planner.fuse(phase.leader, axes);
    *llvm::find(order, axes.front()) = reduced;
    llvm::erase_if(order, [&](Value axis) {
      return axis != reduced && llvm::is_contained(axes, axis);
    });
    if (std::optional<int64_t> chunk = getScheduler(order).findChunk())
      return splitOverCores(planner, phase, order, reduced, *chunk);
  }
  getScheduler(order).schedule(/*keepsReduced=*/false);
}

SmallVector<Variant, 0> sched::proposeAscendVariants(const Phase &phase,
                                                     const Target &target) {
  SmallVector<Value> outputs = phase.getAxes(false);
  SmallVector<Value> reduced = phase.getAxes(true);
  if (reduced.empty() || phase.hasWindow || phase.mustKeepOrder)
    return {};
  // A tile that holds what is reduced needs a bound, as do partial results.
  SmallVector<Variant, 0> variants;
  bool isRow = phase.runs.back().isReduced;
  for (int64_t most : {isRow ? 64 : 16, isRow ? 512 : 128, isRow ? 4096 : 0})
    if (most > 0 && !phase.reduced.isStatic() &&
        (phase.countPasses() > 1 || variants.empty()))
      variants.push_back({"upto" + std::to_string(most),
                          {{.axes = reduced, .atLeast = 1, .atMost = most}}});
  if (phase.reduced.typical >= 8192)
    variants.push_back({"few",
                        {{.axes = outputs,
                          .atLeast = 1,
                          .atMost = isRow ? target.cores / 2 : 512},
                         {.axes = reduced, .atLeast = 8192}}});
  return variants;
}
