//===- ExpandIntegers.cpp - Integer ops from simpler ones -----------------===//

#include "Rebuilder.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::expand;

namespace {
/// An op's new results, or none if it stays.
using Results = SmallVector<Expr, 2>;
} // namespace

static unsigned getWidth(Expr x) { return x.getType().getIntOrFloatBitWidth(); }

static Expr isBelow(Expr a, Expr b) {
  return a.build<arith::CmpIOp>(arith::CmpIPredicate::ult, a, b);
}

static Expr negateIf(Expr condition, Expr x) {
  return select(condition, 0 - x, x);
}

static Expr toWord(Expr x) {
  return x.cast<arith::TruncIOp>(x.getBuilder().getI32Type());
}

static Expr countLeadingZeros(Expr x) {
  for (unsigned shift = 1; shift < getWidth(x); shift *= 2)
    x = x | shiftRightUnsigned(x, shift);
  return (x ^ -1).apply<math::CtPopOp>();
}

static Expr countOnesByWords(Expr x) {
  Expr count = toWord(x).apply<math::CtPopOp>();
  for (unsigned shift = 32; shift < getWidth(x); shift += 32)
    count = count + toWord(shiftRightUnsigned(x, shift)).apply<math::CtPopOp>();
  return count.cast<arith::ExtUIOp>(x.getType());
}

template <typename ExtOp>
static Results multiplyExtended(Expr a, Expr b) {
  Type wide = a.getBuilder().getIntegerType(2 * getWidth(a));
  Expr product = a.cast<ExtOp>(wide) * b.cast<ExtOp>(wide);
  return {a * b, (product >> getWidth(a)).cast<arith::TruncIOp>(a.getType())};
}

/// Long division, unless both fit in a word, as sizes nearly always do.
static Expr divideWide(Expr a, Expr b) {
  auto inOneWord = [&] {
    return a.build<arith::DivUIOp>(toWord(a), toWord(b))
        .cast<arith::ExtUIOp>(a.getType());
  };
  // The dividend's bits move into the rest as the quotient's take their place.
  auto step = [&](ArrayRef<Expr> state) -> SmallVector<Expr> {
    Expr rest = (state[1] << 1) | shiftRightUnsigned(state[2], getWidth(a) - 1);
    Expr isLess = isBelow(rest, b) & (state[1] >= 0);
    return {state[0] - 1, select(isLess, rest, rest - b),
            select(isLess, state[2] << 1, (state[2] << 1) | 1)};
  };
  return branch(shiftRightUnsigned(a | b, 32) == 0, inOneWord, [&] {
    return loop(
        {toWord(a).constant(getWidth(a)), a.constant(0), a},
        [](ArrayRef<Expr> state) { return state[0] > 0; }, step)[2];
  });
}

/// Rounds an unsigned i64 to f32. Its leading word decides, with a last bit
/// that stands for the rest.
static Expr convertToF32(Expr x) {
  Expr shift = 32 - countLeadingZeros(toWord(shiftRightUnsigned(x, 32)));
  Expr wideShift = shift.cast<arith::ExtUIOp>(x.getType());
  Expr leading = shiftRightUnsigned(x, wideShift);
  Expr word = toWord(select((leading << wideShift) == x, leading, leading | 1));
  return word.cast<arith::UIToFPOp>(x.getBuilder().getF32Type()) *
         ((shift + 127) << 23).asFloat();
}

static Expr convertFromF32(Expr x, Type type) {
  auto convert = [&](Expr part) {
    return part.cast<arith::FPToUIOp>(x.getBuilder().getI32Type())
        .cast<arith::ExtUIOp>(type);
  };
  Expr high = (x * 0x1p-32).apply<math::FloorOp>();
  return (convert(high) << 32) | convert(x - high * 0x1p32);
}

