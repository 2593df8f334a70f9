//===- Expr.cpp - Write arithmetic as formulas ----------------------------===//

#include "Expr.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::sched::expand {

Expr Expr::constant(double number) const {
  Type element = getElementType();
  TypedAttr attr;
  if (isFloat())
    attr = FloatAttr::get(element, number);
  else
    attr = IntegerAttr::get(
        element, APInt(element.getIntOrFloatBitWidth(), int64_t(number),
                       /*isSigned=*/true, /*implicitTrunc=*/true));
  if (auto vector = dyn_cast<VectorType>(getType()))
    attr = DenseElementsAttr::get(vector, Attribute(attr));
  return {*builder, arith::ConstantOp::create(*builder, attr)};
}

Expr Expr::bits() const {
  return cast<arith::BitcastOp>(
      builder->getIntegerType(getElementType().getIntOrFloatBitWidth()));
}

Expr Expr::asFloat() const {
  return cast<arith::BitcastOp>(getElementType().isInteger(64)
                                    ? builder->getF64Type()
                                    : builder->getF32Type());
}

template <typename IntegerOp, typename FloatOp = IntegerOp>
static Expr binary(Operand a, Operand b) {
  Expr lhs = a.like(b), rhs = b.like(a);
  return lhs.isFloat() ? lhs.build<FloatOp>(Value(lhs), Value(rhs))
                       : lhs.build<IntegerOp>(Value(lhs), Value(rhs));
}

Expr operator+(Operand a, Operand b) {
  return binary<arith::AddIOp, arith::AddFOp>(a, b);
}
Expr operator-(Operand a, Operand b) {
  return binary<arith::SubIOp, arith::SubFOp>(a, b);
}
Expr operator*(Operand a, Operand b) {
  return binary<arith::MulIOp, arith::MulFOp>(a, b);
}
Expr operator/(Operand a, Operand b) {
  return binary<arith::DivSIOp, arith::DivFOp>(a, b);
}
Expr operator&(Operand a, Operand b) { return binary<arith::AndIOp>(a, b); }
Expr operator|(Operand a, Operand b) { return binary<arith::OrIOp>(a, b); }
Expr operator^(Operand a, Operand b) { return binary<arith::XOrIOp>(a, b); }
Expr operator<<(Operand a, Operand b) { return binary<arith::ShLIOp>(a, b); }
Expr operator>>(Operand a, Operand b) { return binary<arith::ShRSIOp>(a, b); }
Expr shiftRightUnsigned(Operand a, Operand b) {
  return binary<arith::ShRUIOp>(a, b);
}
Expr operator-(Expr x) { return x.apply<arith::NegFOp>(); }

using CmpI = arith::CmpIPredicate;
using CmpF = arith::CmpFPredicate;

static Expr compare(CmpI ofIntegers, CmpF ofFloats, Operand a, Operand b) {
  Expr lhs = a.like(b), rhs = b.like(a);
  return lhs.isFloat() ? lhs.build<arith::CmpFOp>(ofFloats, lhs, rhs)
                       : lhs.build<arith::CmpIOp>(ofIntegers, lhs, rhs);
}

Expr operator<(Operand a, Operand b) {
  return compare(CmpI::slt, CmpF::OLT, a, b);
}
Expr operator>(Operand a, Operand b) {
  return compare(CmpI::sgt, CmpF::OGT, a, b);
}
Expr operator<=(Operand a, Operand b) {
  return compare(CmpI::sle, CmpF::OLE, a, b);
}
Expr operator>=(Operand a, Operand b) {
  return compare(CmpI::sge, CmpF::OGE, a, b);
}
Expr operator==(Operand a, Operand b) {
  return compare(CmpI::eq, CmpF::OEQ, a, b);
}
Expr operator!=(Operand a, Operand b) {
  return compare(CmpI::ne, CmpF::UNE, a, b);
}

Expr select(Expr condition, Operand a, Operand b) {
  return condition.build<arith::SelectOp>(condition, a.like(b), b.like(a));
}
Expr fma(Expr a, Operand b, Operand c) {
  return a.build<math::FmaOp>(a, b.like(a), c.like(a));
}
Expr abs(Expr x) { return x.apply<math::AbsFOp>(); }
Expr sqrt(Expr x) { return x.apply<math::SqrtOp>(); }
Expr copySign(Operand magnitude, Expr sign) {
  return binary<math::CopySignOp>(magnitude, sign);
}
Expr isUnordered(Expr a, Expr b) {
  return a.build<arith::CmpFOp>(CmpF::UNO, a, b);
}
Expr isNaN(Expr x) { return isUnordered(x, x); }
Expr atMost(Expr x, double limit) { return select(x > limit, limit, x); }
Expr atLeast(Expr x, double limit) { return select(x < limit, limit, x); }
Expr clamp(Expr x, double limit) { return atLeast(atMost(x, limit), -limit); }

