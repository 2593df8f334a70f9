//===- Launcher.h - What a target adds to the runtime -----------*- C++ -*-===//

#ifndef SCHED_RUNTIME_LAUNCHER_H
#define SCHED_RUNTIME_LAUNCHER_H

#include "Status.h"
#include "sched/Program.h"

namespace mlir::sched::runtime {

/// A call's checked arguments, laid out as `SchedRunFn` takes them.
struct Arguments {
  /// The inputs and results. The launcher appends the constants.
  void *data[SCHED_MAX_TENSORS];
  int64_t sizes[SCHED_MAX_DIMENSIONS];
  int64_t strides[SCHED_MAX_DIMENSIONS];
  int32_t deviceId;
  void *stream;
  void *workspace;
};

inline int64_t countTensors(const SchedFunction &function) {
  return function.num_inputs + function.num_results;
}

} // namespace mlir::sched::runtime

struct SchedLauncher {
  /// The two kinds of memory that the target's kernels can address.
  DLDeviceType memory, sharedMemory;
  /// Checks that the program's host code can run. Null if it always can.
  SchedStatus (*checkHost)(const SchedFunction &function);
  SchedStatus (*prepare)(const SchedFunction &function, int32_t deviceId,
                         void *stream, void *workspace);
  SchedStatus (*run)(const SchedFunction &function,
                     mlir::sched::runtime::Arguments &arguments);
};

#endif // SCHED_RUNTIME_LAUNCHER_H
