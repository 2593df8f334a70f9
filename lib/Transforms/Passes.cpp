//===- Passes.cpp - Passes that schedule kernels --------------------------===//

#include "Transforms/Passes.h"

#include "Target/TargetPass.h"
#include "Transforms/Accesses.h"
#include "Transforms/AutoSchedule.h"
#include "Transforms/Recipes.h"
#include "Transforms/Script.h"
#include "Transforms/TransposeDMA.h"
#include "Transforms/Utils.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::sched {
#define GEN_PASS_DEF_AUTOSCHEDULE
#define GEN_PASS_DEF_BINDTHREADS
#define GEN_PASS_DEF_REWRITETRANSPOSEDMA
#define GEN_PASS_DEF_RFACTOR
#define GEN_PASS_DEF_VECTORIZE
#include "Transforms/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

/// Calls `edit` on each stage called `name`, or on all if that is empty. Later
/// stages go first, so that a stage can follow its readers.
static LogicalResult editStages(Operation *root, StringRef name,
                                function_ref<void(Schedule &, StageOp)> edit) {
  IRRewriter rewriter(root->getContext());
  SetVector<StringRef> names;
  for (KernelOp kernel : getKernels(root)) {
    Schedule schedule(rewriter, kernel);
    for (SmallVector<StageOp> stages = kernel.getStages();
         StageOp stage : llvm::reverse(stages)) {
      names.insert(stage.getName());
      if (name.empty() || stage.getName() == name)
        edit(schedule, stage);
      if (failed(schedule.getStatus()))
        return failure();
    }
  }
  if (name.empty() || names.contains(name))
    return success();
  InFlightDiagnostic error = emitError(root->getLoc());
  error << "no stage is named \"" << name << "\"; the stages are ";
  llvm::interleaveComma(llvm::reverse(names), error,
                        [&](StringRef other) { error << '"' << other << '"'; });
  return error;
}

/// The serial loops of `stage` with `role` that it shares with no other.
static SmallVector<Value> getFreeLoops(Schedule &schedule, StageOp stage,
                                       Role role) {
  const StageNode &node = schedule.getLoopTree().getNode(stage);
  unsigned shared = node.depth;
  for (const StageNode *guest : node.attached)
    shared = std::max(shared, guest->depth);
  SmallVector<Value> axes;
  for (Loop loop : node.nest.getLoops().drop_front(shared))
    if (loop.mapping == Mapping::Serial && getRole(stage, loop.axis) == role)
      axes.push_back(loop.axis);
  return axes;
}

/// Moves `axes` outside all other loops of `stage`.
static void moveToFront(Schedule &schedule, StageOp stage,
                        SmallVector<Value> axes) {
  llvm::erase(axes, Value());
  for (Value leaf : stage.getLeaves())
    if (!llvm::is_contained(axes, leaf))
      axes.push_back(leaf);
  schedule.reorder(stage, axes);
}

/// The stage whose partial results `stage` combines, if it is a launch.
static StageOp findPartial(StageOp stage) {
  if (stage.getReduced().empty() ||
      !llvm::all_of(stage.getBody().front(), llvm::IsaPred<ReadOp, YieldOp>))
    return nullptr;
  auto read = stage.getYielded().front().getDefiningOp<ReadOp>();
  StageOp partial = read ? read.getProducer() : StageOp();
  if (!partial || !partial.isReduction() || partial.getSharedLoops() ||
      partial.isOutput() ||
      !llvm::equal(read.getIndices(), partial.getSpatial()) ||
      !llvm::all_of(partial.getReadsOfResults(),
                    [&](ReadOp other) { return other.getStage() == stage; }))
    return nullptr;
  return partial;
}

/// Checks that each override names one of the choices that were made.
static LogicalResult checkOverrides(const SchedulerOptions &options,
                                    Location loc) {
  SetVector<StringRef> names;
  for (const Choice &choice : *options.choices)
    names.insert(choice.name);
  for (const std::string &name : llvm::make_first_range(options.overrides))
    if (!names.contains(name))
      return emitError(loc)
             << "the default schedule has no choice '" << name << "'; it has "
             << (names.empty() ? "none" : llvm::join(names, ", "));
  return success();
}

/// The words that the option or choice `name` takes; none if it is a number.
static ArrayRef<StringLiteral> getWords(StringRef name) {
  if (name == "layout")
    return kDMALayoutNames;
  if (name == "transpose")
    return kDMATransposeNames;
  return {};
}

static LogicalResult parseWord(StringRef name, StringRef text, int64_t &value,
                               Location loc) {
  ArrayRef<StringLiteral> words = getWords(name);
  value = llvm::find(words, text) - words.begin();
  if (value < std::ssize(words))
    return success();
  return emitError(loc) << "unknown " << name << " '" << text
                        << "'; expected one of " << llvm::join(words, ", ");
}

