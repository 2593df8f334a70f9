//===- KhronosLibrary.c - Hand-written OpenCL C and SPIR-V ----------------===//
//
// Each function computes y[i] = 3 * x[i], one element in a block. The 3 is a
// constant, and a word of the zeroed workspace is added. `scale` and `spill`
// work, and each of the others asks for something that the device lacks.
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

#include <stdalign.h>

enum { BUFFER = SCHED_BUFFER_PARAMETER, ZEROED_BYTES = 4 };

static const float kWeight = 3;

#ifdef VULKAN
#define DEFINE(...) FUNCTION(vulkan, __VA_ARGS__)
#define LAUNCH sched_rt_vulkan_launch
#define DISTANCE(place) ((uintptr_t)(place) % SCHED_BINDING_ALIGNMENT)
#define CODE(bytes) .code = (const char *)bytes, .code_bytes = sizeof bytes
alignas(4) static const unsigned char kCode[] = {
#embed "scale.spv"
};
alignas(4) static const unsigned char kSpillCode[] = {
#embed "spill.spv"
};
#else
#define DEFINE(...) FUNCTION(opencl, __VA_ARGS__)
#define LAUNCH sched_rt_opencl_launch
#define DISTANCE(place) ((uintptr_t)(place) % (1ULL << SCHED_OFFSET_BITS))
#define CODE(text) .code = text
static const char kCode[] =
    "kernel void scale(global float *x, global float *y, global float *weight,"
    "    global float *zero, uint xStart, uint yStart, uint stride) {"
    "  size_t i = get_group_id(0);"
    "  y[yStart + i] = x[xStart + i * stride] * *weight + *zero;"
    "}";
#endif

static const char *plan(const int64_t *sizes, int64_t *resultSizes,
                        int64_t *workspaceBytes) {
  resultSizes[0] = sizes[0];
  *workspaceBytes = ZEROED_BYTES;
  return NULL;
}

#define WIDE 8, 8, 8, 8, 8
static const int64_t kParameters[] = {BUFFER, BUFFER, BUFFER, BUFFER, 4,
                                      4,      4,      WIDE,   WIDE,   WIDE};
enum { FEW = 7, MANY = sizeof kParameters / sizeof *kParameters };

static void run(SchedCall *call, void *const *data, const int64_t *sizes,
                const int64_t *strides, void *workspace) {
  void *x = data[0], *y = data[1], *weight = data[2];
  uint32_t xStart = DISTANCE(x) / 4, yStart = DISTANCE(y) / 4;
  uint32_t stride = strides[0];
  uint64_t unused = 0;
  void *arguments[MANY] = {&x,      &y,      &weight, &workspace,
                           &xStart, &yStart, &stride};
  for (int i = FEW; i < MANY; ++i)
    arguments[i] = &unused;
  LAUNCH(call, 0, sizes[0], 1, 1, arguments);
}

#define KERNEL(threads, count, bytes)                                          \
  .kernels = ARRAY(SchedKernel, {.name = "scale",                              \
                                 .block = {threads, 1, 1},                     \
                                 .num_parameters = count,                      \
                                 .parameters = kParameters,                    \
                                 .workgroup_bytes = bytes})
#define SCALE(entry, ...)                                                      \
  DEFINE(entry, 1, 1, TYPES(F32(ANY), F32(ANY)), .plan = plan, .run = run,     \
         .zeroed_bytes = ZEROED_BYTES, .num_constants = 1,                     \
         .constants = ARRAY(SchedConstant, {&kWeight, sizeof kWeight}),        \
         .num_kernels = 1, __VA_ARGS__)
#define REQUIRING(name, ...)                                                   \
  SCALE(name, CODE(kCode), KERNEL(1, FEW, 0),                                  \
        .requirements = &(const SchedRequirements){__VA_ARGS__})

static const SchedFunction *const kFunctions[] = {
    SCALE("scale", CODE(kCode), KERNEL(1, FEW, 0)),
    SCALE("threads", CODE(kCode), KERNEL(1 << 20, FEW, 0)),
    SCALE("memory", CODE(kCode), KERNEL(1, FEW, 1 << 30)),
    REQUIRING("subgroups", .min_subgroup_size = 256),
    REQUIRING("indices", .max_buffer_bytes = 8192),
#ifdef VULKAN
    SCALE("spill", CODE(kSpillCode), KERNEL(1, MANY, 0)),
#else
    SCALE("bad_code", CODE("nonsense"), KERNEL(1, FEW, 0)),
    REQUIRING("extensions", .extensions = "cl_khr_fp64 cl_khr_fp6"),
#endif
};
LIBRARY(kFunctions);
