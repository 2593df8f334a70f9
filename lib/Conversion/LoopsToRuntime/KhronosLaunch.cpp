//===- KhronosLaunch.cpp - Outline gpu.launch for Vulkan and OpenCL -------===//

#include "LongLoops.h"
#include "Outliner.h"

#include "sched/Program.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// Hands the values that a launch captures from the host to its kernel.
struct Parameters {
  /// These return the kernel's value for the host's.
  Value passBuffer(Value memref, const LLVMTypeConverter &converter);
  Value passScalar(Value scalar);

  /// Adds an argument to the kernel, ahead of its attributions.
  Value addArgument(Type type) {
    types.push_back(type);
    return kernel.getInsertionBlock()->insertArgument(types.size() - 1, type,
                                                      kernel.getLoc());
  }
  void addHostValue(Value value) {
    hostValues.push_back(value);
    sizes.push_back(value.getType().isInteger()
                        ? value.getType().getIntOrFloatBitWidth() / 8
                        : int64_t{SCHED_BUFFER_PARAMETER});
  }

  const Target &target;
  HostBuilder &host;
  ImplicitLocOpBuilder &kernel;
  Region &body;
  SmallVector<Type> types = {};
  SmallVector<Value> hostValues = {};
  SmallVector<int64_t> sizes = {};
};
} // namespace

/// Adds `skew` to the index of each access to `memref` that need not start at a
/// word.
static void skewAccesses(Value memref, Value skew) {
  for (Operation *user : memref.getUsers())
    TypeSwitch<Operation *>(user)
        .Case<memref::LoadOp, memref::StoreOp, vector::LoadOp, vector::StoreOp,
              vector::MaskedStoreOp>([&](auto access) {
          if (access.getAlignment().value_or(1) >= sizeof(uint32_t))
            return;
          OpOperand &index = access.getIndicesMutable()[0];
          ImplicitLocOpBuilder b(access.getLoc(), access);
          index.set(arith::AddIOp::create(b, index.get(), skew));
        });
}

// One memref argument stands for two parameters: a buffer and a distance.
Value Parameters::passBuffer(Value memref, const LLVMTypeConverter &converter) {
  auto type = cast<MemRefType>(memref.getType());
  Value standIn =
      MemRefDescriptor(host.reinterpret(converter.convertType(type), memref))
          .bufferPtr(host, host.getLoc(), converter, type);
  int64_t mask = target.isVulkan() ? SCHED_BINDING_ALIGNMENT - 1
                                   : (int64_t{1} << SCHED_OFFSET_BITS) - 1;
  Value distance = LLVM::AndOp::create(
      host, LLVM::PtrToIntOp::create(host, host.i64, standIn),
      host.constant(mask));
  if (target.isVulkan())
    distance = arith::TruncIOp::create(host, host.getI32Type(), distance);
  addHostValue(standIn);
  addHostValue(distance);
  Value argument =
      addArgument(MemRefType::get(ShapedType::kDynamic, type.getElementType()));
  replaceAllUsesInRegionWith(memref, argument, body);

  // A view of words leaves out the part of the distance that is inside one.
  auto bytes =
      static_cast<int64_t>(DataLayout().getTypeSize(type.getElementType()));
  if (!target.hasNarrowStorage && bytes < 4) {
    Value inWord = LLVM::AndOp::create(
        host, distance, arith::ConstantIntOp::create(host, 3, 32));
    Value elements = LLVM::UDivOp::create(
        host, inWord, arith::ConstantIntOp::create(host, bytes, 32));
    skewAccesses(argument,
                 arith::IndexCastOp::create(kernel, kernel.getIndexType(),
                                            passScalar(elements)));
  }
  return argument;
}

