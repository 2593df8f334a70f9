//===- CudaLibrary.c - Hand-written PTX for the launcher ------------------===//
//
// scale computes y[i] = 3 * x[i] + 2 in a way that needs all of the launcher:
// the 3 is a constant, the 2 is the cluster's size plus a word of the zeroed
// workspace, and the value passes through the end of 64 KB of dynamic memory.
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

enum { THREADS = 128, CLUSTER = 2, ZEROED_BYTES = 4 };

static const float kWeight = 3;

static const char kPtx[] =
    ".version 7.8\n"
    ".target sm_90\n"
    ".address_size 64\n"
    ".extern .shared .align 4 .b8 tile[];\n"
    ".visible .entry scale(.param .u64 x, .param .u64 y, .param .u64 weight,\n"
    "    .param .u64 zero, .param .u64 size, .param .u64 stride) {\n"
    "  .reg .pred %p; .reg .b32 %r<4>; .reg .b64 %d<4>; .reg .f32 %f<3>;\n"
    "  mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;\n"
    "  mad.lo.u32 %r0, %r0, %r1, %r2; cvt.u64.u32 %d0, %r0;\n"
    "  ld.param.u64 %d1, [size]; setp.ge.u64 %p, %d0, %d1; @%p ret;\n"
    "  ld.param.u64 %d1, [x]; ld.param.u64 %d2, [stride];\n"
    "  mul.lo.u64 %d2, %d2, %d0; mad.lo.u64 %d1, %d2, 4, %d1;\n"
    "  ld.f32 %f0, [%d1];\n"
    "  mov.u32 %r3, tile; mad.lo.u32 %r3, %r2, 4, %r3;\n"
    "  st.volatile.shared.f32 [%r3+65024], %f0;\n"
    "  ld.volatile.shared.f32 %f0, [%r3+65024];\n"
    "  ld.param.u64 %d1, [weight]; ld.f32 %f1, [%d1];\n"
    "  ld.param.u64 %d1, [zero]; ld.u32 %r0, [%d1];\n"
    "  mov.u32 %r1, %cluster_nctarank; add.u32 %r0, %r0, %r1;\n"
    "  cvt.rn.f32.u32 %f2, %r0; fma.rn.f32 %f0, %f0, %f1, %f2;\n"
    "  ld.param.u64 %d1, [y]; mad.lo.u64 %d1, %d0, 4, %d1;\n"
    "  st.f32 [%d1], %f0;\n"
    "}\n";

static const char *plan(const int64_t *sizes, int64_t *resultSizes,
                        int64_t *workspaceBytes) {
  resultSizes[0] = sizes[0];
  *workspaceBytes = ZEROED_BYTES;
  return NULL;
}

static void run(SchedCall *call, void *const *data, const int64_t *sizes,
                const int64_t *strides, void *workspace) {
  void *x = data[0], *y = data[1], *weight = data[2];
  int64_t size = sizes[0], stride = strides[0];
  void *arguments[] = {&x, &y, &weight, &workspace, &size, &stride};
  int64_t clusters = size / THREADS / CLUSTER + 1;
  sched_rt_cuda_launch(call, 0, clusters * CLUSTER, 1, 1, arguments);
}

#define SCALE(title, ptx, threads, ...)                                        \
  FUNCTION(cuda, title, 1, 1, TYPES(F32(ANY), F32(ANY)), .plan = plan,         \
           .run = run, .zeroed_bytes = ZEROED_BYTES, .num_constants = 1,       \
           .constants = ARRAY(SchedConstant, {&kWeight, sizeof kWeight}),      \
           .code = ptx, .num_kernels = 1,                                      \
           .kernels = ARRAY(SchedKernel, {.name = "scale",                     \
                                          .block = {threads, 1, 1},            \
                                          .cluster = {CLUSTER, 1, 1},          \
                                          .dynamic_shared_bytes = 65536,       \
                                          __VA_ARGS__}))

static const SchedFunction *const kFunctions[] = {
    SCALE("scale", kPtx, THREADS),
    SCALE("bad_ptx", ".version 7.8\n.target sm_90\nnonsense\n", THREADS),
    SCALE("bad_block", kPtx, 2048),
    SCALE("early", kPtx, THREADS, .starts_early = 1),
};
LIBRARY(kFunctions);
