//===- Launches.cpp - Outline launches into kernels -----------------------===//

#include "Program.h"

#include "Target/Library.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::sched;

namespace {

/// PTX declares at most this much workgroup memory; a launch may ask for more.
constexpr int64_t kMaxStaticSharedBytes = 48 << 10;
constexpr unsigned kSharedAddressSpace = 3;
/// The widest access to workgroup memory.
constexpr int64_t kSharedAlignment = 16;

/// A function that holds the body of a launch.
struct Outlined {
  LLVM::LLVMFuncOp func;
  /// The host's value for each argument that the body captured.
  SmallVector<Value> captures = {};
};

class Outliner {
public:
  Outliner(Program &program, const Target &target,
           const LLVMTypeConverter &converter)
      : program(program), target(target), converter(converter), b(program.loc),
        module(program.run->getParentOfType<ModuleOp>()) {}

  LogicalResult outlineGPU(gpu::LaunchOp launch);
  LogicalResult outlineCPU(Operation *launch);

private:
  Outlined beginKernel(Block *parent, Region &body, LLVM::Linkage linkage);
  Value import(Value value, Outlined &kernel, IRMapping &imported);
  Value addArgument(Outlined &kernel, Type type);
  void finishKernel(Outlined &kernel);
  SmallVector<Value> getHostValues(const Outlined &kernel);
  FailureOr<Kernel> getGeometry(gpu::LaunchOp launch);
  void replaceIds(gpu::LaunchOp launch, const Kernel &geometry);
  LogicalResult placeWorkgroupBuffers(gpu::LaunchOp launch, Kernel &geometry);

  Program &program;
  const Target &target;
  const LLVMTypeConverter &converter;
  HostBuilder b;
  ModuleOp module;
  gpu::GPUModuleOp deviceModule;
  int64_t numKernels = 0;
};

/// How a kernel uses the memory behind a pointer.
struct Access {
  bool reads = false;
  bool writes = false;
};

} // namespace

//===----------------------------------------------------------------------===//
// Any target
//===----------------------------------------------------------------------===//

/// Whether a kernel recomputes the results of `op` instead of taking them as
/// arguments. Rebuilding each memref leaves only bare pointers and scalars.
static bool shouldSink(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>())
    return true;
  return op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
         llvm::any_of(
             op->getResultTypes(),
             llvm::IsaPred<MemRefType, VectorType, LLVM::LLVMStructType>);
}

Value Outliner::addArgument(Outlined &kernel, Type type) {
  return b.reinterpret(type, kernel.func.front().addArgument(
                                 converter.convertType(type), b.getLoc()));
}

Value Outliner::import(Value value, Outlined &kernel, IRMapping &imported) {
  if (imported.contains(value))
    return imported.lookup(value);
  if (Operation *op = value.getDefiningOp(); op && shouldSink(op)) {
    for (Value operand : op->getOperands())
      import(operand, kernel, imported);
    b.clone(*op, imported);
  } else {
    kernel.captures.push_back(value);
    imported.map(value, addArgument(kernel, value.getType()));
  }
  return imported.lookup(value);
}

/// Starts a kernel, and makes `body` use its values instead of the host's.
Outlined Outliner::beginKernel(Block *parent, Region &body,
                               LLVM::Linkage linkage) {
  // PTX allows no dot in a name.
  StringRef infix = target.isGPU() ? "_kernel" : ".kernel";
  Outlined kernel = {
      b.beginFunction(parent, program.symbol + infix + Twine(numKernels++),
                      /*result=*/nullptr, /*arguments=*/{}, linkage)};
  SetVector<Value> used;
  getUsedValuesDefinedAbove(body, used);
  IRMapping imported;
  for (Value value : used)
    replaceAllUsesInRegionWith(value, import(value, kernel, imported), body);
  return kernel;
}

/// Follows `value`, a pointer or something made from one, to its accesses.
static void findAccesses(Value value, bool makesPointers, Access &access) {
  for (Operation *user : value.getUsers()) {
    if (isa<memref::ExtractAlignedPointerAsIndexOp>(user) && makesPointers) {
      access = {true, true};
    } else if (isMemoryEffectFree(user) && user->getNumRegions() == 0 &&
               !user->hasTrait<OpTrait::IsTerminator>()) {
      for (Value result : user->getResults())
        if (!result.getType().isIndex())
          findAccesses(result, makesPointers, access);
    } else {
      bool reads = hasEffect<MemoryEffects::Read>(user);
      bool writes = hasEffect<MemoryEffects::Write>(user);
      bool isUnknown = !reads && !writes;
      access.reads |= reads || isUnknown;
      access.writes |= writes || isUnknown;
    }
  }
}

