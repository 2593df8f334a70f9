//===- Device.cpp - Local buffers, and launches on a CPU ------------------===//

#include "Device.h"

#include "Transforms/Accesses.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::sched;

/// Private buffers are on the stack, and callers' threads may have small ones.
static constexpr int64_t kMaxPrivateBytes = int64_t{256} << 10;

Value Device::allocatePrivate(MemRefType type) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(entry);
  return memref::AllocaOp::create(
      builder, type, builder.getI64IntegerAttr(target.vectorBytes));
}

Value Device::allocateWorkgroup(MemRefType type) {
  return allocatePrivate(type);
}

Buffer Device::allocate(Scope scope, ArrayRef<int64_t> shape, Type element) {
  Interval count = Interval::exactly(1);
  for (int64_t size : shape)
    count = count * Interval::exactly(size);
  bool isShared = scope == Scope::Workgroup && target.isGPU();
  int64_t &total = isShared ? workgroupBytes : privateBytes;
  total = (Interval::exactly(
               static_cast<int64_t>(llvm::alignTo(total, target.vectorBytes))) +
           count * Interval::exactly(getByteWidth(element)))
              .max;
  if (!isShared)
    largestPrivateWords =
        std::max(largestPrivateWords,
                 (count * Interval::exactly(
                              llvm::divideCeilSigned(getByteWidth(element), 4)))
                     .max);
  auto type = MemRefType::get(count.max, getMemoryType(element));
  Buffer buffer = Buffer::dense(
      isShared ? allocateWorkgroup(type) : allocatePrivate(type), element,
      SmallVector<IndexExpr>(shape), target.vectorBytes, target);
  buffer.isLocal = true;
  return buffer;
}

LogicalResult Device::finish(StageOp root) {
  for (auto [bytes, limit, scope] :
       {std::tuple(privateBytes, kMaxPrivateBytes, "private"),
        std::tuple(workgroupBytes, target.workgroupBytes, "workgroup")})
    if (bytes > limit)
      return emitError(root.getLoc())
             << "the launch of " << quote(root) << " needs " << bytes
             << " bytes of " << scope << " memory, and the limit is " << limit
             << "; use smaller tiles, or attach stages further in";
  return success();
}

namespace {
class CPUDevice final : public Device {
public:
  using Device::Device;

  bool supports(Loop loop) const override {
    return loop.isSequential() || loop.isVector() ||
           loop.mapping == Mapping::Core;
  }

  void launch(const GridIndex &grid, const ThreadShape &,
              function_ref<void(const GridIndex &)> body) override {
    OpBuilder::InsertionGuard guard(builder);
    IndexExpr task;
    if (grid[0] == 1) {
      auto region = scf::ExecuteRegionOp::create(builder, TypeRange());
      entry = builder.createBlock(&region.getRegion());
      scf::YieldOp::create(builder);
    } else {
      Value zero = emitter.emit(0), one = emitter.emit(1);
      auto loop =
          scf::ParallelOp::create(builder, zero, emitter.emit(grid[0]), one);
      entry = loop.getBody();
      IndexAlgebra &algebra = emitter.getAlgebra();
      task = algebra.makeAtom(loop.getInductionVars().front(),
                              {0, algebra.getRange(grid[0]).max - 1});
    }
    builder.setInsertionPointToStart(entry);
    emitter.setLaunch(entry->getParentOp());
    body({task, 0, 0});
    emitter.setLaunch(nullptr);
  }
};
} // namespace

std::unique_ptr<Device> sched::createCPUDevice(IndexEmitter &emitter,
                                               const Target &target) {
  return std::make_unique<CPUDevice>(emitter, target);
}
