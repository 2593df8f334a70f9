//===- Arithmetic.cpp - Portable f32 functions within the bounds ----------===//
//
// The polynomials are minimax fits of the error in ulps on the stated ranges.
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numbers>

namespace mlir::sched::expand {

constexpr int kFractionBits = 23;
constexpr double kSmallestNormal = 0x1p-126;

// exp(x) = 4^f * 2^n * 2^n. Scaling twice by the same factor reaches denormals
// and infinity, which one exponent field cannot, for the price of one term.
Expr Arithmetic::exp(Expr x) const {
  // Far past where the result is zero or infinite, while 2^n is still normal.
  constexpr double kLimit = 170;
  // Adding this rounds to an integer and leaves it, biased, in the low bits.
  constexpr double kRounder = 0x1.8p23 + 127;
  constexpr double kLog4e = std::numbers::log2e / 2;
  // 4^f on [-1/2, 1/2]. At both ends the result may be just below a power of
  // two, where an ulp is half as large.
  constexpr double kPower[] = {1,           1.38629639,  0.960901022,
                               0.443942457, 0.153942049, 0.0434786454,
                               0.009804314};
  x = clamp(x, kLimit);
  Expr rounded = fma(x, kLog4e, kRounder);
  Expr f = fma(x, kLog4e, kRounder - rounded);
  Expr scale = (rounded.bits() << kFractionBits).asFloat();
  return polynomial(f, kPower) * scale * scale;
}

Expr Arithmetic::rsqrt(Expr x) const { return 1 / sqrt(x); }

Expr Arithmetic::reciprocal(Expr x) const { return 1 / x; }

Expr Arithmetic::extremum(Extremum kind, Expr a, Expr b) const {
  return kind == Extremum::Maximum ? a.build<arith::MaximumFOp>(a, b)
                                   : a.build<arith::MinimumFOp>(a, b);
}

// x = 2^e * (1 + f) with f around zero, so nothing cancels near x = 1.
Expr Arithmetic::log(Expr x) const {
  constexpr int kSqrtHalfBits = 0x3f3504f3;
  // (log(1 + f) - f) / f^2 on [sqrt(1/2) - 1, sqrt(2) - 1].
  constexpr double kTail[] = {-0.499999851, 0.333338797,  -0.2500211,
                              0.19965221,   -0.165657252, 0.14882499,
                              -0.143208534, 0.0884009972};
  Expr isTiny = x < kSmallestNormal;
  Expr bits = select(isTiny, x * 0x1p23, x).bits();
  Expr e = (bits - kSqrtHalfBits) >> kFractionBits;
  Expr f = (bits - (e << kFractionBits)).asFloat() - 1;
  Expr exponent =
      select(isTiny, e - 23, e).cast<arith::SIToFPOp>(x.getElementType());
  Expr result =
      fma(exponent, std::numbers::ln2, fma(polynomial(f, kTail) * f, f, f));
  result = select(x == 0, -kInfinity, select(x < 0, kNaN, result));
  return select(x < kInfinity, result, x);
}

Expr Arithmetic::tanh(Expr x) const {
  // (tanh(a) - a) / a^3 in a^2, for a on [0, 3/4].
  constexpr double kTail[] = {-0.333330989, 0.133269995, -0.0534165427,
                              0.0197219439, -0.00481174886};
  // The result is 1 from here on.
  constexpr double kLimit = 10;
  Expr a = atMost(abs(x), kLimit);
  Expr square = a * a;
  Expr near = fma(polynomial(square, kTail) * square, a, a);
  Expr far = fma(reciprocal(exp(a + a) + 1), -2, 1);
  return copySign(select(a < 0.75, near, far), x);
}

Expr Arithmetic::erf(Expr x) const {
  // (erf(a) - a) / a in a^2, for a on [0, 1].
  constexpr double kTail[] = {0.128379166,   -0.37612626,  0.112836003,
                              -0.0268543474, 0.0051891827, -0.000801653019,
                              7.871649e-05};
  // log(1 - erf(a)) on [1, 4]. The result is 1 from there on.
  constexpr double kLogComplement[] = {
      -0.000587232935, -1.12606215,    -0.639902115, -0.101533018,
      0.0210607331,    -0.00274704141, 0.00016525964};
  Expr a = atMost(abs(x), 4);
  Expr near = fma(polynomial(a * a, kTail), a, a);
  Expr far = 1 - exp(polynomial(a, kLogComplement));
  return copySign(select(a < 1, near, far), x);
}

// The reciprocal of a denormal overflows and that of a huge number loses bits,
// so both operands are scaled first. The scaled dividend overflows or
// underflows only if the quotient does. For a constant divisor the scaling
// folds away.
Expr Arithmetic::divide(Expr dividend, Expr divisor) const {
  Expr size = abs(divisor);
  Expr scale = select(size > 1 / kSmallestNormal, 0x1p-2,
                      select(size < kSmallestNormal, 0x1p24, size.constant(1)));
  auto widen = [&](Expr x) {
    return x.getType() == dividend.getType()
               ? x
               : sliceLanes(x, 0, getLanes(dividend));
  };
  return dividend * widen(scale) * widen(reciprocal(divisor * scale));
}

} // namespace mlir::sched::expand
