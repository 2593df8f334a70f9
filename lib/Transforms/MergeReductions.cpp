//===- MergeReductions.cpp - Two reductions in one pass -------------------===//
//
// A reduction that depends on an earlier one is restated as a state that needs
// only the data, and a formula that brings in the earlier result at the end.
// That state and the earlier reduction's then form one tuple.
//
//===----------------------------------------------------------------------===//

#include "Edit.h"
#include "Step.h"

#include "Transforms/Approximation.h"
#include "Transforms/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// Floating-point formulas. Only `fma` contracts, so merges stay symmetric.
struct Formula {
  ImplicitLocOpBuilder &builder;
  FloatType type;

  template <typename Op, typename... Operands>
  Value op(Operands... operands) const {
    return Op::create(builder, operands...);
  }
  Value constant(double value) const {
    return op<arith::ConstantOp>(builder.getFloatAttr(type, value));
  }
  Value add(Value a, Value b) const { return op<arith::AddFOp>(a, b); }
  Value sub(Value a, Value b) const { return op<arith::SubFOp>(a, b); }
  Value mul(Value a, Value b) const { return op<arith::MulFOp>(a, b); }
  Value fma(Value a, Value b, Value c) const {
    auto contract = arith::FastMathFlags::contract;
    return op<arith::AddFOp>(op<arith::MulFOp>(a, b, contract), c, contract);
  }
  Value exp(Value a) const {
    return op<math::ExpOp>(a, arith::FastMathFlags::afn);
  }
  Value ifEqual(Value a, Value b, Value then, Value otherwise) const {
    return op<arith::SelectOp>(
        op<arith::CmpFOp>(arith::CmpFPredicate::OEQ, a, b), then, otherwise);
  }
};

/// The state that stands in for the second reduction.
class Rule {
public:
  virtual ~Rule() = default;
  virtual SmallVector<double> getIdentity() const = 0;
  virtual SmallVector<Value> getContribution(Formula f, Value x) const = 0;
  /// `lhs` and `rhs` start with the first reduction's state, and `merged` is
  /// the result for that part.
  virtual SmallVector<Value> merge(Formula f, ValueRange lhs, ValueRange rhs,
                                   Value merged) const = 0;
  virtual SmallVector<Value> step(Formula f, ValueRange state,
                                  Value x) const = 0;
  /// The second reduction's total about `center`.
  virtual Value finish(Formula f, ValueRange state, Value center) const = 0;
};

/// (m, s), where s is the sum of exp(x - m).
class SumOfExp final : public Rule {
public:
  /// `maxnumf` drops a NaN, which the sum must then carry.
  explicit SumOfExp(bool dropsNaN) : dropsNaN(dropsNaN) {}

private:
  bool dropsNaN;

  SmallVector<double> getIdentity() const override { return {0}; }
  SmallVector<Value> getContribution(Formula f, Value x) const override {
    Value one = f.constant(1);
    return {dropsNaN ? f.ifEqual(x, x, one, x) : one};
  }
  /// Whether `to` is above `from`, and exp(lower - higher). That is 1 for equal
  /// infinities, and for the NaN that an empty `maxnumf` has.
  static std::pair<Value, Value> compare(Formula f, Value from, Value to) {
    Value rise = f.sub(to, from), zero = f.constant(0);
    Value ratio = f.exp(f.op<arith::MinNumFOp>(
        f.op<arith::NegFOp>(f.op<math::AbsFOp>(rise)), zero));
    // It scales what is added to a sum of at least 1.
    ratio.getDefiningOp()->setAttr(kMayFlushAttrName, f.builder.getUnitAttr());
    return {f.op<arith::CmpFOp>(arith::CmpFPredicate::OGT, rise, zero), ratio};
  }
  SmallVector<Value> merge(Formula f, ValueRange lhs, ValueRange rhs,
                           Value) const override {
    auto [rises, ratio] = compare(f, lhs[0], rhs[0]);
    Value lower = f.op<arith::SelectOp>(rises, lhs[1], rhs[1]);
    return {f.fma(lower, ratio, f.op<arith::SelectOp>(rises, rhs[1], lhs[1]))};
  }
  SmallVector<Value> step(Formula f, ValueRange state, Value x) const override {
    auto [rises, ratio] = compare(f, state[0], x);
    Value term = getContribution(f, x).front();
    Value rescaled = f.fma(state[1], ratio, term);
    return {
        f.op<arith::SelectOp>(rises, rescaled, f.fma(term, ratio, state[1]))};
  }
  Value finish(Formula f, ValueRange state, Value center) const override {
    return f.ifEqual(state[1], f.constant(0), state[1],
                     f.mul(state[1], f.exp(f.sub(state[0], center))));
  }
};

