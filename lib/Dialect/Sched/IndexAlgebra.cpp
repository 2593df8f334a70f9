//===- IndexAlgebra.cpp - Reasoning about indices and sizes ---------------===//

#include "Dialect/Sched/IndexAlgebra.h"

#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

using Kind = IndexAlgebra::AtomInfo::Kind;
using Term = IndexExpr::Term;

IndexExpr IndexAlgebra::intern(AtomInfo info) {
  auto [entry, isNew] =
      atomIds.try_emplace({info.kind, info.value.getAsOpaquePointer(), info.dim,
                           info.lhs, info.rhs},
                          atoms.size());
  if (isNew)
    atoms.push_back(std::move(info));
  return applyEqualities(IndexExpr::atom(entry->second));
}

IndexExpr IndexAlgebra::makeAtom(Value value, Interval range) {
  if (range.min == range.max)
    return range.min;
  return intern({.kind = Kind::Value, .value = value, .range = range});
}

bool IndexAlgebra::dependsOn(const IndexExpr &expr, Value value) const {
  return llvm::any_of(expr.getTerms(), [&](const Term &term) {
    return llvm::any_of(term.atoms, [&](IndexExpr::Atom atom) {
      const AtomInfo &info = atoms[atom];
      return info.value == value || dependsOn(info.lhs, value) ||
             dependsOn(info.rhs, value);
    });
  });
}

