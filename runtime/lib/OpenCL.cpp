//===- OpenCL.cpp - Building and launching OpenCL C and SPIR-V ------------===//

#include "Instances.h"
#include "Khronos.h"
#include "OpenCLDriver.h"

#include <algorithm>
#include <cinttypes>
#include <cstring>

namespace mlir::sched::runtime::opencl {
namespace {

/// A program on one device of one context.
struct Instance {
  void unload(const SchedProgram &program) const {
    for (int64_t i = 0; kernels && i < program.num_kernels; ++i)
      if (kernels[i])
        driver.clReleaseKernel(kernels[i]);
    for (int64_t i = 0; constants && i < program.num_constants; ++i)
      if (constants[i])
        driver.clReleaseMemObject(constants[i]);
    if (module)
      driver.clReleaseProgram(module);
    free(static_cast<void *>(kernels));
    free(static_cast<void *>(constants));
  }

  cl_program module;
  cl_kernel *kernels;
  cl_mem *constants;
  /// A kernel object holds its arguments until it is enqueued.
  pthread_mutex_t launching = PTHREAD_MUTEX_INITIALIZER;
};

/// The caller's queue.
struct Queue {
  SchedStatus open(void *stream);
  /// What is loaded keeps the context alive, so no other takes its address.
  Instances<Instance> getInstances(const SchedProgram &program) const {
    return {program, reinterpret_cast<uint64_t>(context),
            reinterpret_cast<uint64_t>(device)};
  }

  cl_command_queue handle;
  cl_context context;
  cl_device_id device;
};

struct Call {
  const SchedProgram &program;
  const Arguments &arguments;
  const Queue &queue;
  Instance &instance;
  SchedStatus status;
};

/// A string of any length, which `query(bytes, data, &bytes)` gives.
class QueriedText {
public:
  template <typename Query>
  explicit QueriedText(Query query) {
    size_t bytes = 0;
    query(0, nullptr, &bytes);
    if ((text = allocate<char>(bytes)))
      query(bytes, text, nullptr);
  }
  QueriedText(const QueriedText &) = delete;
  QueriedText &operator=(const QueriedText &) = delete;
  ~QueriedText() { free(text); }

  const char *get() const { return text ? text : ""; }

private:
  char *text;
};

} // namespace

SchedStatus Queue::open(void *stream) {
  SCHED_TRY(openDriver());
  if (!(handle = static_cast<cl_command_queue>(stream)))
    return failure(SCHED_INVALID_ARGUMENT,
                   "the stream must be a cl_command_queue, but is null");
  auto read = [&]<typename T>(cl_command_queue_info name, T &value) {
    return check(driver.clGetCommandQueueInfo(handle, name, sizeof(T),
                                              static_cast<void *>(&value),
                                              nullptr),
                 "query the queue");
  };
  cl_command_queue_properties properties;
  SCHED_TRY(read(CL_QUEUE_CONTEXT, context));
  SCHED_TRY(read(CL_QUEUE_DEVICE, device));
  SCHED_TRY(read(CL_QUEUE_PROPERTIES, properties));
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
    return failure(SCHED_INVALID_ARGUMENT, "the queue must be in order");
  return kSuccess;
}

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

/// Moves `text` past its next word, and returns that. It is empty at the end.
static Text takeWord(const char *&text) {
  text += strspn(text, " ");
  int length = strcspn(text, " ");
  Text word;
  word.append("%.*s", length, text);
  text += length;
  return word;
}

static bool hasExtension(cl_device_id device, const char *name) {
  QueriedText extensions([&](auto... rest) {
    driver.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, rest...);
  });
  for (const char *listed = extensions.get(); *listed;)
    if (strcmp(takeWord(listed).chars, name) == 0)
      return true;
  return false;
}

static SchedStatus checkDevice(const DeviceCheck &check, cl_device_id device) {
  if (check.function.program->code_bytes > 0)
    SCHED_TRY(check.require(takesSpirv(device),
                            "a driver that takes SPIR-V; compile for opencl"));
  const char *needed = getRequirements(*check.function.program).extensions;
  while (needed && needed[strspn(needed, " ")]) {
    Text name = takeWord(needed);
    SCHED_TRY(check.require(hasExtension(device, name.chars), name.chars));
  }
  struct Sizes {
    uint64_t sizes[8];
  };
  return check.requireWorkgroups(
      getInfo<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      getInfo<Sizes>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES).sizes,
      getInfo<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE));
}

