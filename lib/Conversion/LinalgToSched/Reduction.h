//===- Reduction.h - Stages from the accumulators of an op ------*- C++ -*-===//

#ifndef SCHED_CONVERSION_LINALGTOSCHED_REDUCTION_H
#define SCHED_CONVERSION_LINALGTOSCHED_REDUCTION_H

#include "Plan.h"

namespace mlir::sched::importer {

/// Accumulators that depend on each other, and the loops that update them.
struct Reduction {
  /// The axes, without any values yet.
  Stage nest;
  /// The first value of each accumulator, and its next one in terms of the
  /// arguments, which are the accumulators.
  Exprs first, next;
};

/// Whether `next` adds to or multiplies `accumulator`, a float.
bool isSumOrProduct(ExprBuilder &exprs, Expr next, Expr accumulator);

// These add the stages of a reduction to `plan` and return the last value of
// each accumulator, or nothing if the reduction is not of their kind.

/// One accumulator, to which an associative and commutative op is applied.
/// With `strict`, sums and products of floats stay in order.
Exprs planFold(ExprBuilder &exprs, Plan &plan, const Reduction &reduction,
               bool strict);
/// A greatest or least value, found by comparisons, and perhaps a second
/// accumulator that goes with it. The value's result is null if it needs stages
/// of its own.
Exprs planSelection(ExprBuilder &exprs, Plan &plan, const Reduction &reduction);
/// Any reduction, in order.
Exprs planInOrder(ExprBuilder &exprs, Plan &plan, const Reduction &reduction);

/// Plans `reduction` as folding `contribution` with the arith op `opName`.
Exprs planFoldWith(ExprBuilder &exprs, Plan &plan, const Reduction &reduction,
                   StringRef opName, Expr contribution);
/// The value that the arith op `opName` leaves its other operand unchanged by.
TypedAttr getIdentity(StringRef opName, Type type);

} // namespace mlir::sched::importer

#endif // SCHED_CONVERSION_LINALGTOSCHED_REDUCTION_H
