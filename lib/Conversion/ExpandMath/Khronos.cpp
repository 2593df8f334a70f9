//===- Khronos.cpp - Arithmetic for Vulkan and OpenCL ---------------------===//

#include "Khronos.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

namespace mlir::sched::expand {

/// Whether OpenCL C has `op` as a function that is not exact.
static bool isLibraryFunction(Operation *op) {
  return isa<math::AcoshOp, math::AcosOp, math::AsinhOp, math::AsinOp,
             math::Atan2Op, math::AtanhOp, math::AtanOp, math::CbrtOp,
             math::CoshOp, math::CosOp, math::ErfcOp, math::ErfOp, math::Exp2Op,
             math::ExpM1Op, math::ExpOp, math::Log10Op, math::Log1pOp,
             math::Log2Op, math::LogOp, math::PowFOp, math::SinhOp, math::SinOp,
             math::TanhOp, math::TanOp>(op);
}

/// Returns `op`, a function of floats, on other operands.
static Expr applyTo(Operation *op, ArrayRef<Expr> x) {
  ImplicitLocOpBuilder &b = x.front().getBuilder();
  Operation *copy = b.clone(*op);
  copy->setOperands(llvm::to_vector_of<Value>(x));
  copy->getResult(0).setType(x.front().getType());
  return {b, copy->getResult(0)};
}

// Each order of the operands picks the other of two zeros, or of a NaN and a
// number. Or-ing both keeps the NaN and prefers -0.
static Expr pickExtremum(Extremum kind, Expr a, Expr b) {
  auto pick = [&](Expr first, Expr second) {
    Expr wins = kind == Extremum::Maximum ? first > second : first < second;
    return select(wins, first, second).bits();
  };
  Expr one = pick(a, b), other = pick(b, a), either = one | other;
  if (kind == Extremum::Maximum)
    either = either ^ ((one ^ other) & a.constant(-0.0).bits());
  return either.asFloat();
}

namespace {

/// Both APIs give exp within 3 + 2|x| ulp, rsqrt within 2 and a reciprocal
/// within 2.5. Their tanh, and Vulkan's log, are too coarse. Only OpenCL says
/// what functions do at infinities and NaN.
class KhronosArithmetic : public Arithmetic {
public:
  explicit KhronosArithmetic(const Target &target) : target(target) {}

  Expr exp(Expr x) const override {
    if (target.isOpenCL())
      return flushingExp(x);
    // A device that has denormals need not return them from its own function.
    Expr isTiny = x < -80;
    return flushingExp(select(isTiny, x + 32, x)) *
           select(isTiny, std::exp(-32.0), x.constant(1));
  }
  Expr flushingExp(Expr x) const override {
    Expr result = callNative<math::ExpOp>(x);
    if (target.isOpenCL())
      return result;
    constexpr double kVanishes = -104, kLastFinite = 0x1.62e42ep6;
    return select(x <= kLastFinite, select(x < kVanishes, 0, result),
                  x * kInfinity);
  }
  Expr rsqrt(Expr x) const override {
    if (target.isOpenCL())
      return callNative<math::RsqrtOp>(x);
    Expr isTiny = x < 0x1p-126;
    Expr scaled = select(isTiny, x * 0x1p24, x);
    Expr result = callNative<math::RsqrtOp>(scaled);
    return select((scaled > 0) & (x < kInfinity),
                  select(isTiny, result * 0x1p12, result),
                  select(scaled < 0, kNaN, reciprocal(scaled)));
  }
  Expr reciprocal(Expr x) const override {
    return callNative<arith::DivFOp>(x.constant(1), x);
  }
  bool hasSlowDivision() const override { return true; }

