//===- Module.cpp - The extension module mlir_sched._core -----------------===//

#include "Function.h"

using namespace mlir::sched::runtime;

namespace {
struct FunctionObject {
  PyObject header;
  Function *function;
};
} // namespace

static PyObject *functionType;

static Function &unwrap(PyObject *self) {
  return *reinterpret_cast<FunctionObject *>(self)->function;
}

/// Returns what `body` does, or null after turning its exception into Python's.
template <typename Body>
static PyObject *guard(Body body) {
  try {
    return body().release();
  } catch (const PythonError &) {
  } catch (const Error &error) {
    PyErr_Format(error.code == SCHED_INVALID_ARGUMENT ? PyExc_ValueError
                                                      : PyExc_RuntimeError,
                 "%s", error.what());
  } catch (const std::exception &error) {
    PyErr_Format(PyExc_RuntimeError, "%s", error.what());
  }
  return nullptr;
}

static PyObject *callFunction(PyObject *self, PyObject *inputs,
                              PyObject *keywords) {
  return guard([&] {
    static PyObject *outName = PyUnicode_InternFromString("out");
    PyObject *out = keywords ? PyDict_GetItem(keywords, outName) : nullptr;
    if (keywords && PyDict_Size(keywords) > (out ? 1 : 0))
      raiseError(PyExc_TypeError, "the only keyword argument is 'out'");
    return unwrap(self).call(inputs, out == Py_None ? nullptr : out);
  });
}

static PyObject *representFunction(PyObject *self) {
  return guard([&] {
    const Entry &entry = unwrap(self).getEntry();
    return own(PyUnicode_FromFormat(
        "<mlir_sched.Function %s%s on %s>", entry.function->name,
        entry.getSignature().c_str(), entry.function->target));
  });
}

template <const char *SchedFunction::*Field>
static PyObject *getString(PyObject *self, void *) {
  return PyUnicode_FromString(unwrap(self).getEntry().function->*Field);
}

static void destroyFunction(PyObject *self) {
  delete &unwrap(self);
  PyObject_Free(self);
  Py_DECREF(functionType);
}

static PyObject *openFunction(PyObject *, PyObject *arguments) {
  return guard([&] {
    const char *path, *name, *device;
    PyObject *findFramework;
    if (!PyArg_ParseTuple(arguments, "yzsO", &path, &name, &device,
                          &findFramework))
      throw PythonError();
    auto function = std::make_unique<Function>(
        Entry::open(path, name ? std::optional(name) : std::nullopt), device,
        share(findFramework));
    Object self = own(
        PyType_GenericAlloc(reinterpret_cast<PyTypeObject *>(functionType), 0));
    reinterpret_cast<FunctionObject *>(self.get())->function =
        function.release();
    return self;
  });
}

static PyObject *listDevices(PyObject *, PyObject *arguments) {
  return guard([&] {
    const char *target;
    if (!PyArg_ParseTuple(arguments, "s", &target))
      throw PythonError();
    Object lines = own(PyList_New(0));
    for (const std::string &line : Device::list(target))
      if (PyList_Append(lines.get(),
                        own(PyUnicode_FromString(line.c_str())).get()) != 0)
        throw PythonError();
    return lines;
  });
}

PyMODINIT_FUNC PyInit__core() {
  static char doc[] =
      "A compiled function: `f(*inputs, out=None)` returns its result, or a "
      "tuple of several, as arrays of the inputs' framework and device.";
  static PyGetSetDef properties[] = {
      {"name", getString<&SchedFunction::name>, nullptr, "The name in the IR.",
       nullptr},
      {"target", getString<&SchedFunction::target>, nullptr,
       "The target that it was compiled for.", nullptr},
      {}};
  static PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void *>(callFunction)},
      {Py_tp_repr, reinterpret_cast<void *>(representFunction)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroyFunction)},
      {Py_tp_getset, properties},
      {Py_tp_doc, doc},
      {}};
  static PyType_Spec spec = {
      "mlir_sched.Function", sizeof(FunctionObject), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  static PyMethodDef methods[] = {
      {"open", openFunction, METH_VARARGS, nullptr},
      {"devices", listDevices, METH_VARARGS,
       "A line for each OpenCL or Vulkan device that suits a target."},
      {}};
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT,
                                   "mlir_sched._core",
                                   nullptr,
                                   -1,
                                   methods,
                                   nullptr,
                                   nullptr,
                                   nullptr,
                                   nullptr};

  return guard([] {
    Object module = own(PyModule_Create(&definition));
    functionType = checked(PyType_FromSpec(&spec));
    if (PyModule_AddObjectRef(module.get(), "Function", functionType) != 0)
      throw PythonError();
    return module;
  });
}
