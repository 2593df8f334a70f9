//===- IndexAlgebra.h - Reasoning about indices and sizes -------*- C++ -*-===//

#ifndef SCHED_DIALECT_SCHED_INDEXALGEBRA_H
#define SCHED_DIALECT_SCHED_INDEXALGEBRA_H

#include "Dialect/Sched/IndexExpr.h"
#include "Dialect/Sched/SchedOps.h"
#include "mlir/IR/AffineExpr.h"

#include <map>

namespace mlir::sched {

/// Turns `index` values into polynomials, and proves ranges, divisibility and
/// equalities about them. A remainder is kept as `a - b * (a / b)`, so the
/// pieces of a fused axis cancel wherever a tensor is contiguous across them.
class IndexAlgebra {
public:
  struct AtomInfo {
    enum class Kind : uint8_t { Value, Dim, FloorDiv, Min };
    Kind kind;
    /// The opaque value, or the tensor whose dimension `dim` this is.
    Value value = {};
    int64_t dim = 0;
    /// The operands of a division or a minimum.
    IndexExpr lhs = {}, rhs = {};
    Interval range = {};
  };

  IndexAlgebra() = default;
  /// Knows what holds inside `kernel`: its requirements, and the equalities
  /// between sizes that `cf.assert` ops before it have checked.
  explicit IndexAlgebra(KernelOp kernel);

  /// The polynomial of `value`. Axes and whatever is no index arithmetic
  /// become atoms.
  IndexExpr get(OpFoldResult value);
  /// The size of dimension `dim` of `tensor`.
  IndexExpr getDim(Value tensor, int64_t dim);
  /// The number of positions along `axis`.
  IndexExpr getExtent(Value axis);
  /// The product of the extents of `axes`.
  IndexExpr getExtent(ValueRange axes);
  /// A constant that the extent of `axis` never exceeds, if one is known.
  std::optional<int64_t> getExtentBound(Value axis);
  /// The polynomial that `op` computes from `operands`, if it is index
  /// arithmetic that a polynomial can express.
  std::optional<IndexExpr> evaluate(Operation *op,
                                    ArrayRef<IndexExpr> operands);
  IndexExpr evaluate(AffineExpr expr, ArrayRef<IndexExpr> dims,
                     ArrayRef<IndexExpr> symbols);

  /// An atom for a value that is known only to lie in `range`.
  IndexExpr makeAtom(Value value, Interval range = {});
  const AtomInfo &getAtom(IndexExpr::Atom atom) const { return atoms[atom]; }
  /// Whether `expr` changes with `value`, which is an atom.
  bool dependsOn(const IndexExpr &expr, Value value) const;
  /// Replaces each opaque value for which `replace` has an expression.
  IndexExpr substitute(const IndexExpr &expr,
                       function_ref<std::optional<IndexExpr>(Value)> replace);

  /// These assume a positive `divisor`.
  IndexExpr floorDiv(const IndexExpr &dividend, const IndexExpr &divisor);
  IndexExpr ceilDiv(const IndexExpr &dividend, const IndexExpr &divisor) {
    return floorDiv(dividend + divisor - 1, divisor);
  }
  IndexExpr mod(const IndexExpr &dividend, const IndexExpr &divisor) {
    return dividend - divisor * floorDiv(dividend, divisor);
  }
  IndexExpr min(const IndexExpr &lhs, const IndexExpr &rhs);
  IndexExpr max(const IndexExpr &lhs, const IndexExpr &rhs) {
    return lhs + rhs - min(lhs, rhs);
  }

  Interval getRange(const IndexExpr &expr) const;
  /// The range of an atom or a product of atoms.
  Interval getRange(const IndexExpr::Monomial &monomial) const;
  /// The largest number known to divide `expr`; 0 if `expr` is 0.
  int64_t getDivisor(const IndexExpr &expr) const;
  bool isMultipleOf(const IndexExpr &expr, int64_t factor) const {
    return getDivisor(expr) % factor == 0;
  }

  /// A simpler expression that is non-negative exactly when `expr` is: 0 if
  /// that is always and -1 if never. Conditions that differ only in a constant
  /// too small to matter come out equal.
  IndexExpr simplifyNonNegative(IndexExpr expr) const;

  /// Records that `lhs` equals `rhs`, where one of them is a single atom.
  void assumeEqual(const IndexExpr &lhs, const IndexExpr &rhs);

private:
  struct Fact {
    Interval range;
    int64_t divisor = 1;
    /// It is a positive product of sizes, so no factor is zero or larger.
    bool boundsFactors = false;
  };

  IndexExpr compute(Value value);
  IndexExpr intern(AtomInfo info);
  IndexExpr applyEqualities(const IndexExpr &expr) const;
  void assume(RequireExtentOp requirement);
  void boundSources(RequireExtentOp requirement);

  SmallVector<AtomInfo, 0> atoms;
  std::map<
      std::tuple<AtomInfo::Kind, const void *, int64_t, IndexExpr, IndexExpr>,
      IndexExpr::Atom>
      atomIds;
  DenseMap<Value, IndexExpr> values;
  std::map<IndexExpr::Atom, IndexExpr> equalities;
  std::map<IndexExpr::Monomial, Fact> facts;
};

} // namespace mlir::sched

#endif // SCHED_DIALECT_SCHED_INDEXALGEBRA_H
