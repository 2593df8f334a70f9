//===- KhronosDevice.h - Devices with buffers but no addresses --*- C++ -*-===//

#ifndef SCHED_RUNTIME_KHRONOSDEVICE_H
#define SCHED_RUNTIME_KHRONOSDEVICE_H

#include "Device.h"

#include <map>
#include <sstream>

namespace mlir::sched::runtime {

/// A device that can be opened.
struct Adapter {
  std::string description;
  bool isGPU;
  std::function<std::unique_ptr<Device>()> open;
};

std::vector<Adapter> findOpenCLAdapters(bool needsSpirv);
std::vector<Adapter> findVulkanAdapters();

/// A device's name, and its limits under the names of a target's overrides.
inline std::string describeAdapter(const char *name, uint64_t maxThreads,
                                   uint64_t workgroupBytes) {
  std::ostringstream text;
  text << name << ", max-threads=" << maxThreads
       << ", workgroup-bytes=" << workgroupBytes;
  return text.str();
}

/// Gives each buffer a range of made-up addresses.
class KhronosDevice : public Device {
public:
  explicit KhronosDevice(bool isGPU) : isGPU(isGPU) {}

  /// Neither API tells the size of a GPU's last cache. This is above an H100's.
  size_t getBytesToEvict() const override { return isGPU ? 64 << 20 : 0; }

  Location locate(std::byte *address) const override {
    auto number = reinterpret_cast<uintptr_t>(address);
    auto [start, handle] = *std::prev(buffers.upper_bound(number));
    return {handle, number - start};
  }

protected:
  Memory adopt(void *handle, size_t bytes, std::function<void()> destroy) {
    uintptr_t start = nextAddress;
    nextAddress += bytes + 1;
    buffers[start] = handle;
    return {reinterpret_cast<std::byte *>(start),
            [this, start, destroy = std::move(destroy)](std::byte *) {
              buffers.erase(start);
              destroy();
            }};
  }

private:
  bool isGPU;
  std::map<uintptr_t, void *> buffers;
  uintptr_t nextAddress = 1;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_KHRONOSDEVICE_H
