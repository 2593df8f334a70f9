//===- Expr.h - Write arithmetic as formulas --------------------*- C++ -*-===//

#ifndef SCHED_CONVERSION_EXPANDMATH_EXPR_H
#define SCHED_CONVERSION_EXPANDMATH_EXPR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

#include <limits>

namespace mlir::sched::expand {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// A scalar or 1-D vector whose operators build ops. The ops have no fastmath
/// flags, so a formula rounds exactly as it is written.
class Expr {
public:
  Expr(ImplicitLocOpBuilder &builder, Value value)
      : builder(&builder), value(value) {}
  operator Value() const { return value; }

  ImplicitLocOpBuilder &getBuilder() const { return *builder; }
  Type getType() const { return value.getType(); }
  Type getElementType() const { return getElementTypeOrSelf(value); }
  bool isFloat() const { return isa<FloatType>(getElementType()); }

  /// Returns a constant of this expression's type.
  Expr constant(double number) const;

  template <typename Op, typename... Args>
  Expr build(Args &&...args) const {
    return {*builder, builder->createOrFold<Op>(std::forward<Args>(args)...)};
  }
  template <typename Op>
  Expr apply() const {
    return build<Op>(value);
  }
  template <typename Op>
  Expr cast(Type elementType) const {
    auto vector = dyn_cast<VectorType>(getType());
    Type type = vector ? vector.clone(elementType) : elementType;
    return type == getType() ? *this : build<Op>(type, value);
  }
  /// Reinterprets a float as an integer, and back.
  Expr bits() const;
  Expr asFloat() const;

private:
  ImplicitLocOpBuilder *builder;
  Value value;
};

/// An expression, or a number that takes the type of the other operands.
class Operand {
public:
  Operand(Expr expr) : expr(expr) {}
  Operand(double number) : number(number) {}
  Expr like(Operand other) const {
    return expr ? *expr : other.expr->constant(number);
  }

private:
  std::optional<Expr> expr;
  double number = 0;
};

/// Integers are signed, and `!=` is the only comparison that a NaN satisfies.
Expr operator+(Operand a, Operand b);
Expr operator-(Operand a, Operand b);
Expr operator*(Operand a, Operand b);
Expr operator/(Operand a, Operand b);
Expr operator&(Operand a, Operand b);
Expr operator|(Operand a, Operand b);
Expr operator^(Operand a, Operand b);
Expr operator<<(Operand a, Operand b);
Expr operator>>(Operand a, Operand b);
Expr operator<(Operand a, Operand b);
Expr operator>(Operand a, Operand b);
Expr operator<=(Operand a, Operand b);
Expr operator>=(Operand a, Operand b);
Expr operator==(Operand a, Operand b);
Expr operator!=(Operand a, Operand b);
Expr operator-(Expr x);

Expr shiftRightUnsigned(Operand a, Operand b);
Expr select(Expr condition, Operand a, Operand b);
Expr fma(Expr a, Operand b, Operand c);
Expr abs(Expr x);
Expr sqrt(Expr x);
Expr copySign(Operand magnitude, Expr sign);
Expr isUnordered(Expr a, Expr b);
Expr isNaN(Expr x);
/// These three keep a NaN.
Expr atMost(Expr x, double limit);
Expr atLeast(Expr x, double limit);
Expr clamp(Expr x, double limit);

/// Evaluates a polynomial whose constant term comes first.
Expr polynomial(Expr x, ArrayRef<double> coefficients);
/// Evaluates the sum of `coefficient(k) * x^k` for k below `terms`.
Expr series(Expr x, int terms, function_ref<double(int)> coefficient);

/// Builds a branch on a scalar condition.
Expr branch(Expr condition, function_ref<Expr()> thenValue,
            function_ref<Expr()> elseValue);
/// Builds a loop that replaces `state` by `step` for as long as `condition`.
SmallVector<Expr> loop(ArrayRef<Expr> state,
                       function_ref<Expr(ArrayRef<Expr>)> condition,
                       function_ref<SmallVector<Expr>(ArrayRef<Expr>)> step);

using Formula = function_ref<Expr(ArrayRef<Expr>)>;

/// Returns the number of lanes, which is 1 for a scalar.
int64_t getLanes(Expr x);
/// Returns `count` lanes from `first` on, repeating the last past the end.
Expr sliceLanes(Expr x, int64_t first, int64_t count);
/// Applies a formula of scalars to each lane.
Expr mapLanes(ArrayRef<Expr> operands, Formula formula);
/// Applies a formula of vectors of exactly `lanes` to operands of any length.
Expr mapChunks(ArrayRef<Expr> operands, int64_t lanes, Formula formula);

/// Calls an LLVM intrinsic whose result has the type of its first operand.
Expr callIntrinsic(const Twine &name, ArrayRef<Expr> operands);

} // namespace mlir::sched::expand

#endif // SCHED_CONVERSION_EXPANDMATH_EXPR_H
