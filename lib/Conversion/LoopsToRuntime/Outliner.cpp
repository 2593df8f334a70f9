//===- Outliner.cpp - What the kernels of every target share --------------===//

#include "Outliner.h"

#include "Dialect/NDDMA/NDDMAOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// The ops of a kernel that may use the memory behind a pointer.
struct BufferAccess {
  SmallVector<Operation *> reads, writes;
};
} // namespace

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
  IRMapping imported, replacements;
  for (Value value : used)
    replacements.map(value, import(value, kernel, imported));
  // Going through each value's uses would visit all other kernels too.
  visitUsedValuesDefinedAbove(body, body, [&](OpOperand *use) {
    use->set(replacements.lookup(use->get()));
  });
  return kernel;
}

/// Follows `value`, a pointer or something made from one, to its accesses.
static void findAccesses(Value value, bool makesPointers,
                         BufferAccess &access) {
  for (Operation *user : value.getUsers()) {
    if (isa<memref::ExtractAlignedPointerAsIndexOp>(user) && makesPointers) {
      access.reads.push_back(user);
      access.writes.push_back(user);
    } else if (isMemoryEffectFree(user) && user->getNumRegions() == 0 &&
               !user->hasTrait<OpTrait::IsTerminator>()) {
      for (Value result : user->getResults())
        if (!result.getType().isIndex())
          findAccesses(result, makesPointers, access);
    } else {
      bool reads = hasEffect<MemoryEffects::Read>(user);
      bool writes = hasEffect<MemoryEffects::Write>(user);
      if (reads || !writes)
        access.reads.push_back(user);
      if (writes || !reads)
        access.writes.push_back(user);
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
    BufferAccess access;
    findAccesses(argument, makesPointers, access);
    // GPU threads may hand each other data through memory that they both write
    // and read, and `noalias` would let those accesses cross a barrier.
    if (!target.isGPU() || access.reads.empty() || access.writes.empty())
      func.setArgAttr(argument.getArgNumber(),
                      LLVM::LLVMDialect::getNoAliasAttrName(), b.getUnitAttr());
    if (access.writes.empty()) {
      func.setArgAttr(argument.getArgNumber(),
                      LLVM::LLVMDialect::getReadonlyAttrName(),
                      b.getUnitAttr());
      kernel.inputReads.insert_range(access.reads);
    } else if (access.reads.empty()) {
      kernel.resultWrites.insert_range(access.writes);
    }
  }
}

SmallVector<Value> Outliner::getHostValues(const Outlined &kernel) {
  return llvm::map_to_vector(kernel.captures, [&](Value value) {
    return b.reinterpret(converter.convertType(value.getType()), value);
  });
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
    auto ascendLaunch = dyn_cast<nddma::LaunchOp>(launch);
    if (target.isGPU() != bool(gpuLaunch) ||
        target.isAscend() != bool(ascendLaunch))
      return launch->emitError()
             << "'" << launch->getName() << "' is a launch for another target";
    if (failed(ascendLaunch         ? outliner.outlineAscend(ascendLaunch)
               : target.isKhronos() ? outliner.outlineKhronos(gpuLaunch)
               : gpuLaunch          ? outliner.outlineGPU(gpuLaunch)
                                    : outliner.outlineCPU(launch)))
      return failure();
    launch->erase();
  }
  return success();
}
