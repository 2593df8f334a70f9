//===- GPULaunch.cpp - Outline gpu.launch, and finish it for CUDA ---------===//

#include "Outliner.h"

#include "Target/Library.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::sched;

/// PTX declares at most this much workgroup memory; a launch may ask for more.
constexpr int64_t kMaxStaticSharedBytes = 48 << 10;
constexpr unsigned kSharedAddressSpace = 3;
/// The widest access to workgroup memory.
constexpr int64_t kSharedAlignment = 16;

static std::array<Value, 3> toArray(gpu::KernelDim3 dims) {
  return {dims.x, dims.y, dims.z};
}

/// Reads constant sizes whose product is at most `limit`.
static LogicalResult readSizes(gpu::LaunchOp launch, gpu::KernelDim3 values,
                               StringRef what, int64_t limit,
                               std::array<int64_t, 3> &sizes) {
  uint64_t total = 1;
  for (auto [value, size] : llvm::zip_equal(toArray(values), sizes)) {
    size = getConstantIntValue(value).value_or(0);
    if (size < 1)
      return launch.emitError()
             << "the number of " << what << " must be a positive constant";
    total = llvm::SaturatingMultiply<uint64_t>(total, size);
  }
  if (total > uint64_t(limit))
    return launch.emitError() << "this launch has " << total << " " << what
                              << ", but the target allows " << limit;
  return success();
}

/// Beside a larger launch, the next one's blocks would pile up on the
/// multiprocessors that have room.
static bool leavesHalfIdle(gpu::LaunchOp launch, const Target &target) {
  uint64_t blocks = 1;
  for (Value size : toArray(launch.getGridSizeOperandValues()))
    blocks = llvm::SaturatingMultiply<uint64_t>(
        blocks, getConstantIntValue(size).value_or(target.cores));
  return blocks <= uint64_t(target.cores / 2);
}

FailureOr<Kernel> Outliner::getGeometry(gpu::LaunchOp launch) {
  if (launch.getAsyncToken() || launch.getDynamicSharedMemorySize() ||
      launch.getNumPrivateAttributions() != 0)
    return launch.emitError(
        "a launch must be synchronous, with only workgroup attributions");
  Kernel geometry;
  if (failed(readSizes(launch, launch.getBlockSizeOperandValues(),
                       "threads in a block", target.maxThreads,
                       geometry.block)))
    return failure();
  if (launch.hasClusterSize() &&
      failed(readSizes(launch, *launch.getClusterSizeOperandValues(),
                       "blocks in a cluster", target.maxClusterBlocks,
                       geometry.cluster)))
    return failure();
  return geometry;
}

/// Replaces the launch's ids and sizes by ops that state their ranges, which
/// lets LLVM do much of the 64-bit arithmetic on them in 32 bits.
void Outliner::replaceIds(gpu::LaunchOp launch, const Kernel &geometry) {
  for (auto [axis, dim] : llvm::enumerate(std::array{
           gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z})) {
    auto replace = [&, axis = axis](gpu::KernelDim3 dims, Value value) {
      toArray(dims)[axis].replaceAllUsesWith(value);
    };
    auto index = [&](int64_t value) -> Value {
      return arith::ConstantIndexOp::create(b, value);
    };
    int64_t maxBlocks = axis == 0 ? INT32_MAX : UINT16_MAX;
    int64_t blocks =
        getConstantIntValue(toArray(launch.getGridSizeOperandValues())[axis])
            .value_or(0);
    bool isStatic = blocks > 0 && blocks <= maxBlocks;
    replace(
        launch.getThreadIds(),
        gpu::ThreadIdOp::create(b, dim, b.getIndexAttr(geometry.block[axis])));
    replace(launch.getBlockSize(), index(geometry.block[axis]));
    replace(launch.getBlockIds(),
            gpu::BlockIdOp::create(
                b, dim, b.getIndexAttr(isStatic ? blocks : maxBlocks)));
    replace(launch.getGridSize(),
            isStatic ? index(blocks) : gpu::GridDimOp::create(b, dim));
    if (launch.hasClusterSize()) {
      replace(*launch.getClusterIds(), gpu::ClusterIdOp::create(b, dim));
      replace(*launch.getClusterSize(), index(geometry.cluster[axis]));
    }
  }
}

/// Returns the offset of each workgroup attribution, and records their size.
FailureOr<SmallVector<int64_t>> Outliner::layOutWorkgroup(gpu::LaunchOp launch,
                                                          Kernel &geometry) {
  SmallVector<int64_t> offsets;
  int64_t &bytes = geometry.workgroupBytes;
  for (Value buffer : launch.getWorkgroupAttributions()) {
    auto type = cast<MemRefType>(buffer.getType());
    if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
        converter.getMemRefAddressSpace(type) != kSharedAddressSpace)
      return launch.emitError() << "a workgroup buffer must be static, dense "
                                   "and in workgroup memory, but has type "
                                << type;
    int64_t elementBytes =
        llvm::PowerOf2Ceil(DataLayout().getTypeSize(type.getElementType()));
    offsets.push_back(bytes);
    bytes +=
        llvm::alignTo(type.getNumElements() * elementBytes, kSharedAlignment);
  }
  if (bytes > target.workgroupBytes)
    return launch.emitError()
           << "this launch needs " << bytes
           << " bytes of workgroup memory, but the target has "
           << target.workgroupBytes;
  return offsets;
}

