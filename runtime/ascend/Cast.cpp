//===- Cast.cpp - Conversions between types -------------------------------===//

#include "VectorCall.h"

#include <limits>

using AscendC::RoundMode;

namespace mlir::sched::ascend {

static bool isListedCast(Type from, Type to, RoundMode mode) {
  static constexpr struct {
    Type from;
    unsigned withNone, withRounding;
  } casts[] = {{I8, I16 | I32 | F16, 0},
               {U8, U16 | U32 | F16, 0},
               {I16, U8 | I32 | U32 | F32, F16},
               {U16, U8 | U32, 0},
               {I32, U8 | I16 | U16 | I64, F32},
               {U32, U8 | I16 | U16, 0},
               {I64, I32, F32 | F64},
               {F16, F32, I8 | U8 | I16 | I32 | BF16},
               {BF16, F32, I32 | F16},
               {F32, F16, I16 | I32 | I64 | F16 | BF16 | F32},
               {F64, 0, BF16 | F32}};
  if (mode == RoundMode::CAST_ODD)
    return from == F32 && to == F16;
  if (from == F64 && to & (I32 | I64))
    return mode == RoundMode::CAST_TRUNC;
  return std::ranges::any_of(casts, [&](const auto &cast) {
    return cast.from == from &&
           to & (mode == RoundMode::CAST_NONE ? cast.withNone
                                              : cast.withRounding);
  });
}

template <typename T>
static T roundToInteger(T x, RoundMode mode) {
  switch (mode) {
  case RoundMode::CAST_FLOOR:
    return std::floor(x);
  case RoundMode::CAST_CEIL:
    return std::ceil(x);
  case RoundMode::CAST_ROUND:
    return std::round(x);
  case RoundMode::CAST_TRUNC:
    return std::trunc(x);
  case RoundMode::CAST_ODD:
    return std::floor(x) == x ? x : 2 * std::floor(x / 2) + 1;
  default:
    return std::rint(x);
  }
}

/// Rounds once to a value of the float `type`. A `long double` holds any
/// source.
static double roundToFormat(long double x, Type type, RoundMode mode) {
  if (x == 0 || !std::isfinite(x))
    return x;
  int fraction = type == F16 ? 10 : type == BF16 ? 7 : type == F32 ? 23 : 52;
  int maxExponent = type == F16 ? 15 : type == F64 ? 1023 : 127;
  int unit = std::max(std::ilogb(x), 1 - maxExponent) - fraction;
  long double rounded =
      std::ldexp(roundToInteger(std::ldexp(x, -unit), mode), unit);
  long double largest = std::ldexp(2 - std::ldexp(1.0, -fraction), maxExponent);
  if (std::fabs(rounded) <= largest)
    return rounded;
  bool staysFinite =
      mode == RoundMode::CAST_TRUNC || mode == RoundMode::CAST_ODD ||
      mode == (x > 0 ? RoundMode::CAST_FLOOR : RoundMode::CAST_CEIL);
  return std::copysign(staysFinite ? largest : INFINITY, x);
}

uint16_t encodeFloat(Type type, double value) {
  float rounded = roundToFormat(value, type, RoundMode::CAST_RINT);
  return type == F16 ? Half(rounded).bits : Bfloat(rounded).bits;
}

float decodeFloat(Type type, uint16_t bits) {
  return type == F16 ? float(std::bit_cast<Half>(bits))
                     : float(std::bit_cast<Bfloat>(bits));
}

template <typename To, typename From>
static To convertToInteger(From x, RoundMode mode, bool saturates) {
  constexpr To low = std::numeric_limits<To>::min();
  constexpr To high = std::numeric_limits<To>::max();
  if constexpr (std::is_integral_v<From>) {
    return saturates ? std::clamp<int64_t>(x, low, high) : x;
  } else {
    if (std::isnan(x))
      return 0;
    double rounded = roundToInteger(x, mode);
    if (rounded >= double(low) && rounded < double(high) + 1)
      return rounded;
    if (saturates || std::isinf(x))
      return x < 0 ? low : high;
    auto lowBits = uint64_t(std::fmod(std::fabs(rounded), 0x1p64));
    return x < 0 ? -lowBits : lowBits;
  }
}

/// `From` is `int64_t`, `float` or `double`.
template <typename To, typename From>
static void convertAll(Type type, To *to, const From *from, int64_t count,
                       RoundMode mode, bool saturates) {
  auto convertWith = [&](auto convert) {
    std::transform(from, from + count, to, convert);
  };
  if constexpr (std::is_integral_v<To>) {
    convertWith(
        [&](From x) { return convertToInteger<To>(x, mode, saturates); });
  } else if (mode != RoundMode::CAST_NONE && std::is_same_v<To, From>) {
    convertWith([&](From x) { return To(roundToInteger<double>(x, mode)); });
  } else if (mode <= RoundMode::CAST_RINT &&
             !(std::is_class_v<To> && std::is_same_v<From, double>)) {
    convertWith([](From x) { return To(Wide<To>(x)); });
  } else {
    convertWith([&](From x) { return To(roundToFormat(x, type, mode)); });
  }
}

void castElements(Type toType, Local to, Type fromType, Local from,
                  RoundMode mode, int64_t count) {
  int toWidth = getBytes(toType), fromWidth = getBytes(fromType);
  VectorCall call("Cast", to, count * toWidth,
                  estimateVector(VectorCost::Convert,
                                 count * std::max(toWidth, fromWidth)));
  if (!isListedCast(fromType, toType, mode))
    reject("unsupported type: an Ascend 950 does not convert between these "
           "types in this RoundMode");
  Bytes source = call.read("the source", from, count * fromWidth,
                           /*mayBeTarget=*/toWidth == fromWidth);
  Core &core = call.core;

  visitType(fromType, [&]<typename From> {
    using Exact =
        std::conditional_t<std::is_integral_v<From>, int64_t, Wide<From>>;
    Exact *exact = as<Exact>(core.getScratch(1).data);
    std::copy_n(as<From>(source.data), count, exact);
    visitType(toType, [&]<typename To> {
      convertAll(toType, as<To>(call.result.data), exact, count, mode,
                 core.saturatesCasts);
    });
  });
  if (toType & (F16 | BF16) && core.saturatesFloats)
    saturate(toType, call.result.data, count);

  visitWidth(fromWidth, [&]<typename From> {
    visitWidth(toWidth, [&]<typename To> {
      std::transform(as<From>(source.shadow), as<From>(source.shadow) + count,
                     as<To>(call.result.shadow),
                     [](From poison) { return poison ? To(-1) : To(0); });
    });
  });
  call.finish();
}

} // namespace mlir::sched::ascend
