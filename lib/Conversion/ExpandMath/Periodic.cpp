//===- Periodic.cpp - Trigonometry and remainders, in f64 -----------------===//

#include "Elementary.h"

#include <numbers>

namespace mlir::sched::expand::f64 {

/// pi / 2, as a sum.
constexpr double kRightAngle[] = {std::numbers::pi / 2, 0x1.1a62633145c07p-54,
                                  -0x1.f1976b7ed8fbcp-110};

/// Bits in a fixed-point count of right angles, two of them before the point.
/// The rest hold a mantissa, the 61 bits that can cancel, and a result.
constexpr int kAngleBits = 192;
/// The largest exponent of an f64 whose mantissa is read as an integer.
constexpr int kMaxExponent = kExponentBias - kFractionBits;
/// floor(2 / pi * 2^(kMaxExponent + kAngleBits - 2))
constexpr StringLiteral kTwoOverPi =
    "145f306dc9c882a53f84eafa3ea69bb81b6c52b3278872083fca2c757bd778ac"
    "36e48dc74849ba5c00c925dd413a32439fc3bd63962534e7dd1046bea5d76890"
    "9d338e04d68befc827323ac7306a673e93908bf177bf250763ff12fffbc0b301"
    "fde5e2316b414da3eda6cfd9e4f96136e9e8c7ecd3cbfd45aea4f758fd7cbe2f"
    "67a0e73ef14a525d4d7f6bf623f1aba10ac";

/// Takes an angle of at most pi / 4 and the number of right angles to add.
using AngleFormula = function_ref<Expr(Expr angle, Expr quadrant)>;

/// Returns `fixed / 2^kAngleBits`. Words are signed, so that they do not
/// cancel.
static Expr toFraction(Expr fixed) {
  ImplicitLocOpBuilder &b = fixed.getBuilder();
  Expr sum = fixed.build<arith::ConstantOp>(b.getF64FloatAttr(0));
  for (int bit = 0; bit < kAngleBits; bit += 64) {
    Expr word = fixed.cast<arith::TruncIOp>(b.getI64Type());
    sum = (sum + word.cast<arith::SIToFPOp>(b.getF64Type())) * 0x1p-64;
    fixed = (fixed - word.cast<arith::ExtSIOp>(fixed.getType())) >> 64;
  }
  return sum;
}

/// Reduces an angle of any size (Payne and Hanek): its exponent selects the
/// bits of 2 / pi that matter, and the integer product wraps at a full turn.
static Expr reduceLargeAngle(Expr a, AngleFormula formula) {
  ImplicitLocOpBuilder &b = a.getBuilder();
  Type tableType = b.getIntegerType(llvm::alignTo(kTwoOverPi.size() * 4, 64));
  Type fixedType = b.getIntegerType(kAngleBits);
  APInt digits(tableType.getIntOrFloatBitWidth(), kTwoOverPi, 16);
  Expr table = a.build<arith::ConstantOp>(b.getIntegerAttr(tableType, digits));

  Expr exponent =
      (atMost(a, std::numeric_limits<double>::max()).bits() >> kFractionBits) -
      (kExponentBias + kFractionBits);
  Expr mantissa = (a.bits() & (0x1p52 - 1)) | 0x1p52;
  Expr window = shiftRightUnsigned(
      table, (kMaxExponent - exponent).cast<arith::ExtUIOp>(tableType));
  Expr count = window.cast<arith::TruncIOp>(fixedType) *
               mantissa.cast<arith::ExtUIOp>(fixedType);

  Expr quadrant = ((count >> (kAngleBits - 3)) + 1) >> 1;
  Expr fraction = toFraction(count << 2);
  Expr angle = fma(fraction, kRightAngle[0], fraction * kRightAngle[1]);
  return formula(select(a == kInfinity, kNaN, angle),
                 quadrant.cast<arith::TruncIOp>(b.getI64Type()));
}

/// Applies `formula` to the reduced magnitude of `x`.
static Expr reduceAngle(Expr x, AngleFormula formula) {
  // Up to here, three parts of pi / 2 are precise enough.
  constexpr double kLargeAngle = 0x1p30;
  return mapLanes(abs(x), [&](ArrayRef<Expr> lane) {
    Expr a = lane[0];
    return branch(
        a > kLargeAngle, [&] { return reduceLargeAngle(a, formula); },
        [&] {
          Expr rounded = fma(a, 2 / std::numbers::pi, kRounder);
          Expr count = rounded - kRounder, angle = a;
          for (double part : kRightAngle)
            angle = fma(count, -part, angle);
          return formula(angle, rounded.bits());
        });
  });
}

static Expr sinInQuadrant(Expr angle, Expr quadrant) {
  Expr square = angle * angle;
  Expr sinTail = series(square, 8, [](int k) {
    return -alternatingSign(k) / factorial(2 * k + 3);
  });
  Expr cosine = series(
      square, 9, [](int k) { return alternatingSign(k) / factorial(2 * k); });
  Expr result =
      select((quadrant & 1) == 0, fma(sinTail * square, angle, angle), cosine);
  return select((quadrant & 2) == 0, result, -result);
}

Expr sin(Expr x) { return reduceAngle(x, sinInQuadrant) * copySign(1, x); }

Expr cos(Expr x) {
  return reduceAngle(x, [](Expr angle, Expr quadrant) {
    return sinInQuadrant(angle, quadrant + 1);
  });
}

Expr tan(Expr x) {
  return copySign(1, x) * reduceAngle(x, [](Expr angle, Expr quadrant) {
           return sinInQuadrant(angle, quadrant) /
                  sinInQuadrant(angle, quadrant + 1);
         });
}

// Reflections bring the point into the first octant, and a turn by pi / 4 to a
// slope of at most 1/2, where the series is short.
Expr atan2(Expr y, Expr x) {
  Expr isSteep = abs(y) > abs(x);
  Expr slope =
      select(isSteep, abs(x), abs(y)) / select(isSteep, abs(y), abs(x));
  // 0 / 0 and inf / inf
  slope = select(abs(x) == abs(y), select(y == 0, 0, y.constant(1)), slope);

  Expr isTurned = slope > 0.5;
  Expr t = select(isTurned, (slope - 1) / (slope + 1), slope);
  Expr tail = series(t * t, 25,
                     [](int k) { return -alternatingSign(k) / (2 * k + 3); });
  Expr angle = fma(tail * (t * t), t, t);

  auto addRightAngles = [](double count, Expr to) {
    return to + count * kRightAngle[1] + count * kRightAngle[0];
  };
  angle = select(isTurned, addRightAngles(0.5, angle), angle);
  angle = select(isSteep, addRightAngles(1, -angle), angle);
  angle = select(x.bits() < 0, addRightAngles(2, -angle), angle);
  return copySign(angle, y);
}

Expr atan(Expr x) { return atan2(x, x.constant(1)); }

Expr asin(Expr x) { return atan2(x, sqrt(fma(-x, x, 1))); }

Expr acos(Expr x) { return atan2(sqrt(fma(-x, x, 1)), x); }

// Long division, in which every step is exact.
Expr fmod(Expr x, Expr y) {
  Expr isDefined = (abs(x) < kInfinity) & (abs(y) > 0);
  Expr remainder = mapLanes(
      {select(isDefined, abs(x), 0), select(isDefined, abs(y), 1)},
      [](ArrayRef<Expr> lane) {
        Expr dividend = lane[0], divisor = lane[1];
        Expr largest = loop(
            divisor,
            [&](ArrayRef<Expr> step) { return step[0] * 2 <= dividend; },
            [](ArrayRef<Expr> step) {
              return SmallVector<Expr>{step[0] * 2};
            })[0];
        return loop(
            {dividend, largest},
            [&](ArrayRef<Expr> state) { return state[0] >= divisor; },
            [](ArrayRef<Expr> state) {
              Expr rest = state[0], step = state[1];
              return SmallVector<Expr>{select(rest >= step, rest - step, rest),
                                       step * 0.5};
            })[0];
      });
  return select(isDefined, copySign(remainder, x), kNaN);
}

} // namespace mlir::sched::expand::f64
