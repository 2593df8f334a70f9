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
  Expr rsqrt(Expr x) const override {
    return callOnLanes("llvm.nvvm.rsqrt.approx.f", x);
  }
  Expr reciprocal(Expr x) const override {
    if (matchPattern(Value(x), m_Constant()))
      return Arithmetic::reciprocal(x);
    return callOnLanes("llvm.nvvm.rcp.approx.ftz.f", x);
  }
  bool hasSlowDivision() const override { return true; }
};

} // namespace

std::unique_ptr<Arithmetic> createNVPTXArithmetic() {
  return std::make_unique<NVPTXArithmetic>();
}

} // namespace mlir::sched::expand