/// Puts the workgroup attributions in one array.
LogicalResult Outliner::placeWorkgroupBuffers(gpu::LaunchOp launch,
                                              Kernel &geometry) {
  FailureOr<SmallVector<int64_t>> offsets = layOutWorkgroup(launch, geometry);
  if (failed(offsets) || offsets->empty())
    return offsets;

  int64_t bytes = geometry.workgroupBytes;
  bool isDynamic = bytes > kMaxStaticSharedBytes;
  geometry.dynamicSharedBytes = isDynamic ? bytes : 0;
  auto moduleBuilder = OpBuilder::atBlockBegin(deviceModule.getBody());
  auto array = LLVM::GlobalOp::create(
      moduleBuilder, b.getLoc(),
      LLVM::LLVMArrayType::get(b.getI8Type(), isDynamic ? 0 : bytes),
      /*isConstant=*/false,
      isDynamic ? LLVM::Linkage::External : LLVM::Linkage::Internal,
      geometry.name + "_shared", /*value=*/Attribute(), kSharedAlignment,
      kSharedAddressSpace);

  auto toValues = [&](ArrayRef<int64_t> numbers) {
    return llvm::map_to_vector(numbers, [&](int64_t number) -> Value {
      return arith::ConstantIndexOp::create(b, number);
    });
  };
  Value base = LLVM::AddressOfOp::create(b, array);
  for (auto [buffer, offset] :
       llvm::zip_equal(launch.getWorkgroupAttributions(), toValues(*offsets))) {
    auto type = cast<MemRefType>(buffer.getType());
    Value(buffer).replaceAllUsesWith(b.makeMemRef(
        converter, type, b.offsetBytes(base, offset), toValues(type.getShape()),
        toValues(type.getStridesAndOffset().first)));
  }
  return success();
}

Block *Outliner::getDeviceBlock() {
  // One module for each function, so that the driver compiles only what runs.
  if (!deviceModule) {
    b.setInsertionPointToEnd(module.getBody());
    deviceModule =
        gpu::GPUModuleOp::create(b, program.symbol + kDeviceModuleSuffix.str());
  }
  return deviceModule.getBody();
}

void Outliner::callLauncher(StringRef launcher, gpu::LaunchOp launch,
                            Kernel geometry, ValueRange arguments) {
  SmallVector<Value> slots;
  for (Value value : arguments) {
    slots.push_back(b.allocate(value.getType()));
    LLVM::StoreOp::create(b, value, slots.back());
  }
  b.callRuntime(launcher, /*result=*/nullptr,
                {program.run.getArgument(0), b.constant(program.kernels.size()),
                 b.toI64(launch.getGridSizeX()), b.toI64(launch.getGridSizeY()),
                 b.toI64(launch.getGridSizeZ()), b.pointerArray(slots)});
  program.kernels.push_back(std::move(geometry));
}

LogicalResult Outliner::outlineGPU(gpu::LaunchOp launch) {
  FailureOr<Kernel> geometry = getGeometry(launch);
  if (failed(geometry))
    return failure();

  b.setLoc(launch.getLoc());
  Outlined kernel =
      beginKernel(getDeviceBlock(), launch.getBody(), LLVM::Linkage::External);
  geometry->name = kernel.func.getName();
  replaceIds(launch, *geometry);
  if (failed(placeWorkgroupBuffers(launch, *geometry)))
    return failure();

  Region &body = kernel.func.getBody();
  launch.getBody().front().eraseArguments([](BlockArgument) { return true; });
  LLVM::BrOp::create(b, &launch.getBody().front());
  body.getBlocks().splice(body.end(), launch.getBody().getBlocks());
  for (auto end :
       llvm::make_early_inc_range(body.getOps<gpu::TerminatorOp>())) {
    b.setInsertionPoint(end);
    LLVM::ReturnOp::create(b, ValueRange());
    end.erase();
  }
  finishKernel(kernel);
  geometry->startsEarly = target.overlapsLaunches &&
                          startEarly(kernel, leavesHalfIdle(launch, target));

  auto toAttr = [&](ArrayRef<int64_t> sizes) {
    return b.getDenseI32ArrayAttr(llvm::to_vector_of<int32_t>(sizes));
  };
  kernel.func->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                       b.getUnitAttr());
  kernel.func->setAttr(NVVM::NVVMDialect::getReqntidAttrName(),
                       toAttr(geometry->block));
  if (Attribute blocks =
          launch->getAttr(NVVM::NVVMDialect::getMinctasmAttrName()))
    kernel.func->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(), blocks);
  if (geometry->cluster != Kernel().cluster)
    kernel.func->setAttr(NVVM::NVVMDialect::getClusterDimAttrName(),
                         toAttr(geometry->cluster));

  SymbolTable hostSymbols(module);
  for (Operation *used : findUsedSymbols(kernel.func, hostSymbols))
    if (!deviceModule.lookupSymbol(SymbolTable::getSymbolName(used)))
      deviceModule.getBody()->push_back(used->clone());

  b.setInsertionPoint(launch);
  callLauncher("sched_rt_cuda_launch", launch, std::move(*geometry),
               getHostValues(kernel));
  return success();
}
