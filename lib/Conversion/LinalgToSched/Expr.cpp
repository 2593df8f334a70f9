//===- Expr.cpp - The element of a tensor as an expression ----------------===//

#include "Expr.h"

#include "Plan.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

using Kind = Node::Kind;

//===----------------------------------------------------------------------===//
// Nodes
//===----------------------------------------------------------------------===//

bool Node::operator<(const Node &other) const {
  auto getKey = [](const Node &node) {
    return std::make_tuple(
        node.kind, std::cref(node.operands), node.type.getAsOpaquePointer(),
        node.name ? node.name->getAsOpaquePointer() : nullptr,
        node.attributes.getAsOpaquePointer(), node.value.getAsOpaquePointer(),
        node.stage, node.number, node.depth, std::cref(node.index));
  };
  return getKey(*this) < getKey(other);
}

TypedAttr Node::getConstant() const {
  return is<arith::ConstantOp>() ? attributes.getAs<TypedAttr>("value")
                                 : TypedAttr();
}

bool Node::isConditional(unsigned operand) const {
  return (kind == Kind::Guard && operand == 1) ||
         (kind == Kind::If && operand > 0) ||
         (kind == Kind::Loop && operand >= getNumStates());
}

Exprs importer::collect(ArrayRef<Expr> roots, bool onlyUnconditional) {
  SetVector<Expr, Exprs> found(roots.begin(), roots.end());
  for (size_t next = 0; next < found.size(); ++next) {
    Expr node = found[next];
    for (auto [position, operand] : llvm::enumerate(node->operands))
      if (!onlyUnconditional || !node->isConditional(position))
        found.insert(operand);
  }
  Exprs sorted = found.takeVector();
  llvm::sort(sorted, [](Expr lhs, Expr rhs) { return lhs->id < rhs->id; });
  return sorted;
}

void ExprBuilder::analyze(Node &node) {
  node.id = nodes.size();
  node.variables.clear();
  node.arguments.clear();
  node.isSpeculatable =
      node.kind != Kind::Loop &&
      (!node.origin || mlir::isSpeculatable(node.origin)) &&
      llvm::all_of(node.operands, [](Expr x) { return x->isSpeculatable; });
  for (Expr operand : node.operands) {
    llvm::append_range(node.variables, operand->variables);
    llvm::append_range(node.arguments, operand->arguments);
  }

  bool mayDivideByZero = false;
  if (node.kind == Kind::Index) {
    walk(node.index, [&](Atom atom) {
      if (isVariable(atom))
        node.variables.push_back(atom);
      mayDivideByZero |= getAtom(atom).kind == AtomInfo::Kind::FloorDiv &&
                         !getAtom(atom).rhs.asConstant();
    });
  } else if (node.kind == Kind::Argument) {
    node.arguments = {node.number};
  } else if (node.kind == Kind::Loop) {
    node.arguments.clear();
    llvm::erase_if(node.variables, [&](Atom variable) {
      return llvm::any_of(
          ArrayRef(node.operands).take_back(2 * node.depth),
          [&](Expr x) { return x->index.asAtom() == variable; });
    });
  } else if (node.kind == Kind::Read) {
    for (auto [dim, operand] : llvm::enumerate(node.operands))
      node.isSpeculatable &= isInBounds(
          operand->index, node.stage ? rebuild(node.stage->getSize(dim))
                                     : getDim(node.value, dim));
  }
  for (NumberSet *set : {&node.variables, &node.arguments}) {
    llvm::sort(*set);
    set->erase(llvm::unique(*set), set->end());
  }

  bool isArithmetic =
      node.kind == Kind::Host || node.kind == Kind::Index ||
      (node.name && node.name->getDialectNamespace() == "arith");
  node.isHost = isArithmetic && node.isSpeculatable && node.variables.empty() &&
                llvm::all_of(node.operands, [](Expr x) { return x->isHost; });
  // The host makes its divisors positive.
  node.isSpeculatable &= node.isHost || !mayDivideByZero;
}

Expr ExprBuilder::intern(Node node) {
  auto known = nodes.find(node);
  if (known != nodes.end())
    return &*known;
  analyze(node);
  return &*nodes.insert(std::move(node)).first;
}

Expr ExprBuilder::build(Node node) {
  if (llvm::any_of(node.operands,
                   [](Expr x) { return x->kind == Kind::Unrounded; }))
    return buildUnrounded(std::move(node));
  if (node.kind == Kind::Guard)
    return simplifyGuard(std::move(node));
  ArrayRef<Expr> operands = node.operands;
  if (node.kind == Kind::If && operands[1]->isSpeculatable &&
      operands[2]->isSpeculatable)
    return select(operands[0], operands[1], operands[2]);
  return intern(std::move(node));
}

