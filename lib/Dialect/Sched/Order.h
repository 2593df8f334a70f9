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

/// Whether no operand of `op` comes from it, an op around it or a later one.
inline bool followsItsOperands(Operation *op) {
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    Operation *source = operand.getDefiningOp();
    Operation *user =
        source ? source->getBlock()->findAncestorOpInBlock(*op) : nullptr;
    return !user || source->isBeforeInBlock(user);
  });
}

} // namespace mlir::sched

#endif // SCHED_LIB_DIALECT_SCHED_ORDER_H
