// Calls the kernel that sched-compile builds from ../row_sum.mlir.

#include "libkernels.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 1024, COLUMNS = 2048 };

static void check(SchedStatus status) {
  if (status.code != SCHED_OK) {
    fprintf(stderr, "error: %s\n", status.message);
    exit(EXIT_FAILURE);
  }
}

static DLTensor describe(float *data, int rank, int64_t *shape) {
  return (DLTensor){.data = data,
                    .device = {kDLCPU, 0},
                    .ndim = rank,
                    .dtype = {kDLFloat, 32, 1},
                    .shape = shape};
}

int main(void) {
  static float values[ROWS][COLUMNS], sums[ROWS];
  for (int row = 0; row < ROWS; ++row)
    for (int column = 0; column < COLUMNS; ++column)
      values[row][column] = (float)(row + column % 2);

  int64_t inputShape[] = {ROWS, COLUMNS}, resultShape[1];
  DLTensor input = describe(values[0], 2, inputShape);
  check(row_sum_result_shapes(&input, resultShape));
  DLTensor result = describe(sums, 1, resultShape);

  // A workspace is prepared once, and then serves any number of calls.
  size_t bytes = 0;
  check(row_sum_workspace_size(&input, &bytes));
  void *workspace = aligned_alloc(64, (bytes + 63) / 64 * 64);
  check(row_sum_prepare(/*device_id=*/0, /*stream=*/NULL, workspace, bytes));
  check(row_sum(&input, &result, /*stream=*/NULL, workspace, bytes));
  free(workspace);

  printf("%.0f %.0f ... %.0f\n", sums[0], sums[1], sums[ROWS - 1]);
  return EXIT_SUCCESS;
}
