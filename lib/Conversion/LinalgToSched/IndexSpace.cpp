//===- IndexSpace.cpp - Polynomials over loop variables -------------------===//

#include "IndexSpace.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

using AtomKind = IndexAlgebra::AtomInfo::Kind;

static Value addSymbol(Block &symbols, MLIRContext *context) {
  return symbols.addArgument(IndexType::get(context), UnknownLoc::get(context));
}

IndexExpr IndexSpace::makeVariable(const IndexExpr &extent) {
  // With one value it would be a constant, and an empty axis would vanish.
  int64_t last = std::max<int64_t>(getRange(extent).max - 1, 1);
  IndexExpr variable = makeAtom(addSymbol(symbols, context), {0, last});
  extents[*variable.asAtom()] = extent;
  return variable;
}

Atom IndexSpace::makeUnknown() {
  return *makeAtom(addSymbol(symbols, context)).asAtom();
}

IndexExpr IndexSpace::getVariable(unsigned position, const IndexExpr &extent) {
  auto [entry, isNew] = variables.try_emplace({position, extent});
  if (isNew)
    entry->second = makeVariable(extent);
  return entry->second;
}

Indices IndexSpace::getVariables(ArrayRef<IndexExpr> shape) {
  Indices indices;
  for (auto [position, size] : llvm::enumerate(shape))
    indices.push_back(size == 1 ? 0 : getVariable(position, size));
  return indices;
}

void IndexSpace::walk(const IndexExpr &expr,
                      function_ref<void(Atom)> visit) const {
  for (const IndexExpr::Term &term : expr.getTerms()) {
    for (Atom atom : term.atoms) {
      visit(atom);
      walk(getAtom(atom).lhs, visit);
      walk(getAtom(atom).rhs, visit);
    }
  }
}

IndexExpr
IndexSpace::rebuild(const IndexExpr &expr,
                    function_ref<std::optional<IndexExpr>(Atom)> replace) {
  auto rebuildAtom = [&](Atom atom) -> IndexExpr {
    if (std::optional<IndexExpr> other = replace ? replace(atom) : std::nullopt)
      return *other;
    // A copy, since new atoms move the old ones.
    AtomInfo info = getAtom(atom);
    if (info.kind == AtomKind::Value)
      return makeAtom(info.value);
    if (info.kind == AtomKind::Dim)
      return getDim(info.value, info.dim);
    IndexExpr lhs = rebuild(info.lhs, replace);
    IndexExpr rhs = rebuild(info.rhs, replace);
    return info.kind == AtomKind::Min ? min(lhs, rhs) : divide(lhs, rhs);
  };
  IndexExpr sum = expr.getConstantTerm();
  for (const IndexExpr::Term &term : expr.getTerms()) {
    IndexExpr product = term.coefficient;
    for (Atom atom : term.atoms)
      product *= rebuildAtom(atom);
    sum += product;
  }
  return sum;
}

/// The terms of `dividend` that `divisor` divides, divided by it.
static IndexExpr getWholePart(const IndexExpr &dividend,
                              const IndexExpr &divisor) {
  IndexExpr whole;
  if (auto quotient = divisor.divides({{}, dividend.getConstantTerm()}))
    whole += *quotient;
  for (const IndexExpr::Term &term : dividend.getTerms())
    if (auto quotient = divisor.divides(term))
      whole += *quotient;
  return whole;
}

std::optional<IndexExpr> IndexSpace::divideExactly(const IndexExpr &dividend,
                                                   const IndexExpr &divisor) {
  IndexExpr whole = getWholePart(dividend, divisor);
  return whole * divisor == dividend ? std::optional(whole) : std::nullopt;
}

IndexExpr IndexSpace::divide(const IndexExpr &dividend,
                             const IndexExpr &divisor) {
  // Constant ranges cannot show that `(h * W + w) / W` is `h`. Nor that
  // `(h * W + w) / (3 * W)` is `h / 3`, so each stride is tried in turn.
  Indices factors = {divisor};
  for (IndexExpr::Term stride : dividend.getTerms()) {
    llvm::erase_if(stride.atoms, [&](Atom atom) { return isVariable(atom); });
    if (stride.coefficient > 0 && IndexExpr(stride) != 1)
      factors.push_back(stride);
  }
  for (const IndexExpr &factor : factors) {
    std::optional<IndexExpr> rest =
        factor == divisor ? 1 : divideExactly(divisor, factor);
    IndexExpr whole = getWholePart(dividend, factor);
    if (rest && *rest != 0 && isInBounds(dividend - whole * factor, factor))
      return *rest == 1 ? whole : divide(whole, *rest);
  }
  return floorDiv(dividend, divisor);
}

IndexExpr IndexSpace::getProduct(ArrayRef<IndexExpr> shape) {
  IndexExpr product = 1;
  for (const IndexExpr &size : shape)
    product *= size;
  return product;
}

IndexExpr IndexSpace::linearize(ArrayRef<IndexExpr> indices,
                                ArrayRef<IndexExpr> shape) {
  IndexExpr offset;
  for (auto [index, size] : llvm::zip_equal(indices, shape))
    offset = offset * size + index;
  return offset;
}

Indices IndexSpace::delinearize(IndexExpr offset, ArrayRef<IndexExpr> shape) {
  Indices indices(shape.size());
  for (size_t dim : llvm::reverse(llvm::seq(shape.size()))) {
    if (shape[dim] == 1)
      continue;
    bool isOutermost = getProduct(shape.take_front(dim)) == 1;
    IndexExpr outer = isOutermost ? 0 : divide(offset, shape[dim]);
    indices[dim] = offset - outer * shape[dim];
    offset = outer;
  }
  return indices;
}

IndexExpr IndexSpace::getMinimum(IndexExpr expr) {
  SmallVector<Atom> loops;
  walk(expr, [&](Atom atom) {
    if (isVariable(atom) && !llvm::is_contained(loops, atom))
      loops.push_back(atom);
  });
  for (Atom loop : loops) {
    IndexExpr variable = IndexExpr::atom(loop), slope;
    for (const IndexExpr::Term &term : expr.getTerms())
      if (std::optional<IndexExpr::Term> quotient = variable.divides(term))
        slope += *quotient;
    IndexExpr rest = expr - slope * variable;
    Value symbol = getAtom(loop).value;
    if (dependsOn(slope, symbol) || dependsOn(rest, symbol))
      continue;
    Interval range = getRange(slope);
    if (range.min >= 0)
      expr = rest;
    else if (range.max <= 0)
      expr = rest + slope * (rebuild(extents.at(loop)) - 1);
  }
  return expr;
}

bool IndexSpace::isNonNegative(const IndexExpr &expr) {
  IndexExpr least = getMinimum(expr);
  return getRange(least).min >= 0 ||
         llvm::any_of(nonNegative, [&](const IndexExpr &fact) {
           return getRange(least - fact).min >= 0;
         });
}
