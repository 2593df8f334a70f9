//===- PruneModule.cpp - Drop what no public function uses ----------------===//

#include "Conversion/Passes.h"

#include "Program.h"

namespace mlir::sched {
#define GEN_PASS_DEF_PRUNEMODULE
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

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

  WalkResult result =
      module.walk<WalkOrder::PreOrder>([](Operation *op) -> WalkResult {
        if (op->isRegistered())
          return success();
        return op->emitError() << "cannot compile '" << op->getName()
                               << "'; convert it to linalg first";
      });
  return failure(result.wasInterrupted());
}

namespace {
struct PruneModulePass : sched::impl::PruneModuleBase<PruneModulePass> {
  void runOnOperation() override {
    if (failed(pruneModule(getOperation())))
      signalPassFailure();
  }
};
} // namespace
