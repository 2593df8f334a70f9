//===- Arithmetic.cpp - The ops of arith and math, as vector calls --------===//

#include "VectorUnit.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numbers>

using namespace mlir;
using namespace mlir::sched;
using nddma::Function;
using nddma::Relation;

Value VectorUnit::compareIntegers(arith::CmpIPredicate predicate, Value lhs,
                                  Value rhs) {
  // In the order of the predicates, of which the last four are unsigned.
  static constexpr Relation kRelations[] = {
      Relation::Eq, Relation::Ne, Relation::Lt, Relation::Le, Relation::Gt,
      Relation::Ge, Relation::Lt, Relation::Le, Relation::Gt, Relation::Ge};
  if (predicate >= arith::CmpIPredicate::ult) {
    lhs = asUnsigned(lhs);
    rhs = asUnsigned(rhs);
  }
  return compare(kRelations[static_cast<int>(predicate)], lhs, rhs);
}

Value VectorUnit::compareFloats(arith::CmpFPredicate predicate, Value lhs,
                                Value rhs) {
  using enum arith::CmpFPredicate;
  auto either = [&](Relation relation, Value a, Value b, Value c, Value d) {
    Value first = compare(relation, a, b);
    if (a == c && b == d)
      return first;
    return compute(Function::Or, first, compare(relation, c, d));
  };
  Type byte = builder.getI8Type();
  switch (predicate) {
  case AlwaysFalse:
    return constant(byte, 0);
  case OEQ:
    return compare(Relation::Eq, lhs, rhs);
  case OGT:
    return compare(Relation::Gt, lhs, rhs);
  case OGE:
    return compare(Relation::Ge, lhs, rhs);
  case OLT:
    return compare(Relation::Lt, lhs, rhs);
  case OLE:
    return compare(Relation::Le, lhs, rhs);
  case UNE:
    return compare(Relation::Ne, lhs, rhs);
  case ONE:
    return either(Relation::Lt, lhs, rhs, rhs, lhs);
  case UNO:
    return either(Relation::Ne, lhs, lhs, rhs, rhs);
  default:
    static constexpr std::pair<arith::CmpFPredicate, arith::CmpFPredicate>
        kOpposites[] = {{ORD, UNO},
                        {UEQ, ONE},
                        {UGT, OLE},
                        {UGE, OLT},
                        {ULT, OGE},
                        {ULE, OGT},
                        {AlwaysTrue, AlwaysFalse}};
    const auto *entry = llvm::find_if(
        kOpposites, [&](auto pair) { return pair.first == predicate; });
    Value isOpposite = compareFloats(entry->second, lhs, rhs);
    return compute(Function::Xor, isOpposite, constant(byte, 1));
  }
}