/// (sum, n, k, s1, s2), where s1 and s2 sum x - k and its square. The shift k
/// is an accumulator's first element, and moves to the mean at each merge, so
/// the sums stay small however large the mean is.
class SumOfSquares final : public Rule {
  enum : uint8_t { Count = 1, Shift, Linear, Square };

  SmallVector<double> getIdentity() const override { return {0, 0, 0, 0}; }
  SmallVector<Value> getContribution(Formula f, Value x) const override {
    return {f.constant(1), x, f.constant(0), f.constant(0)};
  }
  /// s1 and s2 for another shift.
  static std::pair<Value, Value> reshift(Formula f, ValueRange state,
                                         Value to) {
    Value by = f.sub(state[Shift], to);
    Value linear = f.fma(state[Count], by, state[Linear]);
    return {linear, f.fma(by, f.add(state[Linear], linear), state[Square])};
  }
  SmallVector<Value> merge(Formula f, ValueRange lhs, ValueRange rhs,
                           Value) const override {
    Value count = f.add(lhs[Count], rhs[Count]), one = f.constant(1);
    Value share = f.op<arith::DivFOp>(one, f.op<arith::MaxNumFOp>(count, one),
                                      arith::FastMathFlags::afn);
    auto getPart = [&](ValueRange state) {
      Value weight = f.mul(state[Count], share);
      return f.fma(weight, state[Shift], f.mul(state[Linear], share));
    };
    Value left = getPart(lhs), mean = f.add(left, getPart(rhs));
    auto [leftLinear, leftSquare] = reshift(f, lhs, mean);
    auto [rightLinear, rightSquare] = reshift(f, rhs, mean);
    return {count, mean, f.add(leftLinear, rightLinear),
            f.add(leftSquare, rightSquare)};
  }
  SmallVector<Value> step(Formula f, ValueRange state, Value x) const override {
    Value shift = f.ifEqual(state[Count], f.constant(0), x, state[Shift]);
    Value offset = f.sub(x, shift);
    return {f.add(state[Count], f.constant(1)), shift,
            f.add(state[Linear], offset), f.fma(offset, offset, state[Square])};
  }
  Value finish(Formula f, ValueRange state, Value center) const override {
    // Rounding may leave a true zero just below it.
    Value zero = f.constant(0);
    return f.ifEqual(
        state[Count], zero, zero,
        f.op<arith::MaximumFOp>(reshift(f, state, center).second, zero));
  }
};

/// How `second` relates to `first`. Without a rule, they are independent.
struct Match {
  const Rule *rule = nullptr;
  /// What `second` subtracts from each element.
  Value center = {};
};
} // namespace

static bool isSameValue(Value lhs, Value rhs, int depth = 0) {
  // Shared subexpressions would make a deep search exponential.
  constexpr int kMaxDepth = 12;
  Operation *left = lhs.getDefiningOp(), *right = rhs.getDefiningOp();
  if (lhs == rhs || !left || !right || depth > kMaxDepth ||
      left->getNumRegions() > 0 || left->getNumResults() > 1)
    return lhs == rhs;
  return OperationEquivalence::isEquivalentTo(
      left, right,
      [&](Value a, Value b) { return success(isSameValue(a, b, depth + 1)); },
      nullptr, OperationEquivalence::IgnoreLocations);
}

template <typename... Ops>
static bool mergesWith(StageOp stage) {
  Block &merge = stage.getCombinerOp().getMerge().front();
  return stage.getNumResults() == 1 && merge.getOperations().size() == 2 &&
         isa<Ops...>(merge.front());
}

/// Whether `value` is the result of `stage`, at most scaled and converted.
static bool isMultipleOf(Value value, StageOp stage, bool mayScale) {
  Operation *op = value.getDefiningOp();
  if (auto read = dyn_cast_if_present<ReadOp>(op)) {
    StageOp producer = read.getProducer();
    if (!producer || !llvm::equal(read.getIndices(), producer.getSpatial()))
      return false;
    size_t result = cast<OpResult>(read.getSource()).getResultNumber();
    return producer == stage ||
           (!producer.isReduction() &&
            isMultipleOf(producer.getYielded()[result], stage, mayScale));
  }
  if (!mayScale || !isa_and_present<arith::DivFOp, arith::MulFOp, arith::ExtFOp,
                                    arith::TruncFOp>(op))
    return false;
  return isMultipleOf(op->getOperand(0), stage, mayScale) ||
         (isa<arith::MulFOp>(op) &&
          isMultipleOf(op->getOperand(1), stage, mayScale));
}

