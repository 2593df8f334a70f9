//===- Copies.h - Calling on a device that no framework uses ----*- C++ -*-===//

#ifndef SCHED_PYTHON_COPIES_H
#define SCHED_PYTHON_COPIES_H

#include "Device.h"
#include "Loader.h"

#include <mutex>

namespace mlir::sched::runtime {

/// An OpenCL or Vulkan device, which works on copies of the host's arrays.
class CopyingDevice {
public:
  /// Functions share a device for the life of the process. Null for a target
  /// whose arrays are used where they are. Needs the interpreter's lock.
  static CopyingDevice *open(const std::string &target,
                             const std::string &choice);

  /// Returns when the results are in `tensors`. Calls take turns.
  void call(const Entry &entry, const DLTensor *const *tensors,
            size_t workspaceBytes);

private:
  std::unique_ptr<Device> device;
  std::mutex mutex;
};

} // namespace mlir::sched::runtime

#endif // SCHED_PYTHON_COPIES_H
