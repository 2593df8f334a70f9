//===- Launch.cpp - Running programs on the model -------------------------===//

#include "Core.h"
#include "Launcher.h"

#include <algorithm>
#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <memory>

namespace mlir::sched::ascend {
namespace {

/// What a `SchedCall` is on this target.
struct Call {
  const char *function;
  SchedStatus status = runtime::kSuccess;
  /// Not an exception: the code between may have no unwind tables.
  std::jmp_buf onFailure;
  Core core;
};

} // namespace

static thread_local Call *currentCall;
static thread_local SchedAscendEstimates lastEstimates;

Core &enter(const char *name) {
  currentCall->core.call = name;
  return currentCall->core;
}

void reject(const char *format, ...) {
  char rule[400];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(rule, sizeof rule, format, arguments);
  va_end(arguments);
  Call &call = *currentCall;
  call.status = runtime::failure(
      SCHED_DEVICE_ERROR, "the Ascend model stopped '%s' on core %ld: %s: %s",
      call.function, call.core.index, call.core.call, rule);
  std::longjmp(call.onFailure, 1);
}

int64_t getCoreIndex() { return currentCall->core.index; }
int64_t getCoreCount() { return currentCall->core.count; }

/// What a kernel leaves behind would change the next one on its core.
static void checkKernelEnd() {
  Core &core = enter("the end of the kernel");
  if (core.loadLoops || core.storeLoops)
    reject("loop mode is left set: it needs ResetLoopModePara(%s)",
           core.loadLoops ? "OUT_TO_UB" : "UB_TO_OUT");
  core.pipes.checkNoFlagIsSet();
  for (const Queue &queue : std::span(core.queues, core.queueCount))
    if (queue.size > 0)
      reject("queue misuse: an EnQue has no DeQue");
}

static void runCores(Core &core, SchedTaskFn *body, void *context,
                     int64_t cores) {
  SchedAscendEstimates &estimates = core.estimates;
  double slowest = 0;
  core.gm.startLaunch();
  for (int64_t index = 0; index < cores; ++index) {
    static_cast<CoreState &>(core) = {};
    core.index = index;
    core.count = cores;
    core.ub.clear();
    body(context, index, index + 1);
    checkKernelEnd();
    core.gm.finishCore();
    slowest = std::max(slowest, core.pipes.getCycles());
    estimates.buffer_bytes =
        std::max(estimates.buffer_bytes, core.ub.getUsedBytes());
  }
  estimates.estimated_cycles += slowest;
}

static void describeMemory(const SchedFunction &function,
                           runtime::Arguments &arguments, GlobalMemory &gm) {
  auto countBytes = [&](int64_t index) {
    return arguments.spans[index].end - arguments.spans[index].begin;
  };
  int64_t tensors = runtime::countTensors(function);
  for (int64_t i = 0; i < tensors; ++i) {
    if (i < function.num_inputs)
      gm.addReadOnly(arguments.data[i], countBytes(i));
    else
      gm.addWritable(arguments.data[i], countBytes(i), /*definedBytes=*/0);
  }

  const SchedProgram &program = *function.program;
  for (int64_t i = 0; i < program.num_constants; ++i) {
    auto [data, bytes] = program.constants[i];
    arguments.data[tensors + i] = const_cast<void *>(data);
    gm.addReadOnly(data, bytes);
  }
  gm.addWritable(arguments.workspace, countBytes(runtime::kWorkspaceSpan),
                 program.zeroed_bytes);
}

static SchedStatus runOnModel(const SchedFunction &function,
                              runtime::Arguments &arguments) try {
  // Most of it is never touched.
  auto call = std::make_unique_for_overwrite<Call>();
  call->function = function.name;
  describeMemory(function, arguments, call->core.gm);
  function.program->run(reinterpret_cast<SchedCall *>(call.get()),
                        arguments.data, arguments.sizes, arguments.strides,
                        arguments.workspace);
  lastEstimates = call->core.estimates;
  return call->status;
} catch (const std::bad_alloc &) {
  return runtime::failure(SCHED_DEVICE_ERROR,
                          "the Ascend model has too little memory to run '%s'",
                          function.name);
}

static SchedStatus prepareModel(const SchedFunction &function, int32_t deviceId,
                                void *stream, void *workspace) {
  if (int64_t bytes = function.program->zeroed_bytes)
    memset(workspace, 0, bytes);
  return runtime::kSuccess;
}

} // namespace mlir::sched::ascend

using namespace mlir::sched::ascend;

void sched_rt_ascend_launch(SchedCall *handle, SchedTaskFn *body, void *context,
                            int64_t cores) {
  currentCall = reinterpret_cast<Call *>(handle);
  if (currentCall->status.code != SCHED_OK)
    return;
  if (!setjmp(currentCall->onFailure))
    runCores(currentCall->core, body, context, cores);
}

SchedAscendEstimates sched_ascend_estimates() { return lastEstimates; }

const SchedLauncher sched_rt_ascend = {kDLCPU, kDLCUDAHost, nullptr,
                                       prepareModel, runOnModel};
