//===- Compute.h - The basic vector calls -----------------------*- C++ -*-===//

#ifndef SCHED_ASCEND_MODEL_COMPUTE_H
#define SCHED_ASCEND_MODEL_COMPUTE_H

#include "Tensor.h"

#define SCHED_MAP(call, op, types, a, b, rules)                                \
  using namespace model;                                                       \
  SCHED_REQUIRE_TYPE(call, T, types);                                          \
  mapElements(#call, Op::op, kType<T>, dst.place, a, b, count, rules)
#define SCHED_TENSOR(tensor) (Operand{tensor.place, nullptr})
#define SCHED_SCALAR(value) (Operand{{}, &value})

/// Declares a call's `Algo` enum, whose first value is the default.
#define SCHED_CONFIG(call, ...)                                                \
  enum class call##Algo{__VA_ARGS__};                                          \
  struct call##Config {                                                        \
    call##Algo algo = {};                                                      \
  };                                                                           \
  inline constexpr call##Config kDefault##call##Config = {};

// NOLINTBEGIN(readability-identifier-naming): these are the vendor's names.
namespace AscendC {

template <SaturationMode mode>
void SetSaturationFlag(bool enabled) {
  model::setSaturation(mode, enabled);
}

#define SCHED_BINARY(call, types)                                              \
  template <typename T>                                                        \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a,                \
            const LocalTensor<T> &b, const int32_t &count) {                   \
    SCHED_MAP(call, call, types, SCHED_TENSOR(a), SCHED_TENSOR(b), 0);         \
  }
SCHED_BINARY(Add, kNumbers)
SCHED_BINARY(Sub, kNumbers)
SCHED_BINARY(Mul, kNumbers & ~kBytes)
SCHED_BINARY(Max, kNumbers)
SCHED_BINARY(Min, kNumbers)
SCHED_BINARY(And, kIntegers)
SCHED_BINARY(Or, kIntegers)
#undef SCHED_BINARY

#define SCHED_WITH_SCALAR(call, op, types)                                     \
  template <typename T>                                                        \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a, const T &b,    \
            const int32_t &count) {                                            \
    SCHED_MAP(call, op, types, SCHED_TENSOR(a), SCHED_SCALAR(b), 0);           \
  }
SCHED_WITH_SCALAR(Adds, Add, kNumbers & ~(U16 | U32))
SCHED_WITH_SCALAR(Muls, Mul, kNumbers & ~(U16 | U32 | kBytes))
SCHED_WITH_SCALAR(Maxs, Max, kNumbers & ~(U16 | U32))
SCHED_WITH_SCALAR(Mins, Min, kNumbers & ~(U16 | U32))
SCHED_WITH_SCALAR(ShiftLeft, ShiftLeft, kIntegers)
SCHED_WITH_SCALAR(ShiftRight, ShiftRight, kIntegers)
#undef SCHED_WITH_SCALAR

#define SCHED_SHIFT(call)                                                      \
  template <typename T, typename U>                                            \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a,                \
            const LocalTensor<U> &b, const int32_t &count) {                   \
    SCHED_REQUIRE_TYPE(call, U, sizeof(T) == sizeof(U) ? model::kSigned : 0);  \
    SCHED_MAP(call, call, kIntegers, SCHED_TENSOR(a), SCHED_TENSOR(b), 0);     \
  }
SCHED_SHIFT(ShiftLeft)
SCHED_SHIFT(ShiftRight)
#undef SCHED_SHIFT

#define SCHED_UNARY(call, types)                                               \
  template <typename T>                                                        \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a,                \
            const int32_t &count) {                                            \
    SCHED_MAP(call, call, types, SCHED_TENSOR(a), SCHED_TENSOR(a), 0);         \
  }
SCHED_UNARY(Abs, kSigned | kHalfOrFloat)
SCHED_UNARY(Neg, kSigned | kHalfOrFloat)
SCHED_UNARY(Relu, I32 | I64 | kHalfOrFloat)
SCHED_UNARY(Not, kIntegers | kHalfOrFloat)
SCHED_UNARY(Copy, kNumbers)
#undef SCHED_UNARY

#define SCHED_FLUSH_RULE(call)                                                 \
  (config.algo < call##Algo::PRECISION_1ULP_FTZ_FALSE ? FlushSubnormals : 0u)
#define SCHED_FLUSHING(call)                                                   \
  SCHED_CONFIG(call, INTRINSIC, PRECISION_1ULP_FTZ_TRUE,                       \
               PRECISION_1ULP_FTZ_FALSE)                                       \
  template <typename T, const call##Config &config = kDefault##call##Config>   \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a,                \
            const int32_t &count) {                                            \
    SCHED_MAP(call, call, kHalfOrFloat, SCHED_TENSOR(a), SCHED_TENSOR(a),      \
              SCHED_FLUSH_RULE(call));                                         \
  }
