//===- GPUTilingPlanner.h - Chooses a reduction's numbers -------*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPUTILINGPLANNER_H
#define SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPUTILINGPLANNER_H

#include "GPUTiling.h"

#include "Transforms/Accesses.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

namespace mlir::sched {

/// Loads that a thread issues before it uses the first.
constexpr int64_t kLoadsInFlight = 4;
/// What a thread holds while it makes several passes, if enough blocks are
/// still to fit a multiprocessor to overlap.
constexpr int64_t kEasyResidentBytes = 128;
/// What a cluster reads in about the time that a second step would take.
constexpr int64_t kMaxClusterBytes = 512 << 10;

class TilingPlanner {
public:
  TilingPlanner(Planner &planner, const Phase &phase, bool wantsResident)
      : planner(planner), target(planner.target), phase(phase),
        wantsResident(wantsResident), inner(phase.runs.back().size),
        bytes(phase.widestBytes), wide(getWidestLanes(phase, target)) {}

  GPUTiling plan();

private:
  // GPUTiling.cpp
  void spreadFewRows(int64_t steps);
  void planResidency(int64_t steps, int64_t maxThreads);
  void planUnroll(int64_t steps, int64_t loads, int64_t mostInOneTrip,
                  int64_t mostBalanced);

  // GPURowTiling.cpp
  void planRows();
  bool packTinyRows();
  void alignRows();
  void planOrigin();
  int64_t countThreadsForPieces() const;
  int64_t chooseRowThreads(int64_t steps, int64_t loads, bool isTiny) const;
  int64_t enlargeBlock(int64_t threads, int64_t steps, int64_t loads) const;

  // GPUColumnTiling.cpp
  void planColumns();
  int64_t chooseColumnLanes(bool isSmall) const;
  int64_t chooseThreadsAcross(bool isSmall, int64_t blockSize) const;

  // GPUSplits.cpp
  void planSplit();
  int64_t countWantedBlocks() const;
  bool hasLoneFinish() const;
  bool canCollect(int64_t blocks) const;

  /// As many of `threads` as can pass the states of their `outputs` through
  /// workgroup memory.
  int64_t fitStates(int64_t threads, int64_t outputs) const {
    int64_t stateBytes = outputs * phase.stateValues * phase.computeBytes;
    return std::min(threads,
                    floorPowerOf2(target.workgroupBytes * 3 / 4 / stateBytes));
  }
  int64_t getResultBytes() const {
    return getByteWidth(getElementTypeOrSelf(phase.getRoot().getResult(0)));
  }
  /// Whether the innermost runs start in the middle of sectors.
  bool isRagged() const { return inner.divisor * bytes % kSectorBytes != 0; }
  bool hasAtMost(int64_t mebibytes) const {
    return phase.getTypicalBytes() <= mebibytes << 20;
  }
  /// Whether the root writes an element at each point of rows that stay on
  /// chip.
  bool writesRows() const {
    return wantsResident && phase.isFull(phase.getRoot()) &&
           !phase.getRoot().isReduction();
  }
  bool writesPoints() const {
    return llvm::any_of(phase.stages, [&](StageOp stage) {
      return phase.isFull(stage) && !stage.isReduction() && stage.isOutput();
    });
  }
  /// Whether the rows of the inputs lie end to end.
  bool isFlat() const {
    return !phase.streams.empty() && phase.runs.size() <= 2;
  }
  int64_t countOutputVectors() const {
    return ceilDiv(phase.outputs.typical, tiling.outputLanes);
  }

  Planner &planner;
  const Target &target;
  const Phase &phase;
  bool wantsResident;
  /// The innermost run, the element size and the lanes of a full vector.
  const Size &inner;
  int64_t bytes, wide;
  GPUTiling tiling;
};

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_AUTOSCHEDULE_GPUTILINGPLANNER_H
