//===- Subgroups.cpp - Launches that suit any subgroup --------------------===//

#include "Subgroups.h"

#include "Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::sched;

/// Vulkan promises no more threads along z.
static constexpr int64_t kMaxBlockDepth = 64;

static Value createI32(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIntOp::create(b, value, 32);
}

static Value castInteger(ImplicitLocOpBuilder &b, Type type, Value value) {
  return arith::IndexCastOp::create(b, type, value);
}

static Value createEqual(ImplicitLocOpBuilder &b, Value value, int64_t number) {
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, value,
                               createI32(b, number));
}

/// `width` is zero unless subgroups are runs of that many threads. Drivers know
/// it when they compile, and keep one branch.
static void guardShuffle(gpu::ShuffleOp shuffle, Value thread, Value width,
                         Value scratch) {
  ImplicitLocOpBuilder b(shuffle.getLoc(), shuffle);
  int64_t distance = *getConstantIntValue(shuffle.getOffset());
  Value rest = arith::AndIOp::create(b, width, createI32(b, 2 * distance - 1));
  Value reaches = createAnd(b, createEqual(b, rest, 0),
                            arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                                  width, createI32(b, 0)));
  Value value = shuffle.getValue();
  auto throughMemory = [&]() -> SmallVector<Value> {
    Value peer = arith::XOrIOp::create(b, thread, shuffle.getOffset());
    memref::StoreOp::create(
        b, b.createOrFold<arith::BitcastOp>(b.getI32Type(), value), scratch,
        castInteger(b, b.getIndexType(), thread));
    gpu::BarrierOp::create(b);
    Value bits = memref::LoadOp::create(b, scratch,
                                        castInteger(b, b.getIndexType(), peer));
    gpu::BarrierOp::create(b);
    return {b.createOrFold<arith::BitcastOp>(value.getType(), bits)};
  };
  auto direct = [&]() -> SmallVector<Value> {
    return {b.clone(*shuffle)->getResult(0)};
  };
  shuffle.getShuffleResult().replaceAllUsesWith(
      createIf(b, reaches, direct, throughMemory).front());
  shuffle.erase();
}

void sched::fitThreadsToAnyDevice(gpu::LaunchOp launch, const Target &target,
                                  function_ref<Value()> allocateScratch) {
  SmallVector<gpu::ShuffleOp> shuffles;
  launch.walk([&](gpu::ShuffleOp shuffle) { shuffles.push_back(shuffle); });
  int64_t x = *getConstantIntValue(launch.getBlockSizeX()),
          y = *getConstantIntValue(launch.getBlockSizeY()),
          z = *getConstantIntValue(launch.getBlockSizeZ());
  if (shuffles.empty() && z <= kMaxBlockDepth)
    return;

  // The block is laid along x.
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  Value one = arith::ConstantIndexOp::create(b, 1);
  launch.getBlockSizeXMutable().set(
      arith::ConstantIndexOp::create(b, x * y * z));
  launch.getBlockSizeYMutable().set(one);
  launch.getBlockSizeZMutable().set(one);

  b.setInsertionPointToStart(&launch.getBody().front());
  auto toI32 = [&](Value index) {
    return castInteger(b, b.getI32Type(), index);
  };
  Value thread = toI32(gpu::ThreadIdOp::create(b, gpu::Dimension::x));
  if (!shuffles.empty()) {
    // No API says which threads share a subgroup, so subgroups number them.
    Value width = toI32(gpu::SubgroupSizeOp::create(b, IntegerAttr()));
    Value subgroup = toI32(gpu::SubgroupIdOp::create(b, IntegerAttr()));
    Value lane = toI32(gpu::LaneIdOp::create(b, IntegerAttr()));
    Value numbered = arith::AddIOp::create(
        b, arith::MulIOp::create(b, subgroup, width), lane);
    if (target.isVulkan()) {
      // In OpenCL only the last may be short, but here any.
      Value count = toI32(gpu::NumSubgroupsOp::create(b, IntegerAttr()));
      Value areFull =
          createEqual(b, arith::MulIOp::create(b, count, width), x * y * z);
      numbered = createSelect(b, areFull, numbered, thread);
      width = createSelect(b, areFull, width, createI32(b, 0));
      Value scratch = allocateScratch();
      for (gpu::ShuffleOp shuffle : shuffles)
        guardShuffle(shuffle, numbered, width, scratch);
    }
    thread = numbered;
  }

  gpu::KernelDim3 ids = launch.getThreadIds();
  for (auto [id, stride, size] :
       {std::tuple(ids.x, int64_t{1}, x), std::tuple(ids.y, x, y),
        std::tuple(ids.z, x * y, z)}) {
    Value digit = b.createOrFold<arith::DivUIOp>(thread, createI32(b, stride));
    if (stride * size < x * y * z)
      digit = b.createOrFold<arith::RemUIOp>(digit, createI32(b, size));
    id.replaceAllUsesWith(castInteger(b, b.getIndexType(), digit));
  }
}
