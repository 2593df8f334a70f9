//===- PruneModule.cpp - Drop what no public function uses ----------------===//

#include "Conversion/Passes.h"

#include "Program.h"
#include "Support/Limits.h"

#include "mlir/Analysis/CallGraph.h"
#include "llvm/ADT/PostOrderIterator.h"

namespace mlir::sched {
#define GEN_PASS_DEF_PRUNEMODULE
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

static LogicalResult checkOp(Operation *op) {
  if (!op->isRegistered())
    return op->emitError() << "cannot compile '" << op->getName()
                           << "'; convert it to linalg first";
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (auto tensor = dyn_cast<RankedTensorType>(value.getType());
        tensor && tensor.getRank() > kMaxRank)
      return op->emitError() << "a tensor has " << tensor.getRank()
                             << " dimensions, and the limit is " << kMaxRank;
  return success();
}

/// Each level of calls can double the size of the inlined program.
static LogicalResult checkCalls(ModuleOp module) {
  const CallGraph graph(module);
  SymbolTableCollection symbols;
  struct Inlined {
    int64_t ops = 0, depth = 0;
  };
  DenseMap<const CallGraphNode *, Inlined> inlined;
  for (const CallGraphNode *node : llvm::post_order(&graph)) {
    if (node->isExternal())
      continue;
    Region *body = node->getCallableRegion();
    int64_t ownOps = 0, calledOps = 0, depth = 0;
    body->walk([&](Operation *op) {
      ++ownOps;
      if (auto call = dyn_cast<CallOpInterface>(op)) {
        Inlined callee = inlined.lookup(graph.resolveCallable(call, symbols));
        calledOps += callee.ops;
        depth = std::max(depth, callee.depth + 1);
      }
    });
    if (calledOps > kMaxCalledOps)
      return emitError(body->getLoc())
             << "inlining this function's calls would add " << calledOps
             << " ops, and the limit is " << kMaxCalledOps;
    if (depth > kMaxNesting)
      return emitError(body->getLoc())
             << "this function's calls nest more than " << kMaxNesting
             << " levels deep, which is the limit";
    inlined[node] = {ownOps + calledOps, depth};
  }
  return success();
}

static LogicalResult pruneModule(ModuleOp module) {
  SymbolTable symbolTable(module);
  SetVector<Operation *> used;
  for (auto func : module.getOps<func::FuncOp>()) {
    if (func.isPublic()) {
      used.insert(func);
      used.set_union(findUsedSymbols(func, symbolTable));
    }
  }
  for (Operation &op : llvm::make_early_inc_range(*module.getBody()))
    if ((isa<func::FuncOp>(op) || !op.isRegistered()) && !used.contains(&op))
      op.erase();

  WalkResult result = module.walk<WalkOrder::PreOrder>(
      [](Operation *op) -> WalkResult { return checkOp(op); });
  return result.wasInterrupted() ? failure() : checkCalls(module);
}

namespace {
struct PruneModulePass : sched::impl::PruneModuleBase<PruneModulePass> {
  void runOnOperation() override {
    if (failed(pruneModule(getOperation())))
      signalPassFailure();
  }
};
} // namespace
