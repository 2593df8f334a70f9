//===- CpuLibrary.c - What the compiler would emit, by hand ---------------===//
//
// Unless it is built as the reference, two variables make it misbehave. RESULT
// names a file of bytes that replace the first result, and FAULT a mistake of
// sum_rows.
//
//===----------------------------------------------------------------------===//

#include "Tables.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *getSetting(const char *name) {
#ifdef REFERENCE
  return NULL;
#else
  return getenv(name);
#endif
}

static int hasFault(const char *name) {
  const char *fault = getSetting("FAULT");
  return fault && strcmp(fault, name) == 0;
}

static void replaceResult(void *result, size_t bytes) {
  const char *path = getSetting("RESULT");
  if (!path)
    return;
  FILE *file = fopen(path, "rb");
  if (!file || fread(result, 1, bytes, file) != bytes)
    abort();
  fclose(file);
}

#define PLAN(name)                                                             \
  static const char *name(const int64_t *sizes, int64_t *resultSizes,          \
                          int64_t *workspaceBytes)
#define RUN(name)                                                              \
  static void name(SchedCall *call, void *const *data, const int64_t *sizes,   \
                   const int64_t *strides, void *workspace)

// sum_rows keeps a counter of finished rows, then the sums, in its workspace.
enum { COUNTER_BYTES = 64 };

struct Rows {
  const float *input;
  const int64_t *sizes, *strides;
  int64_t *counter;
  float *sums;
};

static void sumRows(void *context, int64_t begin, int64_t end) {
  struct Rows *rows = context;
  for (int64_t i = begin; i < end; ++i) {
    double sum = 0;
    for (int64_t j = 0; j < rows->sizes[1]; ++j)
      sum += rows->input[i * rows->strides[0] + j * rows->strides[1]];
    rows->sums[i] = sum;
  }
  __atomic_fetch_add(rows->counter, end - begin, __ATOMIC_RELAXED);
}

PLAN(planSum) {
  resultSizes[0] = sizes[0];
  *workspaceBytes = COUNTER_BYTES + sizes[0] * sizeof(float);
  return NULL;
}

RUN(runSum) {
  float *result = data[1], *sums = (float *)((char *)workspace + COUNTER_BYTES);
  struct Rows rows = {data[0], sizes, strides, workspace, sums};
  sched_rt_parallel_for(sumRows, &rows, sizes[0]);
  if (*rows.counter == sizes[0])
    for (int64_t i = hasFault("unwritten"); i < sizes[0]; ++i)
      result[i] = sums[i];
  *rows.counter = hasFault("counter");
  if (hasFault("overrun"))
    result[sizes[0]] = 0;
  if (hasFault("workspace"))
    ((char *)workspace)[-1] = 0;
  if (hasFault("overread"))
    result[0] += rows.input[sizes[1]];
  replaceResult(result, sizes[0] * sizeof(float));
}

PLAN(planVector) {
  resultSizes[0] = sizes[0];
  return NULL;
}

RUN(runSoftmax) {
  const float *input = data[0];
  float *result = data[1];
  double sum = 0;
  for (int64_t i = 0; i < sizes[0]; ++i)
    sum += exp((double)input[i * strides[0]]);
  for (int64_t i = 0; i < sizes[0]; ++i)
    result[i] = exp((double)input[i * strides[0]]) / sum;
  replaceResult(result, sizes[0] * sizeof(float));
}

// weigh returns the products of two vectors times a constant, and their count.
static const float kWeight = 3;

PLAN(planWeigh) {
  resultSizes[0] = sizes[0];
  return sizes[0] == sizes[1] ? NULL : "the lengths differ";
}

RUN(runWeigh) {
  const float *left = data[0], *right = data[1], *weight = data[4];
  for (int64_t i = 0; i < sizes[0]; ++i)
    ((float *)data[2])[i] =
        left[i * strides[0]] * right[i * strides[1]] * *weight;
  *(int64_t *)data[3] = sizes[0];
}

PLAN(planCopy) {
  memcpy(resultSizes, sizes, 3 * sizeof *sizes);
  return NULL;
}

#define COPY(bits)                                                             \
  RUN(runCopy##bits) {                                                         \
    uint##bits##_t *input = data[0], *result = data[1];                        \
    int64_t count = 0;                                                         \
    for (int64_t i = 0; i < sizes[0]; ++i)                                     \
      for (int64_t j = 0; j < sizes[1]; ++j)                                   \
        for (int64_t k = 0; k < sizes[2]; ++k)                                 \
          result[count++] =                                                    \
              input[i * strides[0] + j * strides[1] + k * strides[2]];         \
    replaceResult(result, count * sizeof *result);                             \
  }
COPY(8)
COPY(16)
COPY(32)
COPY(64)

PLAN(planScalar) { return NULL; }
RUN(runNegate) { *(float *)data[1] = -*(float *)data[0]; }

PLAN(planStrides) {
  resultSizes[0] = 3;
  return NULL;
}
RUN(runStrides) { memcpy(data[1], strides, 3 * sizeof *strides); }

#define COPY_FUNCTION(name, kind, bits)                                        \
  FUNCTION(cpu, "copy_" name, 1, 1,                                            \
           TYPES(TENSOR(kind, bits, ANY, ANY, ANY),                            \
                 TENSOR(kind, bits, ANY, ANY, ANY)),                           \
           .plan = planCopy, .run = runCopy##bits)
#define NEGATE_FUNCTION(name, features)                                        \
  FUNCTION(cpu, name, 1, 1,                                                    \
           TYPES(SCALAR(SCHED_FLOAT, 32), SCALAR(SCHED_FLOAT, 32)),            \
           .plan = planScalar, .run = runNegate, .cpu_features = features)

static const SchedFunction *const kFunctions[] = {
    FUNCTION(cpu, "sum_rows", 1, 1, TYPES(F32(ANY, ANY), F32(ANY)),
             .plan = planSum, .run = runSum, .zeroed_bytes = COUNTER_BYTES),
    FUNCTION(cpu, "softmax", 1, 1, TYPES(F32(ANY), F32(ANY)),
             .plan = planVector, .run = runSoftmax),
    FUNCTION(cpu, "weigh", 2, 2,
             TYPES(F32(ANY), F32(ANY), F32(ANY), SCALAR(SCHED_SIGNLESS, 64)),
             .plan = planWeigh, .run = runWeigh, .num_constants = 1,
             .constants = ARRAY(SchedConstant, {&kWeight, sizeof kWeight})),
    FUNCTION(cpu, "strides", 1, 1,
             TYPES(F32(ANY, ANY, ANY), TENSOR(SCHED_SIGNED, 64, 3)),
             .plan = planStrides, .run = runStrides),
    NEGATE_FUNCTION("negate", "+unheard-of,-xop,-avx512f"),
    // No processor has all of these.
    NEGATE_FUNCTION("future", "+xop,+avx512f"),
    COPY_FUNCTION("i1", SCHED_BOOL, 8),
    COPY_FUNCTION("i8", SCHED_SIGNLESS, 8),
    COPY_FUNCTION("ui8", SCHED_UNSIGNED, 8),
    COPY_FUNCTION("i32", SCHED_SIGNLESS, 32),
    COPY_FUNCTION("f16", SCHED_FLOAT, 16),
    COPY_FUNCTION("bf16", SCHED_BFLOAT, 16),
    COPY_FUNCTION("f32", SCHED_FLOAT, 32),
    COPY_FUNCTION("f64", SCHED_FLOAT, 64),
};
LIBRARY(kFunctions);
