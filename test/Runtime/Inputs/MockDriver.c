//===- MockDriver.c - A CUDA driver for the kernel of CudaLibrary.c -------===//
//
// It has two devices, whose memory is the host's, and is strict where the real
// driver is: about contexts, limits and allocating during a capture. NO_DEVICE
// takes the devices away.
//
//===----------------------------------------------------------------------===//

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// NOLINTBEGIN(readability-identifier-naming): these are the driver's names.

enum {
  INVALID_VALUE = 1,
  NO_DEVICE = 100,
  INVALID_DEVICE = 101,
  INVALID_CONTEXT = 201,
  INVALID_PTX = 218,
  CAPTURE_UNSUPPORTED = 900,
};

struct Context {
  int device;
};
struct Module {
  struct Context *context;
  unsigned maxSharedBytes;
};
struct Attribute {
  int id, padding;
  unsigned value[16];
};
struct Config {
  unsigned grid[3], block[3], sharedBytes;
  void *stream;
  struct Attribute *attributes;
  unsigned numAttributes;
};

static struct Context primary[] = {{0}, {1}};
static _Thread_local struct Context *contexts[8];
static _Thread_local int depth, captureMode;
static int isCapturing;
/// Each launch takes two microseconds. A graph is its number of launches.
static intptr_t capturedLaunches;
static float milliseconds;

/// For tests to read.
int mockModulesLoaded, mockLaunchDevice, mockStartsEarly;

#define NEED_CONTEXT                                                           \
  if (!contexts[depth])                                                        \
  return INVALID_CONTEXT

int cuInit(unsigned flags) { return getenv("NO_DEVICE") ? NO_DEVICE : 0; }
int cuGetErrorName(int error, const char **name) {
  *name = error == NO_DEVICE       ? "CUDA_ERROR_NO_DEVICE"
          : error == INVALID_PTX   ? "CUDA_ERROR_INVALID_PTX"
          : error == INVALID_VALUE ? "CUDA_ERROR_INVALID_VALUE"
                                   : NULL;
  return *name ? 0 : INVALID_VALUE;
}
int cuGetErrorString(int error, const char **text) {
  *text = "the mock refuses";
  return 0;
}

int cuDeviceGet(int *device, int id) {
  *device = id;
  return id == 0 || id == 1 ? 0 : INVALID_DEVICE;
}
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = 1 << 16;
  return 0;
}
int cuDevicePrimaryCtxRetain(struct Context **context, int device) {
  *context = &primary[device];
  return 0;
}
int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }
int cuCtxGetCurrent(struct Context **context) {
  *context = contexts[depth];
  return 0;
}
int cuCtxGetDevice(int *device) {
  NEED_CONTEXT;
  *device = contexts[depth]->device;
  return 0;
}
int cuCtxGetId(struct Context *context, unsigned long long *id) {
  *id = (uintptr_t)context;
  return 0;
}
int cuCtxPushCurrent_v2(struct Context *context) {
  contexts[++depth] = context;
  return 0;
}
int cuCtxPopCurrent_v2(struct Context **context) {
  *context = contexts[depth--];
  return 0;
}

int cuModuleLoadDataEx(struct Module **module, const char *ptx, unsigned count,
                       int *options, void **values) {
  NEED_CONTEXT;
  if (!strstr(ptx, ".entry")) {
    snprintf(values[0], (size_t)values[1], "error: no entry");
    return INVALID_PTX;
  }
  *module = malloc(sizeof **module);
  **module = (struct Module){contexts[depth], 48 << 10};
  ++mockModulesLoaded;
  return 0;
}
int cuModuleUnload(struct Module *module) {
  free(module);
  return 0;
}
int cuModuleGetFunction(void **kernel, struct Module *module,
                        const char *name) {
  *kernel = module;
  return strcmp(name, "scale") == 0 ? 0 : INVALID_VALUE;
}
int cuFuncSetAttribute(struct Module *kernel, int attribute, int value) {
  kernel->maxSharedBytes = value;
  return attribute == 8 ? 0 : INVALID_VALUE;
}

int cuLaunchKernelEx(const struct Config *config, struct Module *kernel,
                     void **arguments, void **extra) {
  if (kernel->context != contexts[depth])
    return INVALID_CONTEXT;
  unsigned cluster = 1;
  mockStartsEarly = 0;
  for (unsigned i = 0; i < config->numAttributes; ++i) {
    const struct Attribute *attribute = &config->attributes[i];
    if (attribute->id == 4)
      cluster = attribute->value[0];
    else if (attribute->id == 6)
      mockStartsEarly = attribute->value[0] != 0;
    else
      return INVALID_VALUE;
  }
  if (config->block[0] > 1024 || config->grid[0] % cluster ||
      config->sharedBytes > kernel->maxSharedBytes)
    return INVALID_VALUE;
  mockLaunchDevice = kernel->context->device;
  if (isCapturing) {
    ++capturedLaunches;
    return 0;
  }
  float *x = *(float **)arguments[0], *y = *(float **)arguments[1];
  float weight = **(float **)arguments[2];
  unsigned zero = **(unsigned **)arguments[3];
  int64_t size = *(int64_t *)arguments[4], stride = *(int64_t *)arguments[5];
  for (int64_t i = 0; i < size && i / config->block[0] < config->grid[0]; ++i)
    y[i] = fmaf(x[i * stride], weight, zero + cluster);
  return 0;
}

int cuMemAlloc_v2(void **data, size_t bytes) {
  NEED_CONTEXT;
  if (isCapturing && captureMode != 2)
    return CAPTURE_UNSUPPORTED;
  return posix_memalign(data, 256, bytes);
}
int cuMemFree_v2(void *data) {
  free(data);
  return 0;
}
int cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes, void *stream) {
  NEED_CONTEXT;
  memcpy(to, from, bytes);
  return 0;
}
int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes, void *stream) {
  return cuMemcpyHtoDAsync_v2(to, from, bytes, stream);
}
int cuMemsetD8Async(void *to, unsigned char value, size_t bytes, void *stream) {
  NEED_CONTEXT;
  memset(to, value, bytes);
  return 0;
}

int cuStreamCreate(void **stream, unsigned flags) {
  *stream = primary;
  return 0;
}
int cuStreamDestroy_v2(void *stream) { return 0; }
int cuStreamSynchronize(void *stream) { return 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) {
  int previous = captureMode;
  captureMode = *mode;
  *mode = previous;
  return 0;
}
int cuStreamBeginCapture_v2(void *stream, int mode) {
  isCapturing = 1;
  capturedLaunches = 0;
  return 0;
}
int cuStreamGetCaptureInfo_v2(void *stream, int *status, uint64_t *id,
                              void **graph, void **nodes, size_t *count) {
  *status = *id = isCapturing;
  return 0;
}
int cuStreamEndCapture(void *stream, intptr_t *graph) {
  isCapturing = 0;
  *graph = capturedLaunches;
  return 0;
}
int cuGraphInstantiateWithFlags(intptr_t *executable, intptr_t graph,
                                unsigned long long flags) {
  *executable = graph;
  return 0;
}
int cuGraphLaunch(intptr_t executable, void *stream) {
  milliseconds = executable * 2e-3F;
  return 0;
}
int cuEventCreate(void **event, unsigned flags) { return 0; }
int cuEventRecord(void *event, void *stream) { return 0; }
int cuEventElapsedTime(float *elapsed, void *start, void *stop) {
  *elapsed = milliseconds;
  return 0;
}

// NOLINTEND(readability-identifier-naming)