namespace {
struct AutoSchedulePass : sched::impl::AutoScheduleBase<AutoSchedulePass> {
  using Base::Base;

  LogicalResult runRecipe(const Target &device, Script &script) {
    Location loc = UnknownLoc::get(&getContext());
    if (!choices.empty())
      return emitError(loc) << "choices steer the default scheduler, which a "
                               "recipe replaces; give one or the other";
    FailureOr<Recipe> parsed = parseRecipe(recipe, device, loc);
    if (failed(parsed))
      return failure();
    IRRewriter rewriter(&getContext());
    return applyRecipe(rewriter, getOperation(), device, *parsed, &script);
  }

  LogicalResult runDefault(const Target &device, Script &script,
                           SmallVectorImpl<Choice> &made) {
    SchedulerOptions options{
        .explain = explain, .choices = &made, .script = &script};
    for (StringRef choice : choices) {
      auto [name, text] = choice.split('=');
      int64_t &value = options.overrides[name.str()];
      if (!getWords(name).empty()) {
        if (failed(parseWord(name, text, value, getOperation()->getLoc())))
          return failure();
        continue;
      }
      if (text.getAsInteger(10, value) || value < 0 || value > (1 << 20))
        return emitError(getOperation()->getLoc())
               << "expected a choice such as threads=128, not '" << choice
               << "'";
    }

    IRRewriter rewriter(&getContext());
    for (KernelOp kernel : getKernels(getOperation()))
      if (!isScheduled(kernel) &&
          failed(autoSchedule(rewriter, kernel, device, options)))
        return failure();
    return checkOverrides(options, UnknownLoc::get(&getContext()));
  }

  void runOnOperation() override {
    FailureOr<Target> device = Target::parse(target, getOperation()->getLoc());
    Script script;
    SmallVector<Choice, 0> made;
    if (failed(device) ||
        failed(recipe.empty() ? runDefault(*device, script, made)
                              : runRecipe(*device, script)) ||
        failed(print(script)))
      return signalPassFailure();
    if (report)
      *report = {script.str(), made};
  }

  LogicalResult print(const Script &script) {
    if (printScript.empty())
      return success();
    if (getOperation()->getParentOp())
      return emitError(getOperation()->getLoc())
             << "print-script writes one script, so the pass must run on the "
                "whole module";
    if (llvm::Error error =
            llvm::writeToOutput(printScript, [&](raw_ostream &os) {
              (os << script.str()).flush();
              return llvm::Error::success();
            }))
      return emitError(UnknownLoc::get(&getContext()))
             << "cannot write " << llvm::toString(std::move(error));
    return success();
  }

  SchedulerReport *report = nullptr;
};

struct RewriteTransposeDMAPass
    : TargetPass<
          sched::impl::RewriteTransposeDMABase<RewriteTransposeDMAPass>> {
  using TargetPass::TargetPass;

  LogicalResult runFor(const Target &device) override {
    Location loc = getOperation()->getLoc();
    int64_t rows = 0, order = 0;
    if (failed(parseWord("layout", layout, rows, loc)) ||
        failed(parseWord("transpose", transpose, order, loc)))
      return failure();
    IRRewriter rewriter(&getContext());
    for (KernelOp kernel : getKernels(getOperation())) {
      Schedule schedule(rewriter, kernel);
      if (failed(rewriteTransposeDMA(schedule, device,
                                     {static_cast<DMALayout>(rows),
                                      static_cast<DMATranspose>(order)})))
        return failure();
    }
    return success();
  }
};

struct RFactorPass : sched::impl::RFactorBase<RFactorPass> {
  using Base::Base;

  void runOnOperation() override {
    if (keep != "inner" && keep != "outer") {
      emitError(getOperation()->getLoc())
          << "keep must be 'inner' or 'outer', not '" << keep << "'";
      return signalPassFailure();
    }
    auto edit = [&](Schedule &schedule, StageOp total) {
      SmallVector<Value> loops = getFreeLoops(schedule, total, Role::Reduced);
      bool canSplit = !loops.empty() && total.getCombinerOp().canMerge();
      if (!canSplit && !stage.empty()) {
        // The primitive says why not.
        schedule.rfactor(total, loops);
      } else if (canSplit) {
        auto [outer, inner] =
            schedule.split(total, schedule.fuse(total, loops), factor);
        schedule.rfactor(total, keep == "inner" ? inner : outer);
      } else if (!loops.empty()) {
        emitRemark(total.getLoc())
            << quote(total)
            << " stays in order: its combiner cannot be regrouped";
      }
    };
    if (failed(editStages(getOperation(), stage, edit)))
      signalPassFailure();
  }
};

struct BindThreadsPass : sched::impl::BindThreadsBase<BindThreadsPass> {
  using Base::Base;