/// The driver picks a width for each kernel.
static SchedStatus checkSubgroups(const DeviceCheck &check, cl_device_id device,
                                  const SchedKernel &kernel, cl_kernel handle) {
  const SchedRequirements &required = getRequirements(*check.function.program);
  if (required.min_subgroup_size == 0 && required.max_subgroup_size == 0)
    return kSuccess;
  // NVIDIA has warps, but not the subgroups of OpenCL.
  if (auto warp = getInfo<cl_uint>(device, CL_DEVICE_WARP_SIZE_NV))
    return check.requireSubgroups(warp);

  // The loader offers both functions, whether or not the driver has them.
  decltype(driver.clGetKernelSubGroupInfo) query = nullptr;
  if (getInfo<cl_uint>(device, CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0)
    query = driver.clGetKernelSubGroupInfo;
  else if (hasExtension(device, "cl_khr_subgroups"))
    query = reinterpret_cast<decltype(query)>(
        driver.clGetExtensionFunctionAddressForPlatform(
            getInfo<cl_platform_id>(device, CL_DEVICE_PLATFORM),
            "clGetKernelSubGroupInfoKHR"));
  size_t block[3], width = 0;
  std::copy_n(kernel.block, 3, block);
  SCHED_TRY(check.require(
      query && query(handle, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                     sizeof block, block, sizeof width, &width,
                     nullptr) == CL_SUCCESS,
      "subgroups"));
  // A workgroup that is one short subgroup has no use for a wider one.
  int64_t size = width;
  return check.requireSubgroups(size == countThreads(kernel)
                                    ? std::max(size, required.min_subgroup_size)
                                    : size);
}

static SchedStatus build(const SchedProgram &program, const Queue &queue,
                         cl_program &module) {
  const char *code = program.code;
  cl_int result;
  module = program.code_bytes > 0
               ? driver.clCreateProgramWithIL(queue.context, code,
                                              program.code_bytes, &result)
               : driver.clCreateProgramWithSource(queue.context, 1, &code,
                                                  nullptr, &result);
  SCHED_TRY(check(result, "load the kernels"));
  result = driver.clBuildProgram(module, 1, &queue.device,
                                 getRequirements(program).build_options,
                                 nullptr, nullptr);
  if (result == CL_SUCCESS)
    return kSuccess;
  QueriedText log([&](auto... rest) {
    driver.clGetProgramBuildInfo(module, queue.device, CL_PROGRAM_BUILD_LOG,
                                 rest...);
  });
  return describeError(result, "build the kernels", log.get());
}

static SchedStatus load(const SchedFunction &function, const Queue &queue,
                        Instance &instance) {
  const SchedProgram &program = *function.program;
  auto name = getInfo<Name>(queue.device, CL_DEVICE_NAME);
  DeviceCheck deviceCheck = {function, name.chars};
  SCHED_TRY(checkDevice(deviceCheck, queue.device));
  instance.kernels = allocate<cl_kernel>(program.num_kernels);
  instance.constants = allocate<cl_mem>(program.num_constants);
  SCHED_TRY(checkAllocated(instance.kernels && instance.constants));

  if (program.num_kernels > 0)
    SCHED_TRY(build(program, queue, instance.module));
  cl_int result;
  for (int64_t i = 0; i < program.num_kernels; ++i) {
    const SchedKernel &kernel = program.kernels[i];
    instance.kernels[i] =
        driver.clCreateKernel(instance.module, kernel.name, &result);
    SCHED_TRY(check(result, "find a kernel"));
    SCHED_TRY(
        checkSubgroups(deviceCheck, queue.device, kernel, instance.kernels[i]));
  }
  for (int64_t i = 0; i < program.num_constants; ++i) {
    auto [data, bytes] = program.constants[i];
    if (bytes == 0)
      continue;
    instance.constants[i] = driver.clCreateBuffer(
        queue.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes,
        const_cast<void *>(data), &result);
    SCHED_TRY(check(result, "copy constants to the device"));
  }
  return kSuccess;
}

static SchedStatus activate(const SchedFunction &function, void *stream,
                            Queue &queue, Instance *&instance) {
  SCHED_TRY(queue.open(stream));
  return queue.getInstances(*function.program)
      .get(instance,
           [&](Instance &fresh) { return load(function, queue, fresh); });
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

static SchedStatus prepare(const SchedFunction &function, int32_t, void *stream,
                           void *workspace) {
  Queue queue;
  Instance *instance;
  SCHED_TRY(activate(function, stream, queue, instance));
  int64_t bytes = function.program->zeroed_bytes;
  if (bytes == 0)
    return kSuccess;
  const cl_uchar zero = 0;
  return check(driver.clEnqueueFillBuffer(
                   queue.handle, static_cast<cl_mem>(workspace), &zero,
                   sizeof zero, 0, bytes, 0, nullptr, nullptr),
               "clear the workspace");
}

static SchedStatus checkInBuffer(const SchedFunction &function,
                                 const Arguments &arguments, int64_t index) {
  const Span &span = arguments.spans[index];
  if (span.begin == span.end)
    return kSuccess;
  size_t bytes;
  SCHED_TRY(check(driver.clGetMemObjectInfo(static_cast<cl_mem>(span.buffer),
                                            CL_MEM_SIZE, sizeof bytes, &bytes,
                                            nullptr),
                  "query a buffer"));
  if (span.end <= bytes)
    return kSuccess;
  return failure(SCHED_INVALID_ARGUMENT,
                 "%s ends at byte %" PRIuPTR " of a buffer that has %zu",
                 describeSpan(function, index).chars, span.end, bytes);
}

static SchedStatus run(const SchedFunction &function, Arguments &arguments) {
  const SchedProgram &program = *function.program;
  Queue queue;
  Instance *instance;
  SCHED_TRY(activate(function, arguments.stream, queue, instance));
  for (int64_t i = 0; i < countTensors(function); ++i)
    SCHED_TRY(checkInBuffer(function, arguments, i));
  SCHED_TRY(checkInBuffer(function, arguments, kWorkspaceSpan));
  for (int64_t i = 0; i < program.num_constants; ++i)
    arguments.spans[countTensors(function) + i] = {
        0, static_cast<uintptr_t>(program.constants[i].bytes),
        instance->constants[i]};

  Call call = {program, arguments, queue, *instance, kSuccess};
  // A kernel gets each buffer whole.
  SCHED_TRY(runOnStandIns(function, arguments,
                          reinterpret_cast<SchedCall *>(&call),
                          /*alignment=*/UINT64_MAX, /*maxBytes=*/UINT64_MAX));
  return call.status;
}

static SchedStatus release(const SchedFunction &function, void *stream) {
  Queue queue;
  SCHED_TRY(queue.open(stream));
  queue.getInstances(*function.program).release();
  return kSuccess;
}

static SchedStatus launch(const Call &call, int64_t index,
                          const int64_t grid[3], void **arguments) {
  const SchedKernel &kernel = call.program.kernels[index];
  cl_kernel handle = call.instance.kernels[index];
  Lock lock(call.instance.launching);
  for (int64_t i = 0; i < kernel.num_parameters; ++i) {
    size_t bytes = kernel.parameters[i];
    const void *value = arguments[i];
    Span span;
    if (bytes == SCHED_BUFFER_PARAMETER) {
      span = resolveStandIn(call.arguments, value);
      value = static_cast<const void *>(&span.buffer);
      bytes = sizeof span.buffer;
    }
    SCHED_TRY(check(driver.clSetKernelArg(handle, i, bytes, value),
                    "pass an argument to a kernel"));
  }

  size_t block[3], threads[3];
  for (int dim = 0; dim < 3; ++dim) {
    block[dim] = kernel.block[dim];
    threads[dim] = block[dim] * grid[dim];
  }
  cl_int result =
      driver.clEnqueueNDRangeKernel(call.queue.handle, handle, 3, nullptr,
                                    threads, block, 0, nullptr, nullptr);
  if (result == CL_SUCCESS)
    return kSuccess;

  // A kernel's registers can lower its limit below the device's. Some drivers
  // launch past the limit that they report, so only a failure consults it.
  Text detail;
  size_t limit = SIZE_MAX;
  driver.clGetKernelWorkGroupInfo(handle, call.queue.device,
                                  CL_KERNEL_WORK_GROUP_SIZE, sizeof limit,
                                  &limit, nullptr);
  if (static_cast<size_t>(countThreads(kernel)) > limit)
    detail.append("The device gives this kernel %zu threads, not %" PRId64
                  "; compile with a lower max-threads.",
                  limit, countThreads(kernel));
  return describeError(result, describeLaunch(kernel, grid).chars,
                       detail.chars);
}

} // namespace mlir::sched::runtime::opencl

using namespace mlir::sched::runtime;

void sched_rt_opencl_launch(SchedCall *handle, int64_t index, int64_t gridX,
                            int64_t gridY, int64_t gridZ, void **arguments) {
  auto &call = *reinterpret_cast<opencl::Call *>(handle);
  const int64_t grid[] = {gridX, gridY, gridZ};
  if (call.status.code == SCHED_OK && !isEmpty(grid))
    call.status = opencl::launch(call, index, grid, arguments);
}

const SchedLauncher sched_rt_opencl = {.memory = kDLOpenCL,
                                       .sharedMemory = kDLOpenCL,
                                       .checkHost = nullptr,
                                       .prepare = opencl::prepare,
                                       .run = opencl::run,
                                       .release = opencl::release};
