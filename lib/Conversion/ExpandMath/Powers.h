//===- Powers.h - Powers by multiplication ----------------------*- C++ -*-===//

#ifndef SCHED_CONVERSION_EXPANDMATH_POWERS_H
#define SCHED_CONVERSION_EXPANDMATH_POWERS_H

#include "Expr.h"

namespace mlir::sched::expand {

/// Returns `x` to a constant power, if a few ops round it correctly or, given
/// `mayApproximate`, within 4 ulp.
std::optional<Expr> expandConstantPower(Expr x, double power,
                                        bool mayApproximate);

/// Returns an integer to a signed power. The result wraps, and is truncated
/// towards zero if the power is negative.
Expr expandIntegerPower(Expr base, Expr power);

} // namespace mlir::sched::expand

#endif // SCHED_CONVERSION_EXPANDMATH_POWERS_H