/// Gives a kernel whose body is in place its type, and tells LLVM about its
/// memory.
void Outliner::finishKernel(Outlined &kernel) {
  LLVM::LLVMFuncOp func = kernel.func;
  func.setFunctionType(LLVM::LLVMFunctionType::get(
      func.getFunctionType().getReturnType(),
      llvm::to_vector(func.front().getArgumentTypes())));

  bool makesPointers = false;
  func.walk([&](Operation *op) {
    makesPointers |= isa<LLVM::IntToPtrOp>(op);
    // LLVM promotes only the allocas of the entry block to registers.
    if (auto alloca = dyn_cast<memref::AllocaOp>(op);
        alloca && op->getNumOperands() == 0) {
      alloca.setAlignment(std::max<uint64_t>(alloca.getAlignment().value_or(1),
                                             target.isGPU() ? 16 : 64));
      op->moveBefore(&func.front(), func.front().begin());
    }
  });

  for (BlockArgument argument : func.getArguments()) {
    if (argument.getType() != b.ptr)
      continue;
    Access access;
    findAccesses(argument, makesPointers, access);
    // GPU threads may hand each other data through memory that they both write
    // and read, and `noalias` would let those accesses cross a barrier.
    if (!(target.isGPU() && access.reads && access.writes))
      func.setArgAttr(argument.getArgNumber(),
                      LLVM::LLVMDialect::getNoAliasAttrName(), b.getUnitAttr());
    if (!access.writes)
      func.setArgAttr(argument.getArgNumber(),
                      LLVM::LLVMDialect::getReadonlyAttrName(),
                      b.getUnitAttr());
  }
}

SmallVector<Value> Outliner::getHostValues(const Outlined &kernel) {
  return llvm::map_to_vector(kernel.captures, [&](Value value) {
    return b.reinterpret(converter.convertType(value.getType()), value);
  });
}

//===----------------------------------------------------------------------===//
// CPU
//===----------------------------------------------------------------------===//

LogicalResult Outliner::outlineCPU(Operation *launch) {
  auto parallel = dyn_cast<scf::ParallelOp>(launch);
  if (launch->getNumResults() != 0)
    return launch->emitError("a launch cannot have results");
  if (parallel && (parallel.getNumLoops() != 1 ||
                   !isZeroInteger(parallel.getLowerBound()[0]) ||
                   !isOneInteger(parallel.getStep()[0])))
    return launch->emitError(
        "a parallel launch must have one loop from 0 by 1");

  b.setLoc(launch->getLoc());
  Outlined kernel = beginKernel(module.getBody(), launch->getRegion(0),
                                LLVM::Linkage::Internal);
  kernel.func.setNoInline(true);
  if (parallel) {
    Value begin = addArgument(kernel, b.getIndexType());
    Value end = addArgument(kernel, b.getIndexType());
    auto loop =
        scf::ForOp::create(b, begin, end, arith::ConstantIndexOp::create(b, 1));
    IRRewriter rewriter(b.getContext());
    rewriter.eraseOp(parallel.getBody()->getTerminator());
    rewriter.inlineBlockBefore(parallel.getBody(),
                               loop.getBody()->getTerminator(),
                               loop.getInductionVar());
  } else {
    scf::ExecuteRegionOp::create(b, TypeRange())
        .getRegion()
        .takeBody(launch->getRegion(0));
  }
  LLVM::ReturnOp::create(b, ValueRange());
  finishKernel(kernel);

  b.setInsertionPoint(launch);
  SmallVector<Value> captures = getHostValues(kernel);
  if (!parallel) {
    LLVM::CallOp::create(b, kernel.func, captures);
    return success();
  }

  // The runtime passes the captures to each thread as one record.
  auto recordType = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::to_vector(ValueRange(captures).getTypes()));
  Value record = LLVM::PoisonOp::create(b, recordType);
  for (auto [field, value] : llvm::enumerate(captures))
    record = LLVM::InsertValueOp::create(b, record, value, int64_t(field));
  Value context = b.allocate(recordType);
  LLVM::StoreOp::create(b, record, context);

  LLVM::LLVMFuncOp task = b.beginFunction(
      module.getBody(), kernel.func.getName() + ".task", /*result=*/nullptr,
      {b.ptr, b.i64, b.i64}, LLVM::Linkage::Internal);
  record = LLVM::LoadOp::create(b, recordType, task.getArgument(0));
  SmallVector<Value> arguments;
  for (int64_t field : llvm::seq<int64_t>(captures.size()))
    arguments.push_back(LLVM::ExtractValueOp::create(b, record, field));
  llvm::append_range(arguments, task.getArguments().drop_front());
  LLVM::CallOp::create(b, kernel.func, arguments);
  LLVM::ReturnOp::create(b, ValueRange());

  b.setInsertionPoint(launch);
  b.callRuntime("sched_rt_parallel_for", /*result=*/nullptr,
                {LLVM::AddressOfOp::create(b, task), context,
                 b.toI64(parallel.getUpperBound()[0])});
  return success();
}

