//===- Expressions.cpp - Fold EmitC ops into expressions ------------------===//
//
// Upstream's `form-expressions` stops at every call and variable, since it
// cannot know that they are harmless, and has no limit on length.
//
//===----------------------------------------------------------------------===//

#include "Writer.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::sched;

static constexpr size_t kMaxOpsInExpression = 12;

namespace {
struct ExpressionFormer {
  explicit ExpressionFormer(const DenseSet<Operation *> &pinned)
      : pinned(pinned) {}

  bool canJoinUser(Operation *op) const {
    return isa_and_present<emitc::CExpressionInterface>(op) &&
           op->hasOneUse() && !pinned.contains(op) &&
           op->user_begin()->getBlock() == op->getBlock();
  }
  void form(Operation *root);

  const DenseSet<Operation *> &pinned;
  /// The ops of each root's expression so far, operands first.
  DenseMap<Operation *, SmallVector<Operation *>> trees;
};
} // namespace

void ExpressionFormer::form(Operation *root) {
  ArrayRef<Operation *> tree = trees[root];
  SetVector<Value> inputs;
  for (Operation *op : tree)
    for (Value operand : op->getOperands())
      if (!llvm::is_contained(tree, operand.getDefiningOp()))
        inputs.insert(operand);

  ImplicitLocOpBuilder b(root->getLoc(), root);
  Value result = root->getResult(0);
  auto expression =
      emitc::ExpressionOp::create(b, result.getType(), inputs.getArrayRef(),
                                  /*do_not_inline=*/pinned.contains(root));
  Block &body = expression.createBody();
  IRMapping mapping;
  mapping.map(inputs, body.getArguments());
  b.setInsertionPointToEnd(&body);
  for (Operation *op : tree)
    b.clone(*op, mapping);
  emitc::YieldOp::create(b, mapping.lookup(result));
  result.replaceAllUsesWith(expression);
  for (Operation *op : llvm::reverse(tree))
    op->erase();
}

void sched::formExpressions(emitc::FuncOp func,
                            const DenseSet<Operation *> &pinned) {
  ExpressionFormer former(pinned);
  SmallVector<Operation *> candidates;
  func.walk([&](emitc::CExpressionInterface op) {
    if (op->getNumResults() != 1 || op->use_empty())
      return;
    SmallVector<Operation *> tree;
    for (Value operand : op->getOperands()) {
      Operation *source = operand.getDefiningOp();
      if (former.canJoinUser(source) &&
          tree.size() + former.trees[source].size() < kMaxOpsInExpression) {
        tree.append(former.trees[source]);
        former.trees.erase(source);
      }
    }
    tree.push_back(op);
    former.trees[op] = std::move(tree);
    candidates.push_back(op);
  });
  llvm::erase_if(candidates,
                 [&](Operation *op) { return !former.trees.contains(op); });
  for (Operation *root : candidates)
    former.form(root);
}
