//===- VectorVerifiers.cpp - The rules of calls inside the unified buffer -===//

#include "Checker.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::nddma;

/// No count, size or stride is more than the unified buffer has bytes.
constexpr Bounds kSizes = {1, kUnifiedBufferBytes};

namespace {
enum class Sharing : uint8_t { Apart, SameOrApart };

/// A call that writes one tensor.
class VectorCall : public Checker {
public:
  using Checker::Checker;

  Bounds count(Value count, int64_t multipleOf = 1) {
    return number(count, "the count", {1, kSizes.most, multipleOf});
  }
  void write(Value tensor, Bounds elements) {
    target = use(tensor, "the target", Access::Write, elements);
  }
  /// Follows `write`.
  void read(Value tensor, StringRef name, Bounds elements, Sharing sharing);

private:
  /// A place, and the bytes of it that are sure to be used.
  using Range = std::pair<Place, int64_t>;

  Range use(Value tensor, StringRef name, Access access, Bounds elements) {
    Place at = place(tensor, name, access);
    requireRoom(at, elements.most * getElementBytes(tensor));
    return {at, elements.least * getElementBytes(tensor)};
  }

  Range target;
};
} // namespace

void VectorCall::read(Value tensor, StringRef name, Bounds elements,
                      Sharing sharing) {
  auto [from, fromBytes] = use(tensor, name, Access::Read, elements);
  auto [to, toBytes] = target;
  if (!from.start || !to.start ||
      (from.owner != to.owner &&
       !(isa<BufferOp>(from.owner) && isa<BufferOp>(to.owner))))
    return;
  bool mayBeSame = sharing == Sharing::SameOrApart;
  require(*from.start + fromBytes <= *to.start ||
              *to.start + toBytes <= *from.start ||
              (mayBeSame && from.start == to.start),
          name + " must be " + (mayBeSame ? "the same as the target or " : "") +
              "apart from the target");
}

/// The bytes of a mask for `count` elements.
static Bounds getMaskBytes(Bounds count) {
  return {llvm::divideCeilSigned(count.least, 8),
          llvm::divideCeilSigned(count.most, 8)};
}

/// The elements of a dense array, up to more than any buffer has.
static Bounds getVolume(ArrayRef<Bounds> sizes) {
  return {1, getPeak(sizes, [](ArrayRef<int64_t> point) {
            int64_t volume = 1;
            for (int64_t size : point)
              volume = std::min(volume * size, int64_t{1} << 40);
            return volume;
          })};
}

/// Calls that only move elements take all but f64.
static void checkMovable(Checker &check, StringRef call, Value tensor) {
  Type element = getElementType(tensor);
  check.requireType(hasFunction(Function::Copy, element), call, element);
}

//===----------------------------------------------------------------------===//
// Elementwise calls
//===----------------------------------------------------------------------===//

LogicalResult FillOp::verify() {
  VectorCall call(*this);
  call.write(getTarget(), call.count(getCount()));
  return call.getResult();
}

/// The vendor's high-level calls use the target for their partial results.
static Sharing getSharing(Function function) {
  return llvm::is_contained({Function::Xor, Function::Power, Function::Fmod,
                             Function::Tanh, Function::Erf, Function::Sin,
                             Function::Cos},
                            function)
             ? Sharing::Apart
             : Sharing::SameOrApart;
}

LogicalResult ComputeOp::verify() {
  VectorCall call(*this);
  Function function = getFunction();
  Type element = getElementType(getTarget());
  std::string name = "'" + stringifyFunction(function).str() + "'";
  call.require((getRhs() ? 1 : 0) + (getScalar() ? 1 : 0) == !isUnary(function),
               name + " takes " +
                   (isUnary(function) ? "one operand" : "two operands"));
  call.requireType(hasFunction(function, element), name, element);
  call.requireType(!getScalar() || hasScalarFunction(function, element),
                   name + " by a scalar", element);
  Bounds count = call.count(getCount());
  call.write(getTarget(), count);
  call.read(getLhs(), "the first operand", count, getSharing(function));
  if (getRhs())
    call.read(getRhs(), "the second operand", count, getSharing(function));
  return call.getResult();
}

LogicalResult CastOp::verify() {
  VectorCall call(*this);
  Type from = getElementType(getSource()), to = getElementType(getTarget());
  call.require(hasCast(from, to, getRounding()),
               llvm::formatv("the device has no cast from {0} to {1} with "
                             "rounding '{2}'",
                             from, to, stringifyRounding(getRounding())));
  Bounds count = call.count(getCount());
  call.write(getTarget(), count);
  call.read(getSource(), "the source", count,
            getElementBytes(getSource()) == getElementBytes(getTarget())
                ? Sharing::SameOrApart
                : Sharing::Apart);
  return call.getResult();
}

LogicalResult CompareOp::verify() {
  VectorCall call(*this);
  Bounds count =
      call.count(getCount(), kRegisterBytes / getElementBytes(getLhs()));
  call.write(getTarget(), getMaskBytes(count));
  call.read(getLhs(), "the first operand", count, Sharing::Apart);
  call.read(getRhs(), "the second operand", count, Sharing::Apart);
  return call.getResult();
}

