//===- GPUDevice.cpp - Launches on a GPU ----------------------------------===//

#include "Lanes.h"
#include "Merger.h"
#include "Subgroups.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::sched;

/// The largest grid along y and z.
static constexpr int64_t kMaxGridHeight = 65535;

namespace {
class GPUDevice final : public Device {
public:
  using Device::Device;

  bool supports(Loop loop) const override {
    return loop.mapping != Mapping::Core && !loop.isTile() &&
           (!loop.isCluster() || target.isCUDA());
  }
  void launch(const GridIndex &grid, const ThreadShape &shape,
              function_ref<void(const GridIndex &)> body) override;
  LogicalResult finish(StageOp root) override;
  IndexExpr getThreadIndex(unsigned dim) override {
    return threads->index[dim];
  }
  void barrier() override {
    if (threads->getBlockSize() > 1)
      gpu::BarrierOp::create(builder);
  }
  SmallVector<Value> mergeThreads(ValueRange state,
                                  ArrayRef<ThreadDigit> digits,
                                  const Exchange &exchange) override {
    return merger->merge(state, digits, exchange);
  }
  Value finishBlock(Value counters, const IndexExpr &group,
                    const IndexExpr &blocks) override;

private:
  Value allocateWorkgroup(MemRefType type) override;
  Value countBlock(Value counters, const IndexExpr &group, Value last);

  gpu::LaunchOp op;
  std::optional<Threads> threads;
  std::optional<Merger> merger;
};
} // namespace

void GPUDevice::launch(const GridIndex &grid, const ThreadShape &shape,
                       function_ref<void(const GridIndex &)> body) {
  IndexAlgebra &algebra = emitter.getAlgebra();
  int64_t cluster = shape[kClusterDim];
  bool hasClusters = cluster > 1 && cluster <= target.maxClusterBlocks;

  // A grid that may be too high is laid along x instead.
  bool isFlat = algebra.getRange(grid[1]).max > kMaxGridHeight ||
                algebra.getRange(grid[2]).max > kMaxGridHeight;
  GridIndex sizes =
      isFlat ? GridIndex{grid[0] * grid[1] * grid[2], 1, 1} : grid;
  SmallVector<Value> operands;
  for (const IndexExpr &size :
       {sizes[0] * cluster, sizes[1], sizes[2], IndexExpr(shape[0]),
        IndexExpr(shape[1]), IndexExpr(shape[2])})
    operands.push_back(emitter.emit(size));
  Value one = hasClusters ? emitter.emit(1) : Value();
  Value clusterSize = hasClusters ? emitter.emit(cluster) : Value();
  op = gpu::LaunchOp::create(
      builder, operands[0], operands[1], operands[2], operands[3], operands[4],
      operands[5], /*dynamicSharedMemorySize=*/nullptr,
      /*asyncTokenType=*/nullptr, /*asyncDependencies=*/ValueRange(),
      /*workgroupAttributions=*/TypeRange(),
      /*privateAttributions=*/TypeRange(), clusterSize, one, one);

  OpBuilder::InsertionGuard guard(builder);
  entry = &op.getBody().front();
  // The builder leaves out the arguments that a cluster brings.
  while (entry->getNumArguments() < op.getNumConfigRegionAttributes())
    entry->addArgument(builder.getIndexType(), builder.getLoc());
  builder.setInsertionPointToStart(entry);
  builder.setInsertionPoint(gpu::TerminatorOp::create(builder));
  emitter.setLaunch(op);

  auto makeIndex = [&](Value id, const IndexExpr &size) -> IndexExpr {
    int64_t most = std::min<int64_t>(algebra.getRange(size).max, INT32_MAX);
    return algebra.makeAtom(id, {0, most - 1});
  };
  gpu::KernelDim3 blockIds = op.getBlockIds(), threadIds = op.getThreadIds();
  IndexExpr x = makeIndex(blockIds.x, sizes[0] * cluster);
  GridIndex position{algebra.floorDiv(x, cluster),
                     makeIndex(blockIds.y, sizes[1]),
                     makeIndex(blockIds.z, sizes[2])};
  if (isFlat) {
    IndexExpr rows = algebra.floorDiv(position[0], grid[0]);
    position = {algebra.mod(position[0], grid[0]), algebra.mod(rows, grid[1]),
                algebra.floorDiv(rows, grid[1])};
    if (grid[2] == 1)
      position = {position[0], rows, 0};
  }
  // Blocks start in order. The first of a large cluster waits for the others,
  // so it is the one that starts last.
  IndexExpr rank = algebra.mod(x, cluster);
  threads.emplace(Threads{
      .emitter = emitter,
      .shape = shape,
      .index = {makeIndex(threadIds.x, shape[0]),
                makeIndex(threadIds.y, shape[1]),
                makeIndex(threadIds.z, shape[2]),
                hasClusters ? rank : emitter.reverse(rank, cluster)},
      .cluster = position[0] + (position[1] + position[2] * grid[1]) * grid[0],
      .clusters = grid[0] * grid[1] * grid[2]});
  merger.emplace(*this, *threads);
  int64_t blockSize = threads->getBlockSize();

  body(position);
  emitter.setLaunch(nullptr);
  if (target.isKhronos() && !target.hasInlinePTX)
    fitThreadsToAnyDevice(op, target, [&] {
      return allocate(Scope::Workgroup, blockSize, builder.getI32Type()).memref;
    });

  // A large block that has a multiprocessor to itself leaves memory idle while
  // it waits for its cluster. If its data leaves room, registers are capped so
  // that two fit.
  constexpr int64_t kModestPrivateWords = 40;
  if (hasClusters && blockSize * 2 == target.maxThreads &&
      largestPrivateWords <= kModestPrivateWords &&
      algebra.getRange(threads->clusters).max > target.cores / cluster)
    op->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                builder.getI32IntegerAttr(2));
}

