//===- LongLoops.cpp - Loops within lavapipe's limit ----------------------===//

#include "LongLoops.h"

#include "mlir/Dialect/SCF/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::sched;

/// A static loop is unrolled until it is this short.
static constexpr uint64_t kShortLoopTrips = 1 << 14;
static constexpr uint64_t kDynamicUnroll = 16;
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
  bool isLoop(Operation *op) const;
  Value getTrips(scf::ForOp loop);
  Value count(Operation *parent);

  HostBuilder &host;
  gpu::LaunchOp launch;
  const Target &target;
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

/// Whether `op` is a loop, or will become one.
bool TripCounter::isLoop(Operation *op) const {
  if (target.hasInt64 ||
      !isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(op))
    return isa<LoopLikeOpInterface>(op);
  Type type = getElementTypeOrSelf(op->getResult(0));
  return type.isIndex() || type.getIntOrFloatBitWidth() > 32;
}

/// One trip stands for a number that depends on data.
Value TripCounter::getTrips(scf::ForOp loop) {
  SmallVector<Value> bounds;
  for (Value bound : loop->getOperands().take_front(3)) {
    Value copy = evaluate(bound);
    if (!copy)
      return host.constant(1);
    bounds.push_back(copy.getType().isIndex()
                         ? host.toI64(copy)
                         : host.createOrFold<arith::ExtSIOp>(host.i64, copy));
  }
  Value one = host.constant(1);
  Value length = arith::MaxSIOp::create(
      host, arith::SubIOp::create(host, bounds[1], bounds[0]), one);
  return arith::AddIOp::create(
      host,
      arith::DivSIOp::create(host, arith::SubIOp::create(host, length, one),
                             arith::MaxSIOp::create(host, bounds[2], one)),
      one);
}

/// The cost of running `parent`'s body once. The driver also charges each loop
/// for the test that ends it, even in a branch that no thread takes.
Value TripCounter::count(Operation *parent) {
  int64_t tests = 0;
  parent->walk([&](Operation *op) { tests += isLoop(op); });
  Value total = host.constant(tests);
  parent->walk<WalkOrder::PreOrder>([&](scf::ForOp loop) {
    if (loop == parent)
      return WalkResult::advance();
    Value trips = getTrips(loop);
    total = arith::AddIOp::create(
        host, total, arith::MulIOp::create(host, trips, count(loop)));
    return WalkResult::skip();
  });
  return total;
}

Value sched::countTrips(HostBuilder &host, gpu::LaunchOp launch,
                        const Target &target) {
  IRMapping onHost;
  onHost.map(launch.getGridSize().x, launch.getGridSizeX());
  return TripCounter{host, launch, target, onHost}.count(launch);
}
