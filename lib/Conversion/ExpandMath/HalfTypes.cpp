//===- HalfTypes.cpp - f16 and bf16 by way of f32 -------------------------===//

#include "HalfTypes.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::sched::expand {

/// Marks, within this pass, a truncation that drops only zeros.
constexpr StringLiteral kExactAttrName = "sched.exact";

static bool isHalf(Type type) {
  return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(type));
}

/// Whether the result is one of the operands, up to its sign.
static bool neverRounds(Operation *op) {
  if (auto reduction = dyn_cast<vector::ReductionOp>(op))
    return reduction.getKind() != vector::CombiningKind::ADD &&
           reduction.getKind() != vector::CombiningKind::MUL;
  return isa<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
             arith::MinNumFOp, arith::SelectOp, arith::NegFOp, math::AbsFOp,
             math::CopySignOp, math::ClampFOp, vector::BroadcastOp,
             vector::ShuffleOp, vector::ExtractOp>(op);
}

/// Whether `truncate` only narrows f32 values again that were widened from its
/// result type and then chosen among.
static bool restoresHalf(arith::TruncFOp truncate) {
  Type halfType = getElementTypeOrSelf(truncate.getType());
  if (!getElementTypeOrSelf(truncate.getIn()).isF32())
    return false;
  SetVector<Value> sources;
  sources.insert(truncate.getIn());
  for (size_t next = 0; next < sources.size(); ++next) {
    Value source = sources[next];
    Operation *op = source.getDefiningOp();
    if (!isa<FloatType>(getElementTypeOrSelf(source)) ||
        (isa_and_present<arith::ExtFOp>(op) &&
         getElementTypeOrSelf(op->getOperand(0)) == halfType))
      continue;
    if (!op || !neverRounds(op))
      return false;
    sources.insert_range(op->getOperands());
  }
  return true;
}

namespace {

/// Widens ops in program order. A half value that is known to equal an f32
/// value is replaced by that wherever it is widened again, so that a chain or a
/// loop of maxima converts only at its ends.
class Widener {
public:
  Widener(Operation *root, HalfSupport support)
      : b(root->getLoc(), root->getContext()), support(support) {}

  void visit(Operation *op);

private:
  bool needsWidening(Operation *op) const;
  void widenOp(Operation *op);
  void widenCarriedValues(scf::ForOp loop);
  Value widen(Value half, Type elementType);
  void widenInPlace(Value value, Type elementType, bool isExact);
  void markExact(arith::TruncFOp truncate);

  ImplicitLocOpBuilder b;
  HalfSupport support;
  /// Half values, and the f32 values that equal them.
  DenseMap<Value, Value> equals;
};

} // namespace

Value Widener::widen(Value half, Type elementType) {
  Value wide = equals.lookup(half);
  return Expr(b, wide ? wide : half).cast<arith::ExtFOp>(elementType);
}

/// Changes the type of `value` and gives its users the rounded value.
void Widener::widenInPlace(Value value, Type elementType, bool isExact) {
  Type halfType = value.getType();
  auto vector = dyn_cast<VectorType>(halfType);
  value.setType(vector ? vector.clone(elementType) : elementType);
  b.setInsertionPointAfterValue(value);
  auto rounded = arith::TruncFOp::create(b, halfType, value);
  value.replaceAllUsesExcept(rounded, rounded);
  if (isExact)
    markExact(rounded);
}

void Widener::markExact(arith::TruncFOp truncate) {
  equals[truncate] = truncate.getIn();
  truncate->setAttr(kExactAttrName, b.getUnitAttr());
}

bool Widener::needsWidening(Operation *op) const {
  if (llvm::none_of(op->getOperandTypes(), isHalf) ||
      isa<arith::BitcastOp, arith::ExtFOp>(op))
    return false;
  if (support == HalfSupport::Arithmetic &&
      (neverRounds(op) || isa<arith::AddFOp, arith::SubFOp, arith::MulFOp,
                              arith::CmpFOp, math::FmaOp>(op)))
    return false;
  // x86 has no select of bf16 vectors, and widening one keeps its bits.
  if (auto select = dyn_cast<arith::SelectOp>(op);
      select && isa<VectorType>(select.getCondition().getType()) &&
      getElementTypeOrSelf(select.getType()).isBF16())
    return true;
  // Data that is only moved stays narrow, and so keeps its bits.
  if (isa<arith::SelectOp, vector::BroadcastOp, vector::ShuffleOp,
          vector::ExtractOp>(op))
    return llvm::any_of(op->getOperands(), [&](Value operand) {
      return equals.contains(operand) || operand.getDefiningOp<arith::CmpFOp>();
    });
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) ||
         isa<vector::ReductionOp>(op);
}

// f32 has more than twice the bits of either half type, so rounding a sum,
// product, quotient or root twice is the same as rounding it once. That does
// not hold for a fused multiply-add.
void Widener::widenOp(Operation *op) {
  Type wideType = isa<math::FmaOp>(op) ? b.getF64Type() : b.getF32Type();
  for (OpOperand &operand : op->getOpOperands())
    if (isHalf(operand.get().getType()))
      operand.set(widen(operand.get(), wideType));
  for (Value result : op->getResults())
    if (isHalf(result.getType()))
      widenInPlace(result, wideType, neverRounds(op));
}

