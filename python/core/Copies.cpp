//===- Copies.cpp - Calling on a device that no framework uses ------------===//

#include "Copies.h"
#include "Tensors.h"

#include <map>

namespace mlir::sched::runtime {

CopyingDevice *CopyingDevice::open(const std::string &target,
                                   const std::string &choice) {
  // `Device::open` refuses a choice for the other targets.
  if (!Device::hasChoice(target) && choice.empty())
    return nullptr;
  // Never destroyed, since a driver may be gone by the time the process exits.
  static auto &devices = *new std::map<std::string, CopyingDevice>;
  CopyingDevice &found = devices[target + ":" + choice];
  if (!found.device)
    found.device = Device::open(target, choice);
  return &found;
}

void CopyingDevice::call(const Entry &entry, const DLTensor *const *tensors,
                         size_t workspaceBytes) {
  struct Copy {
    std::byte *host;
    size_t bytes;
    Device::Memory memory;
    DLTensor tensor;
  };
  std::scoped_lock lock(mutex);
  const SchedFunction &function = *entry.function;
  std::vector<Copy> copies(entry.countInputs() + entry.countResults());
  std::vector<const DLTensor *> arguments;
  for (size_t i = 0; i < copies.size(); ++i) {
    // A view keeps its strides, so its gaps are copied too.
    require(checkType(function, i, *function.types[i], tensors[i]));
    std::vector<int64_t> strides(tensors[i]->ndim);
    Span span;
    require(readLayout(function, i, *tensors[i], strides.data(), span));
    size_t bytes = span.end - span.begin;
    Copy &copy = copies[i] = {reinterpret_cast<std::byte *>(span.begin), bytes,
                              device->allocate(bytes), *tensors[i]};
    copy.tensor.data = device->locate(copy.memory.get()).data;
    copy.tensor.byte_offset = 0;
    copy.tensor.device = device->getId();
    if (i < entry.countInputs())
      device->upload(copy.memory.get(), copy.host, bytes);
    arguments.push_back(&copy.tensor);
  }

  Device::Memory memory = device->allocate(workspaceBytes);
  void *workspace = device->locate(memory.get()).data;
  void *stream = device->getStream();
  require(entry.api->prepare(&function, 0, stream, workspace, workspaceBytes));
  require(entry.api->call(&function, arguments.data(), stream, workspace,
                          workspaceBytes));
  for (size_t i = entry.countInputs(); i < copies.size(); ++i)
    device->download(copies[i].host, copies[i].memory.get(), copies[i].bytes);
}

} // namespace mlir::sched::runtime
