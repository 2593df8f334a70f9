//===- Function.cpp - Calling a compiled function on arrays ---------------===//

#include "Function.h"
#include "CudaDriver.h"
#include "sched/Program.h"

#include <algorithm>

namespace mlir::sched::runtime {

namespace {
/// While it lives, other threads have the interpreter.
class Unlocked {
public:
  Unlocked() = default;
  Unlocked(const Unlocked &) = delete;
  Unlocked &operator=(const Unlocked &) = delete;
  ~Unlocked() { PyEval_RestoreThread(thread); }

private:
  PyThreadState *thread = PyEval_SaveThread();
};
} // namespace

static uint64_t getCaptureId(int32_t deviceId, void *stream) {
  // The default stream cannot capture.
  if (!stream)
    return 0;
  cuda::ContextScope scope;
  require(scope.enter(deviceId));
  int status;
  uint64_t id;
  require(cuda::check(cuda::driver.cuStreamGetCaptureInfo(
                          stream, &status, &id, nullptr, nullptr, nullptr),
                      "query the stream"));
  return status == cuda::kCaptureStatusActive ? id : 0;
}

static SchedStatus synchronize(int32_t deviceId, void *stream) {
  cuda::ContextScope scope;
  SCHED_TRY(scope.enter(deviceId));
  return cuda::check(cuda::driver.cuStreamSynchronize(stream),
                     "finish the work on the GPU");
}

Function::Function(Entry entry, const std::string &device, Object findFramework)
    : entry(entry), findFramework(std::move(findFramework)),
      copyingDevice(CopyingDevice::open(entry.function->target, device)),
      isOnHost(copyingDevice ||
               entry.function->target == std::string_view("cpu") ||
               entry.function->target == std::string_view("ascend")) {}

const Framework &Function::viewArguments(PyObject *inputs, PyObject *out,
                                         std::vector<View> &views) const {
  const Framework *framework = nullptr;
  auto viewAll = [&](PyObject *arrays, size_t expected, const char *noun) {
    size_t count = PyTuple_Size(arrays);
    if (count != expected)
      raiseError(PyExc_TypeError, "'%s' takes %s, but was given %zu",
                 entry.function->name, countOf(expected, noun).c_str(), count);
    for (size_t i = 0; i < count; ++i) {
      PyObject *array = PyTuple_GetItem(arrays, i);
      const Framework &found = Framework::get(
          reinterpret_cast<PyObject *>(Py_TYPE(array)), findFramework);
      if (framework && framework != &found)
        raiseError(PyExc_TypeError,
                   "the arrays of a call must belong to one framework");
      framework = &found;
      views.push_back(found.view(array));
    }
  };

  viewAll(inputs, entry.countInputs(), "input");
  if (out) {
    bool isSequence = PyTuple_Check(out) || PyList_Check(out);
    Object arrays =
        own(isSequence ? PySequence_Tuple(out) : PyTuple_Pack(1, out));
    viewAll(arrays.get(), entry.countResults(), "output");
    for (const View &view : std::span(views).subspan(entry.countInputs()))
      if (!view.isWritable || framework->isImmutable())
        raiseError(PyExc_ValueError, "an array in 'out' is read-only");
  }
  if (framework)
    return *framework;
  Object numpy = own(PyImport_ImportModule("numpy"));
  return Framework::get(
      own(PyObject_GetAttrString(numpy.get(), "ndarray")).get(), findFramework);
}

/// Adds the results that the caller did not give, and returns the size of the
/// workspace.
size_t Function::allocateResults(const Framework &framework, const View &like,
                                 std::vector<View> &views,
                                 const DLTensor *const *tensors) const {
  int64_t sizes[SCHED_MAX_DIMENSIONS];
  int64_t *shapes[SCHED_MAX_TENSORS];
  shapes[0] = sizes;
  for (size_t i = 1; i < entry.countResults(); ++i)
    shapes[i] = shapes[i - 1] + entry.getResultType(i - 1).rank;
  size_t workspaceBytes;
  require(entry.api->query(entry.function, tensors, shapes, &workspaceBytes));
  for (size_t i = views.size() - entry.countInputs(); i < entry.countResults();
       ++i)
    views.push_back(framework.allocate(
        {shapes[i], static_cast<size_t>(entry.getResultType(i).rank)},
        entry.getResultElement(i, tensors), like));
  return workspaceBytes;
}

Function::Workspace Function::takeWorkspace(Queue queue, size_t bytes,
                                            const View &like) {
  if (bytes == 0)
    return {queue};
  uint64_t captureId = getCaptureId(queue.deviceId, queue.stream);
  auto idle = std::ranges::find(idleWorkspaces, queue, &Workspace::queue);
  if (idle != idleWorkspaces.end()) {
    Workspace workspace = std::move(*idle);
    idleWorkspaces.erase(idle);
    if (workspace.bytes >= bytes && workspace.captureId == captureId)
      return workspace;
  }

  // From the framework, whose allocator knows about streams and graphs.
  size_t space = bytes + SCHED_WORKSPACE_ALIGNMENT - 1;
  int64_t shape[] = {static_cast<int64_t>(space)};
  View view = queue.framework->allocate(shape, {kDLUInt, 8, 1}, like);
  void *data = static_cast<char *>(view.tensor.data) + view.tensor.byte_offset;
  std::align(SCHED_WORKSPACE_ALIGNMENT, bytes, data, space);
  require(entry.api->prepare(entry.function, queue.deviceId, queue.stream, data,
                             bytes));
  return {queue, captureId, std::move(view.array), data, bytes};
}

void Function::callInPlace(const Framework &framework, const View &like,
                           int32_t deviceId, const DLTensor *const *tensors,
                           size_t workspaceBytes) {
  void *stream = isOnHost ? nullptr : framework.getStream(like);
  Workspace workspace =
      takeWorkspace({&framework, deviceId, stream}, workspaceBytes, like);
  {
    // After a failure the workspace may not be ready for another call.
    Unlocked unlocked;
    require(entry.api->call(entry.function, tensors, stream, workspace.data,
                            workspace.bytes));
    if (!isOnHost && framework.isImmutable())
      require(synchronize(deviceId, stream));
  }
  if (workspace.array)
    idleWorkspaces.push_back(std::move(workspace));
}

Object Function::call(PyObject *inputs, PyObject *out) {
  size_t numTensors = entry.countInputs() + entry.countResults();
  std::vector<View> views;
  views.reserve(numTensors);
  const DLTensor *tensors[SCHED_MAX_TENSORS];
  const Framework &framework = viewArguments(inputs, out, views);
  for (size_t i = 0; i < views.size(); ++i)
    tensors[i] = &views[i].tensor;

  View none;
  const View &like = views.empty() ? none : views[0];
  DLDevice device = views.empty() ? DLDevice{kDLCPU, 0} : like.tensor.device;
  // The call checks this too, but a workspace is prepared before it.
  if (isOnHost !=
      (device.device_type == kDLCPU || device.device_type == kDLCUDAHost))
    fail("'", entry.function->name, "' was compiled for ",
         entry.function->target, ", but its arrays are ",
         isOnHost ? "not on the CPU" : "on the CPU");

  size_t workspaceBytes = allocateResults(framework, like, views, tensors);
  for (size_t i = entry.countInputs(); i < numTensors; ++i)
    tensors[i] = &views[i].tensor;
  if (copyingDevice) {
    Unlocked unlocked;
    copyingDevice->call(entry, tensors, workspaceBytes);
  } else {
    callInPlace(framework, like, device.device_id, tensors, workspaceBytes);
  }

  std::span<View> results = std::span(views).subspan(entry.countInputs());
  if (results.size() == 1)
    return std::move(results[0].array);
  Object tuple = own(PyTuple_New(results.size()));
  for (size_t i = 0; i < results.size(); ++i)
    PyTuple_SetItem(tuple.get(), i, results[i].array.release());
  return tuple;
}

} // namespace mlir::sched::runtime
