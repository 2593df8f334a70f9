//===- RandomSchedule.cpp - Random legal edits to a schedule --------------===//
//
// Nothing here knows what is legal: that is for the primitives to say. Moves
// chain primitives only because single random ones seldom reach deep schedules.
//
//===----------------------------------------------------------------------===//

#include "RandomSchedule.h"

#include "Transforms/Schedule.h"
#include "Transforms/Utils.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

#include <random>

using namespace mlir;
using namespace mlir::sched;

/// More lanes and unrolled iterations than these only take longer to compile.
static constexpr int64_t kMaxLanes = 32;
static constexpr int64_t kMaxCopies = 4;

static std::string getNames(ArrayRef<Value> axes) {
  return llvm::join(llvm::map_to_vector(axes, getAxisName), ", ");
}

namespace {
class Step {
public:
  Step(MutableArrayRef<KernelOp> kernels, const Target &target, uint64_t seed,
       SmallVectorImpl<std::string> &log)
      : random(seed), kernel(kernels[below(kernels.size())]), target(target),
        log(log), rewriter(kernel.getContext()) {}

  LogicalResult run() {
    using Move = void (Step::*)(StageOp);
    Move move = pick<Move>(
        {&Step::tile,     &Step::tile,      &Step::tile,      &Step::tile,
         &Step::tile,     &Step::bindAny,   &Step::fuse,      &Step::fuse,
         &Step::reorder,  &Step::reorder,   &Step::mergeAxes, &Step::follow,
         &Step::attach,   &Step::gather,    &Step::gather,    &Step::dissolve,
         &Step::rfactor,  &Step::rfactor,   &Step::cacheRead, &Step::cacheWrite,
         &Step::setScope, &Step::cacheSpan, &Step::specialize});
    // These apply only to stages that have no schedule yet.
    if (llvm::all_of(kernel.getStages(), isUnscheduled) && oneIn(3))
      move = &Step::restructure;
    // The last stage gives its loops to the others, so it matters most.
    SmallVector<StageOp> stages = kernel.getStages();
    (this->*move)(oneIn(3) ? stages.back() : pick<StageOp>(stages));
    return status;
  }

private:
  size_t below(size_t count) { return random() % count; }
  bool oneIn(size_t count) { return below(count) == 0; }
  template <typename T>
  T pick(ArrayRef<T> items) {
    return items.empty() ? T() : items[below(items.size())];
  }

  Value pickLoop(StageOp stage, std::optional<Role> role = std::nullopt) {
    return pick<Value>(llvm::filter_to_vector(
        SmallVector<Value>(stage.getLeaves()),
        [&](Value axis) { return !role || getRole(stage, axis) == role; }));
  }

  /// Two or more loops of `stage`, in their order or shuffled.
  SmallVector<Value> pickLoops(StageOp stage, bool shuffled) {
    SmallVector<Value> loops = stage.getLeaves();
    while (loops.size() > 2 && !oneIn(4))
      loops.erase(oneIn(2) ? loops.begin()
                           : loops.begin() + below(loops.size()));
    if (shuffled)
      llvm::shuffle(loops.begin(), loops.end(), random);
    return loops;
  }

  /// Runs one primitive, and checks what it promises.
  bool attempt(const Twine &call, function_ref<void(Schedule &)> primitive) {
    if (failed(status))
      return false;
    std::string description = call.str();
    Operation *function = kernel->getParentOp();
    OperationFingerPrint before(function);
    bool hasReason = false, isLegal;
    {
      ScopedDiagnosticHandler handler(kernel.getContext(),
                                      [&](Diagnostic &) { hasReason = true; });
      Schedule schedule(rewriter, kernel);
      primitive(schedule);
      isLegal = succeeded(schedule.getStatus());
    }
    const char *fault = nullptr;
    if (isLegal == hasReason)
      fault = "has a status that disagrees with its diagnostics";
    else if (!isLegal && OperationFingerPrint(function) != before)
      fault = "was refused, but changed the IR";
    else if (isLegal && failed(verify(kernel)))
      fault = "left invalid IR";
    if (fault)
      status = emitError(function->getLoc())
               << description << ' ' << fault << ", after "
               << llvm::join(log, "; ");
    else if (isLegal)
      log.push_back(description);
    return isLegal && !fault;
  }

  SplitAxes split(StageOp stage, Value axis) {
    int64_t factor = pick<int64_t>({1, 2, 2, 3, 4, 4, 4, 5, 8, 8, 16, 32});
    Tail tail = pick<Tail>({Tail::Guard, Tail::Guard, Tail::Guard, Tail::Peel,
                            Tail::Peel, Tail::Shift, Tail::Lead, Tail::Exact});
    std::optional<SplitOrigin> origin;
    if (ReadOp read = pick<ReadOp>(stage.getReads()); read && oneIn(6))
      origin = {read.getSource(), pick<int64_t>({2, 4, factor})};
    SplitAxes parts;
    for (int tries = 0; axis && !parts.outer && tries < 2; ++tries) {
      attempt("split(" + stage.getName() + ", " + getAxisName(axis) + ", " +
                  Twine(factor) + ", " + stringifyTail(tail) +
                  (origin ? ", origin)" : ")"),
              [&](Schedule &s) {
                parts = s.split(stage, axis, factor, tail, origin);
              });
      tail = Tail::Guard;
      origin.reset();
    }
    return parts;
  }