Value GPUDevice::allocateWorkgroup(MemRefType type) {
  auto space =
      builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  return op.addWorkgroupAttribution(
      MemRefType(MemRefType::Builder(type).setMemorySpace(space)),
      builder.getLoc());
}

LogicalResult GPUDevice::finish(StageOp root) {
  int64_t blocks = threads ? threads->shape[kClusterDim] : 1;
  if (merger && !merger->getObstacle().empty())
    return emitError(root.getLoc())
           << "the launch of " << quote(root) << " has clusters of " << blocks
           << " blocks, and those of more than " << target.maxClusterBlocks
           << " can " << merger->getObstacle();
  return Device::finish(root);
}

//===----------------------------------------------------------------------===//
// The last block
//===----------------------------------------------------------------------===//

/// Increments a counter, which wraps after `last`, and returns its old value.
/// It both releases and acquires.
Value GPUDevice::countBlock(Value counters, const IndexExpr &group,
                            Value last) {
  // This takes one fence fewer. LLVM would drop the ordering of `uinc_wrap`.
  if (target.isCUDA())
    return emitPTX(builder, "atom.acq_rel.gpu.global.inc.u32 $0, [$1], $2;",
                   {emitGlobalPointer(emitter, counters, group), last},
                   last.getType());
  Value index = emitter.emit(group);
  auto update = [&](arith::AtomicRMWKind kind, int64_t operand) -> Value {
    return memref::AtomicRMWOp::create(
        builder, kind, emitter.emit(operand, last.getType()), counters, index);
  };
  LLVM::FenceOp::create(builder, LLVM::AtomicOrdering::acq_rel, "device");
  Value earlier = update(arith::AtomicRMWKind::addi, 1);
  createIfThen(
      builder,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, earlier, last),
      [&] { update(arith::AtomicRMWKind::andi, 0); });
  LLVM::FenceOp::create(builder, LLVM::AtomicOrdering::acq_rel, "device");
  return earlier;
}

Value GPUDevice::finishBlock(Value counters, const IndexExpr &group,
                             const IndexExpr &blocks) {
  Type i32 = builder.getI32Type();
  Value ticket = allocate(Scope::Workgroup, {}, i32).memref;
  Value zero = emitter.emit(0), last = emitter.emit(blocks - 1, i32);
  barrier();
  createIfThen(builder, threads->emitIsFirst(), [&] {
    // Through the barriers, this orders all of the block's accesses.
    memref::StoreOp::create(builder, countBlock(counters, group, last), ticket,
                            zero);
  });
  barrier();
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                               memref::LoadOp::create(builder, ticket, zero),
                               last);
}

std::unique_ptr<Device> sched::createGPUDevice(IndexEmitter &emitter,
                                               const Target &target,
                                               AllocateZeroed allocateZeroed) {
  return std::make_unique<GPUDevice>(emitter, target,
                                     std::move(allocateZeroed));
}
