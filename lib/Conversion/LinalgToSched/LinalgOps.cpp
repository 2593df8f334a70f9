//===- LinalgOps.cpp - The elements of the results of linalg ops ----------===//
//
// An op means what its loops compute in order. Iterator types play no part: a
// result is reduced over the loops that do not index it.
//
//===----------------------------------------------------------------------===//

#include "Importer.h"
#include "Reduction.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

static bool isLinear(AffineExpr expr) {
  return !expr.walk([](AffineExpr part) {
                return part.getKind() > AffineExprKind::Mul &&
                               isa<AffineBinaryOpExpr>(part)
                           ? WalkResult::interrupt()
                           : WalkResult::advance();
              })
              .wasInterrupted();
}

static std::string describe(OpOperand &operand, size_t dim) {
  return ("dimension " + Twine(dim) + " of operand " +
          Twine(operand.getOperandNumber()))
      .str();
}

/// Also checks the shapes of the operands.
Indices Importer::getLoopExtents(linalg::LinalgOp op) {
  auto forEachDim = [&](auto visit) {
    for (OpOperand &operand : op->getOpOperands())
      if (isa<TensorType>(operand.get().getType()))
        for (auto [dim, index, size] :
             llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults(),
                             getShape(operand.get())))
          visit(index, size, describe(operand, dim));
  };
  SmallVector<std::optional<IndexExpr>> known(op.getNumLoops());
  forEachDim([&](AffineExpr index, const IndexExpr &size, StringRef what) {
    auto loop = dyn_cast<AffineDimExpr>(index);
    if (!loop)
      return;
    std::optional<IndexExpr> &extent = known[loop.getPosition()];
    if (extent)
      checks.requireEqual(op, size, *extent, what);
    if (!extent || size.asConstant())
      extent = size;
  });

  Indices extents;
  for (const std::optional<IndexExpr> &extent : known)
    extents.push_back(exprs.rebuild(*extent));
  Indices loops = exprs.getVariables(extents);
  forEachDim([&](AffineExpr index, const IndexExpr &size, StringRef what) {
    if (!isa<AffineDimExpr>(index) && isLinear(index))
      checks.requireInBounds(op, exprs.evaluate(index, loops, {}), size,
                             extents, what);
  });
  return extents;
}

Expr Importer::getOperandElement(linalg::LinalgOp op, OpOperand &operand,
                                 ArrayRef<IndexExpr> loops) {
  if (!isa<TensorType>(operand.get().getType()))
    return getScalar(operand.get());
  ArrayRef<AffineExpr> map = op.getMatchingIndexingMap(&operand).getResults();
  Indices indices = llvm::map_to_vector(
      map, [&](AffineExpr index) { return exprs.evaluate(index, loops, {}); });
  return llvm::all_of(map, isLinear) ? getElement(operand.get(), indices)
                                     : getElementOrZero(operand.get(), indices);
}

/// Whether anything but the shape of `tensor` is used.
static bool isRead(Value tensor) {
  SmallVector<Operation *> users(tensor.getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    if (isa<tensor::CastOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
            user))
      llvm::append_range(users, user->getUsers());
    else if (!isa<tensor::DimOp>(user))
      return true;
  }
  return false;
}

namespace {

/// The loops of one op, and what they do to its accumulators.
class Accumulation {
public:
  using BodyFn = function_ref<Exprs(ArrayRef<Expr> accumulators)>;

  Accumulation(ExprBuilder &exprs, Plan &plan, linalg::LinalgOp op,
               ArrayRef<IndexExpr> extents, ArrayRef<Expr> inits, bool strict)
      : exprs(exprs), plan(plan), op(op), extents(extents),
        loops(exprs.getVariables(extents)), inits(inits), strict(strict),
        isWidened(inits.size()), results(inits.size()) {}

  /// The last value of each accumulator, in the loops that index its result.
  Exprs solve(BodyFn evaluateBody);

private:
  Stage getNest(unsigned result);
  Expr toState(Expr x, unsigned result);
  Expr fromState(Expr x, unsigned result);
  void evaluateStates(BodyFn evaluateBody);
  SetVector<unsigned> getCoupled(unsigned result) const;
  Expr getLastValue(unsigned result, const Stage &nest);
  void reduce(unsigned result);

  ExprBuilder &exprs;
  Plan &plan;
  linalg::LinalgOp op;
  Indices extents, loops;
  Exprs inits;
  bool strict;
  SmallVector<bool> isWidened;
  /// The next state of each accumulator, in terms of the arguments.
  Exprs next;
  Exprs results;
};

} // namespace

Stage Accumulation::getNest(unsigned result) {
  Stage nest{.name = {}, .loc = op.getLoc()};
  for (AffineExpr index :
       op.getIndexingMapMatchingResult(op->getResult(result)).getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(index))
      nest.spatial.push_back(loop.getPosition());
  for (unsigned loop : llvm::seq(op.getNumLoops())) {
    nest.axes.push_back({loop, extents[loop], loops[loop]});
    if (!llvm::is_contained(nest.spatial, loop) && extents[loop] != 1)
      nest.reduced.push_back(loop);
  }
  return nest;
}

/// A state is an f32 if the accumulator is widened, and an i64 if that is an
/// `index`, which in a combiner would mean a position.
Expr Accumulation::toState(Expr x, unsigned result) {
  if (x->type.isIndex())
    return exprs.create(arith::IndexCastOp::getOperationName(),
                        IntegerType::get(op.getContext(), 64), x);
  return isWidened[result] ? exprs.widen(x) : x;
}

