//===- Core.h - One vector core, as a kernel runs on it ---------*- C++ -*-===//

#ifndef SCHED_ASCEND_CORE_H
#define SCHED_ASCEND_CORE_H

#include "Failure.h"
#include "GlobalMemory.h"
#include "UnifiedBuffer.h"
#include "sched/Ascend.h"
#include "sched/AscendCost.h"

namespace mlir::sched::ascend {

struct Queue {
  Pipe producer, consumer;
  int depth;
  /// Its buffers have consecutive handles.
  int32_t firstBuffer, bufferCount;
  /// Where the search for a free buffer starts, so that they take turns.
  int32_t cursor = 0;
  /// Enqueued buffers, the oldest first.
  int size = 0;
  int32_t waiting[kMaxBuffers] = {};
};

/// What each kernel starts afresh.
struct CoreState {
  int64_t index = 0, count = 0;
  /// The vendor's name of the call in progress.
  const char *call = "";
  Pipes pipes;
  int32_t queueCount = 0;
  std::optional<AscendC::LoopModeParams> loadLoops, storeLoops;
  bool saturatesFloats = true, saturatesCasts = true;
  /// The part of the load pipe's own cost that has been charged.
  double loadPipeCycles = 0;
};

/// A call has one of these, which plays each core in turn.
struct Core : CoreState {
  Bytes read(Pipe pipe, Range range) { return ub.read(pipes, pipe, range); }
  Bytes write(Pipe pipe, Range range) { return ub.write(pipes, pipe, range); }
  /// Working space of the model's own, as large as any operand in 64 bits.
  Bytes getScratch(int index) { return {scratch[index][0], scratch[index][1]}; }

  UnifiedBuffer ub;
  GlobalMemory gm;
  Queue queues[kMaxBuffers];
  SchedAscendEstimates estimates = {};
  /// The data and the padding of the copy in progress.
  std::vector<Run> runs, fills;

private:
  alignas(64) uint8_t scratch[3][2][8 * kUnifiedBytes];
};

/// Starts the vendor's call `name` on this thread's core.
Core &enter(const char *name);

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_CORE_H
