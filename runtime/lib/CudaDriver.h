//===- CudaDriver.h - The CUDA driver, opened at run time -------*- C++ -*-===//
//
// Declares the part of the driver's interface (CUDA 12.0 and later) that Sched
// uses, so that building needs no toolkit. Handles and device addresses are all
// `void *`, which is passed as `CUdeviceptr` is.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_RUNTIME_CUDADRIVER_H
#define SCHED_RUNTIME_CUDADRIVER_H

#include "Status.h"

namespace mlir::sched::runtime::cuda {

enum : int {
  kDeviceL2CacheBytes = 38,
  kFunctionMaxDynamicSharedBytes = 8,
  kFunctionAllowsLargeClusters = 14,
  kJitErrorLog = 5,
  kJitErrorLogBytes = 6,
  kLaunchClusterDimension = 4,
  kLaunchProgrammaticSerialization = 6,
  kStreamNonBlocking = 1,
  kCaptureModeGlobal = 0,
  kCaptureModeRelaxed = 2,
  kCaptureStatusActive = 1,
};

struct LaunchAttribute {
  int id;
  alignas(8) unsigned value[16];
};

struct LaunchConfig {
  unsigned grid[3];
  unsigned block[3];
  unsigned dynamicSharedBytes;
  void *stream;
  LaunchAttribute *attributes;
  unsigned numAttributes;
};

/// X(name, the suffix of its symbol, parameters...). Each returns a `CUresult`.
#define SCHED_CUDA_FUNCTIONS(X)                                                \
  X(cuInit, , unsigned)                                                        \
  X(cuGetErrorName, , int, const char **)                                      \
  X(cuGetErrorString, , int, const char **)                                    \
  X(cuDeviceGet, , int *, int)                                                 \
  X(cuDeviceGetAttribute, , int *, int, int)                                   \
  X(cuDevicePrimaryCtxRetain, , void **, int)                                  \
  X(cuDevicePrimaryCtxRelease, _v2, int)                                       \
  X(cuCtxGetCurrent, , void **)                                                \
  X(cuCtxGetDevice, , int *)                                                   \
  X(cuCtxGetId, , void *, unsigned long long *)                                \
  X(cuCtxPushCurrent, _v2, void *)                                             \
  X(cuCtxPopCurrent, _v2, void **)                                             \
  X(cuModuleLoadDataEx, , void **, const void *, unsigned, int *, void **)     \
  X(cuModuleUnload, , void *)                                                  \
  X(cuModuleGetFunction, , void **, void *, const char *)                      \
  X(cuFuncSetAttribute, , void *, int, int)                                    \
  X(cuLaunchKernelEx, , const LaunchConfig *, void *, void **, void **)        \
  X(cuMemAlloc, _v2, void **, size_t)                                          \
  X(cuMemFree, _v2, void *)                                                    \
  X(cuMemcpyHtoDAsync, _v2, void *, const void *, size_t, void *)              \
  X(cuMemcpyDtoHAsync, _v2, void *, void *, size_t, void *)                    \
  X(cuMemsetD8Async, , void *, unsigned char, size_t, void *)                  \
  X(cuStreamCreate, , void **, unsigned)                                       \
  X(cuStreamDestroy, _v2, void *)                                              \
  X(cuStreamSynchronize, , void *)                                             \
  X(cuStreamBeginCapture, _v2, void *, int)                                    \
  X(cuStreamEndCapture, , void *, void **)                                     \
  X(cuStreamGetCaptureInfo, _v2, void *, int *, uint64_t *, void **, void **,  \
    size_t *)                                                                  \
  X(cuThreadExchangeStreamCaptureMode, , int *)                                \
  X(cuGraphInstantiateWithFlags, , void **, void *, unsigned long long)        \
  X(cuGraphLaunch, , void *, void *)                                           \
  X(cuEventCreate, , void **, unsigned)                                        \
  X(cuEventRecord, , void *, void *)                                           \
  X(cuEventElapsedTime, , float *, void *, void *)

struct Driver {
#define SCHED_DECLARE(name, suffix, ...) int (*name)(__VA_ARGS__);
  SCHED_CUDA_FUNCTIONS(SCHED_DECLARE)
#undef SCHED_DECLARE
};

/// Filled in once `ContextScope::enter` has succeeded.
extern Driver driver;

/// The driver's words for `result`, after "cannot <action>", and any `detail`.
[[gnu::cold]] SchedStatus describeError(int result, const char *action,
                                        const char *detail = "");

inline SchedStatus check(int result, const char *action) {
  return result == 0 ? kSuccess : describeError(result, action);
}

/// While it lives, the thread has a context on one device: its own if that is
/// on the device, and otherwise the device's primary context.
class ContextScope {
public:
  ContextScope() = default;
  ContextScope(const ContextScope &) = delete;
  ContextScope &operator=(const ContextScope &) = delete;
  ~ContextScope();

  /// Opens the driver first, if need be. Call it once.
  SchedStatus enter(int32_t deviceId);

  /// Keeps a primary context, and so what was loaded in it, past this scope.
  void keepAlive() { isRetained = false; }

  void *getContext() const { return context; }
  int getDevice() const { return device; }

private:
  void *context = nullptr;
  int device = 0;
  bool isRetained = false;
  bool isPushed = false;
};

} // namespace mlir::sched::runtime::cuda

#endif // SCHED_RUNTIME_CUDADRIVER_H
