//===- CudaDriver.cpp - The CUDA driver, opened at run time ---------------===//

#include "CudaDriver.h"
#include "SharedObject.h"

#include <pthread.h>

namespace mlir::sched::runtime::cuda {

Driver driver;
static constinit SharedObject library;
static int initResult;

static void loadDriver() {
  library.open("libcuda.so.1");
#define SCHED_BIND(name, suffix, ...) library.bind(driver.name, #name #suffix);
  SCHED_CUDA_FUNCTIONS(SCHED_BIND)
#undef SCHED_BIND
  if (!library.getError())
    initResult = driver.cuInit(0);
}

SchedStatus describeError(int result, const char *action, const char *detail) {
  const char *name = nullptr, *meaning = nullptr;
  if (driver.cuGetErrorName(result, &name) != 0 ||
      driver.cuGetErrorString(result, &meaning) != 0)
    return failure(SCHED_DEVICE_ERROR, "cannot %s: CUDA error %d", action,
                   result);
  return failure(SCHED_DEVICE_ERROR, "cannot %s: %s (%s)%s%s", action, meaning,
                 name, *detail ? "\n" : "", detail);
}

SchedStatus ContextScope::enter(int32_t deviceId) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, loadDriver);
  if (const char *error = library.getError())
    return failure(SCHED_UNAVAILABLE,
                   "cannot use a GPU: no NVIDIA driver for CUDA 12 or later "
                   "was found (%s)",
                   error);
  if (initResult != 0)
    return {SCHED_UNAVAILABLE, describeError(initResult, "use a GPU").message};

  SCHED_TRY(check(driver.cuDeviceGet(&device, deviceId), "find the GPU"));
  SCHED_TRY(check(driver.cuCtxGetCurrent(&context), "get the CUDA context"));
  if (context) {
    int current;
    SCHED_TRY(check(driver.cuCtxGetDevice(&current), "get the CUDA context"));
    if (current == device)
      return kSuccess;
  }
  SCHED_TRY(check(driver.cuDevicePrimaryCtxRetain(&context, device),
                  "create a CUDA context"));
  isRetained = true;
  SCHED_TRY(check(driver.cuCtxPushCurrent(context), "set the CUDA context"));
  isPushed = true;
  return kSuccess;
}

ContextScope::~ContextScope() {
  if (isPushed)
    driver.cuCtxPopCurrent(&context);
  if (isRetained)
    driver.cuDevicePrimaryCtxRelease(device);
}

} // namespace mlir::sched::runtime::cuda
