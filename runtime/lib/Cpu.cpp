//===- Cpu.cpp - Running programs on OpenMP threads -----------------------===//

#include "CpuFeatures.h"
#include "Launcher.h"
#include "SharedObject.h"

#include <algorithm>
#include <cstring>
#include <pthread.h>

using namespace mlir::sched::runtime;

/// GCC's OpenMP. PyTorch loads it under the same name, so the two share one
/// pool of threads instead of spinning against each other.
static constinit struct {
  SharedObject library;
  void (*parallel)(void (*body)(void *), void *data, unsigned threads,
                   unsigned flags);
  int (*getMaxThreads)();
  int (*getNumThreads)();
  int (*getThreadNum)();
} openMP = {};

static void loadOpenMP() {
  openMP.library.open("libgomp.so.1");
  openMP.library.bind(openMP.parallel, "GOMP_parallel");
  openMP.library.bind(openMP.getMaxThreads, "omp_get_max_threads");
  openMP.library.bind(openMP.getNumThreads, "omp_get_num_threads");
  openMP.library.bind(openMP.getThreadNum, "omp_get_thread_num");
}

/// Streaming stores are ordered by nothing less than a full fence.
static void finishStores() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

void sched_rt_parallel_for(SchedTaskFn *body, void *context, int64_t tasks) {
  if (tasks <= 0)
    return;
  if (tasks == 1 || openMP.getMaxThreads() == 1)
    return body(context, 0, tasks);

  struct Loop {
    SchedTaskFn *body;
    void *context;
    int64_t tasks;
  } loop = {body, context, tasks};
  auto runShare = [](void *data) {
    auto [body, context, tasks] = *static_cast<Loop *>(data);
    int64_t threads = openMP.getNumThreads(), thread = openMP.getThreadNum();
    int64_t share = tasks / threads, rest = tasks % threads;
    int64_t begin = thread * share + std::min(thread, rest);
    int64_t end = begin + share + (thread < rest);
    if (begin < end)
      body(context, begin, end);
    finishStores();
  };
  // The whole team even for few tasks: libgomp ends the threads that a smaller
  // team leaves out, and has to start them again for the next one.
  openMP.parallel(runShare, &loop, /*threads=*/0, /*flags=*/0);
}

static SchedStatus checkCpu(const SchedFunction &function) {
  // The state is set once the checks have passed.
  void **state = function.program->state;
  if (__atomic_load_n(state, __ATOMIC_ACQUIRE))
    return kSuccess;

  if (const char *feature =
          findMissingCpuFeature(function.program->cpu_features))
    return failure(SCHED_UNAVAILABLE,
                   "'%s' was compiled for a CPU with %s, which this one lacks; "
                   "compile it again for this CPU",
                   function.name, feature);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, loadOpenMP);
  if (const char *error = openMP.library.getError())
    return failure(SCHED_UNAVAILABLE, "cannot load OpenMP: %s", error);
  __atomic_store_n(state, static_cast<void *>(&openMP), __ATOMIC_RELEASE);
  return kSuccess;
}

static SchedStatus prepareCpu(const SchedFunction &function, int32_t deviceId,
                              void *stream, void *workspace) {
  if (int64_t bytes = function.program->zeroed_bytes)
    memset(workspace, 0, bytes);
  return kSuccess;
}

static SchedStatus runCpu(const SchedFunction &function, Arguments &arguments) {
  const SchedProgram &program = *function.program;
  void **constants = arguments.data + countTensors(function);
  for (int64_t i = 0; i < program.num_constants; ++i)
    constants[i] = const_cast<void *>(program.constants[i].data);
  program.run(nullptr, arguments.data, arguments.sizes, arguments.strides,
              arguments.workspace);
  finishStores();
  return kSuccess;
}

const SchedLauncher sched_rt_cpu = {kDLCPU, kDLCUDAHost, checkCpu, prepareCpu,
                                    runCpu};