Expr ExprBuilder::simplifyGuard(Node node) {
  Exprs kept = {node.operands[0], node.operands[1]};
  for (size_t pair = 2; pair < node.operands.size(); pair += 2) {
    Expr position = node.operands[pair], bound = node.operands[pair + 1];
    if (bound->index == 0 || isNonNegative(-1 - position->index) ||
        isNonNegative(position->index - bound->index))
      return kept[0];
    if (!isInBounds(position->index, bound->index))
      kept.append({position, bound});
  }
  if (kept.size() == 2)
    return kept[1];
  node.operands = std::move(kept);
  return intern(std::move(node));
}

//===----------------------------------------------------------------------===//
// Builders
//===----------------------------------------------------------------------===//

Expr ExprBuilder::host(Value value) {
  return intern({.kind = Kind::Host, .type = value.getType(), .value = value});
}

Expr ExprBuilder::index(const IndexExpr &index) {
  Node node{
      .kind = Kind::Index, .type = IndexType::get(context), .index = index};
  walk(index, [&](Atom atom) {
    if (Expr x = getUnknown(atom); x && !llvm::is_contained(node.operands, x))
      node.operands.push_back(x);
  });
  return intern(std::move(node));
}

Expr ExprBuilder::argument(unsigned number, Type type) {
  return intern({.kind = Kind::Argument, .type = type, .number = number});
}

Expr ExprBuilder::constant(TypedAttr value) {
  return create(arith::ConstantOp::getOperationName(), value.getType(), {},
                NamedAttribute("value", value));
}

Expr ExprBuilder::zero(Type type) {
  return constant(Builder(context).getZeroAttr(type));
}

Expr ExprBuilder::apply(Operation *op, ArrayRef<Expr> operands,
                        unsigned number) {
  return build({.kind = Kind::Op,
                .type = getElementTypeOrSelf(op->getResult(number)),
                .operands = Exprs(operands),
                .name = op->getName(),
                .attributes = op->getAttrDictionary(),
                .number = number,
                .origin = op});
}

Expr ExprBuilder::create(StringRef name, Type type, ArrayRef<Expr> operands,
                         ArrayRef<NamedAttribute> attributes) {
  return build({.kind = Kind::Op,
                .type = type,
                .operands = Exprs(operands),
                .name = OperationName(name, context),
                .attributes = DictionaryAttr::get(context, attributes)});
}

Expr ExprBuilder::compare(arith::CmpIPredicate predicate, Expr lhs, Expr rhs) {
  return create(arith::CmpIOp::getOperationName(), IntegerType::get(context, 1),
                {lhs, rhs},
                NamedAttribute("predicate", arith::CmpIPredicateAttr::get(
                                                context, predicate)));
}

Expr ExprBuilder::compare(arith::CmpFPredicate predicate, Expr lhs, Expr rhs) {
  return create(arith::CmpFOp::getOperationName(), IntegerType::get(context, 1),
                {lhs, rhs},
                NamedAttribute("predicate", arith::CmpFPredicateAttr::get(
                                                context, predicate)));
}

Expr ExprBuilder::select(Expr condition, Expr ifTrue, Expr ifFalse) {
  return create(arith::SelectOp::getOperationName(), ifTrue->type,
                {condition, ifTrue, ifFalse});
}

Expr ExprBuilder::branch(Expr condition, Expr ifTrue, Expr ifFalse) {
  return build({.kind = Kind::If,
                .type = ifTrue->type,
                .operands = {condition, ifTrue, ifFalse}});
}

Expr ExprBuilder::read(Value tensor, ArrayRef<IndexExpr> indices) {
  Node node{.kind = Kind::Read,
            .type = getElementTypeOrSelf(tensor),
            .value = tensor};
  for (const IndexExpr &position : indices)
    node.operands.push_back(index(position));
  return intern(std::move(node));
}

Expr ExprBuilder::read(Stage *stage, unsigned result,
                       ArrayRef<IndexExpr> indices) {
  Node node{.kind = Kind::Read,
            .type = stage->getElementTypes()[result],
            .stage = stage,
            .number = result};
  for (const IndexExpr &position : indices)
    node.operands.push_back(index(position));
  return intern(std::move(node));
}

