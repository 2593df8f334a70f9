//===- Accesses.cpp - How a stage walks through its tensors ---------------===//

#include "Transforms/Accesses.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::sched;

int64_t sched::getByteWidth(Type type) {
  return type.isIndex() ? 8 : llvm::divideCeil(type.getIntOrFloatBitWidth(), 8);
}

int64_t Access::getElementBytes() const {
  return getByteWidth(getElementTypeOrSelf(tensor));
}

StageAccesses::StageAccesses(const LoopNest &nest, IndexAlgebra &algebra)
    : algebra(algebra) {
  StageOp stage = nest.getStage();
  AxisPositions positions(
      nest, algebra, llvm::map_to_vector(stage.getLeaves(), [&](Value leaf) {
        return algebra.get(leaf);
      }));
  auto overLoops = [&](Value index) {
    return algebra.substitute(algebra.get(index),
                              [&](Value value) -> std::optional<IndexExpr> {
                                if (nest.knows(value))
                                  return positions.get(value);
                                return std::nullopt;
                              });
  };
  auto add = [&](Value tensor, ReadOp read, ValueRange indices) {
    accesses.push_back(
        {tensor, read,
         getDenseOffset(algebra, tensor,
                        llvm::map_to_vector(indices, overLoops))});
  };

  // Index arithmetic is no use in itself; what consumes its result is.
  auto isPolynomial = [&](Operation *op) {
    return op->getNumResults() == 1 &&
           !algebra.dependsOn(algebra.get(op->getResult(0)), op->getResult(0));
  };
  stage.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    // What is conditional is taken to be rare, like an argmax's second look.
    if (op->getNumRegions() > 0 && !isa<GuardOp>(op) &&
        op->walk([](Operation *nested) {
            return WalkResult(failure(isa<LoopLikeOpInterface>(nested)));
          }).wasInterrupted())
      return WalkResult::skip();
    if (auto read = dyn_cast<ReadOp>(op))
      add(read.getSource(), read, read.getIndices());
    else if (!isPolynomial(op))
      for (Value operand : op->getOperands())
        if (operand.getType().isIntOrIndex())
          otherUses.push_back(overLoops(operand));
    return WalkResult::advance();
  });
  for (Value result : stage.getResults())
    add(result, nullptr, stage.getSpatial());
}

std::optional<IndexExpr> StageAccesses::getStride(const IndexExpr &expr,
                                                  Value axis) const {
  IndexExpr step = algebra.get(axis), stride, rest = expr;
  for (const IndexExpr::Term &term : expr.getTerms())
    if (std::optional<IndexExpr::Term> factor = step.divides(term)) {
      stride += *factor;
      rest = rest - term;
    }
  if (algebra.dependsOn(stride, axis) || algebra.dependsOn(rest, axis))
    return std::nullopt;
  return stride;
}

bool StageAccesses::areContiguous(Value outer, Value inner) const {
  IndexExpr extent = algebra.getExtent(inner);
  if (extent == 1 || algebra.getExtent(outer) == 1)
    return true;
  auto goesOn = [&](const IndexExpr &expr) {
    std::optional<IndexExpr> step = getStride(expr, inner);
    return step && getStride(expr, outer) == *step * extent;
  };
  return llvm::all_of(otherUses, goesOn) &&
         llvm::all_of(accesses, [&](const Access &access) {
           return goesOn(access.offset);
         });
}