  bool isAffordable(StageOp stage, Value axis, Mapping mapping) {
    if (mapping != Mapping::Vector && mapping != Mapping::Unroll)
      return true;
    IndexAlgebra algebra(kernel);
    int64_t points = 1;
    for (Loop loop : stage.getLoops())
      if (loop.mapping == mapping || loop.axis == axis)
        points *= std::clamp<int64_t>(
            algebra.getExtentBound(loop.axis).value_or(1), 1, 2 * kMaxLanes);
    return points <= (mapping == Mapping::Vector ? kMaxLanes : kMaxCopies);
  }

  void bind(StageOp stage, Value axis, Mapping mapping) {
    if (axis && isAffordable(stage, axis, mapping))
      attempt("bind(" + stage.getName() + ", " + getAxisName(axis) + ", " +
                  stringifyMapping(mapping) + ")",
              [&](Schedule &s) { s.bind(stage, axis, mapping); });
  }

  Mapping pickInnerMapping() {
    using enum Mapping;
    if (target.isAscend())
      return pick<Mapping>({Tile, Tile, Tile, Tile, Unroll});
    return target.isGPU() && !oneIn(3)
               ? pick<Mapping>(
                     {ThreadX, ThreadX, ThreadX, ThreadX, ThreadY, ThreadY,
                      ThreadZ, target.maxClusterBlocks > 1 ? Cluster : ThreadX})
               : pick<Mapping>({Vector, Vector, Vector, Unroll});
  }

  Mapping pickOuterMapping() {
    using enum Mapping;
    return target.isGPU() ? pick<Mapping>({BlockX, BlockX, BlockY, BlockZ})
                          : Core;
  }

  void reorderLoops(StageOp stage, ArrayRef<Value> axes) {
    attempt("reorder(" + stage.getName() + ", " + getNames(axes) + ")",
            [&](Schedule &s) { s.reorder(stage, axes); });
  }

  void tile(StageOp stage) {
    auto [outer, inner] = split(stage, pickLoop(stage));
    if (!outer)
      return;
    if (oneIn(2)) {
      SmallVector<Value> loops = stage.getLeaves();
      llvm::erase(loops, inner);
      loops.push_back(inner);
      reorderLoops(stage, loops);
    }
    if (!oneIn(5))
      bind(stage, inner, pickInnerMapping());
    if (oneIn(3))
      bind(stage, outer, pickOuterMapping());
  }

  void bindAny(StageOp stage) {
    Value axis = pickLoop(stage);
    bind(stage, axis, oneIn(2) ? pickOuterMapping() : pickInnerMapping());
  }

  void fuse(StageOp stage) {
    SmallVector<Value> axes = pickLoops(stage, oneIn(4));
    attempt("fuse(" + stage.getName() + ", " + getNames(axes) + ")",
            [&](Schedule &s) { s.fuse(stage, axes); });
  }

  void reorder(StageOp stage) { reorderLoops(stage, pickLoops(stage, true)); }

  void mergeAxes(StageOp stage) {
    attempt("merge_axes(" + stage.getName() + ")",
            [&](Schedule &s) { s.mergeAxes(stage); });
  }

  void followLeader(StageOp stage, StageOp leader) {
    if (stage != leader)
      attempt("follow(" + stage.getName() + ", " + leader.getName() + ")",
              [&](Schedule &s) { s.follow(stage, leader); });
  }

  void follow(StageOp stage) {
    followLeader(stage, pick<StageOp>(kernel.getStages()));
  }

  bool computeAt(StageOp stage, StageOp host, Value axis) {
    return attempt("compute_at(" + stage.getName() + ", " + host.getName() +
                       ", " + (axis ? getAxisName(axis) : "launch") + ")",
                   [&](Schedule &s) { s.computeAt(stage, host, axis); });
  }

  void attach(StageOp stage) {
    ReadOp read = pick<ReadOp>(stage.getReadsOfResults());
    StageOp host =
        read && !oneIn(4) ? read.getStage() : kernel.getStages().back();
    for (int tries = 0; tries < 3; ++tries)
      if (computeAt(stage, host, oneIn(8) ? Value() : pickLoop(host)))
        return;
  }

  /// Gives all stages the loops of one, and attaches them to the last.
  void gather(StageOp leader) {
    SmallVector<StageOp> stages = kernel.getStages();
    if (!oneIn(4))
      for (StageOp stage : stages)
        followLeader(stage, leader);
    StageOp host = stages.pop_back_val();
    Value axis = oneIn(8) ? Value() : pickLoop(host);
    for (StageOp stage : llvm::reverse(stages))
      computeAt(stage, host, axis);
  }

  void dissolve(StageOp stage) {
    attempt("compute_inline(" + stage.getName() + ")",
            [&](Schedule &s) { s.computeInline(stage); });
  }