Expr Accumulation::fromState(Expr x, unsigned result) {
  Type type = inits[result]->type;
  if (type.isIndex())
    return exprs.create(arith::IndexCastOp::getOperationName(), type, x);
  return isWidened[result] ? exprs.unrounded(x, type) : x;
}

void Accumulation::evaluateStates(BodyFn evaluateBody) {
  for (bool changed = true; std::exchange(changed, false);) {
    Exprs accumulators;
    for (auto [result, init] : llvm::enumerate(inits))
      accumulators.push_back(fromState(
          exprs.argument(result, toState(init, result)->type), result));
    next = evaluateBody(accumulators);
    for (auto [result, value] : llvm::enumerate(next)) {
      if (!strict && !isWidened[result] && isNarrowFloat(value->type) &&
          (value->kind == Node::Kind::Unrounded ||
           inits[result]->kind == Node::Kind::Unrounded ||
           isSumOrProduct(exprs, value, accumulators[result])))
        isWidened[result] = changed = true;
      value = toState(value, result);
    }
  }
}

/// `result`, then the accumulators that it depends on.
SetVector<unsigned> Accumulation::getCoupled(unsigned result) const {
  SetVector<unsigned> coupled;
  coupled.insert(result);
  for (size_t i = 0; i < coupled.size(); ++i)
    coupled.insert_range(next[coupled[i]]->arguments);
  return coupled;
}

/// A result that is overwritten keeps the value of the last iteration.
Expr Accumulation::getLastValue(unsigned result, const Stage &nest) {
  Indices last, bounds;
  for (unsigned loop : nest.reduced) {
    last.push_back(extents[loop] - 1);
    bounds.push_back(extents[loop]);
  }
  Substitution substitution(nest.getVariables(nest.reduced), last);
  Expr value = exprs.substitute(next[result], substitution);
  if (value->isSpeculatable &&
      op.getDpsInits()[result].getDefiningOp<tensor::EmptyOp>())
    return value;
  return exprs.guard(last, bounds, value, toState(inits[result], result));
}

void Accumulation::reduce(unsigned result) {
  Reduction reduction{getNest(result), {}, {}};
  if (next[result]->arguments.empty()) {
    results[result] = fromState(getLastValue(result, reduction.nest), result);
    return;
  }

  SetVector<unsigned> coupled = getCoupled(result);
  Substitution numbering;
  for (auto [number, other] : llvm::enumerate(coupled)) {
    Type type = next[other]->type;
    numbering.exprs[exprs.argument(other, type)] = exprs.argument(number, type);
  }
  for (unsigned other : coupled) {
    reduction.first.push_back(toState(inits[other], other));
    reduction.next.push_back(exprs.substitute(next[other], numbering));
  }

  Exprs states = planFold(exprs, plan, reduction, strict);
  if (states.empty())
    states = planSelection(exprs, plan, reduction);
  if (states.empty() || !states[0])
    states = planInOrder(exprs, plan, reduction);
  for (auto [other, state] : llvm::zip_equal(coupled, states))
    if (state && !results[other])
      results[other] = fromState(state, other);
}

Exprs Accumulation::solve(BodyFn evaluateBody) {
  // Where there is one iteration for each element, the accumulator is the init.
  SmallVector<unsigned> reduced;
  for (auto [result, value] : llvm::enumerate(evaluateBody(inits))) {
    if (getNest(result).reduced.empty())
      results[result] = value;
    else
      reduced.push_back(result);
  }
  if (reduced.empty())
    return results;

  // An argmax also gives the maximum, but should not be computed just for that.
  evaluateStates(evaluateBody);
  auto getPriority = [&](unsigned result) {
    return std::tuple(isRead(op->getResult(result)), getCoupled(result).size(),
                      -static_cast<int>(result));
  };
  llvm::sort(reduced, [&](unsigned lhs, unsigned rhs) {
    return getPriority(lhs) > getPriority(rhs);
  });
  for (unsigned result : reduced)
    if (!results[result])
      reduce(result);
  return results;
}

void Importer::importOp(linalg::LinalgOp op) {
  Indices extents = getLoopExtents(op), loops = exprs.getVariables(extents);
  Exprs inputs, inits;
  for (OpOperand &operand : op->getOpOperands())
    (op.isDpsInit(&operand) ? inits : inputs)
        .push_back(getOperandElement(op, operand, loops));

  Exprs results = Accumulation(exprs, plan, op, extents, inits, strict)
                      .solve([&](ArrayRef<Expr> accumulators) {
                        Exprs arguments = inputs;
                        llvm::append_range(arguments, accumulators);
                        return evaluate(*op.getBlock(), arguments, loops);
                      });

  for (auto [result, init, value] :
       llvm::zip_equal(op->getResults(), op.getDpsInits(), results)) {
    ArrayRef<AffineExpr> map =
        op.getIndexingMapMatchingResult(result).getResults();
    Indices shape = getShape(init);
    for (auto [index, size] : llvm::zip_equal(map, shape))
      if (auto loop = dyn_cast<AffineDimExpr>(index))
        size = extents[loop.getPosition()];

    define(result, shape, [&](ArrayRef<IndexExpr> position) {
      // A constant index leaves the rest of its dimension as it was.
      Indices written, distances;
      for (auto [index, actual] : llvm::zip_equal(map, position)) {
        written.push_back(exprs.evaluate(index, loops, {}));
        if (isa<AffineConstantExpr>(index))
          distances.push_back(actual - written.back());
      }
      if (position == ArrayRef(written))
        return value;
      Substitution substitution(written, position);
      return exprs.guard(distances, Indices(distances.size(), 1),
                         exprs.substitute(value, substitution),
                         getElement(init, position));
    });
  }
}
