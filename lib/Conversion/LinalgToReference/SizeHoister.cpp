//===- SizeHoister.cpp - Compute sizes without the data -------------------===//

#include "Reference.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::sched::reference;

Value SizeHoister::getScalar(Value scalar) {
  if (auto result = dyn_cast<OpResult>(scalar);
      result && !scalars.contains(scalar))
    scalars.try_emplace(scalar, computeScalar(result));
  return scalars.lookup(scalar);
}

Value SizeHoister::getSize(Value tensor, int64_t dim) {
  if (!sizes.contains({tensor, dim}))
    sizes.try_emplace({tensor, dim}, computeSize(tensor, dim));
  return sizes.lookup({tensor, dim});
}

Value SizeHoister::getMixed(OpFoldResult size, Location loc) {
  auto dynamic = dyn_cast<Value>(size);
  return dynamic ? getScalar(dynamic)
                 : getValueOrCreateConstantIndexOp(b, loc, size);
}

/// Chooses between what `get` says of the two values behind an scf.if's result.
Value SizeHoister::mergeBranches(OpResult result,
                                 function_ref<Value(Value)> get) {
  auto branch = cast<scf::IfOp>(result.getOwner());
  Value thenValue =
      get(branch.thenYield().getOperand(result.getResultNumber()));
  Value elseValue =
      get(branch.elseYield().getOperand(result.getResultNumber()));
  if (thenValue == elseValue)
    return thenValue;
  Value condition = getScalar(branch.getCondition());
  if (!condition || !thenValue || !elseValue)
    return {};
  return b.createOrFold<arith::SelectOp>(branch.getLoc(), condition, thenValue,
                                         elseValue);
}

Value SizeHoister::computeScalar(OpResult scalar) {
  Operation *op = scalar.getOwner();
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    auto type = dyn_cast<RankedTensorType>(dim.getSource().getType());
    std::optional<int64_t> number = dim.getConstantIndex();
    bool isValid = type && number && *number >= 0 && *number < type.getRank();
    return isValid ? getSize(dim.getSource(), *number) : Value();
  }
  if (isa<scf::IfOp>(op))
    return mergeBranches(scalar, [&](Value v) { return getScalar(v); });
  if (isa<tensor::ExtractOp>(op)) {
    SmallVector<Value> folded;
    bool isKnown =
        succeeded(OpBuilder(op).tryFold(op, folded)) && !folded.empty();
    return isKnown ? getScalar(folded.front()) : Value();
  }

  if (isa<linalg::IndexOp>(op) || op->getNumRegions() != 0 ||
      !isMemoryEffectFree(op) ||
      llvm::any_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>))
    return {};
  IRMapping operands;
  for (Value operand : op->getOperands()) {
    Value known = getScalar(operand);
    if (!known)
      return {};
    operands.map(operand, known);
  }
  return b.clone(*op, operands)->getResult(scalar.getResultNumber());
}

Value SizeHoister::computeSize(Value tensor, int64_t dim) {
  Location loc = tensor.getLoc();
  auto type = cast<ShapedType>(tensor.getType());
  if (!type.isDynamicDim(dim))
    return arith::ConstantIndexOp::create(b, loc, type.getDimSize(dim));
  if (auto argument = dyn_cast<BlockArgument>(tensor)) {
    if (!isa<func::FuncOp>(argument.getOwner()->getParentOp()))
      return {};
    return tensor::DimOp::create(b, loc, arguments[argument.getArgNumber()],
                                 dim);
  }

  auto result = cast<OpResult>(tensor);
  Operation *op = result.getOwner();
  OpBuilder inPlace(op);
  if (isa<scf::IfOp>(op))
    return mergeBranches(result, [&](Value v) { return getSize(v, dim); });
  if (isa<tensor::CastOp>(op))
    return getSize(op->getOperand(0), dim);
  if (auto destinationStyle = dyn_cast<DestinationStyleOpInterface>(op))
    return getSize(destinationStyle.getTiedOpOperand(result)->get(), dim);
  if (auto reshape = dyn_cast<tensor::ReshapeOp>(op)) {
    Value position = arith::ConstantIndexOp::create(inPlace, loc, dim);
    Value size =
        tensor::ExtractOp::create(inPlace, loc, reshape.getShape(), position);
    return getScalar(
        getValueOrCreateCastToIndexLike(inPlace, loc, b.getIndexType(), size));
  }
  ReifiedRankedShapedTypeDims shapes;
  if (failed(reifyResultShapes(inPlace, op, shapes)))
    return {};
  return getMixed(shapes[result.getResultNumber()][dim], loc);
}

void SizeHoister::moveAssertions(func::FuncOp func) {
  func.walk([&](cf::AssertOp check) {
    Location loc = check.getLoc();
    Value holds = getScalar(check.getArg());
    // An assertion in a branch that is not taken holds too. One in a loop may
    // never run.
    for (Operation *op = check; holds && op->getParentOp() != func;
         op = op->getParentOp()) {
      auto branch = dyn_cast<scf::IfOp>(op->getParentOp());
      Value condition = branch ? getScalar(branch.getCondition()) : Value();
      if (!condition) {
        holds = {};
        break;
      }
      Value always = arith::ConstantIntOp::create(b, loc, 1, 1);
      bool isThen = op->getBlock() == branch.thenBlock();
      holds = arith::SelectOp::create(
          b, loc, condition, isThen ? holds : always, isThen ? always : holds);
    }
    if (holds)
      cf::AssertOp::create(b, loc, holds, check.getMsg());
    check.erase();
  });
}
