//===- SelectionRule.h - What a compare-and-select region does --*- C++ -*-===//

#ifndef SCHED_CONVERSION_LINALGTOSCHED_SELECTIONRULE_H
#define SCHED_CONVERSION_LINALGTOSCHED_SELECTIONRULE_H

#include "Expr.h"

namespace mlir::sched::importer {

/// The behaviour of a reduction that keeps the greatest or least value, and
/// perhaps a payload that came with it, such as its index.
struct SelectionRule {
  /// What a NaN contribution does to the choice of the winner.
  enum class NaNs : uint8_t {
    /// There are none, in integers.
    Absent,
    Skipped,
    /// The first one wins.
    Win,
    /// Anything else, which depends on the order.
    InOrder,
  };

  /// `next` is the next value of one or two accumulators, which are arguments.
  static std::optional<SelectionRule> match(ArrayRef<Expr> next);

  /// The arith op that gives the better of two values.
  StringRef getOpName() const;

  /// The contributions. `payload` may be null.
  Expr value = nullptr, payload = nullptr;
  /// The accumulator that holds the value.
  unsigned valueState = 0;

  bool isMax = true;
  bool isUnsigned = false;
  /// Of equal values, the last one wins and not the first.
  bool keepsLast = false;
  /// Ties are broken by comparing payloads.
  bool comparesPayloads = false;
  NaNs nans = NaNs::Absent;
  /// No number displaces a NaN.
  bool keepsNaNState = true;

  // These are about the value alone.

  /// -0.0 is less than +0.0, so that a tie leaves no choice.
  bool ordersZeros = true;
  /// The value is NaN if either is; it is NaN only if both are.
  bool spreadsNaN = false, prefersNumbers = false;
  /// The sign of a zero is that of the winner.
  bool valueFollowsWinner = true;
};

} // namespace mlir::sched::importer

#endif // SCHED_CONVERSION_LINALGTOSCHED_SELECTIONRULE_H