Expr ExprBuilder::guard(ArrayRef<IndexExpr> indices, ArrayRef<IndexExpr> bounds,
                        Expr inside, Expr outside) {
  Node node{
      .kind = Kind::Guard, .type = inside->type, .operands = {outside, inside}};
  for (auto [position, bound] : llvm::zip_equal(indices, bounds))
    node.operands.append({index(position), index(bound)});
  return build(std::move(node));
}

Expr ExprBuilder::loop(ArrayRef<IndexExpr> variables,
                       ArrayRef<IndexExpr> extents, ArrayRef<Expr> first,
                       ArrayRef<Expr> next, unsigned number) {
  // Its own variables, which a substitution of the others cannot capture.
  Indices own = llvm::map_to_vector(
      extents, [&](const IndexExpr &extent) { return makeVariable(extent); });
  Substitution renaming(variables, own);
  Node node{.kind = Kind::Loop,
            .type = first[number]->type,
            .operands = Exprs(first),
            .number = number,
            .depth = static_cast<unsigned>(own.size())};
  for (Expr state : next)
    node.operands.push_back(substitute(state, renaming));
  for (auto [variable, extent] : llvm::zip_equal(own, extents))
    node.operands.append({index(variable), index(extent)});
  return intern(std::move(node));
}

//===----------------------------------------------------------------------===//
// Unrounded values
//===----------------------------------------------------------------------===//

Expr ExprBuilder::unrounded(Expr wide, Type narrow) {
  return intern({.kind = Kind::Unrounded, .type = narrow, .operands = {wide}});
}

Expr ExprBuilder::widen(Expr x) {
  if (x->kind == Kind::Unrounded)
    return x->operands[0];
  if (!isNarrowFloat(x->type))
    return x;
  if (auto number = dyn_cast_if_present<FloatAttr>(x->getConstant()))
    return constant(
        Builder(context).getF32FloatAttr(number.getValue().convertToFloat()));
  return create(arith::ExtFOp::getOperationName(), Float32Type::get(context),
                x);
}

Expr ExprBuilder::round(Expr x) {
  if (x->kind != Kind::Unrounded)
    return x;
  return create(arith::TruncFOp::getOperationName(), x->type, x->operands);
}

/// Whether `x` only picks among its operands, or is a step of a sum or product.
static bool passesOnUnrounded(Expr x) {
  return x->is<arith::SelectOp, arith::MaximumFOp, arith::MinimumFOp,
               arith::MaxNumFOp, arith::MinNumFOp, arith::NegFOp,
               math::AbsFOp>() ||
         (x->is<arith::AddFOp, arith::MulFOp>() && !x->arguments.empty());
}

Expr ExprBuilder::buildUnrounded(Node node) {
  if (node.is<arith::ExtFOp>() && node.type.isF32())
    return widen(node.operands[0]);
  bool needsRounding = node.is<arith::BitcastOp>() ||
                       (node.origin && node.origin->getNumResults() > 1);
  for (Expr &operand : node.operands)
    operand = needsRounding ? round(operand) : widen(operand);
  Type type = node.type;
  if (needsRounding || !isNarrowFloat(type))
    return build(std::move(node));
  node.type = Float32Type::get(context);
  bool onlyPicks = node.kind != Kind::Op;
  Expr wide = build(std::move(node));
  return onlyPicks || passesOnUnrounded(wide) ? unrounded(wide, type)
                                              : round(unrounded(wide, type));
}

//===----------------------------------------------------------------------===//
// Indices
//===----------------------------------------------------------------------===//

/// Past this, an index stays unknown: products of sums grow exponentially.
static constexpr size_t kMaxAtoms = 64;

/// Front ends compute indices in i64 as often as in index.
static bool isWide(Expr x) {
  return x->type.isIndex() || x->type.isInteger(64);
}

std::optional<IndexExpr> ExprBuilder::resolveSelect(Expr x) {
  using arith::CmpIPredicate;
  Expr condition = x->operands[0];
  if (!isWide(x) || !condition->is<arith::CmpIOp>() ||
      !isWide(condition->operands[0]))
    return std::nullopt;
  IndexExpr lhs = toIndex(condition->operands[0]);
  IndexExpr rhs = toIndex(condition->operands[1]);
  IndexExpr ifTrue = toIndex(x->operands[1]);
  IndexExpr ifFalse = toIndex(x->operands[2]);

  auto predicate = condition->getPredicate<CmpIPredicate>();
  if (predicate >= CmpIPredicate::ult &&
      !(isNonNegative(lhs) && isNonNegative(rhs)))
    return std::nullopt;
  // `n == 1 ? 0 : i` broadcasts, and is `i` if that is below `n` anyway.
  if (predicate == CmpIPredicate::eq &&
      isInBounds(ifFalse - ifTrue, lhs - rhs + 1))
    return ifFalse;

  // The outcomes of the comparison for each order that the sides may be in.
  SmallVector<bool, 3> outcomes;
  auto addUnless = [&](bool isImpossible, uint64_t left, uint64_t right) {
    if (!isImpossible)
      outcomes.push_back(
          arith::applyCmpPredicate(predicate, APInt(8, left), APInt(8, right)));
  };
  addUnless(isNonNegative(lhs - rhs), 0, 1);
  addUnless(isNonNegative(rhs - lhs), 1, 0);
  addUnless(isNonNegative(lhs - rhs - 1) || isNonNegative(rhs - lhs - 1), 0, 0);
  if (outcomes.empty() || !llvm::all_equal(outcomes))
    return std::nullopt;
  return outcomes[0] ? ifTrue : ifFalse;
}

