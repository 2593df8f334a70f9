//===- LongLoops.cpp - Loops within lavapipe's limit ----------------------===//

#include "LongLoops.h"

#include "mlir/Dialect/SCF/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::sched;

/// A static loop is unrolled until it is this short.
static constexpr uint64_t kShortLoopTrips = 1 << 14;
static constexpr uint64_t kDynamicUnroll = 8;
/// The ops of an unrolled body, and of a dynamic loop's before unrolling.
static constexpr uint64_t kMaxUnrolledOps = 2048, kMaxDynamicLoopOps = 32;

void sched::unrollLongLoops(gpu::LaunchOp launch) {
  SmallVector<std::pair<scf::ForOp, uint64_t>> plan;
  launch.walk([&](scf::ForOp loop) {
    uint64_t ops = 0;
    bool isInnermost = true;
    loop.getBody()->walk([&](Operation *op) {
      ops += !op->hasTrait<OpTrait::ConstantLike>();
      isInnermost &= !isa<LoopLikeOpInterface>(op);
    });
    uint64_t factor = ops <= kMaxDynamicLoopOps ? kDynamicUnroll : 1;
    if (std::optional<APInt> trips = loop.getStaticTripCount())
      factor =
          std::min(llvm::divideCeil(trips->getZExtValue(), kShortLoopTrips),
                   kMaxUnrolledOps / ops);
    if (isInnermost && factor > 1)
      plan.emplace_back(loop, factor);
  });
  for (auto [loop, factor] : plan) {
    // Upstream takes the bounds to be in order.
    OpBuilder b(loop);
    loop.setUpperBound(b.createOrFold<arith::MaxSIOp>(
        loop.getLoc(), loop.getLowerBound(), loop.getUpperBound()));
    (void)loopUnrollByFactor(loop, factor);
  }
}

namespace {
struct TripCounter {
  Value evaluate(Value value);
  Value countLoop(scf::ForOp loop);
  Value count(Operation *parent);

  HostBuilder &host;
  gpu::LaunchOp launch;
  IRMapping &onHost;
};
} // namespace

/// A kernel's integer in the first thread's first trips, or null if it depends
/// on data.
Value TripCounter::evaluate(Value value) {
  if (!launch.getBody().isAncestor(value.getParentRegion()))
    return value;
  if (Value known = onHost.lookupOrNull(value))
    return known;
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return evaluate(loop.getLowerBound());
  Operation *op = value.getDefiningOp();
  // The only index that a launch defines is where a thread is.
  if (op ? isa<gpu::GPUDialect>(op->getDialect()) && value.getType().isIndex()
         : value.getParentRegion() == &launch.getBody())
    return arith::ConstantIndexOp::create(host, 0);
  if (!op || !isa<arith::ArithDialect>(op->getDialect()) || !isPure(op))
    return nullptr;
  for (Value operand : op->getOperands()) {
    Value copy = evaluate(operand);
    if (!copy)
      return nullptr;
    onHost.map(operand, copy);
  }
  host.clone(*op, onHost);
  return onHost.lookup(value);
}

Value TripCounter::countLoop(scf::ForOp loop) {
  Value once = count(loop);
  SmallVector<Value> bounds;
  for (Value bound : loop->getOperands().take_front(3)) {
    Value copy = evaluate(bound);
    if (!copy)
      return once;
    bounds.push_back(copy.getType().isIndex()
                         ? host.toI64(copy)
                         : host.createOrFold<arith::ExtSIOp>(host.i64, copy));
  }
  auto atLeast = [&](Value value, int64_t least) {
    return host.createOrFold<arith::MaxSIOp>(value, host.constant(least));
  };
  Value length = host.createOrFold<arith::SubIOp>(bounds[1], bounds[0]);
  // One more for a partial step, and one for the test that ends the loop.
  Value trips = host.createOrFold<arith::AddIOp>(
      host.createOrFold<arith::DivSIOp>(atLeast(length, 0),
                                        atLeast(bounds[2], 1)),
      host.constant(2));
  return host.createOrFold<arith::MulIOp>(trips, once);
}

/// One, and the trips of the loops in `parent`.
Value TripCounter::count(Operation *parent) {
  Value total = host.constant(1);
  parent->walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
    if (loop == parent)
      return WalkResult::advance();
    total = host.createOrFold<arith::AddIOp>(total, countLoop(loop));
    return WalkResult::skip();
  });
  return total;
}

Value sched::countTrips(HostBuilder &host, gpu::LaunchOp launch) {
  IRMapping onHost;
  onHost.map(launch.getGridSize().x, launch.getGridSizeX());
  return TripCounter{host, launch, onHost}.count(launch);
}