  void restructure(StageOp) {
    for (StageOp stage : kernel.getStages())
      dissolve(stage);
    auto reductions = llvm::filter_to_vector(
        kernel.getStages(), [](StageOp stage) { return stage.isReduction(); });
    for (auto [first, second] : llvm::zip(
             reductions, llvm::drop_begin(reductions, !reductions.empty())))
      attempt("merge_reductions(" + first.getName() + ", " + second.getName() +
                  ")",
              [&](Schedule &s) { s.mergeReductions(first, second); });
    for (StageOp stage : reductions) {
      if (oneIn(2))
        attempt("compare_as_integers(" + stage.getName() + ")",
                [&](Schedule &s) {
                  if (StageOp keys = s.compareAsIntegers(stage))
                    stage = keys;
                });
      bool padded = oneIn(2);
      if (Value axis = pickLoop(stage, Role::Reduced))
        attempt("separate_window(" + stage.getName() + ", " +
                    getAxisName(axis) + (padded ? ", padded)" : ")"),
                [&](Schedule &s) { s.separateWindow(stage, axis, padded); });
    }
  }

  void setScope(StageOp stage) {
    Scope scope =
        pick<Scope>({Scope::Private, Scope::Workgroup, Scope::Global});
    int64_t pad = scope == Scope::Workgroup ? pick<int64_t>({0, 1, 4}) : 0;
    attempt("set_scope(" + stage.getName() + ", " + stringifyScope(scope) +
                ", " + Twine(pad) + ")",
            [&](Schedule &s) { s.setScope(stage, scope, pad); });
  }

  /// Schedules a stage that a primitive has just made, if it has.
  void place(StageOp stage) {
    if (stage && !oneIn(4))
      attach(stage);
    if (stage && oneIn(2))
      tile(stage);
    if (stage && oneIn(4))
      setScope(stage);
  }

  void rfactor(StageOp stage) {
    Value axis = pickLoop(stage, Role::Reduced);
    if (SplitAxes parts = oneIn(4) ? SplitAxes() : split(stage, axis);
        parts.outer)
      axis = oneIn(2) ? parts.outer : parts.inner;
    StageOp partial;
    if (!axis ||
        !attempt("rfactor(" + stage.getName() + ", " + getAxisName(axis) + ")",
                 [&](Schedule &s) { partial = s.rfactor(stage, axis); }))
      return;
    if (oneIn(2))
      bind(partial, axis, oneIn(2) ? pickOuterMapping() : pickInnerMapping());
    place(partial);
  }

  void cacheRead(StageOp stage) {
    StageOp copy;
    if (ReadOp read = pick<ReadOp>(stage.getReads()))
      attempt("cache_read(" + stage.getName() + ")", [&](Schedule &s) {
        copy = s.cacheRead(read.getSource(), stage);
      });
    place(copy);
  }

  void cacheWrite(StageOp stage) {
    StageOp local;
    attempt("cache_write(" + stage.getName() + ")",
            [&](Schedule &s) { local = s.cacheWrite(stage); });
    place(local);
  }

  void cacheSpan(StageOp stage) {
    ReadOp read = pick<ReadOp>(stage.getReads());
    Value axis = pickLoop(stage, Role::Spatial);
    int64_t lanes = pick<int64_t>({1, 2, 4, 8});
    IndexAlgebra algebra(kernel);
    // The copy is unrolled, so it is as long as the span.
    if (!read || !axis ||
        algebra
                .getRange(algebra.getExtent(SmallVector<Value>(llvm::drop_begin(
                    llvm::make_range(llvm::find(stage.getLeaves(), axis),
                                     stage.getLeaves().end())))))
                .max > lanes * kMaxLanes)
      return;
    attempt("cache_span(" + stage.getName() + ", " + getAxisName(axis) + ", " +
                Twine(lanes) + ")",
            [&](Schedule &s) {
              s.cacheSpan(read.getSource(), stage, axis, lanes);
            });
  }

  void specialize(StageOp stage) {
    Value axis = pick<Value>(stage.getAxes());
    if (!axis || ShapedType::isStatic(getStaticExtent(axis)))
      return;
    ExtentRequirement extent{{axis},
                             pick<int64_t>({0, 0, 2, 4}),
                             pick<int64_t>({0, 8, 16, 33, 64}),
                             pick<int64_t>({0, 0, 0, 2, 4})};
    KernelOp variant;
    if (attempt(
            "specialize(" + getAxisName(axis) + ", " + Twine(extent.atLeast) +
                ".." + Twine(extent.atMost) + " by " +
                Twine(extent.multipleOf) + ")",
            [&](Schedule &s) { variant = s.specialize("some", {{extent}}); }))
      kernel = variant;
  }

  std::mt19937_64 random;
  KernelOp &kernel;
  const Target &target;
  SmallVectorImpl<std::string> &log;
  IRRewriter rewriter;
  LogicalResult status = success();
};
} // namespace

LogicalResult sched::takeRandomStep(MutableArrayRef<KernelOp> kernels,
                                    const Target &target, uint64_t seed,
                                    SmallVectorImpl<std::string> &log) {
  return Step(kernels, target, seed, log).run();
}