/// Whether `value`, in the body of `stage`, changes along its reduced axes.
static bool variesInReduction(Value value, StageOp stage) {
  SmallVector<Value> worklist{value};
  DenseSet<Value> seen;
  while (!worklist.empty()) {
    Value next = worklist.pop_back_val();
    if (llvm::is_contained(stage.getReduced(), next))
      return true;
    if (Operation *op = next.getDefiningOp();
        op && stage->isProperAncestor(op) && seen.insert(next).second)
      op->walk([&](Operation *nested) {
        llvm::append_range(worklist, nested->getOperands());
      });
  }
  return false;
}

static std::optional<Match> matchReductions(StageOp first, StageOp second) {
  auto isMergeable = [](StageOp stage) {
    return stage.isReduction() && stage.getCombinerOp().canMerge() &&
           isUnscheduled(stage);
  };
  if (!isMergeable(first) || !isMergeable(second) ||
      !first->isBeforeInBlock(second) ||
      !llvm::equal(first.getSpatial(), second.getSpatial()) ||
      !llvm::equal(first.getReduced(), second.getReduced()))
    return std::nullopt;
  bool isIndependent = true;
  second.getBody().walk([&](ReadOp read) {
    StageOp producer = read.getProducer();
    isIndependent &= !producer || producer->isBeforeInBlock(first);
  });
  if (isIndependent)
    return Match();
  if (!mergesWith<arith::AddFOp>(second))
    return std::nullopt;

  static const SumOfExp sumOfExp(false), sumOfExpWithoutNaN(true);
  static const SumOfSquares sumOfSquares;
  const Rule *rule = nullptr;
  Operation *term = second.getYielded().front().getDefiningOp();
  if (isa_and_present<math::ExpOp>(term) &&
      mergesWith<arith::MaximumFOp, arith::MaxNumFOp>(first))
    rule =
        mergesWith<arith::MaxNumFOp>(first) ? &sumOfExpWithoutNaN : &sumOfExp;
  APFloat power(0.0);
  if (mergesWith<arith::AddFOp>(first) &&
      ((isa_and_present<arith::MulFOp>(term) &&
        isSameValue(term->getOperand(0), term->getOperand(1))) ||
       (isa_and_present<math::PowFOp>(term) &&
        matchPattern(term->getOperand(1), m_ConstantFloat(&power)) &&
        power.isExactlyValue(2.0))))
    rule = &sumOfSquares;

  auto difference = rule ? term->getOperand(0).getDefiningOp<arith::SubFOp>()
                         : arith::SubFOp();
  // Narrower arithmetic rounds each term, which a merged state cannot do.
  if (!difference || difference.getType().getIntOrFloatBitWidth() < 32 ||
      !isSameValue(difference.getLhs(), first.getYielded().front()) ||
      !isMultipleOf(difference.getRhs(), first, rule == &sumOfSquares) ||
      variesInReduction(difference.getRhs(), second))
    return std::nullopt;
  return Match{rule, difference.getRhs()};
}

bool Schedule::canMergeReductions(StageOp first, StageOp second) {
  return succeeded(status) && matchReductions(first, second).has_value();
}

static SmallVector<Value> applyRegion(OpBuilder &builder, Region &region,
                                      ValueRange lhs, ValueRange rhs) {
  IRMapping mapping;
  mapping.map(region.getArguments(), llvm::concat<Value>(lhs, rhs));
  return cloneBody(builder, region, mapping);
}

