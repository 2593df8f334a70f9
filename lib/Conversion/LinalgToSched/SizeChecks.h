//===- SizeChecks.h - What the source assumes about sizes -------*- C++ -*-===//

#ifndef SCHED_CONVERSION_LINALGTOSCHED_SIZECHECKS_H
#define SCHED_CONVERSION_LINALGTOSCHED_SIZECHECKS_H

#include "Emitter.h"

namespace mlir::sched::importer {

/// Proves conditions on sizes, or else asserts them and assumes them from then
/// on. In messages, `what` names the size, as in "dimension 0 of operand 1".
class SizeChecks {
public:
  SizeChecks(ExprBuilder &exprs, Emitter &emitter)
      : exprs(exprs), emitter(emitter) {}

  void requireEqual(Operation *op, IndexExpr size, IndexExpr expected,
                    const Twine &what);
  void requireAtLeast(Operation *op, const IndexExpr &size, int64_t least,
                      const Twine &what);
  /// Requires `0 <= index < size`, unless one of `extents` is 0.
  void requireInBounds(Operation *op, const IndexExpr &index,
                       const IndexExpr &size, ArrayRef<IndexExpr> extents,
                       const Twine &what);

private:
  std::string describe(const IndexExpr &size, const Twine &otherwise) const;
  Expr compare(arith::CmpIPredicate predicate, const IndexExpr &lhs,
               const IndexExpr &rhs);
  void emitAssert(Operation *op, Expr condition, const Twine &message);

  ExprBuilder &exprs;
  Emitter &emitter;
  DenseSet<Expr> asserted;
};

} // namespace mlir::sched::importer

#endif // SCHED_CONVERSION_LINALGTOSCHED_SIZECHECKS_H
