//===- Tasks.cpp - Loops of unknown length, spread over cores -------------===//

#include "Tasks.h"

#include "Lanes.h"

using namespace mlir;
using namespace mlir::sched;

/// Fewer points than this are done before another core has woken.
static constexpr int64_t kMinSharedPoints = 32 << 10;
/// Enough to keep that many points even over a few cores.
static constexpr int64_t kBatchesPerShare = 8;
/// Divides evenly among most numbers of cores.
static constexpr int64_t kMaxBatches = 768;

static IndexExpr countBatches(const Launch &launch, const IndexExpr &tasks) {
  IndexAlgebra &algebra = launch.emitter.getAlgebra();
  IndexExpr points;
  for (const StageNode &node : launch.tree.getNodes())
    if (&node.getRoot() == &launch.root)
      points += algebra.getExtent(node.getStage().getAxes());
  IndexExpr wanted =
      algebra.floorDiv(points, kMinSharedPoints) * kBatchesPerShare;
  return algebra.max(algebra.min(algebra.min(wanted, kMaxBatches), tasks), 1);
}

void sched::launchInBatches(Launch &launch, ArrayRef<Loop> loops,
                            function_ref<void()> body) {
  IndexEmitter &emitter = launch.emitter;
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  IndexAlgebra &algebra = emitter.getAlgebra();
  auto sizes = llvm::map_to_vector(
      loops, [&](Loop loop) { return launch.gridSizes.lookup(loop.axis); });
  IndexExpr tasks = 1;
  for (const IndexExpr &size : sizes)
    tasks *= size;
  IndexExpr batches = algebra.makeAtom(
      emitter.emit(countBatches(launch, tasks)), {1, kMaxBatches});

  auto emitBatch = [&](const GridIndex &batch) {
    auto getFirstTask = [&](const IndexExpr &index) -> Value {
      return arith::DivUIOp::create(builder, emitter.emit(index * tasks),
                                    emitter.emit(batches));
    };
    Value begin = getFirstTask(batch[0]), end = getFirstTask(batch[0] + 1);
    // Only the first task divides to find its place. The others count on.
    SmallVector<Value> first(sizes.size(), begin);
    for (size_t dim = sizes.size() - 1; dim > 0; --dim) {
      Value size = emitter.emit(sizes[dim]);
      first[dim - 1] = arith::DivUIOp::create(builder, first[dim], size);
      first[dim] = arith::RemUIOp::create(builder, first[dim], size);
    }
    Value zero = emitter.emit(0), one = emitter.emit(1);
    auto loop = scf::ForOp::create(builder, begin, end, one, first);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(loop.getBody());
    SmallVector<Value> places(loop.getRegionIterArgs());
    for (auto [each, place, size] : llvm::zip(loops, places, sizes))
      launch.gridPositions[each.axis] =
          algebra.makeAtom(place, {0, algebra.getRange(size).max - 1});
    body();

    Value carry = one;
    for (size_t dim : llvm::reverse(llvm::seq(sizes.size()))) {
      Value next = arith::AddIOp::create(builder, places[dim], carry);
      Value wraps = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                          next, emitter.emit(sizes[dim]));
      places[dim] = createSelect(builder, wraps, zero, next);
      carry = createSelect(builder, wraps, one, zero);
    }
    scf::YieldOp::create(builder, places);
  };
  launch.device.launch({batches, 1, 1}, launch.root.threads, emitBatch);
}
