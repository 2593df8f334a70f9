//===- Selections.cpp - Maxima by comparison, argmax and argmin -----------===//
//
// Such a reduction finds the winning contribution and its position in parallel,
// and then applies the source's own rule once, to the init and the winner.
//
//===----------------------------------------------------------------------===//

#include "Reduction.h"
#include "SelectionRule.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

using arith::CmpFPredicate;
using arith::CmpIPredicate;
using NaNs = SelectionRule::NaNs;

namespace {

class SelectionPlanner {
public:
  SelectionPlanner(ExprBuilder &exprs, Plan &plan, const Reduction &reduction,
                   const SelectionRule &rule)
      : exprs(exprs), plan(plan), reduction(reduction), nest(reduction.nest),
        rule(rule), type(rule.value->type),
        worst(exprs.constant(getIdentity(rule.getOpName(), type))),
        variables(nest.getVariables(nest.reduced)) {
    for (unsigned axis : nest.reduced)
      extents.push_back(nest.axes[axis].extent);
  }

  Exprs planWithoutPosition();
  Exprs planWithPosition();

private:
  Expr getContribution() {
    return rule.nans == NaNs::Skipped
               ? exprs.select(exprs.isNaN(rule.value), worst, rule.value)
               : rule.value;
  }
  Expr isEqual(Expr lhs, Expr rhs) {
    return isa<FloatType>(type) ? exprs.compare(CmpFPredicate::OEQ, lhs, rhs)
                                : exprs.compare(CmpIPredicate::eq, lhs, rhs);
  }
  /// Whether the state's value is the result of a max or min op, and not the
  /// very bits of the winner.
  bool keepsValueByOp() const {
    return !isa<FloatType>(type) || rule.nans == NaNs::InOrder ||
           (rule.ordersZeros && rule.nans == NaNs::Win);
  }
  Expr beats(Expr challenger, Expr holder, bool onTie);
  Combiner getCombiner();
  std::optional<int64_t> matchPosition(Expr payload);
  Expr getConditionToRedo(Expr best);
  Expr finish(unsigned state, Expr best, Expr position);

  ExprBuilder &exprs;
  Plan &plan;
  const Reduction &reduction;
  const Stage &nest;
  const SelectionRule &rule;
  Type type;
  Expr worst;
  /// Of the reduced axes.
  Indices variables, extents;
};

} // namespace

Expr SelectionPlanner::beats(Expr challenger, Expr holder, bool onTie) {
  Expr lhs = rule.isMax ? challenger : holder;
  Expr rhs = rule.isMax ? holder : challenger;
  if (!isa<FloatType>(type))
    return exprs.compare(
        rule.isUnsigned ? (onTie ? CmpIPredicate::uge : CmpIPredicate::ugt)
                        : (onTie ? CmpIPredicate::sge : CmpIPredicate::sgt),
        lhs, rhs);
  if (rule.nans != NaNs::Win)
    return exprs.compare(onTie ? CmpFPredicate::OGE : CmpFPredicate::OGT, lhs,
                         rhs);
  return exprs.create<arith::AndIOp>(
      exprs.compare(CmpFPredicate::UGT, lhs, rhs),
      exprs.compare(CmpFPredicate::ORD, holder, holder));
}

Combiner SelectionPlanner::getCombiner() {
  Type indexType = IndexType::get(type.getContext());
  Expr a = exprs.argument(0, type), aPosition = exprs.argument(1, indexType);
  Expr b = exprs.argument(2, type), bPosition = exprs.argument(3, indexType);
  auto choose = [&](Expr takesB) -> Exprs {
    return {keepsValueByOp() ? exprs.create(rule.getOpName(), type, {a, b})
                             : exprs.select(takesB, b, a),
            exprs.select(takesB, bPosition, aPosition)};
  };

  Expr isTie = isEqual(a, b);
  if (rule.nans == NaNs::Win)
    isTie = exprs.create<arith::OrIOp>(
        isTie, exprs.create<arith::AndIOp>(exprs.isNaN(a), exprs.isNaN(b)));
  // Either way the position -1 of an empty state loses.
  Expr winsTie =
      exprs.compare(rule.keepsLast ? CmpIPredicate::sgt : CmpIPredicate::ult,
                    bPosition, aPosition);
  return {.name = rule.isMax ? "argmax" : "argmin",
          .identity = {worst->getConstant(), IntegerAttr::get(indexType, -1)},
          .merge = choose(exprs.create<arith::OrIOp>(
              beats(b, a, /*onTie=*/false),
              exprs.create<arith::AndIOp>(isTie, winsTie))),
          .step = choose(beats(b, a, rule.keepsLast))};
}

/// If `payload` is the position along the reduced axes, the last position that
/// its types can hold.
std::optional<int64_t> SelectionPlanner::matchPosition(Expr payload) {
  int64_t last = INT64_MAX;
  while (payload->is<arith::IndexCastOp, arith::IndexCastUIOp, arith::TruncIOp,
                     arith::ExtSIOp, arith::ExtUIOp>()) {
    if (payload->type.isInteger() && payload->type.getIntOrFloatBitWidth() < 64)
      last =
          std::min(last, llvm::maxIntN(payload->type.getIntOrFloatBitWidth()));
    payload = payload->operands[0];
  }
  if (!payload->type.isIndex() ||
      exprs.toIndex(payload) != IndexSpace::linearize(variables, extents))
    return std::nullopt;
  return last;
}

