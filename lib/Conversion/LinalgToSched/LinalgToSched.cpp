//===- LinalgToSched.cpp - The --convert-linalg-to-sched pass -------------===//

#include "Conversion/Passes.h"

#include "Importer.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::sched {
#define GEN_PASS_DEF_CONVERTLINALGTOSCHED
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

/// Rewrites `linalg.softmax` and `tosa.apply_scale` into ops that are imported.
static void expandCompositeOps(Operation *root) {
  SmallVector<linalg::SoftmaxOp> softmaxes;
  SmallVector<Operation *> scales;
  root->walk([&](Operation *op) {
    if (auto softmax = dyn_cast<linalg::SoftmaxOp>(op)) {
      Type type = softmax.getInput().getType();
      if (softmax.hasPureTensorSemantics() && op->getNumResults() == 1 &&
          isSupportedType(type) && isa<FloatType>(getElementTypeOrSelf(type)) &&
          getElementTypeOrSelf(type) ==
              getElementTypeOrSelf(softmax.getOutput()))
        softmaxes.push_back(softmax);
    } else if (op->getName().getStringRef() == "tosa.apply_scale" &&
               op->getParentOfType<linalg::LinalgOp>()) {
      scales.push_back(op);
    }
  });

  IRRewriter rewriter(root->getContext());
  for (linalg::SoftmaxOp softmax : softmaxes) {
    rewriter.setInsertionPoint(softmax);
    FailureOr<SmallVector<Value>> results =
        softmax.decomposeOperation(rewriter);
    if (succeeded(results))
      rewriter.replaceOp(softmax, *results);
  }
  if (!scales.empty()) {
    RewritePatternSet patterns(root->getContext());
    tosa::populateTosaRescaleToArithConversionPatterns(&patterns);
    (void)applyOpPatternsGreedily(scales, std::move(patterns),
                                  GreedyRewriteConfig().setStrictness(
                                      GreedyRewriteStrictness::ExistingOps));
  }
}

/// Whether `op` is one that a compiled function may have beside its kernels.
static bool isHostOp(Operation *op) {
  return isScalarArithmetic(op) ||
         isa<arith::ConstantOp, tensor::DimOp, tensor::EmptyOp>(op);
}

/// Whether `block` is a whole function of which nothing is someone else's.
static bool isWhollyOurs(Block &block) {
  return isa<func::FuncOp>(block.getParentOp()) &&
         block.getParent()->hasOneBlock() &&
         llvm::all_of(block.without_terminator(), [](Operation &op) {
           return isHostOp(&op) || isSupported(&op) ||
                  isa<cf::AssertOp, KernelOp, UnrealizedConversionCastOp>(op);
         });
}

namespace {

struct ConvertLinalgToSched
    : sched::impl::ConvertLinalgToSchedBase<ConvertLinalgToSched> {
  using Base::Base;

  void runOnOperation() override {
    expandCompositeOps(getOperation());
    numKernels.clear();
    convertRegions(getOperation());
  }

private:
  void convertRegions(Operation *parent) {
    if (isa<linalg::LinalgOp, KernelOp>(parent))
      return;
    DominanceInfo dominance;
    for (Region &region : parent->getRegions()) {
      for (Block &block : region) {
        // Elsewhere a value may be used before it is defined.
        if (!mayBeGraphRegion(region) && block.mightHaveTerminator() &&
            dominance.isReachableFromEntry(&block))
          convert(block);
        for (Operation &op : block)
          convertRegions(&op);
      }
    }
  }

  void convert(Block &block) {
    auto getKernelName = [&] {
      auto function = block.back().getParentOfType<FunctionOpInterface>();
      std::string name = function ? function.getName().str() : "kernel";
      unsigned number = numKernels[function]++;
      return number == 0 ? name : name + "." + std::to_string(number);
    };
    auto stays = [&](Operation &op) {
      return !takeProducts && belongsToProduct(&op);
    };
    bool ownsResults = isWhollyOurs(block) && llvm::none_of(block, stays);
    bool changed = false;
    auto importer = std::make_unique<Importer>(&getContext(), strict);
    for (Operation &op : block.without_terminator()) {
      while (failed(stays(op) ? importer->skip(&op) : importer->visit(&op))) {
        changed |= importer->finish(&op, ownsResults, getKernelName);
        importer = std::make_unique<Importer>(&getContext(), strict);
      }
    }
    changed |= importer->finish(&block.back(), ownsResults, getKernelName);

    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (changed && op.use_empty() && isHostOp(&op))
        op.erase();
  }

  /// How many kernels each function has been given.
  DenseMap<Operation *, unsigned> numKernels;
};

} // namespace
