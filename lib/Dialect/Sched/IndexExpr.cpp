//===- IndexExpr.cpp - Polynomials over indices and sizes -----------------===//

#include "Dialect/Sched/IndexExpr.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::sched;

// Coefficients wrap, as the index arithmetic that they stand for does.
static int64_t wrappingAdd(int64_t lhs, int64_t rhs) {
  return static_cast<int64_t>(static_cast<uint64_t>(lhs) + rhs);
}
static int64_t wrappingMul(int64_t lhs, int64_t rhs) {
  return static_cast<int64_t>(static_cast<uint64_t>(lhs) * rhs);
}

IndexExpr::IndexExpr(const Term &term) { add(term); }

void IndexExpr::add(const Term &term) {
  if (term.coefficient == 0)
    return;
  if (term.atoms.empty()) {
    constant = wrappingAdd(constant, term.coefficient);
    return;
  }
  Term *place = llvm::partition_point(
      terms, [&](const Term &other) { return other.atoms < term.atoms; });
  if (place == terms.end() || place->atoms != term.atoms) {
    terms.insert(place, term);
    return;
  }
  place->coefficient = wrappingAdd(place->coefficient, term.coefficient);
  if (place->coefficient == 0)
    terms.erase(place);
}

std::optional<IndexExpr::Atom> IndexExpr::asAtom() const {
  if (constant == 0 && terms.size() == 1 && terms[0].coefficient == 1 &&
      terms[0].atoms.size() == 1)
    return terms[0].atoms[0];
  return std::nullopt;
}

std::optional<IndexExpr::Term> IndexExpr::divides(const Term &term) const {
  if (terms.size() + (constant != 0) != 1)
    return std::nullopt;
  Term divisor = terms.empty() ? Term{{}, constant} : terms[0];
  if (divisor.coefficient < 0 || term.coefficient % divisor.coefficient != 0 ||
      !llvm::includes(term.atoms, divisor.atoms))
    return std::nullopt;
  Term quotient{{}, term.coefficient / divisor.coefficient};
  std::ranges::set_difference(term.atoms, divisor.atoms,
                              std::back_inserter(quotient.atoms));
  return quotient;
}

namespace mlir::sched {

IndexExpr operator+(const IndexExpr &lhs, const IndexExpr &rhs) {
  IndexExpr sum = lhs;
  for (const IndexExpr::Term &term : rhs.terms)
    sum.add(term);
  sum.constant = wrappingAdd(sum.constant, rhs.constant);
  return sum;
}

IndexExpr operator*(const IndexExpr &lhs, const IndexExpr &rhs) {
  IndexExpr product = wrappingMul(lhs.constant, rhs.constant);
  for (const IndexExpr::Term &right : rhs.terms)
    product.add({right.atoms, wrappingMul(right.coefficient, lhs.constant)});
  for (const IndexExpr::Term &left : lhs.terms) {
    product.add({left.atoms, wrappingMul(left.coefficient, rhs.constant)});
    for (const IndexExpr::Term &right : rhs.terms) {
      IndexExpr::Term term{{},
                           wrappingMul(left.coefficient, right.coefficient)};
      std::ranges::merge(left.atoms, right.atoms,
                         std::back_inserter(term.atoms));
      product.add(term);
    }
  }
  return product;
}

} // namespace mlir::sched

static int64_t saturate(int64_t value) {
  return std::clamp(value, -Interval::kUnbounded, Interval::kUnbounded);
}

static bool isUnbounded(int64_t bound) {
  return std::abs(bound) == Interval::kUnbounded;
}

static int64_t multiplyBounds(int64_t lhs, int64_t rhs) {
  int64_t product = 0;
  if (llvm::MulOverflow(lhs, rhs, product))
    return (lhs < 0) == (rhs < 0) ? Interval::kUnbounded
                                  : -Interval::kUnbounded;
  return saturate(product);
}

Interval Interval::exactly(int64_t value) {
  int64_t bound = saturate(value);
  return isUnbounded(bound) ? Interval() : Interval{bound, bound};
}

Interval Interval::operator+(Interval other) const {
  Interval sum;
  if (!isUnbounded(min) && !isUnbounded(other.min))
    sum.min = saturate(min + other.min);
  if (!isUnbounded(max) && !isUnbounded(other.max))
    sum.max = saturate(max + other.max);
  return sum;
}

Interval Interval::operator*(Interval other) const {
  auto [low, high] = std::minmax(
      {multiplyBounds(min, other.min), multiplyBounds(min, other.max),
       multiplyBounds(max, other.min), multiplyBounds(max, other.max)});
  return {low, high};
}