//===----------------------------------------------------------------------===//
// GPU
//===----------------------------------------------------------------------===//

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

/// Lays the workgroup attributions out in one array.
LogicalResult Outliner::placeWorkgroupBuffers(gpu::LaunchOp launch,
                                              Kernel &geometry) {
  SmallVector<int64_t> offsets;
  int64_t bytes = 0;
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
  if (offsets.empty())
    return success();
  if (bytes > target.workgroupBytes)
    return launch.emitError()
           << "this launch needs " << bytes
           << " bytes of workgroup memory, but the target has "
           << target.workgroupBytes;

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
       llvm::zip_equal(launch.getWorkgroupAttributions(), toValues(offsets))) {
    auto type = cast<MemRefType>(buffer.getType());
    Value(buffer).replaceAllUsesWith(b.makeMemRef(
        converter, type, b.offsetBytes(base, offset), toValues(type.getShape()),
        toValues(type.getStridesAndOffset().first)));
  }
  return success();
}

LogicalResult Outliner::outlineGPU(gpu::LaunchOp launch) {
  FailureOr<Kernel> geometry = getGeometry(launch);
  if (failed(geometry))
    return failure();

  b.setLoc(launch.getLoc());
  // One module for each function, so that the driver compiles only what runs.
  if (!deviceModule) {
    b.setInsertionPointToEnd(module.getBody());
    deviceModule =
        gpu::GPUModuleOp::create(b, program.symbol + kDeviceModuleSuffix.str());
  }
  Outlined kernel = beginKernel(deviceModule.getBody(), launch.getBody(),
                                LLVM::Linkage::External);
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

  auto toAttr = [&](ArrayRef<int64_t> sizes) {
    return b.getDenseI32ArrayAttr(llvm::to_vector_of<int32_t>(sizes));
  };
  kernel.func->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                       b.getUnitAttr());
  kernel.func->setAttr(NVVM::NVVMDialect::getReqntidAttrName(),
                       toAttr(geometry->block));
  if (geometry->cluster != Kernel().cluster)
    kernel.func->setAttr(NVVM::NVVMDialect::getClusterDimAttrName(),
                         toAttr(geometry->cluster));

  SymbolTable hostSymbols(module);
  for (Operation *used : findUsedSymbols(kernel.func, hostSymbols))
    if (!deviceModule.lookupSymbol(SymbolTable::getSymbolName(used)))
      deviceModule.getBody()->push_back(used->clone());

  b.setInsertionPoint(launch);
  SmallVector<Value> slots;
  for (Value value : getHostValues(kernel)) {
    slots.push_back(b.allocate(value.getType()));
    LLVM::StoreOp::create(b, value, slots.back());
  }
  b.callRuntime("sched_rt_cuda_launch", /*result=*/nullptr,
                {program.run.getArgument(0), b.constant(program.kernels.size()),
                 b.toI64(launch.getGridSizeX()), b.toI64(launch.getGridSizeY()),
                 b.toI64(launch.getGridSizeZ()), b.pointerArray(slots)});
  program.kernels.push_back(std::move(*geometry));
  return success();
}

LogicalResult sched::outlineLaunches(Program &program, const Target &target,
                                     const LLVMTypeConverter &converter) {
  SmallVector<Operation *> launches;
  program.run.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isLaunch(op))
      return WalkResult::advance();
    launches.push_back(op);
    return WalkResult::skip();
  });

  Outliner outliner(program, target, converter);
  for (Operation *launch : launches) {
    auto gpuLaunch = dyn_cast<gpu::LaunchOp>(launch);
    if (target.isGPU() != bool(gpuLaunch))
      return launch->emitError()
             << "'" << launch->getName() << "' is a launch for another target";
    if (failed(gpuLaunch ? outliner.outlineGPU(gpuLaunch)
                         : outliner.outlineCPU(launch)))
      return failure();
    launch->erase();
  }
  return success();
}
