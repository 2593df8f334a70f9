//===- IndexExpr.h - Polynomials over indices and sizes ---------*- C++ -*-===//

#ifndef SCHED_DIALECT_SCHED_INDEXEXPR_H
#define SCHED_DIALECT_SCHED_INDEXEXPR_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mlir::sched {

/// A polynomial with integer coefficients over the atoms of an `IndexAlgebra`,
/// in a canonical form, so that equal polynomials compare equal. Unlike an
/// affine expression it can multiply an index by a dynamic stride and still
/// cancel: `(i / n) * n + i % n` is `i`.
class IndexExpr {
public:
  using Atom = unsigned;
  /// A product of atoms, sorted.
  using Monomial = SmallVector<Atom, 3>;
  struct Term {
    Monomial atoms;
    int64_t coefficient;

    bool operator==(const Term &) const = default;
    bool operator<(const Term &other) const {
      return std::tie(atoms, coefficient) <
             std::tie(other.atoms, other.coefficient);
    }
  };

  IndexExpr(int64_t constant = 0) : constant(constant) {}
  IndexExpr(const Term &term);
  static IndexExpr atom(Atom atom) { return Term{{atom}, 1}; }

  /// The terms other than the constant, sorted by their atoms.
  ArrayRef<Term> getTerms() const { return terms; }
  int64_t getConstantTerm() const { return constant; }
  IndexExpr withoutConstantTerm() const { return *this - constant; }
  std::optional<int64_t> asConstant() const {
    return terms.empty() ? std::optional(constant) : std::nullopt;
  }
  std::optional<Atom> asAtom() const;

  /// `term / *this`, if this is a single term or constant that divides it.
  std::optional<Term> divides(const Term &term) const;

  friend IndexExpr operator+(const IndexExpr &lhs, const IndexExpr &rhs);
  friend IndexExpr operator*(const IndexExpr &lhs, const IndexExpr &rhs);
  friend IndexExpr operator-(const IndexExpr &lhs, const IndexExpr &rhs) {
    return lhs + rhs * -1;
  }
  IndexExpr &operator+=(const IndexExpr &rhs) { return *this = *this + rhs; }
  IndexExpr &operator*=(const IndexExpr &rhs) { return *this = *this * rhs; }

  bool operator==(const IndexExpr &) const = default;
  /// An arbitrary total order, for maps.
  bool operator<(const IndexExpr &other) const {
    return std::tie(terms, constant) < std::tie(other.terms, other.constant);
  }

private:
  void add(const Term &term);

  SmallVector<Term, 2> terms;
  int64_t constant = 0;
};

/// Inclusive bounds on a value. Arithmetic saturates at `kUnbounded`.
struct Interval {
  static constexpr int64_t kUnbounded = int64_t{1} << 62;

  int64_t min = -kUnbounded;
  int64_t max = kUnbounded;

  static Interval exactly(int64_t value);
  Interval operator+(Interval other) const;
  Interval operator*(Interval other) const;
  Interval intersect(Interval other) const {
    return {std::max(min, other.min), std::min(max, other.max)};
  }
  bool fitsInt32() const { return min >= INT32_MIN && max <= INT32_MAX; }
};

} // namespace mlir::sched

#endif // SCHED_DIALECT_SCHED_INDEXEXPR_H