SCHED_FLUSHING(Exp)
SCHED_FLUSHING(Ln)
SCHED_FLUSHING(Reciprocal)
SCHED_FLUSHING(Rsqrt)
SCHED_FLUSHING(Sqrt)
#undef SCHED_FLUSHING

SCHED_CONFIG(Div, INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE,
             PRECISION_0ULP_FTZ_FALSE)
template <typename T, const DivConfig &config = kDefaultDivConfig>
void Div(const LocalTensor<T> &dst, const LocalTensor<T> &a,
         const LocalTensor<T> &b, const int32_t &count) {
  constexpr bool isExact = config.algo == DivAlgo::PRECISION_0ULP_FTZ_FALSE;
  SCHED_MAP(Div, Div, isExact ? F32 : kNumbers & ~(kBytes | BF16),
            SCHED_TENSOR(a), SCHED_TENSOR(b), SCHED_FLUSH_RULE(Div));
}
#undef SCHED_FLUSH_RULE

/// The mode is a value, so the pair of types is checked with it, when it runs.
template <typename T, typename U>
void Cast(const LocalTensor<T> &dst, const LocalTensor<U> &src,
          const RoundMode &mode, uint32_t count) {
  model::castElements(model::kType<T>, dst.place, model::kType<U>, src.place,
                      mode, count);
}

template <typename T>
void Duplicate(const LocalTensor<T> &dst, const T &value,
               const int32_t &count) {
  SCHED_REQUIRE_TYPE(Duplicate, T, model::kNumbers | model::Bool);
  model::duplicateElement(model::kType<T>, dst.place, {{}, &value}, count);
}
template <typename T>
void Duplicate(const LocalTensor<T> &dst, const LocalTensor<T> &src,
               const int32_t &count) {
  SCHED_REQUIRE_TYPE(Duplicate, T, model::kNumbers | model::Bool);
  model::duplicateElement(model::kType<T>, dst.place, {src.place, nullptr},
                          count);
}

template <typename T>
void CreateVecIndex(LocalTensor<T> dst, const T &first, uint32_t count) {
  SCHED_REQUIRE_TYPE(CreateVecIndex, T, model::kSigned | model::kHalfOrFloat);
  model::createIndices(model::kType<T>, dst.place, &first, count);
}

template <typename T, typename U>
void Compare(const LocalTensor<U> &mask, const LocalTensor<T> &a,
             const LocalTensor<T> &b, CMPMODE mode, uint32_t count) {
  SCHED_REQUIRE_TYPE(Compare, T, model::kNumbers | model::F64);
  SCHED_REQUIRE_TYPE(Compare, U, model::kBytes);
  model::compareElements("Compare", model::kType<T>, mask.place, a.place,
                         {b.place, nullptr}, mode, count);
}
template <typename T, typename U>
void Compares(const LocalTensor<U> &mask, const LocalTensor<T> &a, T b,
              CMPMODE mode, uint32_t count) {
  SCHED_REQUIRE_TYPE(Compares, T, model::kNumbers | model::F64);
  SCHED_REQUIRE_TYPE(Compares, U, model::U8);
  model::compareElements("Compares", model::kType<T>, mask.place, a.place,
                         {{}, &b}, mode, count);
}

template <typename T, typename U>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &mask,
            const LocalTensor<T> &a, const LocalTensor<T> &b, SELMODE mode,
            uint32_t count) {
  SCHED_REQUIRE_TYPE(Select, T, model::kNumbers);
  SCHED_REQUIRE_TYPE(Select, U, model::kUnsigned);
  model::selectElements(model::kType<T>, dst.place, mask.place, a.place,
                        {b.place, nullptr}, mode, count);
}
template <typename T, typename U>
void Select(const LocalTensor<T> &dst, const LocalTensor<U> &mask,
            const LocalTensor<T> &a, T b, SELMODE mode, uint32_t count) {
  SCHED_REQUIRE_TYPE(Select, T, model::kNumbers);
  SCHED_REQUIRE_TYPE(Select, U, model::kUnsigned);
  model::selectElements(model::kType<T>, dst.place, mask.place, a.place,
                        {{}, &b}, mode, count);
}

template <typename T>
void Gather(const LocalTensor<T> &dst, const LocalTensor<T> &src,
            const LocalTensor<uint32_t> &offsets, uint32_t base,
            uint32_t count) {
  SCHED_REQUIRE_TYPE(Gather, T, model::kNumbers);
  model::gatherElements(model::kType<T>, dst.place, src.place, offsets.place,
                        base, count);
}

} // namespace AscendC
// NOLINTEND(readability-identifier-naming)

#endif // SCHED_ASCEND_MODEL_COMPUTE_H
