//===- Elementary.h - Portable f64 functions --------------------*- C++ -*-===//
//
// What libm offers, for code that cannot call it. Each function takes f64
// scalars or vectors, is within a few ulp everywhere and treats infinities, NaN
// and signed zeros as C does. Rounded to f32, the results are all but exact.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_CONVERSION_EXPANDMATH_ELEMENTARY_H
#define SCHED_CONVERSION_EXPANDMATH_ELEMENTARY_H

#include "Expr.h"

namespace mlir::sched::expand::f64 {

// Exponential.cpp
Expr exp(Expr x);
Expr exp2(Expr x);
Expr expm1(Expr x);
Expr log(Expr x);
Expr log2(Expr x);
Expr log10(Expr x);
Expr log1p(Expr x);
Expr pow(Expr x, Expr y);
Expr cbrt(Expr x);
Expr sinh(Expr x);
Expr cosh(Expr x);
Expr tanh(Expr x);
Expr asinh(Expr x);
Expr acosh(Expr x);
Expr atanh(Expr x);
Expr erf(Expr x);
Expr erfc(Expr x);

// Periodic.cpp
Expr sin(Expr x);
Expr cos(Expr x);
Expr tan(Expr x);
Expr asin(Expr x);
Expr acos(Expr x);
Expr atan(Expr x);
Expr atan2(Expr y, Expr x);
Expr fmod(Expr x, Expr y);

/// Adding and then subtracting this rounds a small number to an integer. In
/// between, the integer is in the low bits.
constexpr double kRounder = 0x1.8p52;
constexpr int kFractionBits = 52;
constexpr int kExponentBias = 1023;

/// For the coefficients of Taylor series.
constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr double alternatingSign(int n) { return n % 2 ? -1 : 1; }

} // namespace mlir::sched::expand::f64

#endif // SCHED_CONVERSION_EXPANDMATH_ELEMENTARY_H
