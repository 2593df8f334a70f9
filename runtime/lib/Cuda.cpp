//===- Cuda.cpp - Loading and launching PTX -------------------------------===//

#include "CudaDriver.h"
#include "Launcher.h"
#include "Tensors.h"

#include <algorithm>
#include <cinttypes>
#include <cstdlib>
#include <iterator>
#include <pthread.h>

using namespace mlir::sched::runtime;
using namespace mlir::sched::runtime::cuda;

/// A kernel has to opt in to clusters of more blocks than this.
constexpr int64_t kPortableClusterBlocks = 8;

namespace {
/// A program in one context. The program's state heads a list of these that
/// only grows, so a call reads it without a lock.
struct Instance {
  const Instance *next;
  /// Unlike a context's address, its id is never used again.
  unsigned long long contextId;
  void *module;
  void **kernels;
  void **constants;
};
} // namespace

struct SchedCall {
  const SchedProgram &program;
  const Instance &instance;
  void *stream;
  SchedStatus status;
};

static int64_t countClusterBlocks(const SchedKernel &kernel) {
  return kernel.cluster[0] * kernel.cluster[1] * kernel.cluster[2];
}

static SchedStatus loadKernels(const SchedProgram &program,
                               Instance &instance) {
  if (program.num_kernels == 0)
    return kSuccess;
  char log[512] = "";
  int options[] = {kJitErrorLog, kJitErrorLogBytes};
  void *values[] = {log, reinterpret_cast<void *>(sizeof log - 1)};
  if (int result = driver.cuModuleLoadDataEx(
          &instance.module, program.code, std::size(options), options, values))
    return describeError(result, "load the PTX", log);

  for (int64_t i = 0; i < program.num_kernels; ++i) {
    const SchedKernel &kernel = program.kernels[i];
    void *&handle = instance.kernels[i];
    SCHED_TRY(
        check(driver.cuModuleGetFunction(&handle, instance.module, kernel.name),
              "find a kernel in the PTX"));
    // Static memory counts towards the default limit of 48 KB too, so any
    // dynamic size may be past it.
    if (kernel.dynamic_shared_bytes > 0)
      SCHED_TRY(check(driver.cuFuncSetAttribute(handle,
                                                kFunctionMaxDynamicSharedBytes,
                                                kernel.dynamic_shared_bytes),
                      "reserve workgroup memory"));
    if (countClusterBlocks(kernel) > kPortableClusterBlocks)
      SCHED_TRY(check(
          driver.cuFuncSetAttribute(handle, kFunctionAllowsLargeClusters, 1),
          "allow large clusters"));
  }
  return kSuccess;
}

/// Uses a stream of its own, since the caller's may be capturing a graph.
static SchedStatus uploadConstants(const SchedProgram &program,
                                   Instance &instance) {
  if (program.num_constants == 0)
    return kSuccess;
  void *stream;
  SCHED_TRY(check(driver.cuStreamCreate(&stream, kStreamNonBlocking),
                  "create a stream"));
  int result = 0;
  for (int64_t i = 0; result == 0 && i < program.num_constants; ++i) {
    auto [data, bytes] = program.constants[i];
    if (bytes == 0)
      continue;
    result = driver.cuMemAlloc(&instance.constants[i], bytes);
    if (result == 0)
      result =
          driver.cuMemcpyHtoDAsync(instance.constants[i], data, bytes, stream);
  }
  if (result == 0)
    result = driver.cuStreamSynchronize(stream);
  driver.cuStreamDestroy(stream);
  return check(result, "copy constants to the GPU");
}

static void destroy(const SchedProgram &program, Instance *instance) {
  for (int64_t i = 0; i < program.num_constants; ++i)
    if (instance->constants[i])
      driver.cuMemFree(instance->constants[i]);
  if (instance->module)
    driver.cuModuleUnload(instance->module);
  free(instance);
}

