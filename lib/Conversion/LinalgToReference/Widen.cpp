//===- Widen.cpp - Compute in f64 what the program means ------------------===//
//
// docs/Numerics.md lists where the reference still rounds, and why.
//
//===----------------------------------------------------------------------===//

#include "Reference.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::sched;

/// Converts a float, or each element of a tensor, to `element`.
static Value convert(OpBuilder &b, Value value, Type element) {
  Location loc = value.getLoc();
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type && element.isF64())
    return arith::ExtFOp::create(b, loc, element, value);
  if (!type)
    return arith::TruncFOp::create(b, loc, element, value);
  Value init = tensor::EmptyOp::create(
      b, loc, tensor::getMixedSizes(b, loc, value), element);
  auto map = linalg::MapOp::create(
      b, loc, value, init, [&](OpBuilder &body, Location, ValueRange elements) {
        linalg::YieldOp::create(body, loc,
                                convert(body, elements.front(), element));
      });
  return map->getResult(0);
}

/// Returns the f64 `value` rounded to `element`, as an f64.
static Value roundTo(OpBuilder &b, Value value, Type element) {
  return convert(b, convert(b, value, element), b.getF64Type());
}

/// Lets `value` overflow and vanish where an f32 does, but keeps its precision.
static Value limitToF32Range(OpBuilder &b, Value value) {
  Location loc = value.getLoc();
  Value rounded = roundTo(b, value, b.getF32Type());
  Value isInRange = math::IsNormalOp::create(b, loc, rounded);
  return arith::SelectOp::create(b, loc, isInRange, value, rounded);
}

/// Replaces the uses that `value` has now by what `build` makes of it.
static void wrapUses(Value value, function_ref<Value(OpBuilder &)> build) {
  auto uses = llvm::to_vector(llvm::make_pointer_range(value.getUses()));
  OpBuilder b(value.getContext());
  b.setInsertionPointAfterValue(value);
  Value replacement = build(b);
  for (OpOperand *use : uses)
    use->set(replacement);
}

/// Returns the ops that add to or multiply the running value of a reduction.
static SetVector<Value> findAccumulators(func::FuncOp func) {
  SetVector<Value> accumulators;
  func.walk([&](linalg::LinalgOp op) {
    if (op.getNumReductionLoops() != 0)
      accumulators.insert_range(op.getRegionOutputArgs());
  });
  for (size_t next = 0; next < accumulators.size(); ++next)
    for (Operation *user : accumulators[next].getUsers())
      if (isa<arith::AddFOp, arith::MulFOp, arith::SelectOp>(user))
        accumulators.insert(user->getResult(0));
  return accumulators;
}

/// Whether the op makes or reads the very bits of its type.
static bool keepsOperandTypes(Operation *op) {
  return isa<arith::BitcastOp, math::IsNormalOp,
             bufferization::MaterializeInDestinationOp>(op);
}

static bool keepsResultTypes(Operation *op) {
  return isa<arith::ConstantOp, arith::TruncFOp, arith::SIToFPOp,
             arith::UIToFPOp, arith::BitcastOp, bufferization::ToTensorOp>(op);
}

/// Whether bits that the program does not have could change a discrete result.
static bool decides(Operation *op) {
  return isa<arith::CmpFOp, arith::FPToSIOp, arith::FPToUIOp, math::FloorOp,
             math::CeilOp, math::TruncOp, math::RoundOp, math::RoundEvenOp>(op);
}

static bool computes(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         !isa<arith::SelectOp, arith::MaximumFOp, arith::MinimumFOp,
              arith::MaxNumFOp, arith::MinNumFOp, arith::NegFOp, math::AbsFOp>(
             op);
}

void reference::widenFloats(func::FuncOp func) {
  Builder types(func.getContext());
  Type f32 = types.getF32Type(), f64 = types.getF64Type();
  SetVector<Value> accumulators = findAccumulators(func);

  // The element types as written, by operand and by result.
  SmallVector<std::pair<OpOperand *, Type>> operands;
  SmallVector<std::pair<Value, Type>> values;
  forEachValue(func, [&](Value value) {
    Type element = getElementTypeOrSelf(value);
    if (!isa<Float16Type, BFloat16Type, Float32Type>(element) ||
        isa<MemRefType>(value.getType()))
      return;
    values.emplace_back(value, element);
    for (OpOperand &use : value.getUses())
      operands.emplace_back(&use, element);
  });
  for (auto [value, element] : values)
    if (Operation *op = value.getDefiningOp(); !op || !keepsResultTypes(op))
      value.setType(withElement(value.getType(), f64));

  SmallVector<arith::ExtFOp> extensions;
  func.walk([&](arith::ExtFOp op) { extensions.push_back(op); });
  for (auto [value, element] : values) {
    Operation *op = value.getDefiningOp();
    if (!op || isa<arith::ExtFOp>(op) || accumulators.contains(value))
      continue;
    wrapUses(value, [&, value = value, element = element](OpBuilder &b) {
      if (keepsResultTypes(op))
        return convert(b, value, f64);
      if (!computes(op))
        return value;
      return element == f32 ? limitToF32Range(b, value)
                            : roundTo(b, value, element);
    });
  }

  for (auto [operand, element] : operands) {
    OpBuilder b(operand->getOwner());
    // A half value is already rounded, unless it is an accumulator in f32.
    if (decides(operand->getOwner()))
      operand->set(roundTo(b, operand->get(), f32));
    else if (keepsOperandTypes(operand->getOwner()))
      operand->set(convert(b, operand->get(), element));
  }

  for (arith::ExtFOp extension : extensions) {
    if (extension.getIn().getType() != extension.getType())
      continue;
    extension.replaceAllUsesWith(extension.getIn());
    extension.erase();
  }
}
