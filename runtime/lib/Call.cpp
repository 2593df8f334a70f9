//===- Call.cpp - The entry points that all targets share -----------------===//

#include "Launcher.h"
#include "Tensors.h"

#include <algorithm>
#include <cinttypes>

using namespace mlir::sched::runtime;

namespace {
struct Plan {
  /// Where the results' sizes start, after the inputs'.
  const int64_t *resultSizes;
  int64_t workspaceBytes;
};
} // namespace

static SchedStatus checkHost(const SchedFunction &function) {
  auto *check = function.program->launcher->checkHost;
  return check ? check(function) : kSuccess;
}

/// Checks the inputs' types, and fills `sizes` for inputs and results.
static SchedStatus makePlan(const SchedFunction &function,
                            const DLTensor *const *inputs, int64_t *sizes,
                            Plan &plan) {
  SCHED_TRY(checkHost(function));
  int64_t *next = sizes;
  for (int64_t i = 0; i < function.num_inputs; ++i) {
    SCHED_TRY(checkType(function, i, *function.types[i], inputs[i]));
    next = std::copy_n(inputs[i]->shape, inputs[i]->ndim, next);
  }
  plan = {next, 0};
  if (const char *message =
          function.program->plan(sizes, next, &plan.workspaceBytes))
    return failure(SCHED_INVALID_ARGUMENT,
                   "the shapes of the inputs do not suit '%s': %s",
                   function.name, message);

  for (int64_t i = function.num_inputs; i < countTensors(function); ++i)
    for (int64_t dim = 0; dim < function.types[i]->rank; ++dim)
      if (*next++ < 0)
        return failure(SCHED_INVALID_ARGUMENT,
                       "the inputs give %s a negative size in dimension "
                       "%" PRId64,
                       describeTensor(function, i).chars, dim);
  if (plan.workspaceBytes < 0)
    return failure(SCHED_INVALID_ARGUMENT,
                   "the workspace of '%s' would be too large to address",
                   function.name);
  if (auto *extend = function.program->launcher->extendWorkspace)
    plan.workspaceBytes = extend(*function.program, plan.workspaceBytes);
  return kSuccess;
}

static SchedStatus checkWorkspace(const SchedFunction &function,
                                  void *workspace, size_t bytes,
                                  size_t neededBytes) {
  if (neededBytes == 0)
    return kSuccess;
  if (!workspace || bytes < neededBytes)
    return failure(SCHED_INVALID_ARGUMENT,
                   "'%s' needs a workspace of %zu bytes, but was given %zu",
                   function.name, neededBytes, workspace ? bytes : 0);
  if (Span::at(function.program->launcher->memory, workspace, 0).begin %
      SCHED_WORKSPACE_ALIGNMENT)
    return failure(SCHED_INVALID_ARGUMENT,
                   "the workspace of '%s' must be aligned to %d bytes",
                   function.name, SCHED_WORKSPACE_ALIGNMENT);
  return kSuccess;
}

static Text describeDevice(DLDevice device) {
  Text text;
  if (device.device_type == kDLCPU)
    text.append("cpu");
  else if (device.device_type == kDLCUDA)
    text.append("cuda:%d", device.device_id);
  else if (hasHandles(device.device_type))
    text.append(device.device_type == kDLOpenCL ? "opencl" : "vulkan");
  else
    text.append("DLPack device %d:%d", device.device_type, device.device_id);
  return text;
}

static SchedStatus checkDevices(const SchedFunction &function,
                                const DLTensor *const *tensors) {
  const SchedLauncher &launcher = *function.program->launcher;
  for (int64_t i = 0; i < countTensors(function); ++i) {
    DLDevice device = tensors[i]->device;
    if (device.device_type != launcher.memory &&
        device.device_type != launcher.sharedMemory)
      return failure(SCHED_INVALID_ARGUMENT,
                     "%s is on %s, but the function was compiled for %s",
                     describeTensor(function, i).chars,
                     describeDevice(device).chars, function.target);
    if (launcher.memory != kDLCPU && !hasHandles(launcher.memory) &&
        device.device_id != tensors[0]->device.device_id)
      return failure(SCHED_INVALID_ARGUMENT, "%s is on %s, but %s is on %s",
                     describeTensor(function, i).chars,
                     describeDevice(device).chars,
                     describeTensor(function, 0).chars,
                     describeDevice(tensors[0]->device).chars);
  }
  return kSuccess;
}