IndexExpr IndexAlgebra::substitute(
    const IndexExpr &expr,
    function_ref<std::optional<IndexExpr>(Value)> replace) {
  IndexExpr result = expr.getConstantTerm();
  for (const Term &term : expr.getTerms()) {
    IndexExpr product = term.coefficient;
    for (IndexExpr::Atom atom : term.atoms) {
      // A copy, since new atoms move the table.
      AtomInfo info = atoms[atom];
      if (info.kind == Kind::Value || info.kind == Kind::Dim) {
        auto value =
            info.kind == Kind::Value ? replace(info.value) : std::nullopt;
        product *= value.value_or(IndexExpr::atom(atom));
        continue;
      }
      IndexExpr lhs = substitute(info.lhs, replace);
      IndexExpr rhs = substitute(info.rhs, replace);
      product *= info.kind == Kind::Min ? min(lhs, rhs) : floorDiv(lhs, rhs);
    }
    result += product;
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Equalities
//===----------------------------------------------------------------------===//

IndexExpr IndexAlgebra::applyEqualities(const IndexExpr &expr) const {
  if (equalities.empty())
    return expr;
  IndexExpr result = expr.getConstantTerm();
  for (const Term &term : expr.getTerms()) {
    IndexExpr product = term.coefficient;
    for (IndexExpr::Atom atom : term.atoms) {
      auto equal = equalities.find(atom);
      product *= equal == equalities.end() ? IndexExpr::atom(atom)
                                           : applyEqualities(equal->second);
    }
    result += product;
  }
  return result;
}

void IndexAlgebra::assumeEqual(const IndexExpr &lhs, const IndexExpr &rhs) {
  IndexExpr left = applyEqualities(lhs), right = applyEqualities(rhs);
  // Of two atoms, the later one gives way.
  if (left.asAtom() < right.asAtom())
    std::swap(left, right);
  std::optional<IndexExpr::Atom> atom = left.asAtom();
  if (!atom || !atoms[*atom].value || dependsOn(right, atoms[*atom].value)) {
    // Two dimensions of one tensor depend on it, yet not on each other.
    if (!atom || !right.asAtom() || left == right ||
        atoms[*right.asAtom()].kind != Kind::Dim)
      return;
  }
  equalities[*atom] = right;
  values.clear();
}

//===----------------------------------------------------------------------===//
// Division and minimum
//===----------------------------------------------------------------------===//

IndexExpr IndexAlgebra::floorDiv(const IndexExpr &dividend,
                                 const IndexExpr &divisor) {
  // Only an empty axis has such a divisor, and then the quotient is unused.
  Interval divisorRange = getRange(divisor);
  if (divisorRange.max <= 0)
    return 0;

  // Whole multiples of the divisor leave the division.
  IndexExpr whole, rest;
  for (const Term &term : dividend.getTerms()) {
    if (std::optional<Term> quotient = divisor.divides(term))
      whole += *quotient;
    else
      rest += term;
  }
  int64_t constant = dividend.getConstantTerm();
  if (std::optional<int64_t> by = divisor.asConstant()) {
    whole += llvm::divideFloorSigned(constant, *by);
    constant = llvm::mod(constant, *by);
  }

  // A part too small to reach the next common multiple cannot change the
  // quotient. Dropping it gives all lanes of a vector one division.
  IndexExpr coarse = rest + constant, fine;
  auto byCoefficient = llvm::to_vector(rest.getTerms());
  llvm::sort(byCoefficient, [](const Term &lhs, const Term &rhs) {
    return std::pair(std::abs(lhs.coefficient), lhs) <
           std::pair(std::abs(rhs.coefficient), rhs);
  });
  for (size_t dropped = 0; dropped <= byCoefficient.size(); ++dropped) {
    if (dropped > 0)
      fine += byCoefficient[dropped - 1];
    int64_t step = std::gcd(getDivisor(rest - fine), getDivisor(divisor));
    int64_t offset = llvm::mod(constant, step);
    Interval range = getRange(fine + offset);
    if (range.min >= 0 && range.max < step)
      coarse = rest - fine + (constant - offset);
  }

  // `a / b / c` is `a / (b * c)`, which can drop more of `a`. Otherwise it
  // stays nested, so that `a / b % c` is still seen to be a remainder.
  if (std::optional<IndexExpr::Atom> atom = coarse.asAtom();
      atom && atoms[*atom].kind == Kind::FloorDiv) {
    AtomInfo inner = atoms[*atom];
    int64_t step = getDivisor(inner.lhs.withoutConstantTerm());
    if (std::gcd(step, getDivisor(inner.rhs * divisor)) >
        std::gcd(step, getDivisor(inner.rhs)))
      return whole + floorDiv(inner.lhs, inner.rhs * divisor);
  }

  Interval range = getRange(coarse);
  int64_t smallest = std::max<int64_t>(divisorRange.min, 1);
  Interval quotient;
  if (range.min > -Interval::kUnbounded)
    quotient.min = llvm::divideFloorSigned(
        range.min, range.min < 0 ? smallest : divisorRange.max);
  if (range.max < Interval::kUnbounded)
    quotient.max = llvm::divideFloorSigned(
        range.max, range.max < 0 ? divisorRange.max : smallest);
  if (quotient.min == quotient.max)
    return whole + quotient.min;
  return whole + intern({.kind = Kind::FloorDiv,
                         .lhs = coarse,
                         .rhs = divisor,
                         .range = quotient});
}

IndexExpr IndexAlgebra::min(const IndexExpr &lhs, const IndexExpr &rhs) {
  Interval difference = getRange(lhs - rhs);
  if (difference.max <= 0)
    return lhs;
  if (difference.min >= 0)
    return rhs;
  Interval left = getRange(lhs), right = getRange(rhs);
  return intern({.kind = Kind::Min,
                 .lhs = std::min(lhs, rhs),
                 .rhs = std::max(lhs, rhs),
                 .range = {std::min(left.min, right.min),
                           std::min(left.max, right.max)}});
}

//===----------------------------------------------------------------------===//
// Ranges and divisibility
//===----------------------------------------------------------------------===//

Interval IndexAlgebra::getRange(const IndexExpr::Monomial &monomial) const {
  Interval range = Interval::exactly(1);
  for (IndexExpr::Atom atom : monomial)
    range = range * atoms[atom].range;
  for (const auto &[product, fact] : facts) {
    if (product == monomial)
      range = range.intersect(fact.range);
    else if (fact.boundsFactors && llvm::includes(product, monomial))
      range = range.intersect({1, fact.range.max});
  }
  if (facts.empty() || monomial.size() < 2 || range.min < 0 ||
      range.fitsInt32())
    return range;

  // There are no more tiles than elements, so a fact about the sizes bounds a
  // product that counts the tiles of one.
  for (size_t place : llvm::reverse(llvm::seq(monomial.size()))) {
    const AtomInfo &info = atoms[monomial[place]];
    std::optional<IndexExpr::Atom> size =
        info.lhs.withoutConstantTerm().asAtom();
    if (info.kind != Kind::FloorDiv || !size || atoms[*size].range.min < 1 ||
        info.lhs.getConstantTerm() >= info.rhs.asConstant().value_or(INT64_MIN))
      continue;
    IndexExpr::Monomial whole = monomial;
    whole[place] = *size;
    llvm::sort(whole);
    return range.intersect({0, getRange(whole).max});
  }
  return range;
}

Interval IndexAlgebra::getRange(const IndexExpr &expr) const {
  Interval range = Interval::exactly(expr.getConstantTerm());
  const Term *latest = nullptr;
  IndexExpr::Atom latestAtom = 0;
  for (const Term &term : expr.getTerms()) {
    range = range + getRange(term.atoms) * Interval::exactly(term.coefficient);
    for (IndexExpr::Atom atom : term.atoms) {
      const AtomInfo &info = atoms[atom];
      if (info.kind == Kind::Value || info.kind == Kind::Dim ||
          (latest && atom <= latestAtom))
        continue;
      IndexExpr unit = IndexExpr::atom(atom);
      if (info.kind == Kind::FloorDiv)
        unit *= info.rhs;
      std::optional<Term> scale = unit.divides(term);
      if (scale && scale->atoms.empty()) {
        latest = &term;
        latestAtom = atom;
      }
    }
  }
  if (!latest || expr.getTerms().size() == 1)
    return range;

  // Bounding each term alone loses that `a - b * (a / b)` is a remainder, and
  // that `min(a, b) - b` is not positive. Substitute the outermost such atom.
  const AtomInfo &info = atoms[latestAtom];
  IndexExpr others = expr - *latest;
  if (info.kind == Kind::FloorDiv) {
    int64_t scale = info.rhs.divides(*latest)->coefficient;
    Interval remainder{0, getRange(info.rhs).max};
    if (remainder.max < Interval::kUnbounded)
      --remainder.max;
    return range.intersect(getRange(others + info.lhs * scale) +
                           remainder * Interval::exactly(-scale));
  }
  Interval left = getRange(others + info.lhs * latest->coefficient);
  Interval right = getRange(others + info.rhs * latest->coefficient);
  if (latest->coefficient > 0)
    return range.intersect(
        {std::min(left.min, right.min), std::min(left.max, right.max)});
  return range.intersect(
      {std::max(left.min, right.min), std::max(left.max, right.max)});
}

int64_t IndexAlgebra::getDivisor(const IndexExpr &expr) const {
  // A magnitude past the largest int64_t has wrapped, so little divides it.
  auto getMagnitude = [](int64_t number, int64_t scale) -> int64_t {
    uint64_t product =
        llvm::SaturatingMultiply<uint64_t>(llvm::AbsoluteValue(number), scale);
    return product > INT64_MAX ? 1 : static_cast<int64_t>(product);
  };
  int64_t divisor = getMagnitude(expr.getConstantTerm(), 1);
  for (const Term &term : expr.getTerms()) {
    int64_t known = 1;
    for (const auto &[monomial, fact] : facts)
      if (llvm::includes(term.atoms, monomial))
        known = std::lcm(known, fact.divisor);
    for (IndexExpr::Atom atom : term.atoms)
      if (const AtomInfo &info = atoms[atom]; info.kind == Kind::Min)
        known = std::lcm(known,
                         std::gcd(getDivisor(info.lhs), getDivisor(info.rhs)));
    divisor = std::gcd(divisor, getMagnitude(term.coefficient, known));
  }
  return divisor;
}

IndexExpr IndexAlgebra::simplifyNonNegative(IndexExpr expr) const {
  while (true) {
    Interval range = getRange(expr);
    if (range.min >= 0)
      return 0;
    if (range.max < 0)
      return -1;
    // `r - a / b >= 0` is `a < (r + 1) * b`, and `r + a / b >= 0` is
    // `a >= -r * b`. That spares a division, and makes the bound of a fused
    // axis one comparison for all lanes.
    const Term *quotient = nullptr;
    for (const Term &term : expr.getTerms()) {
      const AtomInfo &info = atoms[term.atoms[0]];
      if (term.atoms.size() == 1 && std::abs(term.coefficient) == 1 &&
          info.kind == Kind::FloorDiv)
        quotient = &term;
    }
    if (!quotient)
      break;
    // Only when no other division would grow by the multiplication.
    IndexExpr rest = expr - *quotient;
    IndexExpr::Atom divided = quotient->atoms[0];
    if (llvm::any_of(rest.getTerms(), [&](const Term &term) {
          return term.atoms.back() >= divided;
        }))
      break;
    const AtomInfo &info = atoms[divided];
    expr = quotient->coefficient < 0 ? (rest + 1) * info.rhs - 1 - info.lhs
                                     : rest * info.rhs + info.lhs;
  }
  int64_t step = getDivisor(expr.withoutConstantTerm());
  return expr - llvm::mod(expr.getConstantTerm(), step);
}
