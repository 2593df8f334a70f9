//===- Device.cpp - Memory and time on a target ---------------------------===//

#include "Device.h"
#include "CudaDriver.h"
#include "KhronosDevice.h"
#include "Loader.h"

#include <algorithm>
#include <chrono>

namespace mlir::sched::runtime {
namespace {

class CpuDevice : public Device {
public:
  DLDevice getId() const override { return {kDLCPU, 0}; }
  void *getStream() const override { return nullptr; }
  /// On a CPU, inputs usually come from the cache, so a benchmark's do too.
  size_t getBytesToEvict() const override { return 0; }

  Memory allocate(size_t bytes) override {
    constexpr std::align_val_t alignment{kAlignment};
    return {static_cast<std::byte *>(operator new(bytes, alignment)),
            [](std::byte *data) { operator delete(data, alignment); }};
  }
  void fill(std::byte *to, uint8_t value, size_t bytes) override {
    std::fill_n(to, bytes, std::byte{value});
  }
  void upload(std::byte *to, const std::byte *from, size_t bytes) override {
    std::copy_n(from, bytes, to);
  }
  void download(std::byte *to, std::byte *from, size_t bytes) override {
    std::copy_n(from, bytes, to);
  }

  Timer makeTimer(std::function<void()> enqueue) override {
    return [enqueue = std::move(enqueue)] {
      auto start = std::chrono::steady_clock::now();
      enqueue();
      auto elapsed = std::chrono::steady_clock::now() - start;
      return std::chrono::duration<double, std::micro>(elapsed).count();
    };
  }
};

using cuda::driver;

/// Its stream, events and graphs end with the context.
class CudaDevice : public Device {
public:
  CudaDevice() {
    require(scope.enter(0));
    check(driver.cuStreamCreate(&stream, cuda::kStreamNonBlocking),
          "create a stream");
  }

  DLDevice getId() const override { return {kDLCUDA, 0}; }
  void *getStream() const override { return stream; }
  size_t getBytesToEvict() const override {
    int bytes;
    check(driver.cuDeviceGetAttribute(&bytes, cuda::kDeviceL2CacheBytes,
                                      scope.getDevice()),
          "get the size of the L2 cache");
    return bytes;
  }

  Memory allocate(size_t bytes) override {
    void *data;
    check(driver.cuMemAlloc(&data, bytes), "allocate memory on the GPU");
    return {static_cast<std::byte *>(data), driver.cuMemFree};
  }
  void fill(std::byte *to, uint8_t value, size_t bytes) override {
    check(driver.cuMemsetD8Async(to, value, bytes, stream), "fill memory");
  }
  // From pageable memory, the driver has taken its copy when it returns.
  void upload(std::byte *to, const std::byte *from, size_t bytes) override {
    check(driver.cuMemcpyHtoDAsync(to, from, bytes, stream), "copy to the GPU");
  }
  void download(std::byte *to, std::byte *from, size_t bytes) override {
    synchronize();
    check(driver.cuMemcpyDtoHAsync(to, from, bytes, stream),
          "copy from the GPU");
    synchronize();
  }

  /// Replays a graph between two events, which leaves the host's time out.
  Timer makeTimer(std::function<void()> enqueue) override {
    void *graph, *executable, *start, *stop;
    check(driver.cuStreamBeginCapture(stream, cuda::kCaptureModeGlobal),
          "capture a graph");
    enqueue();
    check(driver.cuStreamEndCapture(stream, &graph), "capture a graph");
    check(driver.cuGraphInstantiateWithFlags(&executable, graph, 0),
          "instantiate a graph");
    check(driver.cuEventCreate(&start, 0), "create an event");
    check(driver.cuEventCreate(&stop, 0), "create an event");
    return [=, this] {
      // The first replay keeps the GPU busy while the second is enqueued.
      for (void *event : {start, stop}) {
        check(driver.cuGraphLaunch(executable, stream), "launch a graph");
        check(driver.cuEventRecord(event, stream), "record an event");
      }
      synchronize();
      float milliseconds;
      check(driver.cuEventElapsedTime(&milliseconds, start, stop),
            "read an event");
      return milliseconds * 1e3;
    };
  }

private:
  static void check(int result, const char *action) {
    require(cuda::check(result, action));
  }
  void synchronize() {
    check(driver.cuStreamSynchronize(stream), "finish the work on the GPU");
  }

  cuda::ContextScope scope;
  void *stream;
};

} // namespace

bool Device::hasChoice(std::string_view target) {
  return target == "vulkan" || target == "opencl" || target == "opencl-spirv";
}

static std::vector<Adapter> findAdapters(std::string_view target) {
  if (!Device::hasChoice(target))
    fail("only opencl, opencl-spirv and vulkan have a choice of devices, not '",
         target, "'");
  std::vector<Adapter> adapters =
      target == "vulkan" ? findVulkanAdapters()
                         : findOpenCLAdapters(target == "opencl-spirv");
  std::vector<Adapter> sorted;
  for (bool isGPU : {true, false})
    for (const Adapter &adapter : adapters)
      if (adapter.isGPU == isGPU)
        sorted.push_back(adapter);
  return sorted;
}

static std::vector<std::string> describe(const std::vector<Adapter> &adapters) {
  std::vector<std::string> lines;
  lines.reserve(adapters.size());
  for (const Adapter &adapter : adapters)
    lines.push_back(std::to_string(lines.size()) + ": " + adapter.description);
  return lines;
}

std::vector<std::string> Device::list(std::string_view target) {
  return describe(findAdapters(target));
}

static std::unique_ptr<Device> choose(std::string_view target,
                                      const std::string &choice) {
  std::vector<Adapter> adapters = findAdapters(target);
  if (adapters.empty())
    throw Error(SCHED_UNAVAILABLE,
                "no device was found for the target " + std::string(target));
  bool isNumber = choice.find_first_not_of("0123456789") == std::string::npos;
  for (size_t i = 0; i < adapters.size(); ++i)
    if (choice.empty() ||
        (isNumber ? choice == std::to_string(i)
                  : adapters[i].description.find(choice) != std::string::npos))
      return adapters[i].open();
  std::string lines;
  for (const std::string &line : describe(adapters))
    lines += "\n" + line;
  fail("there is no device '", choice, "'; those for ", target, " are:", lines);
}

std::unique_ptr<Device> Device::open(std::string_view target,
                                     const std::string &choice) {
  if (hasChoice(target) || !choice.empty())
    return choose(target, choice);
  if (target == "cpu" || target == "ascend")
    return std::make_unique<CpuDevice>();
  if (target == "cuda")
    return std::make_unique<CudaDevice>();
  fail("this sched-run cannot run a library for the target '", target, "'");
}

} // namespace mlir::sched::runtime
