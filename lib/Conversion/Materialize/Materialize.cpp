//===- Materialize.cpp - From scheduled kernels to loops ------------------===//

#include "Conversion/Passes.h"

#include "Dialect/NDDMA/NDDMAOps.h"
#include "KernelEmitter.h"
#include "Target/TargetPass.h"
#include "Transforms/Schedule.h"
#include "Transforms/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::sched {
#define GEN_PASS_DEF_MATERIALIZE
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

/// Vectors are of use only on dense, aligned tensors. So a schedule that says
/// nothing of layouts is emitted twice: for those, and for any others.
static void specializeOnLayout(RewriterBase &rewriter, KernelOp kernel,
                               const Target &target) {
  SmallVector<KernelOp> chain;
  for (KernelOp next = kernel; next; next = next.getFallbackKernel()) {
    if (!next.getOps<RequireDenseOp>().empty())
      return;
    chain.push_back(next);
  }
  for (KernelOp variant : chain)
    Schedule(rewriter, variant)
        .specialize("dense", {.denseAlignment =
                                  target.isGPU() ? target.vectorBytes : 1});
}

/// The kernels in `root` that are no other's fallback, last first.
static SmallVector<KernelOp> findKernels(Operation *root) {
  return llvm::filter_to_vector(
      llvm::to_vector(llvm::reverse(getKernels(root))),
      [](KernelOp kernel) { return !kernel.isFallback(); });
}

namespace {
struct MaterializePass
    : TargetPass<sched::impl::MaterializeBase<MaterializePass>> {
  using TargetPass::TargetPass;

  LogicalResult runFor(const Target &device) override {
    IRRewriter rewriter(&getContext());
    for (KernelOp kernel : findKernels(getOperation()))
      specializeOnLayout(rewriter, kernel, device);

    // Readers go first, while they can still see the sizes of what they read.
    for (KernelOp kernel : findKernels(getOperation()))
      if (failed(materialize(rewriter, kernel, device)))
        return failure();
    return success();
  }
};
} // namespace