LogicalResult SelectOp::verify() {
  VectorCall call(*this);
  checkMovable(call, "select", getTarget());
  Bounds count = call.count(getCount());
  call.write(getTarget(), count);
  call.read(getMask(), "the mask", getMaskBytes(count), Sharing::Apart);
  call.read(getLhs(), "the first operand", count, Sharing::SameOrApart);
  call.read(getRhs(), "the second operand", count, Sharing::SameOrApart);
  return call.getResult();
}

//===----------------------------------------------------------------------===//
// Calls on shapes
//===----------------------------------------------------------------------===//

static SmallVector<Bounds> checkShape(Checker &check, ValueRange sizes) {
  auto rank = static_cast<int64_t>(sizes.size());
  check.requireWithin({rank, rank}, "the rank", {1, kMaxTileRank});
  return check.numbers(sizes, "a size", kSizes);
}

LogicalResult ReduceOp::verify() {
  VectorCall call(*this);
  Type element = getElementType(getTarget());
  call.requireType(hasReduction(getFunction(), element),
                   "reduction by '" + stringifyFunction(getFunction()) + "'",
                   element);
  SmallVector<Bounds> shape = checkShape(call, {getRows(), getColumns()});
  call.write(getTarget(), shape[getDirection() == Direction::Columns]);
  call.read(getSource(), "the source", getVolume(shape), Sharing::Apart);
  call.place(getSource(), "the source", Access::Write);
  return call.getResult();
}

LogicalResult BroadcastOp::verify() {
  VectorCall call(*this);
  checkMovable(call, "broadcast", getTarget());
  call.require(getNumOperands() % 2 == 0, "both shapes must have one rank");
  SmallVector<Bounds> from = checkShape(call, getSourceShape());
  SmallVector<Bounds> to = checkShape(call, getTargetShape());
  for (auto [source, target] : llvm::zip(from, to))
    call.require(source.least == 1 || (source.least <= target.most &&
                                       target.least <= source.most),
                 "a size of the source is neither 1 nor the target's");
  call.write(getTarget(), getVolume(to));
  call.read(getSource(), "the source", getVolume(from), Sharing::Apart);
  return call.getResult();
}

LogicalResult FirstOp::verify() {
  Checker check(*this);
  check.place(getSource(), "the source", Access::Read);
  return check.getResult();
}

//===----------------------------------------------------------------------===//
// Gathers
//===----------------------------------------------------------------------===//

/// Checks a tile whose indices `table` holds, and returns its span.
static int64_t checkTile(Checker &check, Value table, ArrayRef<Bounds> sizes,
                         ValueRange strideValues) {
  SmallVector<Bounds> strides = check.numbers(strideValues, "a stride", kSizes);
  auto owner = check.getOwner<TableOp>(table);
  if (failed(check.getResult()))
    return 1;
  check.require(strides.back().most == 1, "the last stride must be 1");
  int64_t inner = 1;
  for (auto [size, stride] : llvm::reverse(llvm::zip_equal(sizes, strides))) {
    check.require(size.least == 1 || stride.most >= inner,
                  "a stride of " + Twine(stride.most) + " is inside the " +
                      Twine(inner) + " elements that later ones span");
    inner += (size.least - 1) * stride.least;
  }
  int64_t span = getPeakSpan(sizes, strides);
  check.requireRoom({"the table", owner, owner.getBytesAttr().getInt()},
                    span * int64_t{sizeof(int32_t)});
  return span;
}

LogicalResult RampOp::verify() {
  Checker check(*this);
  check.require(getNumOperands() % 3 == 1,
                "each list must have a number for each dimension");
  checkTile(check, getTable(), checkShape(check, getSizes()), getStrides());
  check.numbers(getSteps(), "a step", {INT32_MIN, INT32_MAX});
  return check.getResult();
}

LogicalResult TransposeOp::verify() {
  VectorCall call(*this);
  checkMovable(call, "gather", getTarget());
  call.require(getNumOperands() % 3 == 1,
               "each list must have a number for each dimension");
  SmallVector<Bounds> sizes = checkShape(call, getSizes());
  call.write(getTarget(),
             {1, checkTile(call, getTable(), sizes, getTargetStrides())});

  Bounds offset = call.number(getOffset(), "the offset", {0, kSizes.most});
  int64_t reach = getPeakSpan(
      sizes, call.numbers(getSourceStrides(), "a stride", {0, kSizes.most}));
  call.require(getElementBytes(getSource()) > 2 ||
                   reach <= kMaxNarrowGatherElements,
               "reaches over " + Twine(reach) + " narrow elements, and the " +
                   "limit is " + Twine(kMaxNarrowGatherElements));
  call.read(getSource(), "the source",
            {offset.most == 0 ? 1 : 0, offset.least + reach}, Sharing::Apart);
  return call.getResult();
}

LogicalResult GatherOp::verify() {
  VectorCall call(*this);
  checkMovable(call, "gather", getTarget());
  Bounds count = call.count(getCount());
  call.write(getTarget(), count);
  call.read(getSource(), "the source", {1, 1}, Sharing::Apart);
  call.read(getOffsets(), "the offsets", count, Sharing::Apart);
  return call.getResult();
}

LogicalResult LoadScalarsOp::verify() {
  VectorCall call(*this);
  Bounds count = call.count(getCount());
  call.write(getTarget(), count);
  call.read(getOffsets(), "the offsets", count, Sharing::SameOrApart);
  return call.getResult();
}
