// Stands in for the launcher, to see what the host code of cuda.mlir hands it.

#include "sched/Program.h"

#include <assert.h>
#include <string.h>

extern const SchedLibrary sched_library;
const struct SchedLauncher {
  int unused;
} sched_rt_cuda;

static float x, y, factor;
static int launches;

void sched_rt_cuda_launch(SchedCall *call, int64_t kernel, int64_t gridX,
                          int64_t gridY, int64_t gridZ, void **arguments) {
  assert(call == (SchedCall *)&launches);
  assert(kernel == 0 && gridX == 3 && gridY == 1 && gridZ == 1);
  // In the order in which the kernel first uses them.
  assert(*(float **)arguments[0] == &factor);
  assert(*(int64_t *)arguments[1] == 130);
  assert(*(float **)arguments[2] == &x);
  assert(*(int64_t *)arguments[4] == 7);
  assert(*(float **)arguments[5] == &y);
  ++launches;
}

int main(void) {
  const SchedFunction *function = sched_library.functions[0];
  const SchedProgram *program = function->program;
  assert(!strcmp(function->target, "cuda") &&
         program->launcher == &sched_rt_cuda);
  assert(program->num_constants == 1 && program->constants->bytes == 4);
  assert(*(const float *)program->constants->data == 3);
  const SchedKernel *kernel = program->kernels;
  assert(program->num_kernels == 1 && strstr(program->code, kernel->name));
  assert(kernel->block[0] == 64 && kernel->block[1] == 1 &&
         kernel->cluster[0] == 1);
  assert(kernel->dynamic_shared_bytes == 65536);
  assert(kernel->starts_early && strstr(program->code, "griddepcontrol.wait"));

  void *data[] = {&x, &y, &factor};
  int64_t strides[] = {7, 1};
  program->run((SchedCall *)&launches, data, (int64_t[]){0, 0}, strides, NULL);
  assert(launches == 0);
  program->run((SchedCall *)&launches, data, (int64_t[]){130, 130}, strides,
               NULL);
  assert(launches == 1);
  return 0;
}
