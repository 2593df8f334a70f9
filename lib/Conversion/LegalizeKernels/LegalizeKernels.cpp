//===- LegalizeKernels.cpp - What Vulkan and OpenCL both have -------------===//

#include "Conversion/Kernels.h"
#include "Conversion/Passes.h"
#include "Target/TargetPass.h"

#include "Steps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/CSE.h"

namespace mlir::sched {
#define GEN_PASS_DEF_LEGALIZEKERNELS
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

int64_t sched::getUnitBytes(Value view) {
  return static_cast<int64_t>(
      DataLayout().getTypeSize(getElementTypeOrSelf(view)));
}

BufferUse BufferUse::of(Value buffer) {
  BufferUse use;
  for (Operation *cast : buffer.getUsers()) {
    use.views.push_back(cast->getResult(0));
    for (Operation *access : cast->getUsers()) {
      use.isRead |= !isa<memref::StoreOp>(access) && !access->use_empty();
      use.isWritten |= !isa<memref::LoadOp>(access);
    }
  }
  llvm::sort(use.views, [](Value lhs, Value rhs) {
    return getUnitBytes(lhs) > getUnitBytes(rhs);
  });
  return use;
}

bool sched::exchangesGlobalMemory(gpu::GPUFuncOp kernel) {
  return llvm::any_of(
      kernel.getArguments().take_front(kernel.getNumArguments()),
      [](Value argument) {
        return isa<MemRefType>(argument.getType()) &&
               BufferUse::of(argument).isExchanged();
      });
}

/// Canonicalization would bring back ops that a step has removed.
static void cleanUp(gpu::GPUFuncOp kernel) {
  kernel.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isOpTriviallyDead(op))
      op->erase();
  });
  IRRewriter rewriter(kernel.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
}

static LogicalResult refuseFloat64(gpu::GPUFuncOp kernel,
                                   const Target &target) {
  auto isF64 = [](Type type) { return getElementTypeOrSelf(type).isF64(); };
  WalkResult result = kernel.getBody().walk([&](Operation *op) -> WalkResult {
    if (op->hasTrait<OpTrait::ConstantLike>() ||
        isa<UnrealizedConversionCastOp, memref::AllocaOp>(op) ||
        llvm::none_of(llvm::concat<Value>(op->getOperands(), op->getResults()),
                      [&](Value value) { return isF64(value.getType()); }))
      return success();
    return op->emitError() << "this needs f64, as data or to be accurate, but "
                              "the target '"
                           << target.getName() << ":chip=" << target.chip
                           << "' has float64=0";
  });
  return failure(result.wasInterrupted());
}

/// After a barrier in a branch, PoCL may send all threads the way of the first
/// at the next condition, unless another barrier closes that branch.
static void closeBranches(gpu::GPUFuncOp kernel) {
  auto stop = [](gpu::BarrierOp) { return WalkResult::interrupt(); };
  kernel.walk([&](scf::YieldOp end) {
    if (!isa<scf::IfOp>(end->getParentOp()) ||
        !end->getBlock()->walk(stop).wasInterrupted() ||
        isa<gpu::BarrierOp>(end->getPrevNode()))
      return;
    OpBuilder b(end);
    gpu::BarrierOp::create(b, end.getLoc());
  });
}

static LogicalResult legalize(gpu::GPUFuncOp kernel, const Target &target) {
  if ((!target.hasFloat64 && failed(refuseFloat64(kernel, target))) ||
      failed(scalarize(kernel, target)))
    return failure();
  forwardStores(kernel);
  cleanUp(kernel);
  expandIntegers(kernel, target);
  if (failed(splitIntegers(kernel, target)))
    return failure();
  cleanUp(kernel);
  if (target.isOpenCL() && !target.hasInlinePTX)
    closeBranches(kernel);
  return success();
}

namespace {
struct LegalizeKernelsPass
    : TargetPass<sched::impl::LegalizeKernelsBase<LegalizeKernelsPass>> {
  using TargetPass::TargetPass;

  LogicalResult runFor(const Target &device) override {
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      for (auto kernel : module.getOps<gpu::GPUFuncOp>())
        if (failed(legalize(kernel, device)))
          return failure();
    return success();
  }
};
} // namespace