/// When the winner does not settle the result, or null if it always does.
Expr SelectionPlanner::getConditionToRedo(Expr best) {
  Exprs conditions;
  if (rule.nans == NaNs::InOrder)
    conditions.push_back(exprs.isNaN(best));
  Expr first = reduction.first[rule.valueState];
  auto known = dyn_cast_if_present<FloatAttr>(first->getConstant());
  if (!rule.keepsNaNState && (!known || known.getValue().isNaN()))
    conditions.push_back(exprs.isNaN(first));

  // Payloads that wrap around no longer order ties as positions do.
  if (rule.comparesPayloads) {
    IndexExpr last = IndexSpace::getProduct(extents) - 1;
    int64_t limit = *matchPosition(rule.payload);
    if (exprs.getRange(last).max > limit)
      conditions.push_back(exprs.compare(CmpIPredicate::sgt, exprs.index(last),
                                         exprs.index(limit)));
  }

  // A contribution that equals the identity may leave no position, which
  // matters if it would win a tie with the init.
  if (rule.payload) {
    Expr init = reduction.first[1 - rule.valueState];
    auto start = dyn_cast_if_present<IntegerAttr>(init->getConstant());
    bool initIsFirst = start && start.getValue().isZero();
    if (rule.keepsLast ? rule.nans == NaNs::Skipped
                       : rule.comparesPayloads && !initIsFirst)
      conditions.push_back(isEqual(best, worst));
  }

  Expr any = nullptr;
  for (Expr condition : conditions)
    any = any ? exprs.create<arith::OrIOp>(any, condition) : condition;
  return any;
}

Expr SelectionPlanner::finish(unsigned state, Expr best, Expr position) {
  bool isValue = state == rule.valueState;
  Substitution atWinner(variables,
                        exprs.delinearize(exprs.toIndex(position), extents));
  Substitution once;
  for (auto [number, first] : llvm::enumerate(reduction.first))
    once.exprs[exprs.argument(number, first->type)] = first;
  bool needsSign = isValue && !rule.ordersZeros && keepsValueByOp();
  once.exprs[rule.value] =
      needsSign ? exprs.substitute(rule.value, atWinner) : best;
  if (rule.payload)
    once.exprs[rule.payload] = exprs.substitute(rule.payload, atWinner);

  Expr result = exprs.substitute(reduction.next[state], once);
  if (isValue && rule.ordersZeros)
    return result;
  result =
      exprs.branch(exprs.compare(CmpIPredicate::sge, position, exprs.index(0)),
                   result, reduction.first[state]);
  Expr condition = getConditionToRedo(best);
  if (!condition)
    return result;

  result = exprs.branch(
      condition,
      exprs.loop(variables, extents, reduction.first, reduction.next, state),
      result);
  Stage stage = nest;
  stage.name = isValue ? "value" : "index";
  stage.values = {result};
  stage.reduced.clear();
  for (unsigned axis : nest.reduced)
    stage.axes[axis].extent = 1;
  return plan.add(std::move(stage))[0];
}

Exprs SelectionPlanner::planWithPosition() {
  if (rule.comparesPayloads && !matchPosition(rule.payload))
    return {};
  Stage stage = nest;
  stage.combiner = getCombiner();
  stage.name = stage.combiner->name;
  stage.values = {getContribution(),
                  exprs.index(IndexSpace::linearize(variables, extents))};
  Exprs winner = plan.add(std::move(stage));

  bool givesValue = !isa<FloatType>(type) ||
                    (rule.ordersZeros ? rule.spreadsNaN && keepsValueByOp()
                                      : rule.valueFollowsWinner);
  Exprs results(reduction.next.size());
  for (auto [state, result] : llvm::enumerate(results))
    if (state != rule.valueState || givesValue)
      result = finish(state, winner[0], winner[1]);
  return results;
}

Exprs SelectionPlanner::planWithoutPosition() {
  if (!isa<FloatType>(type) || rule.spreadsNaN || rule.nans == NaNs::Skipped)
    return planFoldWith(exprs, plan, reduction, rule.getOpName(),
                        getContribution());
  if (!rule.prefersNumbers)
    return {};

  // Unlike `arith.maxnumf`, the source's rule says which zero it gives.
  Substitution arguments;
  arguments.exprs[rule.value] = exprs.argument(1, type);
  Stage stage = nest;
  stage.name = rule.isMax ? "max" : "min";
  stage.values = {rule.value};
  stage.inits = reduction.first;
  stage.combiner = {
      .name = rule.isMax ? "max" : "min",
      .identity = {getIdentity(arith::MaxNumFOp::getOperationName(), type)},
      .merge = {exprs.substitute(reduction.next[0], arguments)}};
  return plan.add(std::move(stage));
}

Exprs importer::planSelection(ExprBuilder &exprs, Plan &plan,
                              const Reduction &reduction) {
  std::optional<SelectionRule> rule = SelectionRule::match(reduction.next);
  if (!rule)
    return {};
  // Which zero wins depends on the order, unless the rule orders them.
  SelectionPlanner planner(exprs, plan, reduction, *rule);
  return rule->payload || !rule->ordersZeros ? planner.planWithPosition()
                                             : planner.planWithoutPosition();
}