std::optional<IndexExpr> ExprBuilder::computeIndex(Expr x) {
  if (x->kind == Kind::Host)
    return get(x->value);
  if (TypedAttr value = x->getConstant())
    return cast<IntegerAttr>(value).getInt();
  if (x->is<arith::SelectOp>())
    return resolveSelect(x);
  if (x->is<arith::IndexCastOp>() && isWide(x) && isWide(x->operands[0]))
    return toIndex(x->operands[0]);
  if (!x->origin || !llvm::all_of(x->operands, isWide))
    return std::nullopt;
  std::optional<IndexExpr> result = evaluate(
      x->origin,
      llvm::map_to_vector(x->operands, [&](Expr y) { return toIndex(y); }));
  size_t size = 0;
  if (result)
    walk(*result, [&](Atom) { ++size; });
  return size <= kMaxAtoms ? result : std::nullopt;
}

IndexExpr ExprBuilder::toIndex(Expr x) {
  if (x->kind == Kind::Index)
    return x->index;
  if (auto known = polynomials.find(x); known != polynomials.end())
    return known->second;
  std::optional<IndexExpr> result = computeIndex(x);
  if (!result) {
    Atom atom = makeUnknown();
    unknowns[atom] = x;
    result = IndexExpr::atom(atom);
  }
  return polynomials[x] = *result;
}

//===----------------------------------------------------------------------===//
// Whole expressions
//===----------------------------------------------------------------------===//

Substitution::Substitution(ArrayRef<IndexExpr> from, ArrayRef<IndexExpr> to) {
  for (auto [variable, value] : llvm::zip_equal(from, to))
    if (std::optional<Atom> atom = variable.asAtom())
      variables[*atom] = value;
}

Expr ExprBuilder::substitute(Expr x, Substitution &substitution) {
  if (Expr known = substitution.exprs.lookup(x))
    return known;
  Expr result = nullptr;
  if (x->kind == Kind::Index) {
    result =
        index(rebuild(x->index, [&](Atom atom) -> std::optional<IndexExpr> {
          if (Expr unknown = getUnknown(atom))
            return toIndex(substitute(unknown, substitution));
          auto value = substitution.variables.find(atom);
          if (value == substitution.variables.end())
            return std::nullopt;
          return value->second;
        }));
  } else {
    Exprs operands;
    for (Expr operand : x->operands)
      operands.push_back(substitute(operand, substitution));
    result = operands == x->operands ? x : withOperands(x, operands);
  }
  return substitution.exprs[x] = result;
}

Expr ExprBuilder::withOperands(Expr x, ArrayRef<Expr> operands) {
  Node node = *x;
  node.operands.assign(operands);
  return build(std::move(node));
}

/// Takes the size of `x` from `budget`. What is computed under a condition is
/// not available outside it, so it counts again there.
static void spend(const IndexSpace &space, Expr x, SetVector<Expr> &available,
                  int64_t &budget) {
  if (budget < 0 || !available.insert(x))
    return;
  // Each stage that inlines a read of another must be scheduled around it.
  constexpr int64_t kStageReadOps = 16;
  budget -= x->stage ? kStageReadOps : 1;
  space.walk(x->index, [&](Atom) { --budget; });
  for (auto [position, operand] : llvm::enumerate(x->operands)) {
    size_t outside = available.size();
    spend(space, operand, available, budget);
    while (x->isConditional(position) && available.size() > outside)
      available.pop_back();
  }
}

bool ExprBuilder::isLargerThan(ArrayRef<Expr> roots, int64_t limit) const {
  SetVector<Expr> available;
  for (Expr x : roots)
    spend(*this, x, available, limit);
  return limit < 0;
}
