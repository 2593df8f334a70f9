//===- Function.h - Calling a compiled function on arrays -------*- C++ -*-===//

#ifndef SCHED_PYTHON_FUNCTION_H
#define SCHED_PYTHON_FUNCTION_H

#include "Copies.h"
#include "Framework.h"
#include "Loader.h"

namespace mlir::sched::runtime {

class Function {
public:
  /// `device` picks an OpenCL or Vulkan device, as for `Device::open`.
  Function(Entry entry, const std::string &device, Object findFramework);

  /// `inputs` is a tuple, and `out` null, an array or a sequence of arrays.
  /// Returns one array, or a tuple of any other number.
  Object call(PyObject *inputs, PyObject *out);

  const Entry &getEntry() const { return entry; }

private:
  /// Where work runs in order, so that it can share a workspace.
  struct Queue {
    const Framework *framework;
    int32_t deviceId;
    void *stream;

    bool operator==(const Queue &) const = default;
  };

  struct Workspace {
    Queue queue;
    /// The CUDA graph capture that it was made in, or 0. A graph runs later and
    /// on any stream, so it shares its workspace with nothing outside it.
    uint64_t captureId = 0;
    Object array = nullptr;
    void *data = nullptr;
    size_t bytes = 0;
  };

  const Framework &viewArguments(PyObject *inputs, PyObject *out,
                                 std::vector<View> &views) const;
  size_t allocateResults(const Framework &framework, const View &like,
                         std::vector<View> &views,
                         const DLTensor *const *tensors) const;
  Workspace takeWorkspace(Queue queue, size_t bytes, const View &like);
  void callInPlace(const Framework &framework, const View &like,
                   int32_t deviceId, const DLTensor *const *tensors,
                   size_t workspaceBytes);

  Entry entry;
  Object findFramework;
  CopyingDevice *copyingDevice;
  /// Whether the arrays are.
  bool isOnHost;
  /// Those that no call is using. The interpreter's lock guards the list.
  std::vector<Workspace> idleWorkspaces;
};

} // namespace mlir::sched::runtime

#endif // SCHED_PYTHON_FUNCTION_H
