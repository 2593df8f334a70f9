//===- VectorUnit.h - Elementwise calls on flat runs of elements -*- C++ -*-==//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_VECTORUNIT_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_VECTORUNIT_H

#include "TileDevice.h"

namespace mlir::sched {

/// The type in which the unified buffer holds an `element`.
Type getHeldType(Type element);

/// Computes on `count` elements at a time, in the types that the device has
/// each call for. An operand is a local tensor, or a scalar that all elements
/// share. A boolean is a byte that holds 0 or 1.
class VectorUnit {
public:
  /// Results get buffers of `capacity` elements; `count` is at most `most`.
  VectorUnit(TileDevice &device, IndexExpr count, int64_t most,
             int64_t capacity)
      : device(device), builder(device.getEmitter().getBuilder()),
        count(std::move(count)), most(most), capacity(capacity) {}

  /// The element type of a tensor, or the type of a scalar.
  static Type getType(Value operand);

  Value allocate(Type element) const {
    return device.allocateTile(element, capacity);
  }
  Value emitCount() const { return device.emitBounded(count, {1, most}); }
  Value constant(Type type, double value) const;

  void fill(Value tensor, Value scalar) const;
  /// `operand` as a tensor.
  Value spread(Value operand) const;
  /// The bits of `operand`, as elements of the same size.
  Value reinterpret(Value operand, Type element) const;
  /// Copies each of `values` to its target, as if all at once.
  void assign(ValueRange targets, ValueRange values) const;
  /// `operand` in a buffer that nothing else uses.
  Value copy(Value operand) const;

  Value compute(nddma::Function function, Value lhs, Value rhs = {}) const;
  Value compare(nddma::Relation relation, Value lhs, Value rhs);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  /// Converts between any two element types. A float becomes an integer by
  /// truncation, and a signless integer counts as signed.
  Value convert(Value operand, Type to) const;
  Value floorDivide(Value dividend, Value divisor);

  /// Does what the arith or math `op` does, for a result held as `type`.
  Value apply(Operation *op, SmallVector<Value> operands, Type type);

private:
  Value cast(Value operand, Type to, nddma::Rounding rounding) const;
  Value convertInteger(Value operand, IntegerType to) const;
  Value getMask(Value condition);
  Value asUnsigned(Value operand) const;

  // Arithmetic.cpp
  Value applyToIntegers(Operation *op, ArrayRef<Value> operands, Type type);
  Value applyToFloats(Operation *op, ArrayRef<Value> operands, Type type);
  Value applyInF32(Operation *op, ArrayRef<Value> operands);
  Value compareIntegers(arith::CmpIPredicate predicate, Value lhs, Value rhs);
  Value compareFloats(arith::CmpFPredicate predicate, Value lhs, Value rhs);

  TileDevice &device;
  ImplicitLocOpBuilder &builder;
  IndexExpr count;
  int64_t most, capacity;
  /// The bits that a comparison left, for each boolean made from them.
  DenseMap<Value, Value> masks;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_VECTORUNIT_H
