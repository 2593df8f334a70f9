//===- LoopsToLLVM.cpp - Host code and kernels to LLVM and NVVM -----------===//

#include "Conversion/Passes.h"
#include "Target/TargetPass.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::sched {
#define GEN_PASS_DEF_CONVERTLOOPSTOLLVM
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

//===----------------------------------------------------------------------===//
// Preparation
//===----------------------------------------------------------------------===//

/// Cuts an aligned load or store into pieces of at most `maxBytes`, each a
/// power of two. NVPTX falls back to narrow accesses for other lengths.
template <typename AccessOp>
static void splitAccess(AccessOp op, int64_t maxBytes) {
  VectorType type = op.getVectorType();
  int64_t alignment = op.getAlignment().value_or(1);
  if (type.getRank() != 1 || !type.getElementType().isIntOrFloat() ||
      type.getElementTypeBitWidth() % 8 != 0 ||
      type.getElementType() != op.getMemRefType().getElementType())
    return;
  int64_t elementBytes = type.getElementTypeBitWidth() / 8;
  int64_t maxLanes = std::min(alignment, maxBytes) / elementBytes;
  int64_t numLanes = type.getNumElements();
  if (maxLanes < 1 || (numLanes <= maxLanes && llvm::isPowerOf2_64(numLanes)))
    return;

  constexpr bool isLoad = std::is_same_v<AccessOp, vector::LoadOp>;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value loaded = isLoad ? ub::PoisonOp::create(b, type) : Value();
  for (int64_t lane = 0, lanes = 0; lane < numLanes; lane += lanes) {
    lanes = llvm::bit_floor<uint64_t>(std::min(maxLanes, numLanes - lane));
    SmallVector<Value> indices = op.getIndices();
    indices.back() = b.createOrFold<arith::AddIOp>(
        indices.back(), arith::ConstantIndexOp::create(b, lane));
    llvm::Align known =
        llvm::commonAlignment(llvm::Align(alignment), lane * elementBytes);
    if constexpr (isLoad) {
      Value piece = vector::LoadOp::create(
          b, VectorType::get(lanes, type.getElementType()), op.getBase(),
          indices, op.getNontemporal(), known);
      loaded = vector::InsertStridedSliceOp::create(
          b, piece, loaded, ArrayRef(lane), ArrayRef<int64_t>(1));
    } else {
      Value piece = vector::ExtractStridedSliceOp::create(
          b, op.getValueToStore(), ArrayRef(lane), ArrayRef(lanes),
          ArrayRef<int64_t>(1));
      vector::StoreOp::create(b, piece, op.getBase(), indices,
                              op.getNontemporal(), known);
    }
  }
  if constexpr (isLoad)
    op.replaceAllUsesWith(loaded);
  op.erase();
}

/// Rewrites the ops that have no direct counterpart in LLVM.
static void expandOps(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  memref::populateExpandStridedMetadataPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  // An op that is left over is reported after the conversion.
  (void)applyPatternsGreedily(
      module, std::move(patterns),
      GreedyRewriteConfig()
          .setUseTopDownTraversal()
          .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled));
}

/// Calls libm for the ops that LLVM has no accurate intrinsic for.
static LogicalResult callLibm(ModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  ConversionTarget legality(*module.getContext());
  legality.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                math::ErfOp, math::ErfcOp, math::ExpM1Op, math::Log1pOp>(op);
  });
  return applyPartialConversion(module, legality, std::move(patterns));
}

//===----------------------------------------------------------------------===//
// Conversion
//===----------------------------------------------------------------------===//

/// Converts only the GPU dialect, because upstream's patterns would also turn
/// arithmetic into calls of libdevice.
static LogicalResult convertGPUOps(gpu::GPUModuleOp module,
                                   const LLVMTypeConverter &converter) {
  RewritePatternSet patterns(module.getContext());
  populateGpuToNVVMConversionPatterns(converter, patterns);
  ConversionTarget legality(*module.getContext());
  legality.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !isa_and_present<gpu::GPUDialect>(op->getDialect()) ||
           isa<gpu::GPUModuleOp>(op);
  });
  return applyPartialConversion(module, legality, std::move(patterns));
}

static LogicalResult convertToLLVM(ModuleOp module, const Target &target) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  configureGpuToNVVMTypeConverter(converter);

  for (auto device : module.getOps<gpu::GPUModuleOp>()) {
    device.walk(
        [&](vector::LoadOp op) { splitAccess(op, target.vectorBytes); });
    device.walk(
        [&](vector::StoreOp op) { splitAccess(op, target.vectorBytes); });
  }
  expandOps(module);
  for (auto device : module.getOps<gpu::GPUModuleOp>())
    if (failed(convertGPUOps(device, converter)))
      return failure();
  if (!target.isGPU() && failed(callLibm(module)))
    return failure();

  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateSCFToControlFlowConversionPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(converter, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
  index::populateIndexToLLVMConversionPatterns(converter, patterns);
  populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
  populateFuncToLLVMConversionPatterns(converter, patterns);
  populateMathToLLVMConversionPatterns(converter, patterns);
  populateVectorToLLVMConversionPatterns(converter, patterns);
  ub::populateUBToLLVMConversionPatterns(converter, patterns);
  LLVMConversionTarget legality(*context);
  legality.addLegalDialect<NVVM::NVVMDialect>();
  legality.addLegalOp<ModuleOp, gpu::GPUModuleOp>();
  if (failed(applyPartialConversion(module, legality, std::move(patterns))))
    return failure();

  SmallVector<UnrealizedConversionCastOp> casts;
  WalkResult result = module.walk([&](Operation *op) -> WalkResult {
    if (auto cast = dyn_cast<UnrealizedConversionCastOp>(op))
      casts.push_back(cast);
    else if (!legality.isLegal(op))
      return op->emitError() << "cannot compile '" << op->getName() << "' for "
                             << target.getName();
    return success();
  });
  if (result.wasInterrupted())
    return failure();
  SmallVector<UnrealizedConversionCastOp> remaining;
  reconcileUnrealizedCasts(casts, &remaining);
  if (!remaining.empty())
    return remaining.front().emitError()
           << "cannot compile a cast from "
           << remaining.front().getOperandTypes() << " to "
           << remaining.front().getResultTypes();
  return success();
}

namespace {
struct ConvertLoopsToLLVMPass
    : TargetPass<sched::impl::ConvertLoopsToLLVMBase<ConvertLoopsToLLVMPass>> {
  using TargetPass::TargetPass;

  LogicalResult runFor(const Target &device) override {
    // SPIR-V and EmitC are finished, so they wait outside.
    ModuleOp module = getOperation();
    SmallVector<gpu::GPUModuleOp> finished;
    if (device.isKhronos())
      finished = llvm::to_vector(module.getOps<gpu::GPUModuleOp>());
    for (gpu::GPUModuleOp kernels : finished)
      kernels->remove();
    LogicalResult result = convertToLLVM(module, device);
    for (gpu::GPUModuleOp kernels : finished)
      module.push_back(kernels);
    return result;
  }
};
} // namespace