// A scalar travels as the bits of one i64, or of as many i32 as it takes.
Value Parameters::passScalar(Value scalar) {
  Type type = scalar.getType();
  if (type.isIndex())
    return arith::IndexCastOp::create(kernel, type,
                                      passScalar(host.toI64(scalar)));
  unsigned bits = type.getIntOrFloatBitWidth();
  if (type.isFloat())
    return arith::BitcastOp::create(
        kernel, type,
        passScalar(
            arith::BitcastOp::create(host, host.getIntegerType(bits), scalar)));
  Type word = host.getI32Type();
  if (bits < 32)
    return arith::TruncIOp::create(
        kernel, type, passScalar(arith::ExtUIOp::create(host, word, scalar)));
  if (bits == 32 || (bits == 64 && target.hasInt64)) {
    addHostValue(scalar);
    return addArgument(type);
  }
  auto passPart = [&](Value whole, Type part) -> Value {
    return arith::ExtUIOp::create(
        kernel, type, passScalar(arith::TruncIOp::create(host, part, whole)));
  };
  Value low = passPart(scalar, word);
  Value high =
      passPart(arith::ShRUIOp::create(
                   host, scalar, arith::ConstantIntOp::create(host, type, 32)),
               host.getIntegerType(bits - 32));
  return arith::OrIOp::create(
      kernel, low,
      arith::ShLIOp::create(kernel, high,
                            arith::ConstantIntOp::create(kernel, type, 32)));
}

static bool isFlatBuffer(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.getRank() == 1 && memref.isLastDimUnitStride();
}

LogicalResult Outliner::outlineKhronos(gpu::LaunchOp launch) {
  FailureOr<Kernel> geometry = getGeometry(launch);
  if (failed(geometry) || failed(layOutWorkgroup(launch, *geometry)))
    return failure();
  launch.walk([&](Operation *op) {
    program.usesSubgroups |= isa<gpu::SubgroupSizeOp>(op);
    for (Type type : op->getResultTypes())
      program.usesFloat64 |= getElementTypeOrSelf(type).isF64();
  });

  b.setLoc(launch.getLoc());
  if (target.isVulkan()) {
    unrollLongLoops(launch);
    b.setInsertionPoint(launch);
    b.callRuntime("sched_rt_vulkan_require_trips", /*result=*/nullptr,
                  {program.run.getArgument(0), countTrips(b, launch, target)});
  }
  b.setInsertionPointToEnd(getDeviceBlock());
  geometry->name = program.symbol + "_kernel" + std::to_string(numKernels++);
  ValueRange attributions = launch.getWorkgroupAttributions();
  auto func = gpu::GPUFuncOp::create(
      b, geometry->name, b.getFunctionType({}, {}), attributions.getTypes());
  func->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  func.setKnownBlockSize(llvm::to_vector_of<int32_t>(geometry->block));
  for (auto [before, after] :
       llvm::zip_equal(attributions, func.getWorkgroupAttributions()))
    before.replaceAllUsesWith(after);

  // The launcher may cut a grid into several, so its size is a parameter.
  launch.getGridSize().x.replaceAllUsesWith(launch.getGridSizeX());
  Block &body = launch.getBody().front();
  b.setInsertionPointToStart(&body);
  replaceIds(launch, *geometry);

  SetVector<Value> captures;
  getUsedValuesDefinedAbove(launch.getBody(), captures);
  captures.remove_if(
      [&](Value value) { return value.getParentBlock() == &func.front(); });
  auto kernel = ImplicitLocOpBuilder::atBlockEnd(b.getLoc(), &func.front());
  b.setInsertionPoint(launch);
  Parameters parameters{target, b, kernel, launch.getBody()};
  for (Value capture : captures) {
    Value inside;
    if (matchPattern(capture, m_Constant()))
      inside = kernel.clone(*capture.getDefiningOp())->getResult(0);
    else if (isFlatBuffer(capture.getType()))
      inside = parameters.passBuffer(capture, converter);
    else if (capture.getType().isIntOrIndexOrFloat())
      inside = parameters.passScalar(capture);
    else
      return launch.emitError()
             << "a launch for " << target.getName()
             << " takes scalars and contiguous 1-D memrefs, but not "
             << capture.getType();
    replaceAllUsesInRegionWith(capture, inside, launch.getBody());
  }
  if (!launch.getBody().hasOneBlock())
    return launch.emitError()
           << "a launch for " << target.getName() << " must be one block";
  func.setFunctionType(b.getFunctionType(parameters.types, {}));
  func.front().getOperations().splice(func.front().end(), body.getOperations(),
                                      body.begin(), std::prev(body.end()));
  gpu::ReturnOp::create(kernel);

  geometry->parameters = parameters.sizes;
  callLauncher(target.isVulkan() ? "sched_rt_vulkan_launch"
                                 : "sched_rt_opencl_launch",
               launch, std::move(*geometry), parameters.hostValues);
  return success();
}
