//===- Harness.h - Running hand-written kernels on the model ----*- C++ -*-===//

#ifndef SCHED_TEST_ASCEND_HARNESS_H
#define SCHED_TEST_ASCEND_HARNESS_H

#include "kernel_operator.h"
#include "sched/Program.h"

#include <stdio.h>

using namespace AscendC;

/// The bytes of the input, of the result and of the workspace.
constexpr int64_t kTensorBytes = 4096;

template <typename T>
GlobalTensor<T> viewGlobal(void *address) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(static_cast<T *>(address));
  return tensor;
}

template <typename T = float>
LocalTensor<T> makeLocal(uint32_t bytes = 1024) {
  TBuf<> buffer;
  GetTPipePtr()->InitBuffer(buffer, bytes);
  return buffer.Get<T>();
}

template <typename T>
void load(LocalTensor<T> to, GlobalTensor<T> from, uint32_t count) {
  DataCopyPad(to, from, {1, count * uint32_t(sizeof(T)), 0, 0, 0}, {});
}

template <typename T>
void store(GlobalTensor<T> to, LocalTensor<T> from, uint32_t count) {
  DataCopyPad(to, from, {1, count * uint32_t(sizeof(T)), 0, 0, 0});
}

template <HardEvent event>
void synchronize() {
  SetFlag<event>(EVENT_ID0);
  WaitFlag<event>(EVENT_ID0);
}

/// A kernel, and the arguments that it sees.
struct Test {
  const char *name;
  void (*kernel)(const Test &test);
  int64_t cores = 1, launches = 1;

  GlobalTensor<float> x = {}, y = {}, workspace = {};
  int64_t launch = 0;
};

/// Calls a function of one input and one result, and prints how that ended.
inline void runTest(Test test, void *input, void *result) {
  static Test *current;
  current = &test;
  SchedProgram program = {};
  program.launcher = &sched_rt_ascend;
  program.plan = [](const int64_t *, int64_t *resultSizes,
                    int64_t *workspaceBytes) -> const char * {
    *resultSizes = *workspaceBytes = kTensorBytes;
    return nullptr;
  };
  program.run = [](SchedCall *call, void *const *data, const int64_t *,
                   const int64_t *, void *workspace) {
    Test &test = *current;
    test.x = viewGlobal<float>(data[0]);
    test.y = viewGlobal<float>(data[1]);
    test.workspace = viewGlobal<float>(workspace);
    for (; test.launch < test.launches; ++test.launch)
      sched_rt_ascend_launch(
          call, [](void *, int64_t, int64_t) { current->kernel(*current); },
          nullptr, test.cores);
  };

  int64_t size = kTensorBytes;
  SchedTensorType type = {SCHED_UNSIGNED, 8, 1, &size};
  const SchedTensorType *types[] = {&type, &type};
  SchedFunction function = {"f", "ascend", 1, 1, types, &program};
  DLTensor x = {input, {kDLCPU, 0}, 1, {kDLUInt, 8, 1}, &size, nullptr, 0};
  DLTensor y = x;
  y.data = result;
  const DLTensor *tensors[] = {&x, &y};
  alignas(64) static char workspace[kTensorBytes];
  SchedStatus status =
      sched_rt_call(&function, tensors, nullptr, workspace, kTensorBytes);
  printf("%s: %s\n", test.name,
         status.code == SCHED_OK             ? "passed"
         : status.code == SCHED_DEVICE_ERROR ? status.message
                                             : "bad call");
}

void runCosts();
void runExamples();
void runRules();

#endif // SCHED_TEST_ASCEND_HARNESS_H
