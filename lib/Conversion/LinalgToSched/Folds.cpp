//===- Folds.cpp - Reductions by one op, and reductions in order ----------===//

#include "Reduction.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

namespace {

/// An associative and commutative op.
struct Monoid {
  StringRef opName;
  arith::AtomicRMWKind kind;
  StringRef combinerName;
  StringRef stageName;
};

} // namespace

static const Monoid *findMonoid(StringRef opName) {
  using arith::AtomicRMWKind;
  static constexpr Monoid kMonoids[] = {
      {"arith.addf", AtomicRMWKind::addf, "add", "sum"},
      {"arith.addi", AtomicRMWKind::addi, "add", "sum"},
      {"arith.mulf", AtomicRMWKind::mulf, "mul", "product"},
      {"arith.muli", AtomicRMWKind::muli, "mul", "product"},
      {"arith.maximumf", AtomicRMWKind::maximumf, "max", "max"},
      {"arith.maxnumf", AtomicRMWKind::maxnumf, "max", "max"},
      {"arith.maxsi", AtomicRMWKind::maxs, "max", "max"},
      {"arith.maxui", AtomicRMWKind::maxu, "max", "max"},
      {"arith.minimumf", AtomicRMWKind::minimumf, "min", "min"},
      {"arith.minnumf", AtomicRMWKind::minnumf, "min", "min"},
      {"arith.minsi", AtomicRMWKind::mins, "min", "min"},
      {"arith.minui", AtomicRMWKind::minu, "min", "min"},
      {"arith.andi", AtomicRMWKind::andi, "and", "all"},
      {"arith.ori", AtomicRMWKind::ori, "or", "any"},
      {"arith.xori", AtomicRMWKind::xori, "xor", "xor"},
  };
  const Monoid *monoid = llvm::find_if(
      kMonoids, [&](const Monoid &other) { return other.opName == opName; });
  return monoid == std::end(kMonoids) ? nullptr : monoid;
}

TypedAttr importer::getIdentity(StringRef opName, Type type) {
  OpBuilder builder(type.getContext());
  // Upstream's +0.0 would turn a sum of -0.0 positive.
  if (opName == arith::AddFOp::getOperationName())
    return builder.getFloatAttr(type, -0.0);
  return arith::getIdentityValueAttr(findMonoid(opName)->kind, type, builder,
                                     builder.getUnknownLoc());
}

/// The op that `next` applies to its accumulator, going by one path to it.
static const Monoid *guessMonoid(Expr next) {
  while (next->isChoice())
    next = next->operands[next->operands[1]->kind != Node::Kind::Argument &&
                                  !next->operands[1]->arguments.empty()
                              ? 1
                              : 2];
  return next->name ? findMonoid(next->name->getStringRef()) : nullptr;
}

/// The `x` for which `next` is `accumulator op x`, or null. It may be spread
/// over several ops and conditions, as in `keep ? (a + x) + y : a`.
static Expr findContribution(ExprBuilder &exprs, const Monoid &monoid,
                             Expr next, Expr accumulator) {
  Expr identity = exprs.constant(getIdentity(monoid.opName, next->type));
  DenseMap<Expr, Expr> contributions = {{accumulator, identity}};
  for (Expr x : collect(next)) {
    ArrayRef<Expr> operands = x->operands;
    if (x->isChoice() && operands[0]->arguments.empty()) {
      Expr ifTrue = contributions.lookup(operands[1]);
      Expr ifFalse = contributions.lookup(operands[2]);
      if (ifTrue && ifFalse)
        contributions[x] = x->kind == Node::Kind::If
                               ? exprs.branch(operands[0], ifTrue, ifFalse)
                               : exprs.select(operands[0], ifTrue, ifFalse);
    } else if (x->name && x->name->getStringRef() == monoid.opName) {
      for (unsigned side : {0, 1}) {
        Expr earlier = contributions.lookup(operands[side]);
        Expr other = operands[1 - side];
        if (earlier && other->arguments.empty())
          contributions[x] =
              earlier == identity
                  ? other
                  : exprs.create(monoid.opName, x->type, {earlier, other});
      }
    }
  }
  return contributions.lookup(next);
}

static bool rounds(const Monoid &monoid) {
  return monoid.kind == arith::AtomicRMWKind::addf ||
         monoid.kind == arith::AtomicRMWKind::mulf;
}

bool importer::isSumOrProduct(ExprBuilder &exprs, Expr next, Expr accumulator) {
  const Monoid *monoid = guessMonoid(next);
  return monoid && rounds(*monoid) &&
         findContribution(exprs, *monoid, next, accumulator);
}

Exprs importer::planFoldWith(ExprBuilder &exprs, Plan &plan,
                             const Reduction &reduction, StringRef opName,
                             Expr contribution) {
  const Monoid &monoid = *findMonoid(opName);
  Type type = contribution->type;
  Stage stage = reduction.nest;
  stage.name = monoid.stageName;
  stage.values = {contribution};
  stage.inits = reduction.first;
  stage.combiner = {
      .name = monoid.combinerName,
      .identity = {getIdentity(opName, type)},
      .merge = {exprs.create(
          opName, type, {exprs.argument(0, type), exprs.argument(1, type)})}};
  return plan.add(std::move(stage));
}

/// A stage that runs `reduction` in order. What does not depend on the
/// accumulators is its contribution.
static Stage makeOrderedStage(ExprBuilder &exprs, const Reduction &reduction) {
  Stage stage = reduction.nest;
  stage.inits = reduction.first;
  Substitution arguments;
  auto addContribution = [&](Expr x) {
    if (!x->arguments.empty() || x->getConstant() ||
        arguments.exprs.contains(x))
      return;
    arguments.exprs[x] =
        exprs.argument(reduction.next.size() + stage.values.size(), x->type);
    stage.values.push_back(x);
  };
  for (Expr x : collect(reduction.next)) {
    if (x->arguments.empty())
      continue;
    llvm::for_each(x->operands, addContribution);
  }
  llvm::for_each(reduction.next, addContribution);

  stage.combiner = {.name = "fold"};
  for (Expr next : reduction.next)
    stage.combiner->step.push_back(exprs.substitute(next, arguments));
  return stage;
}

Exprs importer::planFold(ExprBuilder &exprs, Plan &plan,
                         const Reduction &reduction, bool strict) {
  Expr next = reduction.next[0];
  const Monoid *monoid = guessMonoid(next);
  if (reduction.next.size() != 1 || !monoid)
    return {};
  Expr contribution =
      findContribution(exprs, *monoid, next, exprs.argument(0, next->type));
  if (!contribution)
    return {};
  if (!strict || !rounds(*monoid))
    return planFoldWith(exprs, plan, reduction, monoid->opName, contribution);
  Stage stage = makeOrderedStage(exprs, reduction);
  stage.name = monoid->stageName;
  stage.combiner->name = monoid->combinerName;
  return plan.add(std::move(stage));
}

Exprs importer::planInOrder(ExprBuilder &exprs, Plan &plan,
                            const Reduction &reduction) {
  Stage stage = makeOrderedStage(exprs, reduction);
  stage.name = "fold";
  stage.remark = "this reduction runs in order, since its region is not known "
                 "to be associative and commutative";
  return plan.add(std::move(stage));
}
