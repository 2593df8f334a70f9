//===- KernelsToSPIRV.cpp - Kernels as SPIR-V, of both flavours -----------===//

#include "Conversion/Passes.h"
#include "Target/TargetPass.h"

#include "Entry.h"

#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Conversion/SCFToSPIRV/SCFToSPIRV.h"
#include "mlir/Conversion/VectorToSPIRV/VectorToSPIRV.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVDialect.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::sched {
#define GEN_PASS_DEF_CONVERTKERNELSTOSPIRV
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;

using spirv::Capability;
using spirv::ExecutionMode;
using spirv::Extension;

/// Upstream leaves the results of a loop undefined if it makes no trip.
static void keepInitialValues(scf::ForOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop->getNextNode());
  for (auto [result, initial] :
       llvm::zip_equal(loop.getResults(), loop.getInitArgs())) {
    Value runs =
        arith::CmpIOp::create(b, arith::CmpIPredicate::slt,
                              loop.getLowerBound(), loop.getUpperBound());
    auto choice = arith::SelectOp::create(b, runs, result, initial);
    result.replaceAllUsesExcept(choice, choice);
  }
}

/// Mesa would take an integer's trip through a float to change nothing.
static void separateConversion(Operation *op) {
  if (!isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  Value x = op->getOperand(0);
  op->setOperand(
      0, arith::AddFOp::create(
             b, x, arith::ConstantOp::create(b, b.getZeroAttr(x.getType()))));
}

/// Converts arithmetic and control flow. Legalization has kept to the target,
/// so upstream is told of every capability, lest it emulate one.
static LogicalResult convertBody(spirv::FuncOp func, const Target &target) {
  MLIRContext *context = func.getContext();
  auto environment = spirv::TargetEnvAttr::get(
      spirv::VerCapExtAttr::get(
          spirv::Version::V_1_3,
          {target.isVulkan() ? Capability::Shader : Capability::Kernel,
           Capability::Addresses, Capability::Int8, Capability::Int16,
           Capability::Int64, Capability::Float16, Capability::Float64,
           Capability::GroupNonUniformShuffle,
           Capability::StorageBuffer8BitAccess,
           Capability::StorageBuffer16BitAccess},
          {Extension::SPV_KHR_8bit_storage, Extension::SPV_KHR_16bit_storage,
           Extension::SPV_KHR_storage_buffer_storage_class},
          context),
      spirv::getDefaultResourceLimits(context));
  func.walk(keepInitialValues);
  if (target.isVulkan())
    func.walk(separateConversion);
  SPIRVTypeConverter converter(environment);
  ScfToSPIRVContext scfContext;
  RewritePatternSet patterns(context);
  arith::populateArithToSPIRVPatterns(converter, patterns);
  populateMathToSPIRVPatterns(converter, patterns);
  populateSCFToSPIRVPatterns(converter, scfContext, patterns);
  populateVectorToSPIRVPatterns(converter, patterns);
  return applyFullConversion(func, *SPIRVConversionTarget::get(environment),
                             std::move(patterns));
}

/// The scalar types of the values in `root`.
static SetVector<Type> findScalarTypes(Operation *root) {
  SetVector<Type> types;
  root->walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      types.insert(getElementTypeOrSelf(type));
  });
  return types;
}

static void declareEntryPoint(spirv::FuncOp func, ArrayRef<int32_t> block,
                              const Target &target) {
  SetVector<Attribute> inputs;
  func.walk([&](Operation *op) {
    if (auto address = dyn_cast<spirv::AddressOfOp>(op);
        address &&
        cast<spirv::PointerType>(address.getType()).getStorageClass() ==
            spirv::StorageClass::Input)
      inputs.insert(address.getVariableAttr());
    // Without this, Vulkan may also regroup, and take x - x for zero.
    if (target.isVulkan() && isa<spirv::FAddOp, spirv::FSubOp, spirv::FMulOp,
                                 spirv::FDivOp, spirv::GLFmaOp>(op))
      op->setAttr("no_contraction", UnitAttr::get(op->getContext()));
  });

  auto b = ImplicitLocOpBuilder::atBlockEnd(func.getLoc(), func->getBlock());
  spirv::EntryPointOp::create(b,
                              target.isVulkan()
                                  ? spirv::ExecutionModel::GLCompute
                                  : spirv::ExecutionModel::Kernel,
                              func, inputs.getArrayRef());
  auto setMode = [&](ExecutionMode mode, ArrayRef<int32_t> values) {
    spirv::ExecutionModeOp::create(b, func, mode, values);
  };
  setMode(ExecutionMode::LocalSize, block);
  if (target.isOpenCL())
    return setMode(ExecutionMode::ContractionOff, {});
  for (Type type : findScalarTypes(func)) {
    if (!type.isFloat())
      continue;
    auto bits = static_cast<int32_t>(type.getIntOrFloatBitWidth());
    setMode(ExecutionMode::SignedZeroInfNanPreserve, bits);
    if (type.isF16()) {
      setMode(ExecutionMode::DenormPreserve, bits);
      setMode(ExecutionMode::RoundingModeRTE, bits);
    }
  }
}

