//===- Framework.h - Viewing and making a framework's arrays ----*- C++ -*-===//

#ifndef SCHED_PYTHON_FRAMEWORK_H
#define SCHED_PYTHON_FRAMEWORK_H

#include "Object.h"
#include "sched/Abi.h"

#include <span>
#include <vector>

namespace mlir::sched::runtime {

/// An array, and a description of it that is valid while this lives.
struct View {
  Object array;
  DLTensor tensor = {};
  bool isWritable = true;
  /// What `tensor` points into, where that is not the array itself.
  Object capsule = nullptr;
  std::vector<int64_t> strides = {};
};

struct ExchangeApi;

/// The fast side of a `Framework` of _frameworks.py.
class Framework {
public:
  /// The framework of arrays of `type`. `find` is asked once for each type.
  static const Framework &get(PyObject *type, const Object &find);

  explicit Framework(PyObject *adapter);

  View view(PyObject *array) const;
  /// A new dense array on the device of `like`, or on the CPU for an empty
  /// view.
  View allocate(std::span<int64_t> shape, DLDataType element,
                const View &like) const;
  void *getStream(const View &like) const;
  bool isImmutable() const { return immutable; }

private:
  Object exportArray, empty, stream, checkGradient;
  const ExchangeApi *exchange = nullptr;
  bool immutable;
};

} // namespace mlir::sched::runtime

#endif // SCHED_PYTHON_FRAMEWORK_H
