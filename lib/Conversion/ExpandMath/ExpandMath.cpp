//===- ExpandMath.cpp - Choose how each op is computed --------------------===//

#include "Conversion/Passes.h"

#include "Arithmetic.h"
#include "Elementary.h"
#include "HalfTypes.h"
#include "Khronos.h"
#include "Powers.h"
#include "Target/TargetMachine.h"
#include "Target/TargetPass.h"
#include "Transforms/Approximation.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

namespace mlir::sched {
#define GEN_PASS_DEF_EXPANDMATH
#include "Conversion/Passes.h.inc"
} // namespace mlir::sched

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::expand;

namespace {

/// An op's new value, or nothing if the op stays.
using Expansion = std::optional<Expr>;

/// The choices that follow from a target.
struct Policy {
  std::unique_ptr<Arithmetic> arithmetic;
  HalfSupport halfSupport = HalfSupport::Storage;
  /// Without a fused multiply-add, libm is faster than the polynomials.
  bool hasFMA = true;
  bool hasLibm = true;
  /// Set for Vulkan and OpenCL, which need more steps.
  const Target *khronos = nullptr;
};

} // namespace

static Policy getPolicy(const Target &target) {
  if (target.isKhronos())
    return {.arithmetic = target.hasInlinePTX ? createNVPTXArithmetic()
                                              : createKhronosArithmetic(target),
            .hasLibm =
                target.kind == Target::Kind::OpenCL && !target.hasFloat64,
            .khronos = &target};
  if (target.isGPU())
    return {.arithmetic = createNVPTXArithmetic(),
            .halfSupport = HalfSupport::Arithmetic,
            .hasLibm = false};
  llvm::Triple triple(target.triple);
  if (!triple.isX86())
    return {.arithmetic = std::make_unique<Arithmetic>()};
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      lookupBackend(triple)->createMCSubtargetInfo(triple, target.chip,
                                                   target.features));
  return {.arithmetic = subtarget->checkFeatures("+avx512dq,+avx512vl")
                            ? createAVX512Arithmetic()
                            : createX86Arithmetic(),
          .hasFMA = subtarget->checkFeatures("+fma")};
}

/// Clears `afn`, to which LLVM gives a looser meaning, and says if it was set.
static bool takeApproximateFlag(Operation *op) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  if (!flagged || !flagged.getFastMathFlagsAttr())
    return false;
  arith::FastMathFlags flags = flagged.getFastMathFlagsAttr().getValue();
  op->setAttr(
      flagged.getFastMathAttrName(),
      arith::FastMathFlagsAttr::get(
          op->getContext(), bitEnumClear(flags, arith::FastMathFlags::afn)));
  return bitEnumContainsAll(flags, arith::FastMathFlags::afn);
}

/// Returns the scalar that is in every lane of `x`, or else `x`.
static Expr stripBroadcast(Expr x) {
  if (SplatElementsAttr splat; matchPattern(Value(x), m_Constant(&splat)))
    return x.build<arith::ConstantOp>(splat.getSplatValue<TypedAttr>());
  auto broadcast = Value(x).getDefiningOp<vector::BroadcastOp>();
  if (!broadcast || isa<VectorType>(broadcast.getSourceType()))
    return x;
  return {x.getBuilder(), broadcast.getSource()};
}

static Expansion approximateDivision(Operation *op, Expr dividend, Expr divisor,
                                     const Arithmetic &arithmetic) {
  // In floor(6 / 3), an ulp decides an integer.
  if (llvm::any_of(op->getUsers(),
                   llvm::IsaPred<math::FloorOp, math::CeilOp, math::TruncOp,
                                 math::RoundOp, math::RoundEvenOp,
                                 arith::FPToSIOp, arith::FPToUIOp>))
    return std::nullopt;
  Expr source = stripBroadcast(divisor);
  auto loop = op->getParentOfType<scf::ForOp>();
  bool isReused = source.getType() != divisor.getType() ||
                  !Value(source).hasOneUse() ||
                  matchPattern(Value(source), m_Constant()) ||
                  (loop && loop.isDefinedOutsideOfLoop(source));
  if (!isReused && !arithmetic.hasSlowDivision())
    return std::nullopt;
  return arithmetic.divide(dividend, source);
}

