//===- Checker.cpp - What the verifiers know of operands ------------------===//

#include "Checker.h"

#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::nddma;

void Checker::require(bool holds, const Twine &message) {
  if (!holds && !std::exchange(isBroken, true))
    op->emitOpError(message);
}

void Checker::requireLaunch() {
  require(static_cast<bool>(op->getParentOfType<LaunchOp>()),
          "must be inside a 'nddma.launch'");
}

void Checker::requireType(bool isSupported, const Twine &call, Type element) {
  if (!isSupported)
    require(false,
            llvm::formatv("the device has no {0} of {1}", call, element));
}

Operation *Checker::findEarlierOp(Value value, Operation *user) {
  Operation *source = value.getDefiningOp();
  Operation *later =
      source ? source->getBlock()->findAncestorOpInBlock(*user) : nullptr;
  return later && source->isBeforeInBlock(later) ? source : nullptr;
}

//===----------------------------------------------------------------------===//
// Numbers
//===----------------------------------------------------------------------===//

void Checker::requireWithin(Bounds known, const Twine &name, Bounds allowed) {
  int64_t worst = known.least < allowed.least ? known.least : known.most;
  require(allowed.least <= worst && worst <= allowed.most,
          name + (known.isConstant() ? " is " : " may be ") + Twine(worst) +
              ", but must be from " + Twine(allowed.least) + " to " +
              Twine(allowed.most));
  int64_t factor = known.isConstant() ? known.least : known.multipleOf;
  require(factor % allowed.multipleOf == 0,
          name + (known.isConstant() ? " is " : " is only a multiple of ") +
              Twine(factor) + ", but must be a multiple of " +
              Twine(allowed.multipleOf));
}

std::optional<Bounds> Checker::findBounds(Value number) const {
  if (APInt constant; matchPattern(number, m_ConstantInt(&constant)))
    return Bounds{constant.getSExtValue(), constant.getSExtValue()};
  if (auto bounded = dyn_cast_if_present<BoundedOp>(findEarlierOp(number, op)))
    return Bounds{bounded.getLeastAttr().getInt(),
                  bounded.getMostAttr().getInt(),
                  static_cast<int64_t>(bounded.getMultipleOf())};
  return std::nullopt;
}

Bounds Checker::anyNumber(Value number, const Twine &name, Bounds allowed) {
  Bounds known = findBounds(number).value_or(allowed);
  requireWithin(known, name, allowed);
  return isBroken ? Bounds{allowed.least, allowed.least} : known;
}

Bounds Checker::number(Value number, const Twine &name, Bounds allowed) {
  require(findBounds(number).has_value(),
          name + " must be a constant or the result of 'nddma.bounded'");
  return anyNumber(number, name, allowed);
}

SmallVector<Bounds> Checker::numbers(ValueRange numbers, const Twine &name,
                                     Bounds allowed) {
  return llvm::map_to_vector(
      numbers, [&](Value each) { return number(each, name, allowed); });
}

int64_t nddma::getPeak(ArrayRef<Bounds> sizes,
                       function_ref<int64_t(ArrayRef<int64_t>)> measure) {
  auto point = llvm::map_to_vector(sizes, std::mem_fn(&Bounds::least));
  int64_t peak = 0;
  for (auto [size, bounds] : llvm::zip_equal(point, sizes)) {
    size = bounds.most;
    peak = std::max(peak, measure(point));
    size = bounds.least;
  }
  return peak;
}

int64_t nddma::getPeakSpan(ArrayRef<Bounds> sizes, ArrayRef<Bounds> strides) {
  return getPeak(sizes, [&](ArrayRef<int64_t> point) {
    int64_t span = 1;
    for (auto [size, stride] : llvm::zip_equal(point, strides))
      span += (size - 1) * stride.least;
    return span;
  });
}

//===----------------------------------------------------------------------===//
// Local tensors
//===----------------------------------------------------------------------===//

/// The queue that `owner` takes a buffer from, if it does.
static QueueOp getQueue(Operation *owner) {
  return isa<AllocOp, DequeueOp>(owner)
             ? owner->getOperand(0).getDefiningOp<QueueOp>()
             : nullptr;
}

/// What `access` needs of the `owner` of a tensor, if that falls short.
static StringRef getUnmetNeed(Operation *owner, Access access) {
  QueueOp queue = getQueue(owner);
  auto flows = [&](Flow flow) { return queue && queue.getFlow() == flow; };
  bool isAllocated = isa<AllocOp>(owner), isDequeued = isa<DequeueOp>(owner);
  if (access == Access::Load && (!isAllocated || flows(Flow::Out)))
    return "must be allocated from an 'in' or 'through' queue";
  if (access == Access::Store && (!isDequeued || flows(Flow::In)))
    return "must be dequeued from an 'out' or 'through' queue";
  if (access != Access::Read && access != Access::Write)
    return "";
  if (flows(Flow::Through))
    return "is in a 'through' queue, which does not wait for vector calls";
  if (access == Access::Read)
    return isAllocated && flows(Flow::In) ? "is read before it is dequeued"
                                          : "";
  if (isa<RampOp>(owner))
    return "is a ramp, which is read only";
  return isDequeued && flows(Flow::Out) ? "is written after it is enqueued"
                                        : "";
}

Place Checker::place(Value tensor, StringRef name, Access access) {
  int64_t skipped = 0;
  bool isConstant = true;
  Operation *owner = findEarlierOp(tensor, op);
  while (auto view = dyn_cast_if_present<ViewOp>(owner)) {
    if (auto offset =
            view.getOffset() ? findBounds(view.getOffset()) : std::nullopt) {
      skipped += offset->least * getElementBytes(view.getSource());
      isConstant &= offset->isConstant();
    }
    owner = findEarlierOp(view.getSource(), view);
  }
  require(isa_and_present<AllocOp, BufferOp, DequeueOp, RampOp>(owner),
          name + " must come straight from a buffer, a queue or a ramp");
  if (isBroken)
    return {name};
  StringRef need = getUnmetNeed(owner, access);
  require(need.empty(), name + " " + need);

  uint64_t bytes = 0, start = 0;
  if (auto buffer = dyn_cast<BufferOp>(owner)) {
    bytes = buffer.getBytes();
    start = buffer.getOffset();
  } else if (auto ramp = dyn_cast<RampOp>(owner)) {
    bytes = ramp.getTable().getDefiningOp<TableOp>().getBytes();
  } else {
    bytes = getQueue(owner).getBytes();
  }
  return {name, owner, int64_t(llvm::alignTo(bytes, kBlockBytes)) - skipped,
          isConstant ? std::optional(int64_t(start) + skipped) : std::nullopt};
}

void Checker::requireRoom(const Place &place, int64_t bytes) {
  require(bytes <= place.room, "reaches " + Twine(bytes) + " bytes of " +
                                   place.name + ", which has " +
                                   Twine(place.room));
}
