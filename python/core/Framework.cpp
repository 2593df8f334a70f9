//===- Framework.cpp - Viewing and making a framework's arrays ------------===//

#include "Framework.h"

#include <unordered_map>

namespace mlir::sched::runtime {

/// `DLManagedTensorVersioned` and `DLPackExchangeAPI` of DLPack 1.3, which is
/// newer than the headers that distributions ship.
struct ManagedTensor;
struct ExchangeApi {
  uint32_t major, minor;
  const ExchangeApi *older;
  int (*allocate)(DLTensor *prototype, ManagedTensor **result, void *context,
                  void (*setError)(void *context, const char *kind,
                                   const char *message));
  int (*exportManaged)(void *array, ManagedTensor **result);
  int (*import)(ManagedTensor *tensor, void **array);
  /// May be null.
  int (*view)(void *array, DLTensor *result);
  int (*getStream)(DLDeviceType deviceType, int32_t deviceId, void **stream);
};

namespace {
/// NumPy's `PyArrayInterface`.
struct ArrayInterface {
  enum Flag : int { NotSwapped = 0x200, Writable = 0x400 };

  int two, rank;
  char kind;
  int elementBytes, flags;
  int64_t *shape, *byteStrides;
  void *data;
};
} // namespace

const Framework &Framework::get(PyObject *type, const Object &find) {
  // Keyed by both types and adapters. These all live as long as the process,
  // so that their addresses are never used again.
  static auto &known = *new std::unordered_map<PyObject *, const Framework *>;
  if (auto found = known.find(type); found != known.end())
    return *found->second;
  Object adapter = call(find, type);
  if (!known.contains(adapter.get()))
    known.emplace(Py_NewRef(adapter.get()), new Framework(adapter.get()));
  return *(known[Py_NewRef(type)] = known.at(adapter.get()));
}

Framework::Framework(PyObject *adapter) {
  auto get = [&](const char *name) {
    return own(PyObject_GetAttrString(adapter, name));
  };
  exportArray = get("export");
  empty = get("empty");
  stream = get("stream");
  checkGradient = get("check_gradient");
  immutable = get("immutable").get() == Py_True;

  Object capsule = get("exchange_api");
  if (capsule.get() == Py_None)
    return;
  exchange = static_cast<const ExchangeApi *>(
      checked(PyCapsule_GetPointer(capsule.get(), "dlpack_exchange_api")));
  while (exchange && (exchange->major != 1 || !exchange->view))
    exchange = exchange->older;
}

static uint8_t getTypeCode(const ArrayInterface &array) {
  switch (array.kind) {
  case 'b':
    return SCHED_DLPACK_BOOL;
  case 'i':
    return kDLInt;
  case 'u':
    return kDLUInt;
  case 'f':
    return kDLFloat;
  default:
    if (array.kind == 'V' && array.elementBytes == 2)
      return kDLBfloat;
    raiseError(PyExc_ValueError,
               "NumPy's type '%c%d' is not supported; use bool, an integer or "
               "a float",
               array.kind, array.elementBytes);
  }
}

static void readArrayInterface(const ArrayInterface &array, View &view) {
  DLDataType element = {getTypeCode(array),
                        static_cast<uint8_t>(array.elementBytes * 8), 1};
  if (!(array.flags & ArrayInterface::NotSwapped))
    raiseError(PyExc_ValueError,
               "an array is not in this machine's byte order; use astype");
  view.strides.resize(array.rank);
  for (int dim = 0; dim < array.rank; ++dim) {
    if (array.shape[dim] > 1 && array.byteStrides[dim] % array.elementBytes)
      raiseError(PyExc_ValueError, "an array's strides are not multiples of "
                                   "its element's size; pass a copy");
    view.strides[dim] = array.byteStrides[dim] / array.elementBytes;
  }
  view.isWritable = array.flags & ArrayInterface::Writable;
  view.tensor = {array.data,  {kDLCPU, 0},         array.rank, element,
                 array.shape, view.strides.data(), 0};
}

View Framework::view(PyObject *array) const {
  View view = {share(array)};
  if (exchange) {
    static PyObject *name = PyUnicode_InternFromString("requires_grad");
    if (own(PyObject_GetAttr(array, name)).get() == Py_True)
      call(checkGradient, array);
    if (exchange->view(array, &view.tensor) != 0)
      throw PythonError();
    return view;
  }

  view.capsule = call(exportArray, array);
  PyObject *capsule = view.capsule.get();
  if (PyCapsule_IsValid(capsule, "dltensor"))
    view.tensor =
        *static_cast<DLTensor *>(PyCapsule_GetPointer(capsule, "dltensor"));
  else
    readArrayInterface(*static_cast<ArrayInterface *>(
                           checked(PyCapsule_GetPointer(capsule, nullptr))),
                       view);
  return view;
}

View Framework::allocate(std::span<int64_t> shape, DLDataType element,
                         const View &like) const {
  if (exchange) {
    DLTensor prototype = {
        nullptr, like.tensor.device, static_cast<int>(shape.size()),
        element, shape.data(),       nullptr,
        0};
    auto setError = [](void *, const char *kind, const char *message) {
      PyErr_SetString(PyExc_MemoryError, message);
    };
    ManagedTensor *managed;
    void *array;
    if (exchange->allocate(&prototype, &managed, nullptr, setError) != 0 ||
        exchange->import(managed, &array) != 0)
      throw PythonError();
    View view = {own(static_cast<PyObject *>(array))};
    if (exchange->view(array, &view.tensor) != 0)
      throw PythonError();
    return view;
  }

  Object sizes = own(PyTuple_New(shape.size()));
  for (size_t dim = 0; dim < shape.size(); ++dim)
    PyTuple_SetItem(sizes.get(), dim, checked(PyLong_FromLongLong(shape[dim])));
  return view(call(empty, sizes.get(), own(PyLong_FromLong(element.code)).get(),
                   own(PyLong_FromLong(element.bits)).get(),
                   like.array ? like.array.get() : Py_None)
                  .get());
}

void *Framework::getStream(const View &like) const {
  void *handle = nullptr;
  auto [deviceType, deviceId] = like.tensor.device;
  if (exchange)
    exchange->getStream(deviceType, deviceId, &handle);
  else
    handle = PyLong_AsVoidPtr(call(stream, like.array.get()).get());
  if (PyErr_Occurred())
    throw PythonError();
  return handle;
}

} // namespace mlir::sched::runtime