Value VectorUnit::applyToIntegers(Operation *op, ArrayRef<Value> operands,
                                  Type type) {
  Value a = operands.front(), b = operands.back();
  auto call = [&](Function function) {
    return [&, function](auto) { return compute(function, a, b); };
  };
  auto computeUnsigned = [&](Function function) {
    Value lhs = asUnsigned(a), rhs = asUnsigned(b);
    if (!nddma::hasFunction(function, getType(lhs))) {
      lhs = convert(lhs, builder.getI32Type());
      rhs = convert(rhs, builder.getI32Type());
    }
    return convert(compute(function, lhs, rhs), type);
  };
  auto callUnsigned = [&](Function function) {
    return [&, function](auto) { return computeUnsigned(function); };
  };
  auto getRest = [&](Value quotient) {
    return compute(Function::Sub, a, compute(Function::Mul, quotient, b));
  };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<arith::AddIOp>(call(Function::Add))
      .Case<arith::SubIOp>(call(Function::Sub))
      .Case<arith::MulIOp>(call(Function::Mul))
      .Case<arith::DivSIOp>(call(Function::Div))
      .Case<arith::MaxSIOp>(call(Function::Max))
      .Case<arith::MinSIOp>(call(Function::Min))
      .Case<arith::AndIOp>(call(Function::And))
      .Case<arith::OrIOp>(call(Function::Or))
      .Case<arith::XOrIOp>(call(Function::Xor))
      .Case<arith::ShLIOp>(call(Function::Shl))
      .Case<arith::ShRSIOp>(call(Function::Shr))
      .Case<arith::DivUIOp>(callUnsigned(Function::Div))
      .Case<arith::MaxUIOp>(callUnsigned(Function::Max))
      .Case<arith::MinUIOp>(callUnsigned(Function::Min))
      .Case<arith::ShRUIOp>(callUnsigned(Function::Shr))
      .Case(
          [&](arith::RemSIOp) { return getRest(compute(Function::Div, a, b)); })
      .Case([&](arith::RemUIOp) {
        return getRest(computeUnsigned(Function::Div));
      })
      .Case([&](arith::FloorDivSIOp) { return floorDivide(a, b); })
      .Case<arith::CeilDivSIOp, arith::CeilDivUIOp>([&](auto) {
        Value floor = isa<arith::CeilDivSIOp>(op)
                          ? floorDivide(a, b)
                          : computeUnsigned(Function::Div);
        Value rest = getRest(floor);
        Value isInexact = compare(Relation::Ne, rest, constant(type, 0));
        return compute(Function::Add, floor, convert(isInexact, type));
      })
      .Case([&](math::AbsIOp) { return compute(Function::Abs, a); })
      .Case([&](arith::CmpIOp compareOp) {
        return compareIntegers(compareOp.getPredicate(), a, b);
      })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp,
            arith::SIToFPOp>([&](auto) { return convert(a, type); })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp, arith::UIToFPOp>(
          [&](auto) { return convert(asUnsigned(a), type); })
      .Default([](Operation *) { return nullptr; });
}

/// Functions that are made of several calls, or gain from rounding only once.
Value VectorUnit::applyInF32(Operation *op, ArrayRef<Value> operands) {
  Type f32 = builder.getF32Type();
  auto widened = llvm::map_to_vector(
      operands, [&](Value operand) { return convert(operand, f32); });
  Value a = widened.front(), b = widened.back();
  auto unary = [&](Function function) {
    return [&, function](auto) { return compute(function, a); };
  };
  auto binary = [&](Function function) {
    return [&, function](auto) { return compute(function, a, b); };
  };
  auto round = [&](nddma::Rounding rounding) {
    return [&, rounding](auto) { return cast(a, f32, rounding); };
  };
  auto logTimes = [&](double scale) {
    return [&, scale](auto) {
      Value log = compute(Function::Ln, a);
      return compute(Function::Mul, log, constant(f32, scale));
    };
  };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<math::ExpOp>(unary(Function::Exp))
      .Case<math::LogOp>(unary(Function::Ln))
      .Case<math::SqrtOp>(unary(Function::Sqrt))
      .Case([&](math::RsqrtOp) {
        // The vendor calls its own Rsqrt inaccurate.
        return compute(Function::Div, constant(f32, 1),
                       compute(Function::Sqrt, a));
      })
      .Case<math::TanhOp>(unary(Function::Tanh))
      .Case<math::ErfOp>(unary(Function::Erf))
      .Case<math::SinOp>(unary(Function::Sin))
      .Case<math::CosOp>(unary(Function::Cos))
      .Case<arith::DivFOp>(binary(Function::Div))
      .Case<arith::RemFOp>(binary(Function::Fmod))
      .Case<math::PowFOp, math::FPowIOp>(binary(Function::Power))
      .Case<math::FloorOp>(round(nddma::Rounding::Floor))
      .Case<math::CeilOp>(round(nddma::Rounding::Ceil))
      .Case<math::RoundOp>(round(nddma::Rounding::Round))
      .Case<math::RoundEvenOp>(round(nddma::Rounding::Rint))
      .Case<math::TruncOp>(round(nddma::Rounding::Trunc))
      .Case<math::Log2Op>(logTimes(std::numbers::log2e))
      .Case<math::Log10Op>(logTimes(std::numbers::log10e))
      .Case([&](math::Exp2Op) {
        return compute(Function::Power, constant(f32, 2), a);
      })
      .Default([](Operation *) { return nullptr; });
}