/// Fills in addresses and strides, and checks that whatever is written is apart
/// from everything else.
static SchedStatus readLayouts(const SchedFunction &function,
                               const DLTensor *const *tensors, Span workspace,
                               Arguments &arguments) {
  Span *spans = arguments.spans;
  spans[kWorkspaceSpan] = workspace;
  int64_t *strides = arguments.strides;
  for (int64_t i = 0; i < countTensors(function); ++i) {
    SCHED_TRY(readLayout(function, i, *tensors[i], strides, spans[i]));
    strides += tensors[i]->ndim;
    arguments.data[i] = reinterpret_cast<void *>(spans[i].begin);

    if (spans[i].overlaps(workspace))
      return failure(SCHED_INVALID_ARGUMENT, "%s overlaps the workspace",
                     describeTensor(function, i).chars);
    if (i < function.num_inputs)
      continue;
    for (int64_t other = 0; other < i; ++other)
      if (spans[i].overlaps(spans[other]))
        return failure(SCHED_INVALID_ARGUMENT, "%s overlaps %s",
                       describeTensor(function, i).chars,
                       describeTensor(function, other).chars);
  }
  return kSuccess;
}

SchedStatus sched_rt_call(const SchedFunction *function,
                          const DLTensor *const *tensors, void *stream,
                          void *workspace, size_t workspaceBytes) {
  Arguments arguments;
  Plan plan;
  SCHED_TRY(makePlan(*function, tensors, arguments.sizes, plan));
  const int64_t *shape = plan.resultSizes;
  for (int64_t i = function->num_inputs; i < countTensors(*function); ++i) {
    SchedTensorType planned = *function->types[i];
    planned.shape = shape;
    shape += planned.rank;
    SCHED_TRY(checkType(*function, i, planned, tensors[i]));
  }
  SCHED_TRY(checkDevices(*function, tensors));
  SCHED_TRY(checkWorkspace(*function, workspace, workspaceBytes,
                           plan.workspaceBytes));
  SCHED_TRY(readLayouts(*function, tensors,
                        Span::at(function->program->launcher->memory, workspace,
                                 0, plan.workspaceBytes),
                        arguments));

  arguments.deviceId =
      countTensors(*function) > 0 ? tensors[0]->device.device_id : 0;
  arguments.stream = stream;
  arguments.workspace = workspace;
  return function->program->launcher->run(*function, arguments);
}

SchedStatus sched_rt_query(const SchedFunction *function,
                           const DLTensor *const *inputs,
                           int64_t *const *resultShapes,
                           size_t *workspaceBytes) {
  int64_t sizes[SCHED_MAX_DIMENSIONS];
  Plan plan;
  SCHED_TRY(makePlan(*function, inputs, sizes, plan));
  if (workspaceBytes)
    *workspaceBytes = plan.workspaceBytes;
  const int64_t *shape = plan.resultSizes;
  for (int64_t i = 0; resultShapes && i < function->num_results; ++i) {
    int64_t rank = function->types[function->num_inputs + i]->rank;
    if (resultShapes[i])
      std::copy_n(shape, rank, resultShapes[i]);
    shape += rank;
  }
  return kSuccess;
}

SchedStatus sched_rt_prepare(const SchedFunction *function, int32_t deviceId,
                             void *stream, void *workspace,
                             size_t workspaceBytes) {
  const SchedProgram &program = *function->program;
  SCHED_TRY(checkHost(*function));
  SCHED_TRY(checkWorkspace(*function, workspace, workspaceBytes,
                           program.zeroed_bytes));
  return program.launcher->prepare(*function, deviceId, stream, workspace);
}

SchedStatus sched_rt_release(const SchedFunction *function, void *stream) {
  auto *release = function->program->launcher->release;
  return release ? release(*function, stream) : kSuccess;
}

const SchedApi sched_rt_api = {sched_rt_call, sched_rt_query, sched_rt_prepare,
                               sched_rt_release};
