//===- AutoSchedule.cpp - The default scheduler ---------------------------===//

#include "Planner.h"

#include "Transforms/Utils.h"

using namespace mlir;
using namespace mlir::sched;

bool sched::isScheduled(KernelOp kernel) {
  return kernel.isFallback() || kernel.getFallbackKernel() ||
         !llvm::all_of(kernel.getOps<StageOp>(), isUnscheduled);
}

void sched::schedulePhase(Planner &planner, Phase phase) {
  if (failed(planner.getStatus()))
    return;
  bool isGPU = planner.target.isGPU();
  // Spans and vectors have no meaning in an empty tensor.
  phase.isDense &= phase.outputs.most != 0 && phase.reduced.most != 0;
  if (planner.target.isAscend())
    return scheduleAscend(planner, std::move(phase));
  if (phase.getAxes(/*reduced=*/true).empty())
    return (isGPU ? scheduleGPUMap : scheduleCPUMap)(planner, std::move(phase));
  // Rows that cannot be regrouped have only their outputs to run in parallel.
  if (phase.mustKeepOrder)
    planner.explain("a combiner cannot be regrouped, so each output is "
                    "reduced in order");
  if (phase.hasWindow && phase.countPasses() == 1)
    return (isGPU ? scheduleGPUWindow : scheduleCPUWindow)(planner,
                                                           std::move(phase));
  (isGPU ? scheduleGPUReduction : scheduleCPUReduction)(planner,
                                                        std::move(phase));
}

static LogicalResult scheduleVariant(RewriterBase &rewriter, KernelOp kernel,
                                     const Target &target,
                                     const SchedulerOptions &options) {
  Planner planner(rewriter, kernel, target, options);
  // A result that is read again need not come back through global memory.
  for (StageOp stage : kernel.getStages())
    if (stage.isOutput() && !stage.getReadsOfResults().empty())
      planner.cacheWrite(stage);
  SmallVector<StageOp> stages = kernel.getStages();
  if (std::optional<Phase> phase = Phase::analyze(planner, stages)) {
    schedulePhase(planner, *phase);
  } else {
    planner.explain("the stages share no loops, so each is a launch");
    for (StageOp stage : stages)
      schedulePhase(planner, *Phase::analyze(planner, stage));
  }
  if (options.explain)
    emitRemark(kernel.getLoc()) << "kernel " << kernel.getNameAttr() << ": "
                                << planner.getExplanation();
  return planner.getStatus();
}

/// Drops from `variant` what is known to hold. Fails if any of it cannot.
static LogicalResult simplify(Variant &variant, IndexAlgebra &algebra) {
  bool isPossible = true;
  llvm::erase_if(variant.extents, [&](ExtentRequirement &extent) {
    Size size = Size::of(algebra, extent.axes);
    if (size.least >= extent.atLeast)
      extent.atLeast = 0;
    if (size.isAtMost(extent.atMost))
      extent.atMost = 0;
    if (extent.multipleOf != 0 && size.isMultipleOf(extent.multipleOf))
      extent.multipleOf = 0;
    bool holds = !extent.atLeast && !extent.atMost && !extent.multipleOf;
    isPossible &= holds || (!size.isStatic() &&
                            (!extent.atMost || extent.atMost >= size.divisor));
    return holds;
  });
  return success(isPossible);
}

LogicalResult sched::autoSchedule(RewriterBase &rewriter, KernelOp kernel,
                                  const Target &target,
                                  const SchedulerOptions &options) {
  // Only a GPU's vectors need more alignment than their elements.
  int64_t alignment = target.isGPU() ? target.vectorBytes : 1;
  if (target.kind == Target::Kind::CPU) {
    Planner planner(rewriter, kernel, target, options);
    prepareForCPU(planner);
  }
  KernelOp dense = kernel;
  if (kernel.getOps<RequireDenseOp>().empty())
    dense = Planner(rewriter, kernel, target, options)
                .specialize("dense", {.denseAlignment = alignment});

  SmallVector<KernelOp> variants;
  Planner schedule(rewriter, dense, target, options);
  if (std::optional<Phase> phase =
          Phase::analyze(schedule, dense.getStages())) {
    auto propose = target.isGPU()      ? proposeGPUVariants
                   : target.isAscend() ? proposeAscendVariants
                                       : proposeCPUVariants;
    SmallVector<SmallVector<ExtentRequirement>> seen;
    SmallVector<Variant, 0> proposals = propose(*phase, target);
    // On a CPU, only positions gain from being small.
    if (target.isGPU() || phase->stateValues > phase->countPasses())
      proposals.push_back({"small", {}});
    for (Variant &variant : proposals) {
      if (failed(simplify(variant, schedule.getAlgebra())) ||
          llvm::is_contained(seen, variant.extents))
        continue;
      seen.push_back(variant.extents);
      // Indices that fit in 32 bits are cheaper to divide and to keep in lanes.
      bool isLast = variant.extents.empty();
      // Windows have far more points than their tensors have elements.
      ExtentRequirement isSmall{phase->leader.getAxes(), 1, INT32_MAX / 2};
      if (target.isGPU() && phase->hasWindow && phase->reduced.isStatic())
        isSmall = {phase->leader.getSpatial(), 1, INT32_MAX / 16};
      if (!phase->outputs.isStatic() || !phase->reduced.isStatic())
        variant.extents.push_back(isSmall);
      if (variant.extents.empty())
        break;
      variants.push_back(schedule.specialize(variant.name, {variant.extents}));
      if (isLast)
        break;
    }
  }
  variants.push_back(dense);
  if (kernel != dense)
    variants.push_back(kernel);
  return success(llvm::all_of(variants, [&](KernelOp variant) {
    return succeeded(scheduleVariant(rewriter, variant, target, options));
  }));
}
