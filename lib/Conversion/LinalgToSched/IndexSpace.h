//===- IndexSpace.h - Polynomials over loop variables -----------*- C++ -*-===//

#ifndef SCHED_CONVERSION_LINALGTOSCHED_INDEXSPACE_H
#define SCHED_CONVERSION_LINALGTOSCHED_INDEXSPACE_H

#include "Dialect/Sched/IndexAlgebra.h"

namespace mlir::sched::importer {

using Atom = IndexExpr::Atom;
using Indices = SmallVector<IndexExpr>;

/// An index algebra with variables that stand for loops, which proves bounds
/// from their extents, static or not.
class IndexSpace : public IndexAlgebra {
public:
  /// The variable of a loop at `position` in a nest. Nests of one shape share
  /// their variables, so equal elements of their tensors are equal expressions.
  IndexExpr getVariable(unsigned position, const IndexExpr &extent);
  /// The position of an element in `shape`: a variable for each dimension, or
  /// 0 where the size is 1.
  Indices getVariables(ArrayRef<IndexExpr> shape);
  /// A variable that no nest shares.
  IndexExpr makeVariable(const IndexExpr &extent);
  bool isVariable(Atom atom) const { return extents.contains(atom); }
  /// An atom about which nothing is known.
  Atom makeUnknown();

  /// Visits the atoms of `expr`, and those inside its divisions and minima.
  void walk(const IndexExpr &expr, function_ref<void(Atom)> visit) const;
  /// Replaces the atoms that `replace` answers for, and simplifies by all that
  /// is known now.
  IndexExpr rebuild(const IndexExpr &expr,
                    function_ref<std::optional<IndexExpr>(Atom)> replace = {});

  IndexExpr divide(const IndexExpr &dividend, const IndexExpr &divisor);
  /// The quotient, if every term of `dividend` shows that there is one.
  static std::optional<IndexExpr> divideExactly(const IndexExpr &dividend,
                                                const IndexExpr &divisor);
  /// The row-major offset of `indices` in `shape`, and its inverse.
  static IndexExpr linearize(ArrayRef<IndexExpr> indices,
                             ArrayRef<IndexExpr> shape);
  Indices delinearize(IndexExpr offset, ArrayRef<IndexExpr> shape);
  static IndexExpr getProduct(ArrayRef<IndexExpr> shape);

  /// The least value of `expr` over the variables in which it is linear.
  IndexExpr getMinimum(IndexExpr expr);
  bool isNonNegative(const IndexExpr &expr);
  bool isInBounds(const IndexExpr &index, const IndexExpr &size) {
    return isNonNegative(index) && isNonNegative(size - 1 - index);
  }
  void assumeNonNegative(const IndexExpr &expr) { nonNegative.push_back(expr); }

private:
  /// Owns the values that name variables and unknowns.
  Block symbols;
  std::map<std::pair<unsigned, IndexExpr>, IndexExpr> variables;
  DenseMap<Atom, IndexExpr> extents;
  Indices nonNegative;

protected:
  explicit IndexSpace(MLIRContext *context) : context(context) {}
  MLIRContext *context;
};

} // namespace mlir::sched::importer

#endif // SCHED_CONVERSION_LINALGTOSCHED_INDEXSPACE_H
