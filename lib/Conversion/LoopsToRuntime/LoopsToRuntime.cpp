//===- LoopsToRuntime.cpp - Give functions the interface of a library -----===//

#include "Conversion/Passes.h"

#include "Program.h"
#include "Target/TargetPass.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::sched {
#define GEN_PASS_DEF_CONVERTLOOPSTORUNTIME
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

SetVector<Operation *> sched::findUsedSymbols(Operation *root,
                                              SymbolTable &module) {
  SetVector<Operation *> used;
  auto visit = [&](Operation *user) {
    user->walk([&](Operation *op) {
      // A foreign attribute is no use.
      if (!isa<SymbolUserOpInterface>(op))
        return;
      op->getAttrDictionary().walk([&](FlatSymbolRefAttr symbol) {
        if (Operation *definition = module.lookup(symbol.getAttr()))
          used.insert(definition);
      });
    });
  };
  visit(root);
  // Each visit may add to the list.
  size_t numVisited = 0;
  while (numVisited < used.size())
    visit(used[numVisited++]);
  return used;
}

static LogicalResult convertToRuntime(ModuleOp module, const Target &target) {
  SmallVector<func::FuncOp> functions =
      llvm::filter_to_vector(module.getOps<func::FuncOp>(),
                             [](func::FuncOp func) { return func.isPublic(); });
  if (functions.empty())
    return module.emitError("there is no public function to compile");

  SymbolTable symbolTable(module);
  SetVector<Operation *> helpers;
  for (func::FuncOp func : functions) {
    // A workspace is cleared once, when it is prepared.
    func.walk([](gpu::MemsetOp clear) {
      Operation *alloc = clear.getDst().getDefiningOp();
      if (alloc && alloc->hasAttr(kZeroedAttrName) &&
          matchPattern(clear.getValue(), m_Zero()))
        clear.erase();
    });
    if (failed(verifyMaterialized(func, target)))
      return failure();
    helpers.set_union(findUsedSymbols(func, symbolTable));
  }
  SmallVector<Operation *> obsolete;
  for (Operation &op : *module.getBody()) {
    auto func = dyn_cast<func::FuncOp>(op);
    if (!helpers.contains(&op))
      obsolete.push_back(&op);
    else if (func && !func.isExternal())
      func->setAttr(
          "llvm.linkage",
          LLVM::LinkageAttr::get(op.getContext(), LLVM::Linkage::Internal));
  }

  auto getName = [](Operation *op) {
    return SymbolTable::getSymbolName(op).getValue();
  };
  SmallVector<std::string> symbols =
      chooseSymbols(llvm::map_to_vector(functions, getName),
                    llvm::map_to_vector(helpers, getName));
  LLVMTypeConverter converter(module.getContext());
  configureGpuToNVVMTypeConverter(converter);
  SmallVector<Program, 1> programs;
  for (auto [func, symbol] : llvm::zip_equal(functions, symbols)) {
    programs.push_back(
        {func.getLoc(), func.getNameAttr(), func.getFunctionType(), symbol});
    if (failed(buildHostCode(func, programs.back(), converter)))
      return failure();
  }
  // What follows looks symbols up, and must not find the old ones.
  for (Operation *op : obsolete)
    op->erase();
  module->setAttrs(ArrayRef<NamedAttribute>());

  for (Program &program : programs)
    if (failed(outlineLaunches(program, target, converter)))
      return failure();
  buildInterface(module, programs, target);
  return success();
}

namespace {
struct ConvertLoopsToRuntimePass
    : TargetPass<
          sched::impl::ConvertLoopsToRuntimeBase<ConvertLoopsToRuntimePass>> {
  using TargetPass::TargetPass;

  LogicalResult runFor(const Target &device) override {
    return convertToRuntime(getOperation(), device);
  }
};
} // namespace