/// Expands an f32 op that had the `afn` flag.
static Expansion approximate(Operation *op, ArrayRef<Expr> x,
                             const Arithmetic &arithmetic) {
  return TypeSwitch<Operation *, Expansion>(op)
      .Case([&](math::ExpOp) {
        return op->hasAttr(kMayFlushAttrName) ? arithmetic.flushingExp(x[0])
                                              : arithmetic.exp(x[0]);
      })
      .Case([&](math::LogOp) { return arithmetic.log(x[0]); })
      .Case([&](math::TanhOp) { return arithmetic.tanh(x[0]); })
      .Case([&](math::ErfOp) { return arithmetic.erf(x[0]); })
      .Case([&](math::RsqrtOp) { return arithmetic.rsqrt(x[0]); })
      .Case([&](arith::DivFOp) {
        return approximateDivision(op, x[0], x[1], arithmetic);
      })
      .Default(
          [&](Operation *) { return arithmetic.approximateOther(op, x[0]); });
}

/// Applies a function of f64 to operands of f32 or f64.
template <typename... Operands>
static Expr computeInF64(Expr (*function)(Operands...), ArrayRef<Expr> x) {
  auto widen = [](Expr operand) {
    return operand.cast<arith::ExtFOp>(operand.getBuilder().getF64Type());
  };
  if constexpr (sizeof...(Operands) == 1)
    return function(widen(x[0]))
        .template cast<arith::TruncFOp>(x[0].getElementType());
  else
    return function(widen(x[0]), widen(x[1]))
        .template cast<arith::TruncFOp>(x[0].getElementType());
}

/// Expands the functions that would otherwise become calls to libm.
static Expansion replaceLibm(Operation *op, ArrayRef<Expr> x) {
  if (isNative(op))
    return std::nullopt;
  return TypeSwitch<Operation *, Expansion>(op)
      .Case([&](math::ExpOp) { return computeInF64(f64::exp, x); })
      .Case([&](math::Exp2Op) { return computeInF64(f64::exp2, x); })
      .Case([&](math::LogOp) { return computeInF64(f64::log, x); })
      .Case([&](math::Log2Op) { return computeInF64(f64::log2, x); })
      .Case([&](math::Log10Op) { return computeInF64(f64::log10, x); })
      .Case([&](math::PowFOp) { return computeInF64(f64::pow, x); })
      .Case([&](math::SinhOp) { return computeInF64(f64::sinh, x); })
      .Case([&](math::CoshOp) { return computeInF64(f64::cosh, x); })
      .Case([&](math::TanhOp) { return computeInF64(f64::tanh, x); })
      .Case([&](math::SinOp) { return computeInF64(f64::sin, x); })
      .Case([&](math::CosOp) { return computeInF64(f64::cos, x); })
      .Case([&](math::TanOp) { return computeInF64(f64::tan, x); })
      .Case([&](math::AsinOp) { return computeInF64(f64::asin, x); })
      .Case([&](math::AcosOp) { return computeInF64(f64::acos, x); })
      .Case([&](math::AtanOp) { return computeInF64(f64::atan, x); })
      .Case([&](math::Atan2Op) { return computeInF64(f64::atan2, x); })
      .Case([&](math::ExpM1Op) { return computeInF64(f64::expm1, x); })
      .Case([&](math::Log1pOp) { return computeInF64(f64::log1p, x); })
      .Case([&](math::CbrtOp) { return computeInF64(f64::cbrt, x); })
      .Case([&](math::AsinhOp) { return computeInF64(f64::asinh, x); })
      .Case([&](math::AcoshOp) { return computeInF64(f64::acosh, x); })
      .Case([&](math::AtanhOp) { return computeInF64(f64::atanh, x); })
      .Case([&](math::ErfOp) { return computeInF64(f64::erf, x); })
      .Case([&](math::ErfcOp) { return computeInF64(f64::erfc, x); })
      .Case([&](arith::RemFOp) { return computeInF64(f64::fmod, x); })
      .Default(std::nullopt);
}

static Expr expandFloatToIntegerPower(Expr base, Expr power) {
  Type f64 = base.getBuilder().getF64Type();
  Expr magnitude = base.build<math::PowFOp>(abs(base).cast<arith::ExtFOp>(f64),
                                            power.cast<arith::SIToFPOp>(f64))
                       .cast<arith::TruncFOp>(base.getElementType());
  // A large power loses its parity in f64.
  return select((power & 1) == 0, magnitude, copySign(magnitude, base));
}

