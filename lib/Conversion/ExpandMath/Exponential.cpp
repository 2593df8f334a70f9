//===- Exponential.cpp - exp, log and what derives from them, in f64 ------===//

#include "Elementary.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

namespace mlir::sched::expand::f64 {

namespace {

/// An unevaluated sum, with nearly twice the precision of f64.
template <typename T>
struct Sum {
  T high, low;
};
using Precise = Sum<Expr>;

constexpr Sum<double> kLn2 = {std::numbers::ln2, 0x1.abc9e3b39803fp-56};
constexpr Sum<double> kLog2e = {std::numbers::log2e, 0x1.777d0ffda0d24p-56};
constexpr Sum<double> kLog10e = {std::numbers::log10e, 0x1.95355baaafad3p-57};
constexpr Sum<double> kThird = {1.0 / 3, 0x1.5555555555555p-56};

/// exp is zero or infinite beyond this.
constexpr double kExpLimit = 800;
/// From here on, adding 1 to exp(x) changes nothing.
constexpr double kOneIsLost = 40;
/// From here on, adding 1 to x^2 changes nothing.
constexpr double kOneIsLostInSquare = 0x1p28;

/// exp(x) = 2^n * (1 + excess)
struct ReducedExp {
  Expr n, excess;
};

} // namespace

/// `a` is zero or the larger in magnitude.
static Precise add(Precise a, Precise b) {
  Expr high = a.high + b.high;
  return {high, a.high - high + b.high + (a.low + b.low)};
}

template <typename T>
static Precise multiply(Precise a, Sum<T> b) {
  Expr high = a.high * b.high;
  Expr error = fma(a.high, b.high, -high);
  return {high, fma(a.high, b.low, fma(a.low, b.high, error))};
}

static Precise exactly(Expr x) { return {x, x.constant(0)}; }
static Expr round(Precise x) { return x.high + x.low; }

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

static Expr roundToInteger(Expr x) { return x + kRounder - kRounder; }

/// Takes an integer within the range of normal exponents.
static Expr powerOfTwo(Expr n) {
  return ((n + (kRounder + kExponentBias)).bits() << kFractionBits).asFloat();
}

static ReducedExp reduceExp(Precise x) {
  Expr high = clamp(x.high, kExpLimit);
  Expr low = select(high == x.high, x.low, 0);
  Expr n = roundToInteger(high * kLog2e.high);
  Expr r = fma(n, -kLn2.high, high) + fma(n, -kLn2.low, low);
  Expr tail = series(r, 12, [](int k) { return 1 / factorial(k + 2); });
  return {n, fma(tail * r, r, r)};
}

/// Returns `factor * exp(x)`, even where exp(x) alone is out of range.
static Expr scaledExp(Precise x, Operand factor) {
  auto [n, excess] = reduceExp(x);
  Expr half = roundToInteger(n * 0.5);
  return fma(excess, factor, factor) * powerOfTwo(half) * powerOfTwo(n - half);
}

Expr exp(Expr x) { return scaledExp(exactly(x), 1); }

Expr exp2(Expr x) { return scaledExp(multiply(exactly(x), kLn2), 1); }

/// Takes a magnitude of at most `kOneIsLost`.
static Expr smallExpm1(Expr x) {
  auto [n, excess] = reduceExp(exactly(x));
  Expr scale = powerOfTwo(n);
  return copySign(fma(scale, excess, scale - 1), x);
}

Expr expm1(Expr x) {
  return select(x > kOneIsLost, exp(x), smallExpm1(clamp(x, kOneIsLost)));
}

Expr sinh(Expr x) {
  Expr a = abs(x);
  Expr e = smallExpm1(atMost(a, kOneIsLost));
  Expr near = (e + e / (e + 1)) * 0.5;
  return copySign(select(a > kOneIsLost, scaledExp(exactly(a), 0.5), near), x);
}

Expr cosh(Expr x) {
  Expr half = scaledExp(exactly(abs(x)), 0.5);
  return half + 0.25 / half;
}

Expr tanh(Expr x) {
  Expr e = smallExpm1(atMost(abs(x) * 2, kOneIsLost));
  return copySign(e / (e + 2), x);
}

//===----------------------------------------------------------------------===//
// Logarithms and powers
//===----------------------------------------------------------------------===//

/// Takes a positive finite number. With x = 2^e * m and s = (m - 1) / (m + 1),
/// log(m) = 2 * (s + s^3/3 + ...). The first two terms are precise, because pow
/// magnifies the error up to 700 times.
static Precise preciseLog(Expr x) {
  Expr isTiny = x < std::numeric_limits<double>::min();
  Expr bits = select(isTiny, x * 0x1p54, x).bits();
  Expr e = (bits - x.constant(std::numbers::sqrt2 / 2).bits()) >> kFractionBits;
  Expr m = (bits - (e << kFractionBits)).asFloat();
  Expr exponent =
      select(isTiny, e - 54, e).cast<arith::SIToFPOp>(x.getElementType());

  Expr f = m - 1, inverse = 1 / (m + 1);
  Expr high = f * inverse;
  Precise s = {high, fma(-high, f, fma(high, -2, f)) * inverse};
  Precise square = multiply(s, s), cube = multiply(square, s);
  Expr tail = series(square.high, 10, [](int k) { return 1.0 / (2 * k + 5); });
  Precise half = add(add(s, multiply(cube, kThird)),
                     exactly(cube.high * square.high * tail));
  return add(multiply(exactly(exponent), kLn2), {half.high * 2, half.low * 2});
}

/// Returns `result`, or any logarithm of `x` where that is not finite.
static Expr withLogEdges(Expr x, Expr result) {
  result = select(x == 0, -kInfinity, select(x < 0, kNaN, result));
  return select(x < kInfinity, result, x);
}

Expr log(Expr x) { return withLogEdges(x, round(preciseLog(x))); }

Expr log2(Expr x) {
  return withLogEdges(x, round(multiply(preciseLog(x), kLog2e)));
}

Expr log10(Expr x) {
  return withLogEdges(x, round(multiply(preciseLog(x), kLog10e)));
}

Expr log1p(Expr x) {
  Expr sum = x + 1;
  Expr lost = x - (sum - 1);
  Precise logarithm = preciseLog(sum);
  Expr result = logarithm.high + (logarithm.low + lost / sum);
  return withLogEdges(sum, copySign(result, x));
}

/// Takes a base that is not negative.
static Expr magnitudePower(Expr base, Precise power) {
  Precise logarithm = preciseLog(base);
  logarithm.high = withLogEdges(base, logarithm.high);
  return scaledExp(multiply(logarithm, power), 1);
}

Expr pow(Expr x, Expr y) {
  auto isInteger = [](Expr v) { return v.apply<math::FloorOp>() == v; };
  Expr a = abs(x);
  Expr result = select((a == 1) & (y == y), 1, magnitudePower(a, exactly(y)));
  Expr ofInteger = select(isInteger(y * 0.5), result, copySign(result, x));
  Expr ofFraction = select((x < 0) & (a < kInfinity), kNaN, result);
  return select((x == 1) | (y == 0), 1,
                select(isInteger(y), ofInteger, ofFraction));
}

Expr cbrt(Expr x) {
  Precise third = {x.constant(kThird.high), x.constant(kThird.low)};
  return copySign(magnitudePower(abs(x), third), x);
}

/// Returns log(1 + excess), where that sum tends to 2a and may overflow.
static Expr inverseHyperbolic(Expr a, Expr excess) {
  Expr isLarge = a > kOneIsLostInSquare;
  return log1p(select(isLarge, a - 1, excess)) +
         select(isLarge, kLn2.high, a.constant(0));
}

Expr asinh(Expr x) {
  Expr a = abs(x);
  Expr excess = fma(a, a / (1 + sqrt(fma(a, a, 1))), a);
  return copySign(inverseHyperbolic(a, excess), x);
}

Expr acosh(Expr x) {
  Expr t = x - 1;
  return select(x < 1, kNaN, inverseHyperbolic(x, t + sqrt(fma(t, t, t * 2))));
}

Expr atanh(Expr x) {
  Expr a = abs(x);
  return copySign(log1p(a * 2 / (1 - a)) * 0.5, x);
}

//===----------------------------------------------------------------------===//
// Error functions
//===----------------------------------------------------------------------===//

/// Takes a magnitude below 1.
static Expr smallErf(Expr x) {
  Expr tail = series(x * x, 18, [](int k) {
    double term = 2 * std::numbers::inv_sqrtpi * alternatingSign(k) /
                  (factorial(k) * (2 * k + 1));
    return k == 0 ? term - 1 : term;
  });
  return fma(tail, x, x);
}

static Expr erfcOfMagnitude(Expr x) {
  // The result is zero from here on.
  constexpr double kLimit = 28;
  // A Chebyshev fit of erfc(a) * exp(a^2) * (1 + 2a) in (a - 4) / (a + 4).
  constexpr double kScaled[] = {
      1.2329951186255526,     -0.13962111684056255,    0.015379652102606133,
      0.06809705425470212,    -0.10103906603558063,    0.09373283499798463,
      -0.06633036582729279,   0.03716751554242076,     -0.016197733895959854,
      0.005031969952329153,   -0.0007577743061693371,  -0.00019925669640425623,
      0.00015062567141369432, -2.4398609353512906e-05, -1.1232086023404734e-05,
      5.706827475068264e-06,  3.0994402010831546e-07,  -8.187662562915786e-07,
      5.883230632914435e-08,  1.0181247475149971e-07,  -9.456271524915692e-09,
      -8.906208663934622e-09};
  Expr a = atMost(abs(x), kLimit);
  Expr factor = polynomial((a - 4) / (a + 4), kScaled) / fma(a, 2, 1);
  return scaledExp(multiply(exactly(-a), exactly(a)), factor);
}

Expr erf(Expr x) {
  return select(abs(x) < 1, smallErf(x), copySign(1 - erfcOfMagnitude(x), x));
}

Expr erfc(Expr x) {
  Expr far = erfcOfMagnitude(x);
  return select(abs(x) < 0.5, 1 - smallErf(x), select(x < 0, 2 - far, far));
}

} // namespace mlir::sched::expand::f64
