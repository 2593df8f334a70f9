//===- Object.h - Owned references and Python's errors ----------*- C++ -*-===//

#ifndef SCHED_PYTHON_OBJECT_H
#define SCHED_PYTHON_OBJECT_H

#include <Python.h>
#include <memory>

namespace mlir::sched::runtime {

/// Unwinds to the interpreter, whose exception has been set.
struct PythonError {};

template <typename... Values>
[[noreturn]] void raiseError(PyObject *type, const char *format,
                             Values... values) {
  PyErr_Format(type, format, values...);
  throw PythonError();
}

struct Release {
  void operator()(PyObject *object) const { Py_DECREF(object); }
};
using Object = std::unique_ptr<PyObject, Release>;

/// Passes on what a function of the C API returns, unless that is an error.
template <typename T>
T *checked(T *result) {
  if (!result)
    throw PythonError();
  return result;
}

inline Object own(PyObject *result) { return Object(checked(result)); }
inline Object share(PyObject *object) { return Object(Py_NewRef(object)); }

template <typename... Arguments>
Object call(const Object &callable, Arguments *...arguments) {
  return own(
      PyObject_CallFunctionObjArgs(callable.get(), arguments..., nullptr));
}

} // namespace mlir::sched::runtime

#endif // SCHED_PYTHON_OBJECT_H
