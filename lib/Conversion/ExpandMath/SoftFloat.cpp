//===- SoftFloat.cpp - IEEE results from lesser arithmetic ----------------===//

#include "SoftFloat.h"

#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::sched::expand {

bool isNative(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  return flagged && flagged.getFastMathFlagsAttr() &&
         bitEnumContainsAll(flagged.getFastMathFlagsAttr().getValue(),
                            arith::FastMathFlags::afn);
}

namespace soft {

constexpr int kFraction = 23, kBias = 127;
constexpr int kLeadingOne = 1 << kFraction, kInfinityBits = 0xff << kFraction;
/// More than the error of a device's quotient or root, in units of 2^-24.
constexpr int kSlack = 16;

namespace {
/// The magnitude of an f32, with a denormal made normal.
struct Unpacked {
  /// 24 bits, and a biased exponent.
  Expr mantissa, exponent;
  /// A device that flushes denormals makes them zero here too.
  Expr isZero, isOrdinary;
};
} // namespace

static Unpacked unpack(Expr x) {
  Expr size = abs(x);
  Expr isTiny = size.bits() < kLeadingOne;
  Expr bits = select(isTiny, size * 0x1p24, size).bits();
  Expr exponent = bits >> kFraction;
  return {(bits & (kLeadingOne - 1)) | kLeadingOne,
          select(isTiny, exponent - 24, exponent), bits == 0,
          (bits != 0) & (bits < kInfinityBits)};
}

static Expr toF32(Expr integer) {
  return integer.cast<arith::SIToFPOp>(integer.getBuilder().getF32Type());
}

static Expr toI32(Expr x) {
  return x.cast<arith::FPToSIOp>(x.getBuilder().getI32Type());
}

Expr copySign(Expr magnitude, Expr sign) {
  Expr signBit = sign.constant(-0.0).bits();
  return (abs(magnitude).bits() | (sign.bits() & signBit)).asFloat();
}

// The device's quotient is close, so the remainder fits in 32 bits although its
// terms wrap.
Expr divide(Expr x, Expr y) {
  Unpacked a = unpack(x), b = unpack(y);
  Expr isLess = a.mantissa < b.mantissa;
  Expr dividend = select(isLess, a.mantissa << 1, a.mantissa);
  Expr exponent = a.exponent - b.exponent + kBias;
  exponent = select(isLess, exponent - 1, exponent);
  Expr low =
      toI32(callNative<arith::DivFOp>(toF32(dividend), toF32(b.mantissa)) *
            0x1p24) -
      kSlack;
  Expr rest = (dividend << 24) - low * b.mantissa;
  Expr missing = rest / b.mantissa;
  Expr quotient = low + missing;

  // Its last bit is the half; a denormal drops more.
  Expr dropped = atMost(atLeast(1 - exponent, 0), 26);
  Expr kept = quotient >> dropped;
  Expr isInexact =
      (rest != missing * b.mantissa) | ((kept << dropped) != quotient);
  Expr mantissa = (kept + select(isInexact, 1, (kept >> 1) & 1)) >> 1;
  Expr bits = ((atLeast(exponent, 1) - 1) << kFraction) + mantissa;
  Expr size = select(exponent > 2 * kBias, kInfinityBits, bits).asFloat();

  Expr special = callNative<arith::DivFOp>(select(a.isOrdinary, 1, x),
                                           select(b.isOrdinary, 1, y));
  return copySign(select(a.isOrdinary & b.isOrdinary, size, special),
                  (x.bits() ^ y.bits()).asFloat());
}

Expr sqrt(Expr x) {
  Unpacked a = unpack(x);
  Expr power = a.exponent - kBias;
  Expr square = a.mantissa << (power & 1);
  Expr low = toI32(callNative<math::SqrtOp>(toF32(square) * 0x1p25)) - kSlack;
  auto getRest = [&](Expr root) { return (square << 25) - root * root; };
  // A step of Newton's is exact, or one too far. No root is a tie.
  Expr root = low + low.build<arith::DivUIOp>(getRest(low), low << 1);
  Expr mantissa = select(getRest(root) < 0, root, root + 1) >> 1;
  Expr bits = (((power >> 1) + (kBias - 1)) << kFraction) + mantissa;
  Expr special = select(a.isZero, copySign(x.constant(0), x), x);
  return select(x < 0, kNaN, select(a.isOrdinary, bits.asFloat(), special));
}

/// What `sum`, the rounded `a + b`, lacks (Knuth).
static Expr getSumError(Expr a, Expr b, Expr sum) {
  Expr fromB = sum - a;
  return (a - (sum - fromB)) + (b - fromB);
}

/// Cuts an f64 into halves whose products are exact (Veltkamp).
static std::pair<Expr, Expr> splitInHalves(Expr x) {
  Expr scaled = x * (0x1p27 + 1);
  Expr high = scaled - (scaled - x);
  return {high, x - high};
}

Expr fma(Expr a, Expr b, Expr c) {
  Type type = a.getElementType(), f64 = a.getBuilder().getF64Type();
  a = a.cast<arith::ExtFOp>(f64);
  b = b.cast<arith::ExtFOp>(f64);
  c = c.cast<arith::ExtFOp>(f64);
  Expr product = a * b, sum = product + c;
  Expr error = getSumError(product, c, sum);
  auto isUseful = [](Expr x) { return (abs(x) > 0) & (abs(x) < kInfinity); };
  if (type.isF64()) {
    auto [aHigh, aLow] = splitInHalves(a);
    auto [bHigh, bLow] = splitInHalves(b);
    error = aHigh * bHigh - product + aHigh * bLow + aLow * bHigh +
            aLow * bLow + error;
    return select(isUseful(error), sum + error, sum);
  }
  // The product is exact. Rounded to odd, the sum can be rounded again.
  Expr bits = sum.bits();
  Expr towardZero = select((bits ^ error.bits()) < 0, bits - 1, bits);
  return select(isUseful(error), (towardZero | 1).asFloat(), sum)
      .cast<arith::TruncFOp>(type);
}

/// The bits that f16 lacks, and the difference of the biases in an f32.
constexpr int kLostBits = 13, kRebias = (kBias - 15) << kFraction;

Expr extendF16(Expr x) {
  Expr half = x.bits().cast<arith::ExtUIOp>(x.getBuilder().getI32Type());
  Expr size = half & 0x7fff;
  Expr bits = (size << kLostBits) + kRebias;
  bits = select(size >= 0x7c00, bits + kRebias, bits);
  bits = select(size < 0x400, (toF32(size) * 0x1p-24).bits(), bits);
  return (bits | ((half & 0x8000) << 16)).asFloat();
}

Expr truncateToF16(Expr x) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  Expr size = x.bits() & INT32_MAX;
  Expr normal =
      (size + (0xfff - kRebias) + ((size >> kLostBits) & 1)) >> kLostBits;
  Expr denormal = toI32((abs(x) * 0x1p24).apply<math::RoundEvenOp>());
  Expr half =
      select(size < kRebias + kLeadingOne, denormal,
             select(size > kInfinityBits, 0x7e00, atMost(normal, 0x7c00)));
  return (half | (shiftRightUnsigned(x.bits(), 16) & 0x8000))
      .cast<arith::TruncIOp>(b.getI16Type())
      .cast<arith::BitcastOp>(b.getF16Type());
}

} // namespace soft
} // namespace mlir::sched::expand
