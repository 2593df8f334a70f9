//===- Order.h - Whether values are defined before their use ----*- C++ -*-===//
//
// MLIR checks dominance after every op's verifier, and not in graph regions. So
// what follows operands from a verifier must beware of cycles itself.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_LIB_DIALECT_SCHED_ORDER_H
#define SCHED_LIB_DIALECT_SCHED_ORDER_H

#include "mlir/IR/Operation.h"

namespace mlir::sched {

/// Whether each operand of `op` is in scope, and comes neither from an op
/// around it nor from a later one in its block.
inline bool followsItsOperands(Operation *op) {
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    Operation *source = operand.getDefiningOp();
    if (!source)
      return true;
    if (Operation *user = source->getBlock()->findAncestorOpInBlock(*op))
      return source->isBeforeInBlock(user);
    Region *scope = source->getParentRegion();
    return scope && scope->findAncestorOpInRegion(*op);
  });
}

} // namespace mlir::sched

#endif // SCHED_LIB_DIALECT_SCHED_ORDER_H