/// Expands the ops that neither LLVM nor libm has.
static Expansion expandMissing(Operation *op, ArrayRef<Expr> x) {
  return TypeSwitch<Operation *, Expansion>(op)
      .Case(
          [&](math::FPowIOp) { return expandFloatToIntegerPower(x[0], x[1]); })
      .Case([&](math::IPowIOp) { return expandIntegerPower(x[0], x[1]); })
      .Case([&](math::ClampFOp) {
        return x[0].build<arith::MaximumFOp>(
            x[0].build<arith::MinimumFOp>(x[0], x[2]), x[1]);
      })
      .Default(std::nullopt);
}

static std::optional<double> getConstant(Expr x) {
  Value value = stripBroadcast(x);
  if (APFloat number(0.0); matchPattern(value, m_ConstantFloat(&number)))
    return number.convertToDouble();
  if (APInt number; matchPattern(value, m_ConstantInt(&number)))
    return number.signedRoundToDouble();
  return std::nullopt;
}

/// Folds a vector onto itself. Odd halves overlap, which an extremum allows.
static Expr reduceExtremum(Extremum kind, ArrayRef<Expr> operands,
                           const Arithmetic &arithmetic) {
  Expr x = operands[0];
  for (int64_t lanes = getLanes(x); lanes > 1; lanes = getLanes(x)) {
    int64_t half = llvm::divideCeil(lanes, 2);
    x = arithmetic.extremum(kind, sliceLanes(x, 0, half),
                            sliceLanes(x, lanes - half, half));
  }
  x = x.build<vector::ExtractOp>(x, int64_t{0});
  return operands.size() == 1 ? x : arithmetic.extremum(kind, x, operands[1]);
}

static Expansion expandExtremum(Operation *op, ArrayRef<Expr> x,
                                const Arithmetic &arithmetic) {
  if (isa<arith::MaximumFOp>(op))
    return arithmetic.extremum(Extremum::Maximum, x[0], x[1]);
  if (isa<arith::MinimumFOp>(op))
    return arithmetic.extremum(Extremum::Minimum, x[0], x[1]);
  auto reduction = dyn_cast<vector::ReductionOp>(op);
  if (reduction && reduction.getKind() == vector::CombiningKind::MAXIMUMF)
    return reduceExtremum(Extremum::Maximum, x, arithmetic);
  if (reduction && reduction.getKind() == vector::CombiningKind::MINIMUMF)
    return reduceExtremum(Extremum::Minimum, x, arithmetic);
  return std::nullopt;
}

static Expansion expandFunction(Operation *op, ArrayRef<Expr> x,
                                const Policy &policy) {
  bool isFlagged = takeApproximateFlag(op);
  // These are within an ulp, as libm's are, and work on whole vectors.
  if (isFlagged && policy.hasFMA && x[0].getElementType().isF64() &&
      isa<math::ExpOp, math::LogOp>(op))
    return replaceLibm(op, x);
  bool mayApproximate = isFlagged && x[0].getElementType().isF32();
  if (isa<math::PowFOp, math::FPowIOp>(op))
    if (std::optional<double> power = getConstant(x[1]))
      if (Expansion result = expandConstantPower(x[0], *power, mayApproximate))
        return result;
  if (mayApproximate && policy.hasFMA)
    if (Expansion result = approximate(op, x, *policy.arithmetic))
      return result;
  return expandMissing(op, x);
}

static bool isArithmetic(Operation *op) {
  return op->getNumOperands() > 0 &&
         (isa_and_present<arith::ArithDialect, math::MathDialect>(
              op->getDialect()) ||
          isa<vector::ReductionOp>(op));
}

/// Offers each op to `expand` once. Ops that it creates are not offered.
static void
expandEach(Operation *root,
           function_ref<Expansion(Operation *, ArrayRef<Expr>)> expand) {
  root->walk([&](Operation *op) {
    if (!isArithmetic(op))
      return;
    ImplicitLocOpBuilder b(op->getLoc(), op);
    auto operands = llvm::map_to_vector(op->getOperands(),
                                        [&](Value v) { return Expr(b, v); });
    if (Expansion result = expand(op, operands)) {
      op->getResult(0).replaceAllUsesWith(*result);
      op->erase();
    }
  });
}

