//===- HalfTypes.h - f16 and bf16 by way of f32 -----------------*- C++ -*-===//

#ifndef SCHED_CONVERSION_EXPANDMATH_HALFTYPES_H
#define SCHED_CONVERSION_EXPANDMATH_HALFTYPES_H

#include "Expr.h"

namespace mlir::sched::expand {

/// What a target can do with f16 and bf16 itself.
enum class HalfSupport : uint8_t {
  /// It converts f16, and nothing more.
  Storage,
  /// It converts both, and adds, multiplies and compares them.
  Arithmetic,
};

/// Rewrites the ops under `root` that `support` does not cover to compute in
/// f32 and round after each op.
void widenHalfArithmetic(Operation *root, HalfSupport support);

/// Expands a conversion from or to a half type, unless `support` covers it.
std::optional<Expr> expandHalfConversion(Operation *op, Expr x,
                                         HalfSupport support);

} // namespace mlir::sched::expand

#endif // SCHED_CONVERSION_EXPANDMATH_HALFTYPES_H
