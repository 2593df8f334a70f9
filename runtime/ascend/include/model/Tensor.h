//===- Tensor.h - Scalars and tensors ---------------------------*- C++ -*-===//

#ifndef SCHED_ASCEND_MODEL_TENSOR_H
#define SCHED_ASCEND_MODEL_TENSOR_H

#include "Library.h"

namespace mlir::sched::ascend {

template <Type type>
struct ShortFloat {
  ShortFloat() = default;
  ShortFloat(double value) : bits(encodeFloat(type, value)) {}
  operator float() const { return decodeFloat(type, bits); }

  uint16_t bits;
};

template <typename T>
inline constexpr Type kType = Type(0);
#define SCHED_TYPE(T, type)                                                    \
  template <>                                                                  \
  inline constexpr Type kType<T> = type;
SCHED_TYPE(bool, Bool)
SCHED_TYPE(int8_t, I8)
SCHED_TYPE(uint8_t, U8)
SCHED_TYPE(int16_t, I16)
SCHED_TYPE(uint16_t, U16)
SCHED_TYPE(int32_t, I32)
SCHED_TYPE(uint32_t, U32)
SCHED_TYPE(int64_t, I64)
SCHED_TYPE(uint64_t, U64)
SCHED_TYPE(ShortFloat<F16>, F16)
SCHED_TYPE(ShortFloat<BF16>, BF16)
SCHED_TYPE(float, F32)
SCHED_TYPE(double, F64)
#undef SCHED_TYPE

} // namespace mlir::sched::ascend

#define SCHED_REQUIRE_TYPE(call, T, types)                                     \
  static_assert((model::kType<T> & (types)) != 0,                              \
                #call " does not take this type on an Ascend 950")

// NOLINTBEGIN(readability-identifier-naming): these are the vendor's names.

using half = mlir::sched::ascend::ShortFloat<mlir::sched::ascend::F16>;
using bfloat16_t = mlir::sched::ascend::ShortFloat<mlir::sched::ascend::BF16>;

namespace AscendC {

namespace model = ::mlir::sched::ascend;

template <typename T>
struct LocalTensor {
  SCHED_REQUIRE_TYPE(LocalTensor, T, model::kAnyType);

  LocalTensor operator[](uint32_t offset) const {
    return {{place.buffer, place.offset + int64_t(offset * sizeof(T))}};
  }
  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return {place};
  }
  T GetValue(uint32_t index) const {
    T value;
    model::getLocal((*this)[index].place, &value, sizeof(T));
    return value;
  }
  template <typename U>
  void SetValue(uint32_t index, U value) const {
    T converted = static_cast<T>(value);
    model::setLocal((*this)[index].place, &converted, sizeof(T));
  }

  model::Local place = {};
};

template <typename T>
struct GlobalTensor {
  SCHED_REQUIRE_TYPE(GlobalTensor, T, model::kAnyType);

  void SetGlobalBuffer(T *buffer, uint64_t /*count*/ = 0) { address = buffer; }
  GlobalTensor operator[](uint64_t offset) const { return {address + offset}; }
  T GetValue(uint64_t index) const {
    T value;
    model::getGlobal(address + index, &value, sizeof(T));
    return value;
  }
  void SetValue(uint64_t index, T value) {
    model::setGlobal(address + index, &value, sizeof(T));
  }

  T *address = nullptr;
};

enum class CacheLine { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst { CACHELINE_ALL, CACHELINE_OUT };

template <typename T, CacheLine lines, DcciDst = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T> &) {
  static_assert(lines == CacheLine::ENTIRE_DATA_CACHE,
                "the model cleans only the entire data cache");
  model::cleanDataCache();
}

} // namespace AscendC

// NOLINTEND(readability-identifier-naming)

#endif // SCHED_ASCEND_MODEL_TENSOR_H
