//===- VectorUnit.cpp - Elementwise calls on flat runs of elements --------===//

#include "VectorUnit.h"

#include "Transforms/Accesses.h"

using namespace mlir;
using namespace mlir::nddma;
using namespace mlir::sched;

static bool isTensor(Value operand) {
  return isa<LocalType>(operand.getType());
}

Type sched::getHeldType(Type element) {
  return element.isIndex() ? IntegerType::get(element.getContext(), 64)
                           : getMemoryType(element);
}

Type VectorUnit::getType(Value operand) {
  return isTensor(operand) ? getElementType(operand) : operand.getType();
}

Value VectorUnit::constant(Type type, double value) const {
  if (type.isFloat())
    return arith::ConstantOp::create(builder,
                                     builder.getFloatAttr(type, value));
  return device.getEmitter().emit(static_cast<int64_t>(value), type);
}

void VectorUnit::fill(Value tensor, Value scalar) const {
  Value bits = scalar.getType().isF32() ? scalar : device.getBits(scalar);
  tensor = reinterpret(tensor, bits.getType());
  FillOp::create(builder, bits, tensor, emitCount());
}

Value VectorUnit::spread(Value operand) const {
  if (isTensor(operand))
    return operand;
  Value tensor = allocate(operand.getType());
  fill(tensor, operand);
  return tensor;
}

Value VectorUnit::reinterpret(Value operand, Type element) const {
  if (getType(operand) == element)
    return operand;
  operand = spread(operand);
  if (auto view = operand.getDefiningOp<ViewOp>(); view && !view.getOffset())
    return reinterpret(view.getSource(), element);
  return ViewOp::create(builder, LocalType::get(element), operand,
                        /*offset=*/nullptr);
}

Value VectorUnit::asUnsigned(Value operand) const {
  return reinterpret(
      operand, builder.getIntegerType(getType(operand).getIntOrFloatBitWidth(),
                                      /*isSigned=*/false));
}

/// The type in which calls that only move elements take `element`.
static Type getMovedType(Type element) {
  return element.isF64() ? IntegerType::get(element.getContext(), 64) : element;
}

void VectorUnit::assign(ValueRange targets, ValueRange values) const {
  auto sources = llvm::map_to_vector(values, [&](Value value) {
    return isTensor(value) && llvm::is_contained(targets, getViewed(value))
               ? copy(value)
               : spread(value);
  });
  for (auto [target, source] : llvm::zip_equal(targets, sources)) {
    Type moved = getMovedType(getType(source));
    Value from = reinterpret(source, moved), to = reinterpret(target, moved);
    ComputeOp::create(builder, Function::Copy, from, /*rhs=*/nullptr,
                      /*scalar=*/nullptr, to, emitCount());
  }
}

Value VectorUnit::copy(Value operand) const {
  Value tensor = allocate(getType(operand));
  assign(tensor, operand);
  return tensor;
}

Value VectorUnit::compute(Function function, Value lhs, Value rhs) const {
  Type type = getType(lhs);
  if (!hasFunction(function, type)) {
    Type wide = type.isFloat() ? Type(builder.getF32Type())
                               : builder.getIntegerType(32);
    Value left = convert(lhs, wide), right = rhs ? convert(rhs, wide) : rhs;
    return convert(compute(function, left, right), type);
  }

  bool commutes = function == Function::Add || function == Function::Mul ||
                  function == Function::Max || function == Function::Min;
  if (commutes && !isTensor(lhs))
    std::swap(lhs, rhs);
  lhs = spread(lhs);
  Value scalar;
  if (rhs && !isTensor(rhs) && hasScalarFunction(function, type))
    std::swap(scalar, rhs);
  else if (rhs)
    rhs = reinterpret(spread(rhs), type);
  Value result = allocate(type);
  ComputeOp::create(builder, function, lhs, rhs, scalar, result, emitCount());
  return result;
}

