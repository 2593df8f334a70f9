//===- NVPTX.cpp - Arithmetic with PTX's approximate instructions ---------===//

#include "Arithmetic.h"

#include "mlir/IR/Matchers.h"

#include <numbers>

namespace mlir::sched::expand {

static Expr callOnLanes(StringRef intrinsic, Expr x) {
  return mapLanes(
      x, [&](ArrayRef<Expr> lane) { return callIntrinsic(intrinsic, lane); });
}

namespace {

/// ex2, rsqrt and rcp are within about 2 ulp, and keep denormals unless marked
/// `ftz`. lg2.approx and tanh.approx are too coarse: the error of the first is
/// absolute near 1, and the second has 11 bits.
class NVPTXArithmetic : public Arithmetic {
public:
  Expr exp(Expr x) const override {
    return callOnLanes("llvm.nvvm.ex2.approx", x * std::numbers::log2e);
  }
  /// Keeping denormals takes three more instructions.
  Expr flushingExp(Expr x) const override {
    return callOnLanes("llvm.nvvm.ex2.approx.ftz", x * std::numbers::log2e);
  }
  Expr rsqrt(Expr x) const override {
    return callOnLanes("llvm.nvvm.rsqrt.approx.f", x);
  }
  Expr reciprocal(Expr x) const override {
    if (matchPattern(Value(x), m_Constant()))
      return Arithmetic::reciprocal(x);
    return callOnLanes("llvm.nvvm.rcp.approx.ftz.f", x);
  }
  bool hasSlowDivision() const override { return true; }
  /// No instruction spreads an f64 NaN, and LLVM's expansion takes over 20.
  Expr extremum(Extremum kind, Expr a, Expr b) const override {
    if (!a.getElementType().isF64())
      return Arithmetic::extremum(kind, a, b);
    bool isMaximum = kind == Extremum::Maximum;
    // Only zeros can be equal and differ, and then the sign decides.
    Expr winsTie = (isMaximum ? b : a).bits() < 0;
    // The cases exclude each other. With `or`, each would get its own select.
    Expr wins = (isMaximum ? a > b : a < b) ^ ((a == b) & winsTie) ^ isNaN(a);
    return select(wins, a, b);
  }
};

} // namespace

std::unique_ptr<Arithmetic> createNVPTXArithmetic() {
  return std::make_unique<NVPTXArithmetic>();
}

} // namespace mlir::sched::expand
