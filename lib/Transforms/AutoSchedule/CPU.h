//===- CPU.h - Rules of thumb that the CPU schedulers share -----*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_CPU_H
#define SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_CPU_H

#include "Planner.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::sched {

/// One core reads this much in about the time that it takes to wake another.
constexpr int64_t kTaskBytes = 64 << 10;
/// Enough tasks to keep any likely number of cores evenly busy. It is not the
/// machine's own count, so that results do not depend on the machine.
constexpr int64_t kEnoughTasks = 64;

/// What the stages of one tile may keep on the stack.
constexpr int64_t kMaxKeptBytes = 128 << 10;

constexpr int64_t kCacheLineBytes = 64;
/// Far enough ahead to hide both the page walk and the fetch.
constexpr int64_t kPrefetchBytes = 16 << 10;

/// How many loads of `lanes` are written out for a window.
inline int64_t getMaxWrittenOutLoads(int64_t lanes, int64_t most = 27) {
  constexpr int64_t kMaxWrittenOutPoints = 4096;
  return std::clamp<int64_t>(kMaxWrittenOutPoints / lanes, 1, most);
}

/// The lanes of one register of the widest type that the phase computes on.
inline int64_t getRegisterLanes(const Phase &phase, const Target &target) {
  return std::max<int64_t>(target.vectorBytes / phase.computeBytes, 1);
}

/// The way to finish an axis of `size` in tiles of `factor` that are computed
/// independently: overlapping the last two is cheaper than masking.
inline Tail getSpatialTail(const Size &size, int64_t factor) {
  return size.least >= factor ? Tail::Shift : Tail::Peel;
}

/// The lanes of up to `registers` registers that cover an axis of `size` in
/// tiles with little overlap.
inline int64_t getTileLanes(const Size &size, int64_t width,
                            int64_t registers) {
  if (!size.isStatic())
    return std::clamp(floorPowerOf2(size.least), width, width * registers);
  return width * std::min(balanceTile(ceilDiv(size.typical, width), registers),
                          std::max<int64_t>(size.typical / width, 1));
}

/// Whether the phase is sure to move more than the caches hold.
bool isBeyondCache(Planner &planner, const Phase &phase);

/// Makes the reads of `stage` fetch `bytes` further on in the main input.
void prefetchInput(Planner &planner, const Phase &phase, StageOp stage,
                   int64_t bytes = kPrefetchBytes);

/// Spares the stores of the root a wait for memory: they go past the caches if
/// vectors of `lanes` along `row` are whole cache lines, and else fetch `bytes`
/// further on. Returns whether they go past the caches.
bool prepareResult(Planner &planner, const Phase &phase, const Size &row,
                   int64_t lanes, int64_t bytes = kPrefetchBytes / 2);

/// Turns the `outer` loops of `stage`, whose body handles `bytes`, into tasks
/// that are worth a core each. Returns the loops that take their place.
SmallVector<Loop> makeTasks(Planner &planner, StageOp stage,
                            ArrayRef<Value> outer, int64_t bytes);

/// Schedules the leader as tasks over `outer` around `inner`, which handles
/// `elements` outputs, and gathers the phase's other stages there.
void arrangeAsTasks(Planner &planner, const Phase &phase, ArrayRef<Value> outer,
                    ArrayRef<Loop> inner, int64_t elements);

void scheduleCPUTranspose(Planner &planner, const Phase &phase);

/// Lanes follow the result's memory, around the loops of any window.
void scheduleAlongOutput(Planner &planner, const Phase &phase);

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_CPU_H
