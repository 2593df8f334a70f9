//===- OpenCLDevice.cpp - Memory and time on an OpenCL device -------------===//

#include "KhronosDevice.h"
#include "Loader.h"
#include "OpenCLDriver.h"

#include <array>

namespace mlir::sched::runtime {
namespace opencl {
namespace {

/// Its context and queue end with the process, as the libraries' kernels do.
class OpenCLDevice : public KhronosDevice {
public:
  OpenCLDevice(cl_device_id device, bool isGPU) : KhronosDevice(isGPU) {
    cl_int result;
    context =
        driver.clCreateContext(nullptr, 1, &device, nullptr, nullptr, &result);
    require(check(result, "create an OpenCL context"));
    queue = driver.clCreateCommandQueue(context, device,
                                        CL_QUEUE_PROFILING_ENABLE, &result);
    require(check(result, "create a queue"));
  }
  ~OpenCLDevice() override { driver.clFinish(queue); }

  DLDevice getId() const override { return {kDLOpenCL, 0}; }
  void *getStream() const override { return queue; }

  Memory allocate(size_t bytes) override {
    cl_int result;
    cl_mem buffer =
        driver.clCreateBuffer(context, CL_MEM_READ_WRITE,
                              std::max<size_t>(bytes, 1), nullptr, &result);
    require(check(result, "allocate memory on the device"));
    return adopt(buffer, bytes, [=] { driver.clReleaseMemObject(buffer); });
  }
  void fill(std::byte *to, uint8_t value, size_t bytes) override {
    enqueueFill(to, value, bytes, nullptr);
  }
  void upload(std::byte *to, const std::byte *from, size_t bytes) override {
    auto [buffer, offset] = locate(to);
    if (bytes > 0)
      require(check(driver.clEnqueueWriteBuffer(
                        queue, static_cast<cl_mem>(buffer), CL_TRUE, offset,
                        bytes, from, 0, nullptr, nullptr),
                    "copy to the device"));
  }
  void download(std::byte *to, std::byte *from, size_t bytes) override {
    finish();
    auto [buffer, offset] = locate(from);
    if (bytes > 0)
      require(check(driver.clEnqueueReadBuffer(
                        queue, static_cast<cl_mem>(buffer), CL_TRUE, offset,
                        bytes, to, 0, nullptr, nullptr),
                    "copy from the device"));
  }

  /// Reads the device's clock by two tiny fills, since a marker's times are
  /// not reliable.
  Timer makeTimer(std::function<void()> enqueue) override {
    return [this, enqueue = std::move(enqueue), scratch = allocate(4)] {
      std::array<cl_event, 2> events;
      // The first round keeps the device busy while the second is enqueued.
      for (cl_event &event : events) {
        enqueue();
        enqueueFill(scratch.get(), 0, 4, &event);
      }
      finish();
      cl_ulong start = takeTime(events[0], CL_PROFILING_COMMAND_END);
      return (takeTime(events[1], CL_PROFILING_COMMAND_START) - start) / 1e3;
    };
  }

private:
  void enqueueFill(std::byte *to, uint8_t value, size_t bytes,
                   cl_event *event) {
    auto [buffer, offset] = locate(to);
    if (bytes > 0)
      require(check(driver.clEnqueueFillBuffer(
                        queue, static_cast<cl_mem>(buffer), &value,
                        sizeof value, offset, bytes, 0, nullptr, event),
                    "fill memory"));
  }
  void finish() {
    require(check(driver.clFinish(queue), "finish the work on the device"));
  }
  static cl_ulong takeTime(cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds;
    cl_int result = driver.clGetEventProfilingInfo(
        event, moment, sizeof nanoseconds, &nanoseconds, nullptr);
    driver.clReleaseEvent(event);
    require(check(result, "read an event"));
    return nanoseconds;
  }

  cl_context context;
  cl_command_queue queue;
};

} // namespace

/// The list that `query(room, items, &count)` gives. None is an error to it.
template <typename Item, typename Query>
static std::vector<Item> enumerate(Query query) {
  cl_uint count = 0;
  if (query(0, nullptr, &count) != CL_SUCCESS)
    return {};
  std::vector<Item> items(count);
  query(count, items.data(), nullptr);
  return items;
}

} // namespace opencl

std::vector<Adapter> findOpenCLAdapters(bool needsSpirv) {
  using namespace opencl;
  require(openDriver());
  std::vector<Adapter> adapters;
  for (cl_platform_id platform :
       enumerate<cl_platform_id>(driver.clGetPlatformIDs)) {
    for (cl_device_id device : enumerate<cl_device_id>(
             [&](cl_uint room, cl_device_id *items, cl_uint *count) {
               return driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room,
                                            items, count);
             })) {
      if (needsSpirv && !takesSpirv(device))
        continue;
      // A simulator claims to be of every type.
      auto type = getInfo<cl_device_type>(device, CL_DEVICE_TYPE);
      bool isGPU = (type & CL_DEVICE_TYPE_GPU) && !(type & CL_DEVICE_TYPE_CPU);
      adapters.push_back(
          {describeAdapter(
               getInfo<Name>(device, CL_DEVICE_NAME).chars,
               getInfo<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
               getInfo<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)),
           isGPU,
           [=] { return std::make_unique<OpenCLDevice>(device, isGPU); }});
    }
  }
  return adapters;
}

} // namespace mlir::sched::runtime