static LogicalResult checkTypes(Operation *op) {
  if (!isArithmetic(op))
    return success();
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults())) {
    Type type = value.getType(), element = getElementTypeOrSelf(type);
    if (isa<FloatType>(element) &&
        !isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element))
      return op->emitError()
             << "cannot compute '" << op->getName() << "' on " << element
             << "; the float types are f16, bf16, f32 and f64";
    auto vector = dyn_cast<VectorType>(type);
    if (isa<ShapedType>(type) && !isa<arith::SelectOp>(op) &&
        (!vector || vector.getRank() != 1 || vector.isScalable()))
      return op->emitError()
             << "cannot compute '" << op->getName() << "' on " << type
             << "; lower it to scalars or fixed 1-D vectors first";
  }
  return success();
}

static void splitSincos(math::SincosOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  op.getSin().replaceAllUsesWith(math::SinOp::create(b, op.getOperand()));
  op.getCos().replaceAllUsesWith(math::CosOp::create(b, op.getOperand()));
  op.erase();
}

/// Turns the tests for a class of floats into comparisons.
static Expansion expandClassification(Operation *op, ArrayRef<Expr> x) {
  return TypeSwitch<Operation *, Expansion>(op)
      .Case([&](math::IsNaNOp) { return isNaN(x[0]); })
      .Case([&](math::IsInfOp) { return abs(x[0]) == kInfinity; })
      .Case([&](math::IsFiniteOp) { return abs(x[0]) < kInfinity; })
      .Case([&](math::IsNormalOp) {
        APFloat smallest = APFloat::getSmallestNormalized(
            cast<FloatType>(x[0].getElementType()).getFloatSemantics());
        Expr size = abs(x[0]);
        return (size >= smallest.convertToDouble()) & (size < kInfinity);
      })
      .Default(std::nullopt);
}

static void eraseUnused(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (op->use_empty() &&
        isa_and_present<arith::ArithDialect, math::MathDialect>(
            op->getDialect()))
      op->erase();
  });
}

/// Each step may create ops for the later ones.
static LogicalResult expandMath(Operation *root, const Policy &policy) {
  if (root->walk([](Operation *op) { return WalkResult(checkTypes(op)); })
          .wasInterrupted())
    return failure();

  root->walk(splitSincos);
  auto expandForKhronos = [&](KhronosStep step) {
    if (policy.khronos)
      expandEach(root, [&](Operation *op, ArrayRef<Expr> x) {
        return step(op, x, *policy.khronos);
      });
  };
  expandEach(root, expandClassification);
  expandForKhronos(emulateFMA);
  widenHalfArithmetic(root, policy.halfSupport);
  eraseUnused(root);
  expandEach(root, [&](Operation *op, ArrayRef<Expr> x) {
    return expandFunction(op, x, policy);
  });
  if (!policy.hasLibm)
    expandEach(root, replaceLibm);
  expandForKhronos(expandCompound);
  expandEach(root, [&](Operation *op, ArrayRef<Expr> x) {
    return expandExtremum(op, x, *policy.arithmetic);
  });
  expandEach(root, [&](Operation *op, ArrayRef<Expr> x) {
    return expandHalfConversion(op, x[0], policy.halfSupport);
  });
  expandForKhronos(expandBasic);

  RewritePatternSet patterns(root->getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  walkAndApplyPatterns(root, std::move(patterns));

  eraseUnused(root);
  return success();
}

namespace {

struct ExpandMathPass
    : TargetPass<sched::impl::ExpandMathBase<ExpandMathPass>> {
  using TargetPass::TargetPass;

  LogicalResult runFor(const Target &device) override {
    // Its kernels compute by vector calls, and its host only counts.
    if (device.isAscend())
      return success();
    Policy policy = getPolicy(device);
    policy.hasLibm &= useLibm;
    // Upstream's buffer deallocation refuses a function that calls intrinsics.
    if (onlyKernels && llvm::Triple(device.triple).isX86())
      policy.arithmetic = createX86Arithmetic();

    LogicalResult result = success();
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      if ((device.isGPU() && !isa<gpu::LaunchOp, gpu::GPUModuleOp>(op)) ||
          (onlyKernels && !op->hasAttr(kKernelAttrName)))
        return WalkResult::advance();
      if (failed(expandMath(op, policy)))
        result = failure();
      return WalkResult::skip();
    });
    return result;
  }
};

} // namespace
