//===- Elements.h - Element types on the host -------------------*- C++ -*-===//

#ifndef SCHED_ASCEND_ELEMENTS_H
#define SCHED_ASCEND_ELEMENTS_H

#include "model/Library.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace mlir::sched::ascend {

/// Both conversions from `float` round to nearest, ties to even.
struct Half {
  static constexpr uint16_t kInfinity = 0x7c00;

  explicit Half(float value) {
    uint32_t all = std::bit_cast<uint32_t>(value), magnitude = all & 0x7fffffff;
    // Adding one half leaves a subnormal's bits at the bottom, rounded.
    uint32_t subnormal =
        std::bit_cast<uint32_t>(std::fabs(value) + 0.5f) - 0x3f000000;
    uint32_t normal =
        (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    uint32_t rounded = magnitude > 0x7f800000   ? 0x7e00
                       : magnitude >= 143 << 23 ? kInfinity
                       : magnitude < 113 << 23  ? subnormal
                                                : normal;
    bits = (all >> 16 & 0x8000) | rounded;
  }
  operator float() const {
    uint32_t magnitude = bits & 0x7fff;
    uint32_t widened = magnitude >= kInfinity ? magnitude << 13 | 0x7f800000
                       : magnitude >= 0x400
                           ? (magnitude << 13) + (112 << 23)
                           : std::bit_cast<uint32_t>(int(magnitude) * 0x1p-24f);
    return std::bit_cast<float>(uint32_t(bits & 0x8000) << 16 | widened);
  }

  uint16_t bits;
};

struct Bfloat {
  static constexpr uint16_t kInfinity = 0x7f80;

  explicit Bfloat(float value) {
    auto all = std::bit_cast<uint32_t>(value);
    bits = std::isnan(value) ? all >> 16 | 0x40
                             : (all + 0x7fff + (all >> 16 & 1)) >> 16;
  }
  operator float() const { return std::bit_cast<float>(uint32_t(bits) << 16); }

  uint16_t bits;
};

/// The type that arithmetic on `T` is done in.
template <typename T>
using Wide = std::conditional_t<std::is_class_v<T>, float, T>;

constexpr int getBytes(Type type) {
  return type & (Bool | kBytes)            ? 1
         : type & (I16 | U16 | F16 | BF16) ? 2
         : type & (I32 | U32 | F32)        ? 4
                                           : 8;
}

/// Calls `visit.operator()<T>()` with the host's type for `type`.
template <typename Visit>
auto visitType(Type type, Visit visit) {
  switch (type) {
  case I8:
    return visit.template operator()<int8_t>();
  case Bool:
  case U8:
    return visit.template operator()<uint8_t>();
  case I16:
    return visit.template operator()<int16_t>();
  case U16:
    return visit.template operator()<uint16_t>();
  case I32:
    return visit.template operator()<int32_t>();
  case U32:
    return visit.template operator()<uint32_t>();
  case I64:
    return visit.template operator()<int64_t>();
  case U64:
    return visit.template operator()<uint64_t>();
  case F16:
    return visit.template operator()<Half>();
  case BF16:
    return visit.template operator()<Bfloat>();
  case F32:
    return visit.template operator()<float>();
  case F64:
    break;
  }
  return visit.template operator()<double>();
}

/// Likewise with the unsigned integer of `bytes` bytes.
template <typename Visit>
void visitWidth(int bytes, Visit visit) {
  if (bytes == 1)
    visit.template operator()<uint8_t>();
  else if (bytes == 2)
    visit.template operator()<uint16_t>();
  else if (bytes == 4)
    visit.template operator()<uint32_t>();
  else
    visit.template operator()<uint64_t>();
}

template <typename T>
T *as(void *bytes) {
  return static_cast<T *>(bytes);
}
template <typename T>
const T *as(const void *bytes) {
  return static_cast<const T *>(bytes);
}

inline void fillElements(void *to, const void *value, int elementBytes,
                         int64_t count) {
  visitWidth(elementBytes, [&]<typename T> {
    std::fill_n(as<T>(to), count, T(*as<T>(value)));
  });
}

/// Makes 16-bit infinities the largest finite value, and NaNs zero.
inline void saturate(Type type, void *data, int64_t count) {
  uint16_t infinity = type == F16 ? Half::kInfinity : Bfloat::kInfinity;
  for (uint16_t *x = as<uint16_t>(data), *end = x + count; x < end; ++x)
    *x = (*x & 0x7fff) > infinity ? 0 : *x - ((*x & 0x7fff) == infinity);
}

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_ELEMENTS_H
