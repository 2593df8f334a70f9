// Calls the functions of cpu.mlir through the generated header.

#include "k.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

extern const SchedLibrary sched_library;

static DLTensor tensor(void *data, uint8_t code, uint8_t bits, int rank,
                       int64_t *shape, int64_t *strides) {
  return (DLTensor){data,  {kDLCPU, 0}, rank, {code, bits, 1},
                    shape, strides,     0};
}

static void checkRowSums(int64_t rows, int64_t columns, int64_t step) {
  int64_t shape[] = {rows, columns};
  int64_t strides[] = {columns * step + 3, step};
  float *data = malloc(sizeof(float) * (rows * strides[0] + 1));
  float *biases = malloc(sizeof(float) * (rows + 1));
  float *sums = malloc(sizeof(float) * (rows + 1));
  for (int64_t i = 0; i <= rows * strides[0]; ++i)
    data[i] = (float)(i % 17);
  for (int64_t i = 0; i < rows; ++i)
    biases[i] = (float)i;
  DLTensor x = tensor(data, kDLFloat, 32, 2, shape, strides);
  x.byte_offset = sizeof(float);
  DLTensor bias = tensor(biases, kDLFloat, 32, 1, shape, NULL);

  int64_t resultShape[2];
  assert(row_sums_result_shapes(&x, &bias, resultShape).code == SCHED_OK);
  assert(resultShape[0] == rows && resultShape[1] == 1);
  size_t bytes = 0;
  assert(row_sums_workspace_size(&x, &bias, &bytes).code == SCHED_OK);
  assert(bytes == (size_t)(rows + 15) / 16 * 64);
  void *workspace = aligned_alloc(SCHED_WORKSPACE_ALIGNMENT, bytes);
  assert(row_sums_prepare(0, NULL, workspace, bytes).code == SCHED_OK);
  DLTensor result = tensor(sums, kDLFloat, 32, 2, resultShape, NULL);
  assert(row_sums(&x, &bias, &result, NULL, workspace, bytes).code == SCHED_OK);
  for (int64_t i = 0; i < rows; ++i) {
    float expected = (float)(i + 100 * (i % 3 + 1));
    for (int64_t j = 0; j < columns; ++j)
      expected += data[1 + i * strides[0] + j * step];
    assert(sums[i] == expected);
  }

  int64_t longer = rows + 1;
  bias.shape = &longer;
  SchedStatus status = row_sums(&x, &bias, &result, NULL, workspace, bytes);
  assert(status.code == SCHED_INVALID_ARGUMENT);
  assert(strstr(status.message, "bias needs one element for each row"));
  free(workspace);
  free(sums);
  free(biases);
  free(data);
}

static void checkOversizedWorkspaceIsRefused(void) {
  int64_t shape[] = {INT64_C(1) << 58, 0};
  DLTensor x = tensor(NULL, kDLFloat, 32, 2, shape, NULL);
  DLTensor bias = tensor(NULL, kDLFloat, 32, 1, shape, NULL);
  size_t bytes = 0;
  assert(row_sums_workspace_size(&x, &bias, &bytes).code ==
         SCHED_INVALID_ARGUMENT);
}

static void checkNarrowTypes(void) {
  int64_t shape[] = {4};
  uint16_t values[] = {0x4380, 0x3f80, 0xff80, 0x0000}; // 256, 1, -inf, 0
  uint16_t sums[4];
  uint8_t flags[4];
  DLTensor x = tensor(values, kDLBfloat, 16, 1, shape, NULL);
  DLTensor first = tensor(sums, kDLBfloat, 16, 1, shape, NULL);
  DLTensor second = tensor(flags, SCHED_DLPACK_BOOL, 8, 1, shape, NULL);
  assert(fn_select(&x, &first, &second, NULL, NULL, 0).code == SCHED_OK);
  assert(!memcmp(sums, (uint16_t[]){0x4380, 0x4040, 0xff80, 0x4000}, 8));
  assert(!memcmp(flags, (uint8_t[]){1, 0, 0, 1}, 4));
}

static void checkLibraryCalls(void) {
  _Alignas(SCHED_WORKSPACE_ALIGNMENT) char workspace[64];
  memset(workspace, 1, sizeof workspace);
  double value = 0.5;
  uint16_t half = 0;
  uint16_t brain = 0;
  DLTensor second = tensor(&brain, kDLBfloat, 16, 0, NULL, NULL);
  DLTensor x = tensor(&value, kDLFloat, 64, 0, NULL, NULL);
  DLTensor result = tensor(&half, kDLFloat, 16, 0, NULL, NULL);
  assert(row_sums_2_prepare(0, NULL, workspace, 64).code == SCHED_OK);
  assert(row_sums_2(&x, &result, &second, NULL, workspace, 64).code ==
         SCHED_OK);
  assert(half == 0x382a);  // 0.5205
  assert(brain == 0x3f05); // 0.5195
}

int main(void) {
  const int64_t sizes[] = {0, 1, 31, 33, 101};
  for (int i = 0; i < 5; ++i)
    for (int j = 0; j < 5; ++j)
      for (int step = 1; step <= 2; ++step)
        checkRowSums(sizes[i], sizes[j], step);
  checkOversizedWorkspaceIsRefused();
  checkNarrowTypes();
  checkLibraryCalls();
  assert(sched_library.num_functions == 3);
  assert(!strcmp(sched_library.functions[2]->name, "row.sums"));
  return 0;
}
