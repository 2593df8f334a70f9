//===- SoftFloat.h - IEEE results from lesser arithmetic --------*- C++ -*-===//
//
// Vulkan and OpenCL round sums and products correctly, and promise little more.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_LIB_CONVERSION_EXPANDMATH_SOFTFLOAT_H
#define SCHED_LIB_CONVERSION_EXPANDMATH_SOFTFLOAT_H

#include "Expr.h"

namespace mlir::sched::expand {

/// Builds an op that the device computes its own way, within its API's bounds.
/// The `afn` flag tells it from one that must be exact.
template <typename Op, typename... Operands>
Expr callNative(Expr x, Operands... others) {
  return x.build<Op>(Value(x), Value(others)..., arith::FastMathFlags::afn);
}

/// Whether `op` has the `afn` flag.
bool isNative(Operation *op);

namespace soft {

/// These take f32 and round correctly.
Expr divide(Expr x, Expr y);
Expr sqrt(Expr x);

/// Correctly rounded in f32, by way of f64. In f64, within an ulp.
Expr fma(Expr a, Expr b, Expr c);

/// Between f16 and f32, by the bits alone.
Expr extendF16(Expr x);
Expr truncateToF16(Expr x);

Expr copySign(Expr magnitude, Expr sign);

} // namespace soft
} // namespace mlir::sched::expand

#endif // SCHED_LIB_CONVERSION_EXPANDMATH_SOFTFLOAT_H
