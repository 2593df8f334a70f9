//===- TileDevice.cpp - One launch on Ascend's vector cores ---------------===//

#include "TileDevice.h"

#include "TileStageEmitter.h"
#include "Transforms/Accesses.h"

using namespace mlir;
using namespace mlir::sched;

void TileDevice::launch(const GridIndex &grid, const ThreadShape &,
                        function_ref<void(const GridIndex &)> body) {
  OpBuilder::InsertionGuard guard(builder);
  IndexAlgebra &algebra = emitter.getAlgebra();
  const IndexExpr &tasks = grid[0];
  IndexExpr cores = algebra.min(tasks, target.cores);
  Value coreCount = emitter.emit(cores), taskCount = emitter.emit(tasks);
  op = nddma::LaunchOp::create(builder, coreCount);
  entry = builder.createBlock(&op.getRegion());
  emitter.setLaunch(op);

  Value task = nddma::CoreIndexOp::create(builder);
  if (cores != tasks) {
    auto loop = scf::ForOp::create(builder, task, taskCount, coreCount);
    builder.setInsertionPointToStart(loop.getBody());
    task = loop.getInductionVar();
  }
  body({algebra.makeAtom(task, {0, algebra.getRange(tasks).max - 1}), 0, 0});
  emitter.setLaunch(nullptr);
}

void TileDevice::emitStage(const Launch &launch, const StageNode &node,
                           const Frame &frame) {
  if (!node.owner) {
    SmallVector<StageOp> stages;
    for (const StageNode &other : launch.tree.getNodes())
      if (&other.getRoot() == &node)
        stages.push_back(other.getStage());
    alignment = getTileAlignment(stages);
  }
  TileStageEmitter(launch, node, *this).emitTiles(frame);
}

LogicalResult TileDevice::finish(StageOp root) {
  if (isRefused)
    return failure();
  if (!op)
    return success();
  simplifyBuffers(op);
  placeBuffers(op, sites);
  int64_t bytes = op.getBufferBytes();
  if (bytes > target.workgroupBytes)
    return emitError(root.getLoc())
           << "the launch of " << quote(root) << " needs " << bytes
           << " bytes of the unified buffer, and the limit is "
           << target.workgroupBytes << "; use smaller tiles, or pack them";
  return success();
}

void TileDevice::refuse(const Twine &reason) {
  if (!std::exchange(isRefused, true))
    builder.emitError(reason);
}

static int64_t roundUp(int64_t bytes, int64_t unit) {
  return llvm::divideCeilSigned(bytes, unit) * unit;
}

Value TileDevice::allocateTile(Type element, int64_t elements) {
  return nddma::BufferOp::create(
      builder, nddma::LocalType::get(element),
      roundUp(elements * getByteWidth(element), nddma::kBlockBytes), 0);
}

void TileDevice::reserve(Value tensor, int64_t bytes) {
  while (auto view = tensor.getDefiningOp<nddma::ViewOp>()) {
    tensor = view.getSource();
    if (view.getOffset())
      bytes += emitter.getAlgebra()
                   .getRange(emitter.getAlgebra().get(view.getOffset()))
                   .max *
               getByteWidth(nddma::getElementType(tensor));
  }
  auto grow = [&](auto owner) {
    owner.setBytes(std::max<int64_t>(owner.getBytes(),
                                     roundUp(bytes, nddma::kBlockBytes)));
  };
  if (auto ramp = tensor.getDefiningOp<nddma::RampOp>())
    return grow(ramp.getTable().getDefiningOp<nddma::TableOp>());
  grow(tensor.getDefiningOp<nddma::BufferOp>());
}

Value TileDevice::takeTable(const void *site, int64_t elements) {
  nddma::TableOp &table = tables[{site, tablesTaken[site]++}];
  if (!table) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(entry);
    table = nddma::TableOp::create(builder, 0);
  }
  table.setBytes(std::max<int64_t>(table.getBytes(),
                                   roundUp(elements * 4, nddma::kBlockBytes)));
  return table;
}

Value TileDevice::emitBounded(const IndexExpr &expr, Interval known) {
  if (expr.asConstant())
    return emitter.emit(expr);
  IndexAlgebra &algebra = emitter.getAlgebra();
  Interval range = algebra.getRange(expr).intersect(known);
  // Code that never runs may contradict what is known of code that does.
  if (range.min > range.max)
    range = known;
  if (range.min == range.max)
    return emitter.emit(range.min);
  Value bounded = nddma::BoundedOp::create(
      builder, emitter.emit(expr), range.min, range.max,
      std::max<int64_t>(algebra.getDivisor(expr), 1));
  algebra.makeAtom(bounded, range);
  return bounded;
}

IndexExpr TileDevice::narrow(const IndexExpr &expr, Interval range) {
  IndexAlgebra &algebra = emitter.getAlgebra();
  if (expr.asConstant())
    return expr;
  Interval both = algebra.getRange(expr).intersect(range);
  return algebra.makeAtom(emitter.emit(expr),
                          both.min > both.max ? range : both);
}

Value TileDevice::getBits(Value scalar) {
  if (!scalar.getType().isFloat())
    return scalar;
  Type bits = builder.getIntegerType(scalar.getType().getIntOrFloatBitWidth());
  OpBuilder::InsertionGuard guard(builder);
  if (!matchPattern(scalar, m_Constant()))
    builder.setInsertionPoint(op);
  return builder.createOrFold<arith::BitcastOp>(bits, scalar);
}

void TileDevice::emitLoop(const IndexExpr &count,
                          function_ref<void(const IndexExpr &)> body) {
  if (count == 1)
    return body(0);
  IndexAlgebra &algebra = emitter.getAlgebra();
  Value zero = emitter.emit(0), one = emitter.emit(1);
  auto loop = scf::ForOp::create(builder, zero, emitter.emit(count), one);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  body(algebra.makeAtom(loop.getInductionVar(),
                        {0, algebra.getRange(count).max - 1}));
}

std::unique_ptr<Device> sched::createTileDevice(IndexEmitter &emitter,
                                                const Target &target) {
  return std::make_unique<TileDevice>(emitter, target);
}