  void bindOnGPU(Schedule &schedule, StageOp root, Value outputs) {
    StageOp partial = findPartial(root);
    SmallVector<Value> parts = getFreeLoops(schedule, root, Role::Reduced);
    std::optional<int64_t> count;
    if (partial && parts.size() == 1 &&
        llvm::is_contained(partial.getLeaves(), parts.front()) &&
        llvm::all_of(partial.getLoops(), [](Loop loop) {
          return loop.isSequential() || loop.isVector();
        }))
      count = schedule.getAlgebra().getExtentBound(parts.front());
    bool sharesBlock = count && *count > 0 && *count <= threads;

    SplitAxes tiles;
    if (outputs)
      tiles =
          schedule.split(root, outputs, threads / (sharesBlock ? *count : 1));
    moveToFront(schedule, root, {tiles.outer, tiles.inner});
    if (outputs) {
      schedule.bind(root, tiles.outer, Mapping::BlockX);
      schedule.bind(root, tiles.inner,
                    sharesBlock ? Mapping::ThreadY : Mapping::ThreadX);
    }
    if (!sharesBlock)
      return;
    moveToFront(schedule, root, {tiles.outer, tiles.inner, parts.front()});
    schedule.bind(root, parts.front(), Mapping::ThreadX);
    schedule.computeAt(partial, root, parts.front());
  }

  void runOnOperation() override {
    FailureOr<Target> device = Target::parse(target, getOperation()->getLoc());
    if (failed(device))
      return signalPassFailure();
    auto edit = [&](Schedule &schedule, StageOp root) {
      if (root.getSharedLoops() ||
          llvm::any_of(root.getLoops(),
                       [](Loop loop) {
                         return !loop.isSequential() && !loop.isVector();
                       }) ||
          !schedule.getLoopTree().getNode(root).attached.empty())
        return;
      Value outputs =
          schedule.fuse(root, getFreeLoops(schedule, root, Role::Spatial));
      if (device->isGPU())
        return bindOnGPU(schedule, root, outputs);
      moveToFront(schedule, root, {outputs});
      if (outputs)
        schedule.parallel(root, outputs);
    };
    if (failed(editStages(getOperation(), stage, edit)))
      signalPassFailure();
  }
};

struct VectorizePass : sched::impl::VectorizeBase<VectorizePass> {
  using Base::Base;

  /// The loop along which the largest read, or else a write, is contiguous.
  static std::optional<Loop> findContiguousLoop(Schedule &schedule,
                                                StageOp stage) {
    StageAccesses accesses(schedule.getLoopTree().getNode(stage).nest,
                           schedule.getAlgebra());
    bool canRegroup = stage.isReduction() && stage.getCombinerOp().canMerge();
    std::optional<Loop> best;
    int64_t bestRank = -1;
    for (const Access &access : accesses.getAll()) {
      int64_t rank =
          access.read ? 1 + cast<ShapedType>(access.tensor.getType()).getRank()
                      : 0;
      for (Loop loop : stage.getLoops()) {
        Role role = getRole(stage, loop.axis);
        if (rank > bestRank &&
            accesses.getStride(access, loop.axis) == IndexExpr(1) &&
            (role == Role::Spatial || (role == Role::Reduced && canRegroup)))
          std::tie(best, bestRank) = std::pair(loop, rank);
      }
    }
    // Fused axes that are not contiguous still run along the result.
    if (SmallVector<Value> free = getFreeLoops(schedule, stage, Role::Spatial);
        !best && !free.empty())
      return Loop{free.back()};
    return best;
  }

  void runOnOperation() override {
    auto edit = [&](Schedule &schedule, StageOp edited) {
      if (llvm::any_of(edited.getLoops(), std::mem_fn(&Loop::isVector)))
        return;
      std::optional<Loop> loop = findContiguousLoop(schedule, edited);
      if (!loop)
        return;
      bool isFree = llvm::is_contained(
          getFreeLoops(schedule, edited, getRole(edited, loop->axis)),
          loop->axis);
      // What ran the loop now runs its vectors.
      schedule.bind(edited, loop->axis, Mapping::Serial);
      auto [vectors, lanes] = schedule.split(edited, loop->axis, width);
      if (isFree && lanes) {
        SmallVector<Value> order = edited.getLeaves();
        llvm::erase(order, lanes);
        order.push_back(lanes);
        schedule.reorder(edited, order);
      }
      schedule.bind(edited, vectors, loop->mapping);
      schedule.vectorize(edited, lanes);
    };
    if (failed(editStages(getOperation(), stage, edit)))
      signalPassFailure();
  }
};
} // namespace

std::unique_ptr<Pass> sched::createAutoSchedule(AutoScheduleOptions options,
                                                SchedulerReport *report) {
  auto pass = std::make_unique<AutoSchedulePass>(std::move(options));
  pass->report = report;
  return pass;
}
