//===- Reference.h - The steps of the reference lowering --------*- C++ -*-===//

#ifndef SCHED_CONVERSION_LINALGTOREFERENCE_REFERENCE_H
#define SCHED_CONVERSION_LINALGTOREFERENCE_REFERENCE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"

namespace mlir::sched::reference {

/// Asserts, before each op of `func`, that its sizes fit together. Indices and
/// divisors that come from data are made harmless instead.
void insertChecks(func::FuncOp func);

/// Recomputes, at a builder's insertion point, scalars of a function that
/// depend only on the sizes of its arguments.
class SizeHoister {
public:
  /// `arguments` stand for those of the function.
  SizeHoister(OpBuilder &builder, ValueRange arguments)
      : b(builder), arguments(arguments) {}

  /// These return null if the answer depends on data.
  Value getScalar(Value scalar);
  Value getSize(Value tensor, int64_t dim);

  /// Removes the assertions of `func`, and repeats those on sizes.
  void moveAssertions(func::FuncOp func);

private:
  Value computeScalar(OpResult scalar);
  Value computeSize(Value tensor, int64_t dim);
  Value getMixed(OpFoldResult size, Location loc);
  Value mergeBranches(OpResult result, function_ref<Value(Value)> get);

  OpBuilder &b;
  ValueRange arguments;
  DenseMap<Value, Value> scalars;
  DenseMap<std::pair<Value, int64_t>, Value> sizes;
};

/// Makes `func` hold all floats in f64, and round them where the program's
/// meaning depends on it. Its tensors come from and go to buffers.
void widenFloats(func::FuncOp func);

/// Calls `callback` on every value that is defined in `func`.
inline void forEachValue(func::FuncOp func,
                         function_ref<void(Value)> callback) {
  func.walk([&](Block *block) {
    llvm::for_each(block->getArguments(), callback);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), callback);
  });
}

/// Returns a scalar or tensor type with its element type replaced.
inline Type withElement(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

} // namespace mlir::sched::reference

#endif // SCHED_CONVERSION_LINALGTOREFERENCE_REFERENCE_H