/// Loads the program in the current context, and adds that to its list.
static SchedStatus addInstance(const SchedProgram &program,
                               unsigned long long contextId) {
  size_t handles = program.num_kernels + program.num_constants;
  auto *instance = static_cast<Instance *>(
      calloc(1, sizeof(Instance) + handles * sizeof(void *)));
  if (!instance)
    return failure(SCHED_UNAVAILABLE, "out of memory");
  instance->next = static_cast<Instance *>(*program.state);
  instance->contextId = contextId;
  instance->kernels = reinterpret_cast<void **>(instance + 1);
  instance->constants = instance->kernels + program.num_kernels;

  // By default, allocating would spoil any graph that is being captured.
  int mode = kCaptureModeRelaxed;
  driver.cuThreadExchangeStreamCaptureMode(&mode);
  SchedStatus status = loadKernels(program, *instance);
  if (status.code == SCHED_OK)
    status = uploadConstants(program, *instance);
  if (status.code == SCHED_OK)
    __atomic_store_n(program.state, static_cast<void *>(instance),
                     __ATOMIC_RELEASE);
  else
    destroy(program, instance);
  driver.cuThreadExchangeStreamCaptureMode(&mode);
  return status;
}

static const Instance *findInstance(const SchedProgram &program,
                                    unsigned long long contextId) {
  const auto *instance = static_cast<const Instance *>(
      __atomic_load_n(program.state, __ATOMIC_ACQUIRE));
  while (instance && instance->contextId != contextId)
    instance = instance->next;
  return instance;
}

/// Enters a context on the device, and loads the program there the first time.
static SchedStatus activate(const SchedProgram &program, int32_t deviceId,
                            ContextScope &scope, const Instance *&instance) {
  SCHED_TRY(scope.enter(deviceId));
  unsigned long long contextId;
  SCHED_TRY(check(driver.cuCtxGetId(scope.getContext(), &contextId),
                  "get the CUDA context"));
  if ((instance = findInstance(program, contextId)))
    return kSuccess;

  static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&loading);
  SchedStatus status = findInstance(program, contextId)
                           ? kSuccess
                           : addInstance(program, contextId);
  pthread_mutex_unlock(&loading);
  if ((instance = findInstance(program, contextId)))
    scope.keepAlive();
  return status;
}

static SchedStatus prepareCuda(const SchedFunction &function, int32_t deviceId,
                               void *stream, void *workspace) {
  const SchedProgram &program = *function.program;
  ContextScope scope;
  const Instance *instance;
  SCHED_TRY(activate(program, deviceId, scope, instance));
  if (program.zeroed_bytes == 0)
    return kSuccess;
  return check(
      driver.cuMemsetD8Async(workspace, 0, program.zeroed_bytes, stream),
      "clear the workspace");
}

static SchedStatus runCuda(const SchedFunction &function,
                           Arguments &arguments) {
  const SchedProgram &program = *function.program;
  ContextScope scope;
  const Instance *instance;
  SCHED_TRY(activate(program, arguments.deviceId, scope, instance));
  std::copy_n(instance->constants, program.num_constants,
              arguments.data + countTensors(function));
  SchedCall call = {program, *instance, arguments.stream, kSuccess};
  program.run(&call, arguments.data, arguments.sizes, arguments.strides,
              arguments.workspace);
  return call.status;
}

void sched_rt_cuda_launch(SchedCall *call, int64_t index, int64_t gridX,
                          int64_t gridY, int64_t gridZ, void **arguments) {
  if (call->status.code != SCHED_OK)
    return;
  const SchedKernel &kernel = call->program.kernels[index];
  const int64_t grid[] = {gridX, gridY, gridZ};
  LaunchAttribute cluster = {kLaunchClusterDimension, {}};
  LaunchConfig config = {};
  for (int dim = 0; dim < 3; ++dim) {
    // A size that does not fit becomes one that the driver refuses.
    config.grid[dim] = std::clamp<int64_t>(grid[dim], 0, UINT32_MAX);
    config.block[dim] = kernel.block[dim];
    cluster.value[dim] = kernel.cluster[dim];
  }
  config.dynamicSharedBytes = kernel.dynamic_shared_bytes;
  config.stream = call->stream;
  LaunchAttribute attributes[2];
  config.attributes = attributes;
  if (countClusterBlocks(kernel) > 1)
    attributes[config.numAttributes++] = cluster;
  if (kernel.starts_early)
    attributes[config.numAttributes++] = {kLaunchProgrammaticSerialization,
                                          {1}};

  if (int result = driver.cuLaunchKernelEx(
          &config, call->instance.kernels[index], arguments, nullptr)) {
    Text action;
    action.append("launch '%s' on %" PRId64 "x%" PRId64 "x%" PRId64 " blocks",
                  kernel.name, gridX, gridY, gridZ);
    call->status = describeError(result, action.chars);
  }
}

const SchedLauncher sched_rt_cuda = {kDLCUDA, kDLCUDAManaged, nullptr,
                                     prepareCuda, runCuda};
