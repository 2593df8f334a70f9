//===- X86.cpp - Arithmetic with SSE, AVX2 and AVX-512 --------------------===//

#include "Arithmetic.h"

#include "mlir/IR/Matchers.h"

#include <numbers>

namespace mlir::sched::expand {

/// Matches one minps or maxps, which gives `b` when neither operand wins.
static Expr pick(Extremum kind, Expr a, Expr b) {
  return select(kind == Extremum::Maximum ? a > b : a < b, a, b);
}

/// Returns `result`, or a NaN where `a` or `b` is one.
static Expr spreadNaN(Expr result, Expr a, Expr b) {
  Expr bits = result.bits();
  return (bits | isUnordered(a, b).cast<arith::ExtSIOp>(bits.getElementType()))
      .asFloat();
}

/// Calls an AVX-512 intrinsic on f32, with every lane on.
static Expr callUnmasked(StringRef name, Expr x, ArrayRef<Expr> others) {
  ImplicitLocOpBuilder &b = x.getBuilder();
  int64_t lanes = getLanes(x);
  SmallVector<Expr> operands = {x};
  llvm::append_range(operands, others);
  operands.push_back(x);
  operands.emplace_back(
      b, arith::ConstantIntOp::create(b, -1, std::max<int64_t>(lanes, 8)));
  constexpr int kCurrentRounding = 4;
  if (lanes == 16)
    operands.emplace_back(
        b, arith::ConstantIntOp::create(b, kCurrentRounding, 32));
  return callIntrinsic(
      "llvm.x86.avx512.mask." + name + ".ps." + Twine(lanes * 32), operands);
}

static Expr immediate(Expr x, int number) {
  return {x.getBuilder(),
          arith::ConstantIntOp::create(x.getBuilder(), number, 32)};
}

/// Applies a formula to whole xmm, ymm or zmm registers of f32.
static Expr mapRegisters(ArrayRef<Expr> operands, Formula formula) {
  int64_t lanes = llvm::PowerOf2Ceil(getLanes(operands.front()));
  return mapChunks(operands, std::clamp<int64_t>(lanes, 4, 16), formula);
}

namespace {

class X86Arithmetic : public Arithmetic {
public:
  Expr extremum(Extremum kind, Expr a, Expr b) const override {
    // Folding has put any constant on the right.
    APFloat bound(0.0);
    if (matchPattern(Value(b), m_ConstantFloat(&bound)) && !bound.isNaN()) {
      Expr result = pick(kind, b, a);
      if (!bound.isZero() || bound.isNegative() == (kind == Extremum::Maximum))
        return result;
      // Adding +0 turns a -0 into the +0 that should have won.
      if (kind == Extremum::Maximum)
        return result + 0;
    }
    return extremumOfVariables(kind, a, b);
  }

protected:
  // The two orders differ only for two zeros or a NaN. Or-ing them prefers -0
  // and keeps the NaN; and-ing them prefers +0, but may lose the NaN.
  virtual Expr extremumOfVariables(Extremum kind, Expr a, Expr b) const {
    Expr first = pick(kind, a, b).bits(), second = pick(kind, b, a).bits();
    if (kind == Extremum::Minimum)
      return (first | second).asFloat();
    return spreadNaN((first & second).asFloat(), a, b);
  }
};

class AVX512Arithmetic : public X86Arithmetic {
public:
  // vreduceps gives t - floor(t), and 0 for an infinity. vscalefps multiplies
  // by 2^floor(t) over the whole range, so nothing needs clamping.
  Expr exp(Expr x) const override {
    constexpr int kRoundDownQuietly = 0b1001;
    // A minimax fit of 2^f on [0, 1].
    static constexpr double kPower[] = {1,
                                        0.693152487,
                                        0.240152791,
                                        0.0558359623,
                                        0.00897332933,
                                        0.00188531983};
    return mapRegisters(x, [](ArrayRef<Expr> chunk) {
      Expr t = chunk[0] * std::numbers::log2e;
      Expr f = callUnmasked("reduce", t, immediate(t, kRoundDownQuietly));
      return callUnmasked("scalef", polynomial(f, kPower), t);
    });
  }

protected:
  // vrangeps orders zeros by their sign, but skips a NaN.
  Expr extremumOfVariables(Extremum kind, Expr a, Expr b) const override {
    if (!a.getElementType().isF32())
      return X86Arithmetic::extremumOfVariables(kind, a, b);
    constexpr int kSignedMinimum = 0b0100, kSignedMaximum = 0b0101;
    int control = kind == Extremum::Maximum ? kSignedMaximum : kSignedMinimum;
    return mapRegisters({a, b}, [&](ArrayRef<Expr> x) {
      return spreadNaN(
          callUnmasked("range", x[0], {x[1], immediate(a, control)}), x[0],
          x[1]);
    });
  }
};

} // namespace

std::unique_ptr<Arithmetic> createX86Arithmetic() {
  return std::make_unique<X86Arithmetic>();
}

std::unique_ptr<Arithmetic> createAVX512Arithmetic() {
  return std::make_unique<AVX512Arithmetic>();
}

} // namespace mlir::sched::expand