Expr polynomial(Expr x, ArrayRef<double> coefficients) {
  return series(x, coefficients.size(), [&](int k) { return coefficients[k]; });
}

Expr series(Expr x, int terms, function_ref<double(int)> coefficient) {
  Expr sum = x.constant(coefficient(terms - 1));
  for (int k = terms - 2; k >= 0; --k)
    sum = fma(sum, x, coefficient(k));
  return sum;
}

static SmallVector<Value> toValues(ArrayRef<Expr> exprs) {
  return {exprs.begin(), exprs.end()};
}

static SmallVector<Expr> toExprs(ImplicitLocOpBuilder &b, ValueRange values) {
  return llvm::map_to_vector(values, [&](Value v) { return Expr(b, v); });
}

// The builders of scf ops move the insertion point of the builder that they are
// given, which is the one that every Expr uses.
Expr branch(Expr condition, function_ref<Expr()> thenValue,
            function_ref<Expr()> elseValue) {
  ImplicitLocOpBuilder &b = condition.getBuilder();
  auto op = scf::IfOp::create(
      b, b.getLoc(), condition,
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(b, Value(thenValue()));
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(b, Value(elseValue()));
      });
  return {b, op.getResult(0)};
}

SmallVector<Expr> loop(ArrayRef<Expr> state,
                       function_ref<Expr(ArrayRef<Expr>)> condition,
                       function_ref<SmallVector<Expr>(ArrayRef<Expr>)> step) {
  ImplicitLocOpBuilder &b = state.front().getBuilder();
  SmallVector<Value> inits = toValues(state);
  auto op = scf::WhileOp::create(
      b, b.getLoc(), ValueRange(inits).getTypes(), inits,
      [&](OpBuilder &, Location, ValueRange values) {
        scf::ConditionOp::create(b, condition(toExprs(b, values)), values);
      },
      [&](OpBuilder &, Location, ValueRange values) {
        scf::YieldOp::create(b, toValues(step(toExprs(b, values))));
      });
  return toExprs(b, op.getResults());
}

int64_t getLanes(Expr x) {
  auto vector = dyn_cast<VectorType>(x.getType());
  return vector ? vector.getNumElements() : 1;
}

Expr sliceLanes(Expr x, int64_t first, int64_t count) {
  if (!isa<VectorType>(x.getType()))
    return x.build<vector::BroadcastOp>(VectorType::get(count, x.getType()), x);
  SmallVector<int64_t> mask;
  for (int64_t lane = first; lane < first + count; ++lane)
    mask.push_back(std::min(lane, getLanes(x) - 1));
  return x.build<vector::ShuffleOp>(x, x, mask);
}

Expr mapLanes(ArrayRef<Expr> operands, Formula formula) {
  Expr first = operands.front();
  if (!isa<VectorType>(first.getType()))
    return formula(operands);
  SmallVector<Value> lanes;
  for (int64_t lane = 0; lane < getLanes(first); ++lane)
    lanes.push_back(formula(llvm::map_to_vector(operands, [&](Expr operand) {
      return operand.build<vector::ExtractOp>(operand, lane);
    })));
  return first.build<vector::FromElementsOp>(first.getType(), lanes);
}

Expr mapChunks(ArrayRef<Expr> operands, int64_t lanes, Formula formula) {
  // LLVM joins and parts vectors at no cost only in halves.
  int64_t total = getLanes(operands.front());
  auto mapFrom = [&](auto &self, int64_t first, int64_t count) -> Expr {
    if (count == lanes)
      return formula(llvm::map_to_vector(operands, [&](Expr operand) {
        return sliceLanes(operand, first, lanes);
      }));
    Expr low = self(self, first, count / 2);
    Expr high = first + count / 2 < total
                    ? self(self, first + count / 2, count / 2)
                    : low;
    return low.build<vector::ShuffleOp>(low, high,
                                        llvm::to_vector(llvm::seq(count)));
  };
  Expr result = mapFrom(mapFrom, 0,
                        lanes * static_cast<int64_t>(llvm::PowerOf2Ceil(
                                    llvm::divideCeilSigned(total, lanes))));
  if (!isa<VectorType>(operands.front().getType()))
    return result.build<vector::ExtractOp>(result, int64_t{0});
  return sliceLanes(result, 0, total);
}

Expr callIntrinsic(const Twine &name, ArrayRef<Expr> operands) {
  ImplicitLocOpBuilder &b = operands.front().getBuilder();
  auto call = LLVM::CallIntrinsicOp::create(
      b, operands.front().getType(), b.getStringAttr(name), toValues(operands));
  return {b, call.getResult(0)};
}

} // namespace mlir::sched::expand