Value VectorUnit::compare(Relation relation, Value lhs, Value rhs) {
  lhs = spread(lhs);
  rhs = spread(rhs);
  // A comparison takes whole registers.
  int64_t bytes = getByteWidth(getType(lhs)), lanes = kRegisterBytes / bytes;
  int64_t padded = llvm::divideCeilSigned(most, lanes) * lanes;
  device.reserve(lhs, padded * bytes);
  device.reserve(rhs, padded * bytes);
  Value mask = device.allocateTile(
      builder.getIntegerType(8, /*isSigned=*/false), padded / 8);
  CompareOp::create(
      builder, relation, lhs, rhs, mask,
      device.emitBounded(
          device.getEmitter().getAlgebra().ceilDiv(count, lanes) * lanes,
          {lanes, padded}));

  Type byte = builder.getI8Type();
  Value one = spread(constant(byte, 1)), zero = spread(constant(byte, 0));
  Value result = allocate(byte);
  nddma::SelectOp::create(builder, mask, one, zero, result, emitCount());
  masks[result] = mask;
  return result;
}

Value VectorUnit::getMask(Value condition) {
  if (Value mask = masks.lookup(condition))
    return mask;
  return masks.at(
      compare(Relation::Ne, condition, constant(builder.getI8Type(), 0)));
}

Value VectorUnit::select(Value condition, Value ifTrue, Value ifFalse) {
  Type type = getType(ifTrue), moved = getMovedType(type);
  Value mask = getMask(condition);
  ifTrue = reinterpret(spread(ifTrue), moved);
  ifFalse = reinterpret(spread(ifFalse), moved);
  Value result = allocate(moved);
  nddma::SelectOp::create(builder, mask, ifTrue, ifFalse, result, emitCount());
  return reinterpret(result, type);
}

Value VectorUnit::cast(Value operand, Type to, Rounding rounding) const {
  operand = spread(operand);
  Value result = allocate(to);
  CastOp::create(builder, rounding, operand, result, emitCount());
  return result;
}

Value VectorUnit::convertInteger(Value operand, IntegerType to) const {
  auto from = llvm::cast<IntegerType>(getType(operand));
  auto resize = [&](Value value, unsigned bits, bool isUnsigned) {
    return cast(value,
                isUnsigned ? builder.getIntegerType(bits, /*isSigned=*/false)
                           : builder.getIntegerType(bits),
                Rounding::None);
  };
  if (from.getWidth() == to.getWidth())
    return reinterpret(operand, to);
  if (from.getWidth() > to.getWidth()) {
    unsigned next = from.getWidth() == 64 ? 32 : to.getWidth();
    operand = reinterpret(operand, builder.getIntegerType(from.getWidth()));
    return convertInteger(resize(operand, next, next == 8), to);
  }
  if (from.getWidth() < 32) {
    operand = resize(operand, std::min(to.getWidth(), 32U), from.isUnsigned());
    if (to.getWidth() < 64)
      return reinterpret(operand, to);
  }
  Value wide = resize(reinterpret(operand, builder.getI32Type()), 64, false);
  if (from.isUnsignedInteger(32))
    wide = compute(Function::And, wide, constant(getType(wide), UINT32_MAX));
  return reinterpret(wide, to);
}

Value VectorUnit::convert(Value operand, Type to) const {
  Type from = getType(operand), f32 = builder.getF32Type();
  if (from == to)
    return operand;
  if (from.isInteger() && to.isInteger())
    return convertInteger(operand, llvm::cast<IntegerType>(to));
  if (from.isF32() && to.isFloat())
    return cast(operand, to, Rounding::Rint);
  if (from.isFloat() && !from.isF32())
    return convert(cast(operand, f32, Rounding::None), to);

  // The signed integer that holds all values of the other.
  Type integer = from.isF32() ? to : from;
  if (integer.isUnsignedInteger(64))
    device.refuse("'ascend' cannot convert between floats and unsigned 64-bit "
                  "integers");
  Type signedType = builder.getIntegerType(
      integer.isInteger(64) || integer.isUnsignedInteger(32) ? 64 : 32);
  return convert(from.isF32()
                     ? cast(operand, signedType, Rounding::Trunc)
                     : cast(convert(operand, signedType), f32, Rounding::Rint),
                 to);
}

Value VectorUnit::floorDivide(Value dividend, Value divisor) {
  Type type = getType(dividend);
  Value zero = constant(type, 0);
  Value quotient = compute(Function::Div, dividend, divisor);
  Value rest = compute(Function::Sub, dividend,
                       compute(Function::Mul, quotient, divisor));
  Value isInexact = compare(Relation::Ne, rest, zero);
  Value isNegative =
      compare(Relation::Lt, compute(Function::Xor, rest, divisor), zero);
  return compute(Function::Sub, quotient,
                 convert(compute(Function::And, isInexact, isNegative), type));
}