  // Without f64, OpenCL's own f32 functions are all that there is.
  std::optional<Expr> approximateOther(Operation *op, Expr x) const override {
    if (target.kind != Target::Kind::OpenCL || target.hasFloat64 ||
        !isLibraryFunction(op))
      return std::nullopt;
    Operation *copy = x.getBuilder().clone(*op);
    copy->setAttr(cast<arith::ArithFastMathInterface>(op).getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(op->getContext(),
                                                arith::FastMathFlags::afn));
    return Expr(x.getBuilder(), copy->getResult(0));
  }

private:
  const Target &target;
};

} // namespace

std::unique_ptr<Arithmetic> createKhronosArithmetic(const Target &target) {
  return std::make_unique<KhronosArithmetic>(target);
}

std::optional<Expr> emulateFMA(Operation *op, ArrayRef<Expr> x,
                               const Target &target) {
  Type type = x[0].getElementType();
  if (!isa<math::FmaOp>(op) || target.hasFMA)
    return std::nullopt;
  if (type.isF32())
    return soft::fma(x[0], x[1], x[2]);
  if (!type.isF64() || !target.isVulkan())
    return std::nullopt;
  // Near overflow and underflow, the steps are taken at another scale.
  Expr isFirst = abs(x[0]) > abs(x[1]), product = abs(x[0] * x[1]);
  Expr larger = select(isFirst, x[0], x[1]);
  Expr isHuge = ((abs(larger) > 0x1p990) & (product > 0)) | (product > 0x1p990);
  Expr isTiny = (product > 0) & (product + abs(x[2]) < 0x1p-900);
  auto getScale = [&](double ofHuge) {
    return select(isHuge, ofHuge,
                  select(isTiny, 1 / ofHuge, product.constant(1)));
  };
  Expr scale = getScale(0x1p-128);
  return soft::fma(larger * scale, select(isFirst, x[1], x[0]), x[2] * scale) *
         getScale(0x1p128);
}

static Expr reduceLanes(vector::ReductionOp op, ArrayRef<Expr> x) {
  ImplicitLocOpBuilder &b = x[0].getBuilder();
  Value result = op.getAcc();
  for (int64_t lane : llvm::seq(getLanes(x[0]))) {
    Value element = x[0].build<vector::ExtractOp>(x[0], lane);
    result = result ? vector::makeArithReduction(b, b.getLoc(), op.getKind(),
                                                 result, element)
                    : element;
  }
  return {b, result};
}

std::optional<Expr> expandCompound(Operation *op, ArrayRef<Expr> x,
                                   const Target &target) {
  if (isNative(op))
    return std::nullopt;
  Type type = x[0].getElementType();
  if (isLibraryFunction(op) && type.isF32())
    return applyTo(op,
                   llvm::map_to_vector(x,
                                       [](Expr operand) {
                                         return operand.cast<arith::ExtFOp>(
                                             operand.getBuilder().getF64Type());
                                       }))
        .cast<arith::TruncFOp>(type);
  auto roundDown = [&] { return abs(x[0]).apply<math::FloorOp>(); };
  return TypeSwitch<Operation *, std::optional<Expr>>(op)
      .Case([&](vector::ReductionOp op) { return reduceLanes(op, x); })
      .Case([&](math::RsqrtOp) { return 1 / sqrt(x[0]); })
      .Case([&](math::TruncOp) { return copySign(roundDown(), x[0]); })
      .Case([&](math::RoundOp) {
        Expr down = roundDown();
        return copySign(select(abs(x[0]) - down >= 0.5, down + 1, down), x[0]);
      })
      .Default(std::nullopt);
}

static std::optional<Expr> expandFMA(ArrayRef<Expr> x, const Target &target) {
  bool isF64 = x[0].getElementType().isF64();
  if (target.hasFMA || (isF64 && target.isOpenCL()))
    return std::nullopt;
  // The f64 functions recover rounding errors by fusing, except in a
  // polynomial's steps, which add a constant. 1 - x * x is none of those.
  Value addend = x[2];
  if (isF64 && (!matchPattern(addend, m_Constant()) ||
                matchPattern(addend, m_OneFloat())))
    return soft::fma(x[0], x[1], x[2]);
  return x[0] * x[1] + x[2];
}

std::optional<Expr> expandBasic(Operation *op, ArrayRef<Expr> x,
                                const Target &target) {
  using Expansion = std::optional<Expr>;
  Type from = x[0].getElementType(),
       to = getElementTypeOrSelf(op->getResult(0));
  auto callPTX = [&](StringRef name) {
    return mapLanes(
        x, [&](ArrayRef<Expr> lane) { return callIntrinsic(name, lane); });
  };
  auto extremum = [&](Extremum kind, StringRef intrinsic) {
    return target.hasInlinePTX && from.isF32() ? callPTX(intrinsic)
                                               : pickExtremum(kind, x[0], x[1]);
  };
  auto pickNumber = [&](Expr firstWins) {
    return select(firstWins | isNaN(x[1]), x[0], x[1]);
  };
  bool mustRound = from.isF32() && !isNative(op);
  return TypeSwitch<Operation *, Expansion>(op)
      .Case([&](arith::MaximumFOp) {
        return extremum(Extremum::Maximum, "llvm.nvvm.fmax.nan.f");
      })
      .Case([&](arith::MinimumFOp) {
        return extremum(Extremum::Minimum, "llvm.nvvm.fmin.nan.f");
      })
      .Case([&](arith::MaxNumFOp) { return pickNumber(x[0] > x[1]); })
      .Case([&](arith::MinNumFOp) { return pickNumber(x[0] < x[1]); })
      .Case([&](math::CopySignOp) { return soft::copySign(x[0], x[1]); })
      .Case([&](math::FmaOp) { return expandFMA(x, target); })
      .Case([&](arith::DivFOp) -> Expansion {
        if (!mustRound)
          return std::nullopt;
        return target.hasInlinePTX ? callPTX("llvm.nvvm.div.rn.f")
                                   : soft::divide(x[0], x[1]);
      })
      .Case([&](math::SqrtOp) -> Expansion {
        if (!mustRound)
          return std::nullopt;
        return target.hasInlinePTX ? callPTX("llvm.nvvm.sqrt.rn.f")
                                   : soft::sqrt(x[0]);
      })
      .Case([&](arith::ExtFOp) -> Expansion {
        if (!from.isF16() || (target.hasFloat16 && to.isF32()))
          return std::nullopt;
        Type f32 = x[0].getBuilder().getF32Type();
        return (target.hasFloat16 ? x[0].cast<arith::ExtFOp>(f32)
                                  : soft::extendF16(x[0]))
            .cast<arith::ExtFOp>(to);
      })
      .Case([&](arith::TruncFOp op) -> Expansion {
        if (!to.isF16() || target.hasFloat16 || op.getRoundingmode())
          return std::nullopt;
        return soft::truncateToF16(x[0]);
      })
      .Default(std::nullopt);
}

} // namespace mlir::sched::expand