/// Declares what `module` uses and no more, since a device must have it all.
static void declareCapabilities(spirv::ModuleOp module, const Target &target) {
  SetVector<Capability> capabilities;
  SetVector<Extension> extensions;
  if (target.isVulkan())
    capabilities.insert(Capability::Shader);
  else
    capabilities.insert_range(
        ArrayRef({Capability::Kernel, Capability::Addresses, Capability::Int8,
                  Capability::Int64}));
  auto addType = [&](Type type) {
    for (auto [isUsed, capability] :
         {std::pair(type.isInteger(8), Capability::Int8),
          std::pair(type.isInteger(16), Capability::Int16),
          std::pair(type.isInteger(64), Capability::Int64),
          std::pair(type.isF16(), Capability::Float16),
          std::pair(type.isF64(), Capability::Float64)})
      if (isUsed)
        capabilities.insert(capability);
  };
  llvm::for_each(findScalarTypes(module), addType);

  module.walk([&](Operation *op) {
    if (isa<spirv::GroupNonUniformShuffleXorOp>(op))
      capabilities.insert_range(ArrayRef(
          {Capability::GroupNonUniform, Capability::GroupNonUniformShuffle}));
    if (auto mode = dyn_cast<spirv::ExecutionModeOp>(op)) {
      // The modes of float controls are named after their capabilities.
      if (auto capability = spirv::symbolizeCapability(
              stringifyExecutionMode(mode.getExecutionMode()))) {
        capabilities.insert(*capability);
        extensions.insert(Extension::SPV_KHR_float_controls);
      }
    }
    auto variable = dyn_cast<spirv::GlobalVariableOp>(op);
    auto block = dyn_cast_if_present<spirv::StructType>(
        variable ? cast<spirv::PointerType>(variable.getType()).getPointeeType()
                 : Type());
    if (!block)
      return;
    llvm::for_each(block.getElementTypes(), addType);
    auto array = dyn_cast<spirv::RuntimeArrayType>(block.getElementType(0));
    if (array && array.getElementType().isInteger(16))
      capabilities.insert(Capability::StorageBuffer16BitAccess);
    if (array && array.getElementType().isInteger(8)) {
      capabilities.insert(Capability::StorageBuffer8BitAccess);
      extensions.insert(Extension::SPV_KHR_8bit_storage);
    }
  });
  bool needsSubgroups = capabilities.contains(Capability::GroupNonUniform);
  module.setVceTripleAttr(spirv::VerCapExtAttr::get(
      target.isVulkan() || needsSubgroups ? spirv::Version::V_1_3
                                          : spirv::Version::V_1_0,
      capabilities.getArrayRef(), extensions.getArrayRef(),
      module.getContext()));
}

static LogicalResult convertToSPIRV(gpu::GPUModuleOp device,
                                    const Target &target) {
  auto kernels = llvm::to_vector(device.getOps<gpu::GPUFuncOp>());
  if (kernels.empty())
    return success();
  auto b =
      ImplicitLocOpBuilder::atBlockBegin(device.getLoc(), device.getBody());
  auto module = spirv::ModuleOp::create(
      b,
      target.isVulkan() ? spirv::AddressingModel::Logical
                        : spirv::AddressingModel::Physical64,
      target.isVulkan() ? spirv::MemoryModel::GLSL450
                        : spirv::MemoryModel::OpenCL);
  for (gpu::GPUFuncOp kernel : kernels) {
    FailureOr<spirv::FuncOp> func = buildEntry(kernel, module, target);
    if (failed(func) || failed(convertBody(*func, target)))
      return failure();
    declareEntryPoint(*func, *kernel.getKnownBlockSize(), target);
    kernel.erase();
  }
  declareCapabilities(module, target);
  return success();
}

namespace {
struct ConvertKernelsToSPIRVPass
    : TargetPass<
          sched::impl::ConvertKernelsToSPIRVBase<ConvertKernelsToSPIRVPass>> {
  using TargetPass::TargetPass;

  LogicalResult runFor(const Target &device) override {
    if (!device.isVulkan() && device.kind != Target::Kind::OpenCLSPIRV)
      return getOperation().emitError()
             << "the target '" << device.getName()
             << "' has no SPIR-V; use vulkan or opencl-spirv";
    for (auto module : getOperation().getOps<gpu::GPUModuleOp>())
      if (failed(convertToSPIRV(module, device)))
        return failure();
    return success();
  }
};
} // namespace
