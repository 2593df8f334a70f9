//===- Launcher.h - What a target adds to the runtime -----------*- C++ -*-===//

#ifndef SCHED_RUNTIME_LAUNCHER_H
#define SCHED_RUNTIME_LAUNCHER_H

#include "Tensors.h"
#include "sched/Program.h"

namespace mlir::sched::runtime {

constexpr int64_t kWorkspaceSpan = SCHED_MAX_TENSORS;

/// A call's checked arguments, laid out as `SchedRunFn` takes them.
struct Arguments {
  /// The inputs and results. The launcher appends the constants.
  void *data[SCHED_MAX_TENSORS];
  /// The bytes behind each of `data`, and the workspace's at `kWorkspaceSpan`.
  Span spans[kWorkspaceSpan + 1];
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
  /// Frees what `prepare` loaded, if the target needs that.
  SchedStatus (*release)(const SchedFunction &function, void *stream) = nullptr;
  /// Adds the launcher's own room, if any, to the workspace that `run` needs.
  int64_t (*extendWorkspace)(const SchedProgram &program,
                             int64_t bytes) = nullptr;
};

#endif // SCHED_RUNTIME_LAUNCHER_H
