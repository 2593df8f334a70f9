//===- Arithmetic.cpp - What each op computes -----------------------------===//

#include "Arithmetic.h"
#include "Elements.h"

#include <utility>

namespace mlir::sched::ascend {

template <typename T, typename Function>
static Kernel makeKernel(Function) {
  return [](void *to, const void *a, const void *b, int64_t count) {
    for (int64_t i = 0; i < count; ++i)
      as<T>(to)[i] = T(Function()(Wide<T>(as<T>(a)[i]), Wide<T>(as<T>(b)[i])));
  };
}

#define SCHED_CASE(op, expression)                                             \
  case Op::op:                                                                 \
    return makeKernel<T>([](Wide<T> a, Wide<T> b) { return expression; })

template <typename T>
static uint64_t raiseInteger(T base, std::make_unsigned_t<T> exponent) {
  uint64_t result = 1;
  for (uint64_t square = base; exponent; exponent >>= 1, square *= square)
    result *= exponent & 1 ? square : 1;
  return result;
}

template <typename T>
static Kernel getIntegerKernel(Op op) {
  // Wraps, even after promotion.
  using U = std::common_type_t<std::make_unsigned_t<T>, unsigned>;
  constexpr U bits = 8 * sizeof(T);
  switch (op) {
    SCHED_CASE(Add, U(a) + U(b));
    SCHED_CASE(Sub, U(a) - U(b));
    SCHED_CASE(Mul, U(a) * U(b));
    SCHED_CASE(Div, b == 0 ? 0 : std::cmp_equal(b, -1) ? -U(a) : U(a / b));
    SCHED_CASE(Max, a > b ? a : b);
    SCHED_CASE(Min, a < b ? a : b);
    SCHED_CASE(And, a & b);
    SCHED_CASE(Or, a | b);
    SCHED_CASE(Xor, a ^ b);
    SCHED_CASE(ShiftLeft, U(b) < bits ? U(a) << b : 0);
    SCHED_CASE(ShiftRight, U(b) < bits ? a >> b : -(a < 0));
    SCHED_CASE(Power, raiseInteger(a, b));
    SCHED_CASE(Copy, a);
    SCHED_CASE(Not, ~a);
    SCHED_CASE(Abs, a < 0 ? -U(a) : U(a));
    SCHED_CASE(Neg, -U(a));
    SCHED_CASE(Relu, a < 0 ? 0 : a);
  default:
    return nullptr;
  }
}

/// A NaN wins, and +0 is greater than -0.
static float getMaximum(float a, float b) {
  float both = std::bit_cast<float>(std::bit_cast<uint32_t>(a) &
                                    std::bit_cast<uint32_t>(b));
  return a == b ? both : a > b || std::isnan(a) ? a : b;
}

template <typename T>
static Kernel getFloatKernel(Op op) {
  switch (op) {
    SCHED_CASE(Add, a + b);
    SCHED_CASE(Sub, a - b);
    SCHED_CASE(Mul, a * b);
    SCHED_CASE(Div, a / b);
    SCHED_CASE(Max, getMaximum(a, b));
    SCHED_CASE(Min, -getMaximum(-a, -b));
    SCHED_CASE(Power, std::pow(a, b));
    SCHED_CASE(Fmod, std::fmod(a, b));
    SCHED_CASE(Abs, std::fabs(a));
    SCHED_CASE(Neg, -a);
    SCHED_CASE(Relu, getMaximum(a, 0));
    SCHED_CASE(Exp, std::exp(a));
    SCHED_CASE(Ln, std::log(a));
    SCHED_CASE(Sqrt, std::sqrt(a));
    SCHED_CASE(Rsqrt, 1 / std::sqrt(a));
    SCHED_CASE(Reciprocal, 1 / a);
    SCHED_CASE(Tanh, std::tanh(a));
    SCHED_CASE(Erf, std::erf(a));
    SCHED_CASE(Sin, std::sin(a));
    SCHED_CASE(Cos, std::cos(a));
    SCHED_CASE(Floor, std::floor(a));
    SCHED_CASE(Ceil, std::ceil(a));
    SCHED_CASE(Round, std::rint(a));
    SCHED_CASE(Trunc, std::trunc(a));
  default:
    // Copy and Not act on the bits.
    return getKernel(op, sizeof(T) == 2 ? U16 : U32);
  }
}

#undef SCHED_CASE

Kernel getKernel(Op op, Type type) {
  return visitType(type, [&]<typename T>() -> Kernel {
    if constexpr (std::is_integral_v<T>)
      return getIntegerKernel<T>(op);
    else if constexpr (std::is_same_v<Wide<T>, float>)
      return getFloatKernel<T>(op);
    return nullptr;
  });
}

Kernel getPoisonKernel(int elementBytes) {
  Kernel kernel;
  visitWidth(elementBytes, [&]<typename T> {
    kernel = makeKernel<T>([](T a, T b) { return a | b ? T(-1) : T(0); });
  });
  return kernel;
}

} // namespace mlir::sched::ascend