/// Carries a half value that the loop computes as f32, still rounded each time.
void Widener::widenCarriedValues(scf::ForOp loop) {
  for (auto [init, argument, result, yielded] :
       llvm::zip_equal(loop.getInitArgsMutable(), loop.getRegionIterArgs(),
                       loop.getResults(), *loop.getYieldedValuesMutable())) {
    if (!isHalf(result.getType()) || !yielded.get().getDefiningOp() ||
        !isa_and_present<arith::ArithDialect>(
            yielded.get().getDefiningOp()->getDialect()))
      continue;
    b.setInsertionPoint(loop);
    init.set(widen(init.get(), b.getF32Type()));
    // The body has not been visited yet, so this may still turn out needless.
    b.setInsertionPoint(yielded.getOwner());
    yielded.set(arith::ExtFOp::create(b, init.get().getType(), yielded.get()));
    widenInPlace(argument, b.getF32Type(), /*isExact=*/true);
    widenInPlace(result, b.getF32Type(), /*isExact=*/true);
  }
}

void Widener::visit(Operation *op) {
  b.setLoc(op->getLoc());
  b.setInsertionPoint(op);
  if (auto extend = dyn_cast<arith::ExtFOp>(op);
      extend && equals.contains(extend.getIn()))
    extend.replaceAllUsesWith(
        widen(extend.getIn(), getElementTypeOrSelf(extend.getType())));
  else if (auto loop = dyn_cast<scf::ForOp>(op);
           loop && support == HalfSupport::Storage)
    widenCarriedValues(loop);
  else if (auto truncate = dyn_cast<arith::TruncFOp>(op);
           truncate && restoresHalf(truncate))
    markExact(truncate);
  else if (needsWidening(op))
    widenOp(op);
}

void widenHalfArithmetic(Operation *root, HalfSupport support) {
  Widener widener(root, support);
  root->walk<WalkOrder::PreOrder>([&](Operation *op) { widener.visit(op); });
}

/// Rounds f64 to f32, to odd, so that rounding again cannot see a false tie.
static Expr roundToOdd(Expr x) {
  Expr nearest = x.cast<arith::TruncFOp>(x.getBuilder().getF32Type());
  Expr back = nearest.cast<arith::ExtFOp>(x.getElementType());
  Expr bits = nearest.bits();
  Expr towardZero = select(abs(back) > abs(x), bits - 1, bits);
  return select(back == x, bits, towardZero | 1).asFloat();
}

/// Keeps LLVM from narrowing the ops around `x`, as it would then compute a
/// half select or maximum one lane at a time. This costs no instruction.
static Expr keepWide(Expr x) {
  return getLanes(x) == 1 ? x : callIntrinsic("llvm.arithmetic.fence", x);
}

// A bf16 is the upper half of an f32. AVX-512's own conversion is of no use,
// since it flushes denormals.
static Expr narrowToBF16(Expr x, bool isExact) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  Expr bits = x.bits();
  if (!isExact) {
    Expr rounded = bits + 0x7fff + (shiftRightUnsigned(bits, 16) & 1);
    bits = rounded | isNaN(x).cast<arith::ExtSIOp>(b.getI32Type());
  }
  return shiftRightUnsigned(keepWide(bits.asFloat()).bits(), 16)
      .cast<arith::TruncIOp>(b.getI16Type())
      .cast<arith::BitcastOp>(b.getBF16Type());
}

std::optional<Expr> expandHalfConversion(Operation *op, Expr x,
                                         HalfSupport support) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  Type from = x.getElementType(), to = getElementTypeOrSelf(op->getResult(0));
  bool isStorage = support == HalfSupport::Storage;
  if (isa<arith::ExtFOp>(op) && from.isBF16() && isStorage)
    return (x.bits().cast<arith::ExtUIOp>(b.getI32Type()) << 16)
        .asFloat()
        .cast<arith::ExtFOp>(to);
  if (isa<arith::ExtFOp>(op) && from.isF16() && isStorage)
    return keepWide(x.cast<arith::ExtFOp>(to));
  if (!isHalf(to))
    return std::nullopt;

  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op)) {
    // An integer that f32 cannot hold overflows f16 anyway.
    Type exact = to.isF16() || from.getIntOrFloatBitWidth() <= 24
                     ? b.getF32Type()
                     : b.getF64Type();
    x = isa<arith::SIToFPOp>(op) ? x.cast<arith::SIToFPOp>(exact)
                                 : x.cast<arith::UIToFPOp>(exact);
  } else if (auto truncate = dyn_cast<arith::TruncFOp>(op);
             !truncate || truncate.getRoundingmode()) {
    return std::nullopt;
  }
  if (x.getElementType().isF64())
    x = roundToOdd(x);
  if (to.isBF16() && isStorage)
    return narrowToBF16(x, op->hasAttr(kExactAttrName));
  return (isStorage ? keepWide(x) : x).cast<arith::TruncFOp>(to);
}

} // namespace mlir::sched::expand
