//===- Verify.cpp - Refuse what a library cannot hold ---------------------===//

#include "Program.h"

#include "Dialect/NDDMA/NDDMAOps.h"
#include "sched/Program.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::sched;

bool sched::isLaunch(Operation *op) {
  return isa<gpu::LaunchOp, nddma::LaunchOp, scf::ParallelOp,
             scf::ExecuteRegionOp>(op);
}

static bool isSupportedElement(Type type) {
  if (auto integer = dyn_cast<IntegerType>(type))
    return llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(
      type);
}

static LogicalResult verifyElement(Type type, Location loc, const Twine &what) {
  if (isSupportedElement(type))
    return success();
  return emitError(loc) << what << " has the unsupported element type " << type
                        << "; the types are i1, i8, i16, i32, i64, index, "
                           "f16, bf16, f32, f64";
}

static LogicalResult verifyTensor(Type type, Location loc, const Twine &what) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || tensor.getEncoding()) {
    InFlightDiagnostic error = emitError(loc);
    error << what << " has type " << type
          << ", but must be a ranked tensor without an encoding";
    if (isSupportedElement(type))
      error << "; use " << RankedTensorType::get({}, type);
    return error;
  }
  return verifyElement(tensor.getElementType(), loc, what);
}

static LogicalResult verifySignature(func::FuncOp func) {
  int64_t dimensions = 0;
  auto verifyAll = [&](TypeRange types, StringRef role) {
    for (auto [index, type] : llvm::enumerate(types)) {
      if (failed(verifyTensor(type, func.getLoc(),
                              role + " " + Twine(index) + " of '" +
                                  func.getName() + "'")))
        return false;
      dimensions += cast<RankedTensorType>(type).getRank();
    }
    return true;
  };
  if (!verifyAll(func.getArgumentTypes(), "argument") ||
      !verifyAll(func.getResultTypes(), "result"))
    return failure();
  if (dimensions > SCHED_MAX_DIMENSIONS)
    return func.emitError()
           << "the arguments and results of '" << func.getName() << "' have "
           << dimensions << " dimensions, above the limit of "
           << int64_t{SCHED_MAX_DIMENSIONS};
  return success();
}

static bool touchesTensors(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

/// Whether `buildHostCode` gives `op` its meaning, instead of copying it.
static bool isHostOp(Operation *op) {
  if (isa<tensor::FromElementsOp>(op))
    return llvm::all_of(op->getUses(), [](OpOperand &use) {
      auto reshape = dyn_cast<tensor::ReshapeOp>(use.getOwner());
      return reshape && &use == &reshape.getShapeMutable();
    });
  if (isa<UnrealizedConversionCastOp>(op) && touchesTensors(op)) {
    if (op->getNumOperands() != 1 || op->getNumResults() != 1 ||
        !isa<TensorType>(op->getOperand(0).getType()) ||
        !isa<TensorType>(op->getResult(0).getType()))
      return false;
    // Only the sign of an integer may change.
    Type from = getElementTypeOrSelf(op->getOperand(0));
    Type to = getElementTypeOrSelf(op->getResult(0));
    return from.isInteger() && to.isInteger(from.getIntOrFloatBitWidth()) &&
           succeeded(verifyCompatibleShape(op->getOperand(0).getType(),
                                           op->getResult(0).getType()));
  }
  return isa<arith::ConstantOp, bufferization::ToBufferOp,
             bufferization::ToTensorOp, cf::AssertOp, func::ReturnOp,
             memref::AllocOp, memref::DeallocOp, tensor::CastOp,
             tensor::CollapseShapeOp, tensor::DimOp, tensor::ExpandShapeOp,
             tensor::ReshapeOp>(op);
}

/// Collects the ops of `block` that cannot run on the host of `target`.
static void findUnsupported(Block &block, const Target &target,
                            SmallVectorImpl<Operation *> &unsupported) {
  for (Operation &op : block) {
    if (isHostOp(&op))
      continue;
    if (isa<scf::IfOp>(op) && op.getNumResults() == 0) {
      for (Region &region : op.getRegions())
        if (!region.empty())
          findUnsupported(region.front(), target, unsupported);
      continue;
    }
    op.walk<WalkOrder::PreOrder>([&](Operation *nested) {
      if (!nested->isRegistered() || touchesTensors(nested))
        unsupported.push_back(nested);
    });
    // A device's host cannot reach the data.
    bool isDeviceLaunch = isa<gpu::LaunchOp, nddma::LaunchOp>(op);
    if (target.isCPU() ? isDeviceLaunch
                       : !isDeviceLaunch && !isMemoryEffectFree(&op))
      unsupported.push_back(&op);
  }
}

LogicalResult sched::verifyMaterialized(func::FuncOp func,
                                        const Target &target) {
  if (failed(verifySignature(func)))
    return failure();
  if (!func.getBody().hasOneBlock())
    return func.emitError() << "cannot compile '" << func.getName()
                            << "': it has more than one block";

  SmallVector<Operation *> unsupported;
  findUnsupported(func.front(), target, unsupported);
  if (!unsupported.empty()) {
    // Blame the op that computes, not the ones that make its initial value.
    Operation *op =
        *llvm::min_element(unsupported, [](Operation *lhs, Operation *rhs) {
          auto isInit = llvm::IsaPred<tensor::EmptyOp, linalg::FillOp>;
          return !isInit(lhs) && isInit(rhs);
        });
    InFlightDiagnostic error = op->emitError();
    error << "cannot compile '" << op->getName() << "' for "
          << target.getName();
    if (!op->isRegistered() || op->getName().getDialectNamespace() == "tosa")
      error << "; convert it to linalg first";
    return error;
  }

  WalkResult result = func.walk([&](Operation *op) -> WalkResult {
    for (Type type : op->getResultTypes()) {
      if (isa<TensorType>(type) &&
          failed(verifyTensor(type, op->getLoc(), "this tensor")))
        return failure();
      if (isa<memref::AllocOp>(op) && op->getParentOp() == func &&
          failed(verifyElement(getElementTypeOrSelf(type), op->getLoc(),
                               "this buffer")))
        return failure();
    }
    return success();
  });
  return failure(result.wasInterrupted());
}
