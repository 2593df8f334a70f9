//===- Math.h - The high-level elementwise calls ----------------*- C++ -*-===//

#ifndef SCHED_ASCEND_MODEL_MATH_H
#define SCHED_ASCEND_MODEL_MATH_H

#include "Compute.h"

// NOLINTBEGIN(readability-identifier-naming): these are the vendor's names.
namespace AscendC {

SCHED_CONFIG(Tanh, INTRINSIC, SUBSECTION_COMPENSATION)
SCHED_CONFIG(Erf, PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION)
SCHED_CONFIG(Sin, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
SCHED_CONFIG(Cos, POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION)
SCHED_CONFIG(Power, INTRINSIC, DOUBLE_FLOAT_TECH)

enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
struct FmodConfig {
  FmodAlgo algo = FmodAlgo::NORMAL;
  uint32_t iterationNum = 11;
};
inline constexpr FmodConfig kDefaultFmodConfig = {};

// Each call has a form with a temporary, which the model leaves alone. The last
// arguments of these macros are the call's template parameters.
#define SCHED_PLAIN typename T, bool isReuseSource = false
#define SCHED_CONFIGURED(call)                                                 \
  SCHED_PLAIN, const call##Config &config = kDefault##call##Config

#define SCHED_UNARY(call, rules, ...)                                          \
  template <__VA_ARGS__>                                                       \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a,                \
            uint32_t count) {                                                  \
    SCHED_MAP(call, call, kHalfOrFloat, SCHED_TENSOR(a), SCHED_TENSOR(a),      \
              rules);                                                          \
  }                                                                            \
  template <__VA_ARGS__>                                                       \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a,                \
            const LocalTensor<uint8_t> &, uint32_t count) {                    \
    SCHED_MAP(call, call, kHalfOrFloat, SCHED_TENSOR(a), SCHED_TENSOR(a),      \
              rules);                                                          \
  }
#define SCHED_PERIODIC(call)                                                   \
  SCHED_UNARY(call, Apart | (int(config.algo) ? 0u : SmallArguments),          \
              SCHED_CONFIGURED(call))
SCHED_UNARY(Floor, Apart, SCHED_PLAIN)
SCHED_UNARY(Ceil, Apart, SCHED_PLAIN)
SCHED_UNARY(Round, Apart, SCHED_PLAIN)
SCHED_UNARY(Trunc, Apart, SCHED_PLAIN)
SCHED_UNARY(Tanh, Apart, SCHED_CONFIGURED(Tanh))
SCHED_UNARY(Erf, Apart, SCHED_CONFIGURED(Erf))
SCHED_PERIODIC(Sin)
SCHED_PERIODIC(Cos)
#undef SCHED_PERIODIC
#undef SCHED_UNARY

#define SCHED_BINARY(call, types, ...)                                         \
  template <__VA_ARGS__>                                                       \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a,                \
            const LocalTensor<T> &b, uint32_t count) {                         \
    SCHED_MAP(call, call, types, SCHED_TENSOR(a), SCHED_TENSOR(b), Apart);     \
  }                                                                            \
  template <__VA_ARGS__>                                                       \
  void call(const LocalTensor<T> &dst, const LocalTensor<T> &a,                \
            const LocalTensor<T> &b, const LocalTensor<uint8_t> &,             \
            uint32_t count) {                                                  \
    SCHED_MAP(call, call, types, SCHED_TENSOR(a), SCHED_TENSOR(b), Apart);     \
  }
SCHED_BINARY(Xor, I16 | U16, SCHED_PLAIN)
SCHED_BINARY(Fmod, int(config.algo) ? F32 : kHalfOrFloat,
             SCHED_CONFIGURED(Fmod))
SCHED_BINARY(Power,
             kHalfOrFloat |
                 (int(config.algo) ? BF16 : kIntegers & ~(I64 | U64)),
             SCHED_CONFIGURED(Power))
#undef SCHED_BINARY
#undef SCHED_CONFIGURED
#undef SCHED_PLAIN

template <typename T>
void BitwiseXor(const LocalTensor<T> &dst, const LocalTensor<T> &a,
                const LocalTensor<T> &b, uint32_t count) {
  SCHED_MAP(BitwiseXor, Xor, kIntegers, SCHED_TENSOR(a), SCHED_TENSOR(b),
            Apart);
}

} // namespace AscendC
// NOLINTEND(readability-identifier-naming)

#endif // SCHED_ASCEND_MODEL_MATH_H
