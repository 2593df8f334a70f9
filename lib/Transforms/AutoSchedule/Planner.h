//===- Planner.h - What the default schedulers share ------------*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_PLANNER_H
#define SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_PLANNER_H

#include "Phase.h"
#include "Transforms/AutoSchedule.h"

namespace mlir::sched {

/// The schedule of one variant, with shorthands for runs of primitives.
class Planner : public Schedule {
public:
  Planner(RewriterBase &rewriter, KernelOp kernel, const Target &target,
          const SchedulerOptions &options)
      : Schedule(rewriter, kernel), target(target), options(options) {
    recordIn(options.script);
  }

  /// `value`, unless the user overrides the choice called `name`.
  int64_t choose(StringRef name, int64_t value, ArrayRef<int64_t> alternatives);
  /// A choice among powers of two, whose neighbours are the alternatives.
  int64_t chooseScale(StringRef name, int64_t value, int64_t most);
  /// Likewise, but no more threads than fit `groups` times in a block.
  int64_t chooseThreads(StringRef name, int64_t value, int64_t groups = 1) {
    int64_t most = target.maxThreads / groups;
    return chooseScale(name, std::min(value, most), most);
  }
  bool chooseFlag(StringRef name, bool value) {
    return choose(name, value, {0, 1}) != 0;
  }
  /// The place of the user's word for `name` among its words; 0 by default.
  int64_t chooseWord(StringRef name) { return choose(name, 0, {0}); }

  /// Adds a sentence to the remark.
  void explain(const Twine &reason);
  StringRef getExplanation() const { return explanation; }

  /// Splits `axis` into an outer loop and one for each of `factors`, which are
  /// returned in that order. A loop of one iteration is left out, as null.
  SmallVector<Value> tile(StageOp stage, Value axis, ArrayRef<int64_t> factors,
                          Tail tail = Tail::Guard,
                          std::optional<SplitOrigin> origin = std::nullopt);
  /// Orders and binds the loops of `stage`, skipping null axes.
  void arrange(StageOp stage, ArrayRef<Loop> loops);
  /// Gives the other stages the loops of `leader`, and computes them all at
  /// `axis` of the last one.
  void gather(ArrayRef<StageOp> stages, StageOp leader, Value axis);
  /// Inlines the full stages that are neither reductions nor results, and takes
  /// them out of `phase`.
  void inlineTemporaries(Phase &phase);
  /// Cuts `phase` into parts that each go over the data once.
  SmallVector<Phase, 0> splitPasses(Phase phase);

  const Target &target;

private:
  const SchedulerOptions &options;
  std::string explanation;
};

/// The last of `axes` that is not null, or null.
Value getInnermost(ArrayRef<Value> axes);

/// Loops over `window`, the innermost unrolled up to `limit` iterations in all.
SmallVector<Loop> unrollWindow(Planner &planner, ArrayRef<Value> window,
                               int64_t limit);

inline int64_t ceilDiv(int64_t value, int64_t divisor) {
  return llvm::divideCeilSigned(value, divisor);
}
inline int64_t floorPowerOf2(int64_t value) {
  return static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::max<int64_t>(value, 1)));
}
inline int64_t ceilPowerOf2(int64_t value) {
  return static_cast<int64_t>(
      llvm::bit_ceil<uint64_t>(std::max<int64_t>(value, 1)));
}
/// The smallest tile that covers `size` in as few steps as `limit` would.
inline int64_t balanceTile(int64_t size, int64_t limit) {
  return ceilDiv(size, ceilDiv(size, std::max<int64_t>(limit, 1)));
}

/// A class of dynamic sizes that deserves a schedule of its own.
struct Variant {
  std::string name;
  SmallVector<ExtentRequirement> extents;
};

SmallVector<Variant, 0> proposeGPUVariants(const Phase &phase,
                                           const Target &target);
SmallVector<Variant, 0> proposeCPUVariants(const Phase &phase,
                                           const Target &target);
SmallVector<Variant, 0> proposeAscendVariants(const Phase &phase,
                                              const Target &target);

/// Rewrites stages in ways that suit all variants on a CPU.
void prepareForCPU(Planner &planner);

void scheduleAscend(Planner &planner, Phase phase);
void scheduleGPUReduction(Planner &planner, Phase phase);
void scheduleGPUWindow(Planner &planner, Phase phase);
void scheduleGPUMap(Planner &planner, Phase phase);
void scheduleCPUReduction(Planner &planner, Phase phase);
void scheduleCPUWindow(Planner &planner, Phase phase);
void scheduleCPUMap(Planner &planner, Phase phase);

/// Calls the one of those that suits the target and the phase.
void schedulePhase(Planner &planner, Phase phase);

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_PLANNER_H
