//===- Device.h - Memory and time on a target -------------------*- C++ -*-===//

#ifndef SCHED_RUNTIME_DEVICE_H
#define SCHED_RUNTIME_DEVICE_H

#include "sched/Abi.h"

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace mlir::sched::runtime {

/// A device of a target. Work is ordered on one stream, and only
/// `download` and a timer wait for it.
class Device {
public:
  using Memory = std::shared_ptr<std::byte>;
  /// Does some work, and returns the microseconds that it took.
  using Timer = std::function<double()>;

  /// What `allocate` aligns to, as cudaMalloc does.
  static constexpr size_t kAlignment = 256;

  /// How a call names a place in memory.
  struct Location {
    void *data;
    uint64_t offset;
  };

  /// Whether `target` is one of OpenCL's or Vulkan's.
  static bool hasChoice(std::string_view target);
  /// A line for each device that suits `target`, GPUs first.
  static std::vector<std::string> list(std::string_view target);
  /// `choice` is a number in that list, or part of a line. Empty is the first.
  static std::unique_ptr<Device> open(std::string_view target,
                                      const std::string &choice = "");
  virtual ~Device() = default;

  virtual DLDevice getId() const = 0;
  virtual void *getStream() const = 0;
  /// The size of the cache that a benchmark's inputs must not stay in.
  virtual size_t getBytesToEvict() const = 0;

  virtual Memory allocate(size_t bytes) = 0;
  /// An address stands for itself, unless the device has only buffers.
  virtual Location locate(std::byte *address) const { return {address, 0}; }
  virtual void fill(std::byte *to, uint8_t value, size_t bytes) = 0;
  virtual void upload(std::byte *to, const std::byte *from, size_t bytes) = 0;
  virtual void download(std::byte *to, std::byte *from, size_t bytes) = 0;

  /// A timer for the work that `enqueue` puts on the stream.
  virtual Timer makeTimer(std::function<void()> enqueue) = 0;
};

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_DEVICE_H