/// The combiner of `first`'s state followed by `second`'s, or by the rule's.
static CombinerOp createTupleCombiner(ImplicitLocOpBuilder &builder,
                                      CombinerOp first, CombinerOp second,
                                      const Rule *rule) {
  SmallVector<Attribute> identity(first.getIdentity()->getValue());
  size_t split = identity.size();
  Formula f{builder, dyn_cast<FloatType>(second.getStateTypes().front())};
  if (rule)
    for (double value : rule->getIdentity())
      identity.push_back(builder.getFloatAttr(f.type, value));
  else
    llvm::append_range(identity, *second.getIdentity());
  auto combiner = CombinerOp::create(
      builder, (first.getName() + "_" + second.getName()).str(),
      builder.getArrayAttr(identity));

  OpBuilder::InsertionGuard guard(builder);
  for (Region *region : {&combiner.getMerge(), &combiner.getStep()}) {
    bool isStep = region == &combiner.getStep();
    if (isStep && !rule && first.getStep().empty() && second.getStep().empty())
      break;
    Block *block = builder.createBlock(region);
    for (Attribute value : llvm::concat<Attribute>(identity, identity))
      block->addArgument(cast<TypedAttr>(value).getType(), builder.getLoc());
    ValueRange lhs = block->getArguments().take_front(identity.size());
    ValueRange rhs = block->getArguments().take_back(identity.size());
    auto pick = [&](CombinerOp part) -> Region & {
      return isStep && !part.getStep().empty() ? part.getStep()
                                               : part.getMerge();
    };
    SmallVector<Value> state = applyRegion(
        builder, pick(first), lhs.take_front(split), rhs.take_front(split));
    state.append(!rule
                     ? applyRegion(builder, pick(second), lhs.drop_front(split),
                                   rhs.drop_front(split))
                 : isStep ? rule->step(f, lhs, rhs.front())
                          : rule->merge(f, lhs, rhs, state.front()));
    YieldOp::create(builder, state);
  }
  return combiner;
}

void Schedule::Edit::finishFrom(StageOp stage, SmallVector<Value> total) const {
  if (!stage.getInit().empty()) {
    IRMapping copies;
    SmallVector<Value> init = cloneBody(rewriter, stage.getInit(), copies);
    total =
        applyRegion(rewriter, stage.getCombinerOp().getMerge(), init, total);
    rewriter.eraseBlock(&stage.getInit().front());
  }
  Operation *yield = stage.getBody().front().getTerminator();
  rewriter.modifyOpInPlace(yield, [&] { yield->setOperands(total); });
  eraseDeadOps(rewriter, stage.getBody());
  rewriter.modifyOpInPlace(stage, [&] {
    stage.getReducedMutable().clear();
    stage.getCombinerMutable().clear();
    stage.setLoops(llvm::map_to_vector(stage.getSpatial(),
                                       [](Value axis) { return Loop{axis}; }));
  });
}

StageOp Schedule::mergeReductions(StageOp first, StageOp second) {
  Step recorded(*this, "merge_reductions", first);
  recorded << second;
  if (failed(status) ||
      !begin("merge " + quote(first) + " and " + quote(second)))
    return nullptr;
  std::optional<Match> match = matchReductions(first, second);
  if (!match) {
    refuse(second)
        << "they must be unscheduled reductions, in that order, over "
           "the same axes and with combiners that can be regrouped; "
           "and the second must be independent of the first, or sum "
           "exp(x - max) or (x - mean)^2 with all other stages inlined";
    return nullptr;
  }

  StageOp merged;
  if (failed(editStages([&](Edit &edit) {
        RewriterBase &rewriter = edit.rewriter;
        StageOp a = edit(first), b = edit(second);
        ImplicitLocOpBuilder builder(a.getLoc(), rewriter);
        builder.setInsertionPoint(a);
        CombinerOp combiner = createTupleCombiner(
            builder, a.getCombinerOp(), b.getCombinerOp(), match->rule);
        merged = edit.createStage(a, a.getName() + "_" + b.getName(),
                                  combiner.getStateTypes(), a.getSpatial(),
                                  a.getReduced(), combiner);
        Formula f{builder,
                  dyn_cast<FloatType>(combiner.getStateTypes().back())};
        IRMapping mapping;
        builder.setInsertionPointToEnd(&merged.getBody().front());
        SmallVector<Value> contribution =
            cloneBody(builder, a.getBody(), mapping);
        contribution.append(
            match->rule ? match->rule->getContribution(f, contribution[0])
                        : cloneBody(builder, b.getBody(), mapping));
        YieldOp::create(builder, contribution);

        size_t split = a.getNumResults();
        for (StageOp stage : {a, b}) {
          Operation *yield = stage.getBody().front().getTerminator();
          builder.setInsertionPoint(yield);
          rewriter.setInsertionPoint(yield);
          auto state = llvm::map_to_vector(
              merged.getResults(), [&](Value result) -> Value {
                return ReadOp::create(builder, result, merged.getSpatial());
              });
          if (stage == a)
            state.truncate(split);
          else if (match->rule)
            state = {match->rule->finish(f, state, edit(match->center))};
          else
            state.erase(state.begin(), state.begin() + split);
          edit.finishFrom(stage, state);
        }
      })))
    return nullptr;
  return merged;
}
