//===- SizeChecks.cpp - What the source assumes about sizes ---------------===//

#include "SizeChecks.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

using arith::CmpIPredicate;

/// Names `size` as the caller knows it, if it can.
std::string SizeChecks::describe(const IndexExpr &size,
                                 const Twine &otherwise) const {
  if (std::optional<Atom> atom = size.asAtom()) {
    const IndexAlgebra::AtomInfo &info = exprs.getAtom(*atom);
    auto argument = dyn_cast_if_present<BlockArgument>(info.value);
    if (argument && info.kind == IndexAlgebra::AtomInfo::Kind::Dim)
      return ("dimension " + Twine(info.dim) + " of argument " +
              Twine(argument.getArgNumber()))
          .str();
  }
  return otherwise.str();
}

Expr SizeChecks::compare(CmpIPredicate predicate, const IndexExpr &lhs,
                         const IndexExpr &rhs) {
  return exprs.compare(predicate, exprs.index(lhs), exprs.index(rhs));
}

void SizeChecks::emitAssert(Operation *op, Expr condition,
                            const Twine &message) {
  if (!asserted.insert(condition).second)
    return;
  std::string subject = op->getName().getStringRef().str();
  if (auto position = op->getLoc()->findInstanceOf<FileLineColLoc>())
    subject += " on line " + std::to_string(position.getLine());
  Value holds = emitter.emit(condition);
  cf::AssertOp::create(emitter.getHostBuilder(), op->getLoc(), holds,
                       (subject + " " + message).str());
}

void SizeChecks::requireEqual(Operation *op, IndexExpr size, IndexExpr expected,
                              const Twine &what) {
  size = exprs.rebuild(size);
  expected = exprs.rebuild(expected);
  if (size == expected)
    return;
  std::optional<int64_t> constant = expected.asConstant();
  emitAssert(op, compare(CmpIPredicate::eq, size, expected),
             "needs " + describe(size, what) + " to equal " +
                 describe(expected, constant
                                        ? std::to_string(*constant)
                                        : "the size that the others give"));
  exprs.assumeEqual(size, expected);
}

void SizeChecks::requireAtLeast(Operation *op, const IndexExpr &size,
                                int64_t least, const Twine &what) {
  if (exprs.isNonNegative(size - least))
    return;
  emitAssert(op, compare(CmpIPredicate::sge, size, least),
             "needs " + describe(size, what) + " to be at least " +
                 Twine(least));
  exprs.assumeNonNegative(size - least);
}

void SizeChecks::requireInBounds(Operation *op, const IndexExpr &index,
                                 const IndexExpr &size,
                                 ArrayRef<IndexExpr> extents,
                                 const Twine &what) {
  if (llvm::is_contained(extents, IndexExpr(0)))
    return;
  for (const IndexExpr &slack : {index, size - 1 - index}) {
    IndexExpr least = exprs.getMinimum(slack);
    if (exprs.isNonNegative(least) ||
        llvm::any_of(extents, [&](const IndexExpr &extent) {
          return exprs.isNonNegative(least - (extent - 1));
        }))
      continue;
    Expr condition = compare(CmpIPredicate::sge, least, 0);
    for (const IndexExpr &extent : extents)
      if (!exprs.isNonNegative(extent - 1))
        condition = exprs.create<arith::OrIOp>(
            condition, compare(CmpIPredicate::eq, extent, 0));
    emitAssert(op, condition, "reaches outside " + describe(size, what));
  }
}