Value VectorUnit::applyToFloats(Operation *op, ArrayRef<Value> operands,
                                Type type) {
  Value a = operands.front(), b = operands.back();
  auto call = [&](Function function) {
    return [&, function](auto) {
      return compute(function, a, nddma::isUnary(function) ? Value() : b);
    };
  };
  auto ignoreNaN = [&](Function function) {
    return [&, function](auto) {
      Value lhs = select(compare(Relation::Ne, a, a), b, a);
      return compute(function, lhs, select(compare(Relation::Ne, b, b), a, b));
    };
  };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case<arith::AddFOp>(call(Function::Add))
      .Case<arith::SubFOp>(call(Function::Sub))
      .Case<arith::MulFOp>(call(Function::Mul))
      .Case<arith::MaximumFOp>(call(Function::Max))
      .Case<arith::MinimumFOp>(call(Function::Min))
      .Case<arith::NegFOp>(call(Function::Neg))
      .Case<math::AbsFOp>(call(Function::Abs))
      .Case<arith::MaxNumFOp>(ignoreNaN(Function::Max))
      .Case<arith::MinNumFOp>(ignoreNaN(Function::Min))
      .Case([&](math::IsNaNOp) { return compare(Relation::Ne, a, a); })
      .Case([&](arith::CmpFOp compareOp) {
        return compareFloats(compareOp.getPredicate(), a, b);
      })
      .Case<arith::ExtFOp, arith::TruncFOp, arith::FPToSIOp>(
          [&](auto) { return convert(a, type); })
      .Case([&](arith::FPToUIOp) {
        Type to = builder.getIntegerType(type.getIntOrFloatBitWidth(), false);
        return reinterpret(convert(a, to), type);
      })
      .Default([&](Operation *) {
        Value result = applyInF32(op, operands);
        return result ? convert(result, type) : result;
      });
}

Value VectorUnit::apply(Operation *op, SmallVector<Value> operands, Type type) {
  if (isa<arith::SelectOp>(op))
    return select(operands[0], operands[1], operands[2]);
  if (isa<arith::BitcastOp>(op))
    return reinterpret(operands[0], type);
  if (type.isF64() || getType(operands[0]).isF64()) {
    device.refuse("'ascend' can move f64 elements, but has no arithmetic on "
                  "them, which '" +
                  op->getName().getStringRef() + "' needs");
    return allocate(type);
  }

  // As a signed number, true is -1.
  auto compareOp = dyn_cast<arith::CmpIOp>(op);
  if (op->getOperand(0).getType().isInteger(1) &&
      (isa<arith::ExtSIOp, arith::SIToFPOp, arith::IndexCastOp, arith::MaxSIOp,
           arith::MinSIOp>(op) ||
       (compareOp && compareOp.getPredicate() >= arith::CmpIPredicate::slt &&
        compareOp.getPredicate() <= arith::CmpIPredicate::sge)))
    for (Value &operand : operands)
      operand = compute(Function::Neg, operand);

  Value result = getType(operands[0]).isFloat()
                     ? applyToFloats(op, operands, type)
                     : applyToIntegers(op, operands, type);
  if (!result) {
    device.refuse("'ascend' has no vector call for '" +
                  op->getName().getStringRef() + "'");
    return allocate(type);
  }
  if (op->getResult(0).getType().isInteger(1) &&
      !isa<arith::CmpIOp, arith::CmpFOp, math::IsNaNOp, arith::AndIOp,
           arith::OrIOp, arith::XOrIOp>(op))
    return compute(Function::And, result, constant(type, 1));
  return result;
}