static Results expandWide(Operation *op, ArrayRef<Expr> x) {
  auto magnitude = [](Expr a) { return negateIf(a < 0, a); };
  auto pick = [&](Expr firstWins) { return select(firstWins, x[0], x[1]); };
  Type type = op->getResult(0).getType();
  Results results =
      TypeSwitch<Operation *, Results>(op)
          .Case([&](arith::MinSIOp) -> Results { return {pick(x[0] < x[1])}; })
          .Case([&](arith::MaxSIOp) -> Results { return {pick(x[0] > x[1])}; })
          .Case([&](arith::MinUIOp) -> Results {
            return {pick(isBelow(x[0], x[1]))};
          })
          .Case([&](arith::MaxUIOp) -> Results {
            return {pick(isBelow(x[1], x[0]))};
          })
          .Case([&](arith::DivUIOp) -> Results {
            return {divideWide(x[0], x[1])};
          })
          .Case([&](arith::DivSIOp) -> Results {
            return {negateIf((x[0] ^ x[1]) < 0,
                             divideWide(magnitude(x[0]), magnitude(x[1])))};
          })
          .Case([&](arith::RemUIOp) -> Results {
            return {x[0] - x[0].build<arith::DivUIOp>(x[0], x[1]) * x[1]};
          })
          .Default(Results());
  if (x[0].getType().isInteger(64) && type.isF32()) {
    if (isa<arith::UIToFPOp>(op))
      return {convertToF32(x[0])};
    Expr size = convertToF32(magnitude(x[0]));
    return {select(x[0] < 0, -size, size)};
  }
  if (x[0].getType().isF32() && type.isInteger(64))
    return {negateIf(x[0] < 0, convertFromF32(abs(x[0]), type))};
  return results;
}

static Results expandInteger(Operation *op, ArrayRef<Expr> x,
                             const Target &target) {
  if (isa<math::AbsIOp>(op))
    return {negateIf(x[0] < 0, x[0])};
  if (isa<math::CountLeadingZerosOp>(op))
    return {countLeadingZeros(x[0])};
  if (isa<math::CountTrailingZerosOp>(op))
    return {((x[0] ^ -1) & (x[0] - 1)).apply<math::CtPopOp>()};
  // Vulkan counts only in words, and leaves a negative remainder undefined.
  if (isa<math::CtPopOp>(op) && getWidth(x[0]) > 32)
    return {countOnesByWords(x[0])};
  if (isa<arith::RemSIOp>(op))
    return {x[0] - x[0] / x[1] * x[1]};
  if (isa<arith::AddUIExtendedOp>(op))
    return {x[0] + x[1], isBelow(x[0] + x[1], x[0])};
  if (isa<arith::MulSIExtendedOp>(op))
    return multiplyExtended<arith::ExtSIOp>(x[0], x[1]);
  if (isa<arith::MulUIExtendedOp>(op))
    return multiplyExtended<arith::ExtUIOp>(x[0], x[1]);
  // NVIDIA's driver divides i64 in a subroutine, and then takes one call's
  // quotient for another's.
  bool avoidsDivision = target.isVulkan() && x[0].getType().isInteger(64) &&
                        isa<arith::DivUIOp, arith::DivSIOp, arith::RemUIOp>(op);
  if (avoidsDivision || isWideInteger(x[0].getType(), target) ||
      isWideInteger(op->getResult(0).getType(), target))
    return expandWide(op, x);
  return {};
}

/// A counter of several words cannot be that of an `scf.for`.
static void convertToWhile(scf::ForOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Expr> state = {{b, op.getLowerBound()}};
  for (Value init : op.getInitArgs())
    state.emplace_back(b, init);
  auto step = [&](ArrayRef<Expr> current) {
    Block *body = b.getInsertionBlock();
    body->getOperations().splice(body->end(), op.getBody()->getOperations());
    for (auto [argument, value] :
         llvm::zip_equal(op.getBody()->getArguments(), current))
      argument.replaceAllUsesWith(value);
    SmallVector<Expr> next;
    for (Value yielded : body->back().getOperands())
      next.emplace_back(b, yielded);
    body->back().erase();
    next.insert(next.begin(), current[0] + Expr(b, op.getStep()));
    return next;
  };
  Expr end(b, op.getUpperBound());
  state = loop(
      state, [&](ArrayRef<Expr> current) { return current[0] < end; }, step);
  op.replaceAllUsesWith(llvm::to_vector_of<Value>(llvm::drop_begin(state)));
  op.erase();
}

void sched::expandIntegers(gpu::GPUFuncOp kernel, const Target &target) {
  kernel.walk([&](scf::ForOp op) {
    if (isWideInteger(op.getInductionVar().getType(), target))
      convertToWhile(op);
  });
  // An expansion may use ops that need one too.
  for (bool hasChanged = true; std::exchange(hasChanged, false);)
    kernel.walk([&](Operation *op) {
      if (op->getNumOperands() == 0 ||
          !isa<arith::ArithDialect, math::MathDialect>(op->getDialect()))
        return;
      ImplicitLocOpBuilder b(op->getLoc(), op);
      auto operands = llvm::map_to_vector(
          op->getOperands(), [&](Value value) { return Expr(b, value); });
      Results results = expandInteger(op, operands, target);
      if (results.empty())
        return;
      op->replaceAllUsesWith(llvm::to_vector_of<Value>(results));
      op->erase();
      hasChanged = true;
    });
}
