//===- Arithmetic.h - What a target does its own way ------------*- C++ -*-===//

#ifndef SCHED_CONVERSION_EXPANDMATH_ARITHMETIC_H
#define SCHED_CONVERSION_EXPANDMATH_ARITHMETIC_H

#include "Expr.h"

namespace mlir::sched::expand {

enum class Extremum : uint8_t { Minimum, Maximum };

/// The operations that kernels spend their time in. This class has portable
/// forms of them; a target overrides those for which it has instructions.
///
/// All but `extremum` take f32 and keep to the bounds of docs/Numerics.md. Each
/// gives the same bits at every vector length, so that equal inputs stay tied.
class Arithmetic {
public:
  virtual ~Arithmetic() = default;

  virtual Expr exp(Expr x) const;
  /// The same, but a denormal result may be zero.
  virtual Expr flushingExp(Expr x) const { return exp(x); }
  virtual Expr rsqrt(Expr x) const;
  /// Takes zero, infinity, NaN, or a normal number with a normal reciprocal.
  virtual Expr reciprocal(Expr x) const;
  /// Whether `divide` beats a division even when the divisor keeps changing.
  virtual bool hasSlowDivision() const { return false; }
  /// Builds arith.minimumf or arith.maximumf.
  virtual Expr extremum(Extremum kind, Expr a, Expr b) const;
  /// Approximates `op`, which is none of the functions here, or declines.
  virtual std::optional<Expr> approximateOther(Operation *op, Expr x) const {
    return std::nullopt;
  }

  Expr log(Expr x) const;
  Expr tanh(Expr x) const;
  Expr erf(Expr x) const;
  /// Multiplies by a reciprocal. The divisor may be a scalar.
  Expr divide(Expr dividend, Expr divisor) const;
};

std::unique_ptr<Arithmetic> createX86Arithmetic();
/// Needs AVX-512 DQ and VL.
std::unique_ptr<Arithmetic> createAVX512Arithmetic();
std::unique_ptr<Arithmetic> createNVPTXArithmetic();

} // namespace mlir::sched::expand

#endif // SCHED_CONVERSION_EXPANDMATH_ARITHMETIC_H
