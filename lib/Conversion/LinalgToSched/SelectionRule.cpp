//===- SelectionRule.cpp - What a compare-and-select region does ----------===//
//
// A region that only compares its values and selects among them cannot tell two
// pairs of values apart that are ordered alike. Running it on one pair of each
// kind therefore gives its whole behaviour, however it is spelled.
//
//===----------------------------------------------------------------------===//

#include "SelectionRule.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

static constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
/// The payload of the contribution, and payloads of the accumulator that are
/// earlier, later, and later only if unsigned.
static constexpr double kPayload = 2;
static constexpr double kEarlier = 1, kLater = 3, kNegative = -1;

static bool isSame(double lhs, double rhs) {
  return (std::isnan(lhs) && std::isnan(rhs)) ||
         (lhs == rhs && std::signbit(lhs) == std::signbit(rhs));
}

static APInt toInteger(double value) {
  return APInt(64, static_cast<int64_t>(value), /*isSigned=*/true);
}

static bool isMinOrMax(Expr x) {
  return x->is<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
               arith::MinNumFOp, arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp,
               arith::MinUIOp>();
}

/// The result of `x` on `operands`, in which true is -1, if it is an op that
/// compares or selects.
static std::optional<double> fold(Expr x, ArrayRef<double> operands) {
  auto truth = [](bool holds) { return holds ? -1.0 : 0.0; };
  if (auto constant = dyn_cast_if_present<BoolAttr>(x->getConstant()))
    return truth(constant.getValue());
  if (x->is<arith::SelectOp>())
    return operands[0] != 0 ? operands[1] : operands[2];
  if (x->is<math::IsNaNOp>())
    return truth(std::isnan(operands[0]));
  if (x->kind != Node::Kind::Op || operands.size() != 2)
    return std::nullopt;

  if (isa<FloatType>(x->operands[0]->type)) {
    APFloat lhs(operands[0]), rhs(operands[1]);
    if (x->is<arith::CmpFOp>())
      return truth(arith::applyCmpPredicate(
          x->getPredicate<arith::CmpFPredicate>(), lhs, rhs));
    if (!isMinOrMax(x))
      return std::nullopt;
    return (x->is<arith::MaximumFOp>()   ? llvm::maximum(lhs, rhs)
            : x->is<arith::MinimumFOp>() ? llvm::minimum(lhs, rhs)
            : x->is<arith::MaxNumFOp>()  ? llvm::maximumnum(lhs, rhs)
                                         : llvm::minimumnum(lhs, rhs))
        .convertToDouble();
  }

  APInt lhs = toInteger(operands[0]), rhs = toInteger(operands[1]);
  if (x->is<arith::CmpIOp>())
    return truth(arith::applyCmpPredicate(
        x->getPredicate<arith::CmpIPredicate>(), lhs, rhs));
  if (isMinOrMax(x)) {
    bool isLess =
        x->is<arith::MaxSIOp, arith::MinSIOp>() ? lhs.slt(rhs) : lhs.ult(rhs);
    return operands[isLess == x->is<arith::MaxSIOp, arith::MaxUIOp>()];
  }
  if (!x->type.isInteger(1) ||
      !x->is<arith::AndIOp, arith::OrIOp, arith::XOrIOp>())
    return std::nullopt;
  return truth(x->is<arith::AndIOp>()  ? lhs.intersects(rhs)
               : x->is<arith::OrIOp>() ? !(lhs | rhs).isZero()
                                       : lhs != rhs);
}

/// The only thing other than an accumulator that `next` can become, or null.
static Expr findContribution(Expr next) {
  SetVector<Expr> choices;
  choices.insert(next);
  Expr contribution = nullptr;
  for (size_t i = 0; i < choices.size(); ++i) {
    Expr x = choices[i];
    if (x->arguments.empty() && std::exchange(contribution, x))
      return nullptr;
    if (!x->arguments.empty())
      choices.insert_range(ArrayRef(x->operands).take_back(2));
  }
  return contribution && !contribution->getConstant() ? contribution : nullptr;
}

namespace {

/// Runs the region on samples.
class Sampler {
public:
  Sampler(SelectionRule &rule, ArrayRef<Expr> next) : rule(rule), next(next) {}

  /// Whether the region only compares and selects, and keeps values and
  /// payloads apart.
  bool isSelection() {
    getValue(0, 0, kEarlier);
    if (rule.payload)
      takesPayload(0, 0, kEarlier);
    return isValid;
  }
  double getValue(double held, double offered, double heldPayload) {
    return run(rule.valueState, held, offered, heldPayload);
  }
  bool takesPayload(double held, double offered, double heldPayload) {
    return run(1 - rule.valueState, held, offered, heldPayload) == kPayload;
  }

private:
  struct Sample {
    double number;
    bool isPayload;
  };

  double run(unsigned state, double held, double offered, double heldPayload) {
    accumulators[rule.valueState] = {held, false};
    accumulators[1 - rule.valueState] = {heldPayload, true};
    samples = {{rule.value, {offered, false}},
               {rule.payload, {kPayload, true}}};
    Sample result = evaluate(next[state]);
    isValid &= result.isPayload == (state != rule.valueState);
    return result.number;
  }

  Sample evaluate(Expr x) {
    if (x->kind == Node::Kind::Argument)
      return accumulators[x->number];
    if (auto known = samples.find(x); known != samples.end())
      return known->second;
    SmallVector<double, 3> numbers;
    SmallVector<bool, 3> arePayloads;
    for (Expr operand : x->operands) {
      Sample sample = evaluate(operand);
      numbers.push_back(sample.number);
      arePayloads.push_back(sample.isPayload);
    }
    std::optional<double> number = isValid ? fold(x, numbers) : std::nullopt;
    isValid &= number && llvm::all_equal(ArrayRef(arePayloads).take_back(2));
    bool isPayload = !arePayloads.empty() && arePayloads.back();
    rule.comparesPayloads |= isPayload && !x->is<arith::SelectOp>();
    return samples[x] = {number.value_or(0),
                         isPayload && !x->type.isInteger(1)};
  }

  SelectionRule &rule;
  ArrayRef<Expr> next;
  Sample accumulators[2] = {};
  DenseMap<Expr, Sample> samples;
  bool isValid = true;
};

} // namespace

/// Whether the better of two unequal numbers always wins, in `rule`'s order.
static bool followsOrder(const SelectionRule &rule, Sampler &sampler,
                         ArrayRef<double> numbers) {
  for (double held : numbers) {
    for (double offered : numbers) {
      bool isGreater = rule.isUnsigned ? toInteger(offered).ugt(toInteger(held))
                                       : offered > held;
      bool wins = isGreater == rule.isMax;
      for (double payload : {kEarlier, kPayload, kLater, kNegative}) {
        if (sampler.getValue(held, offered, payload) != (wins ? offered : held))
          return false;
        if (rule.payload && held != offered && payload != kPayload &&
            sampler.takesPayload(held, offered, payload) != wins)
          return false;
      }
    }
  }
  return true;
}

/// Finds who wins a tie. Fails unless that is the same for all numbers, and
/// either always the same side or the lower or the higher payload.
static LogicalResult findTieRule(SelectionRule &rule, Sampler &sampler,
                                 ArrayRef<double> numbers) {
  auto takesZero = [&](double payload) -> std::optional<bool> {
    bool takesNegative = std::signbit(sampler.getValue(0.0, -0.0, payload));
    bool takesPositive = !std::signbit(sampler.getValue(-0.0, 0.0, payload));
    rule.ordersZeros &=
        takesPositive == rule.isMax && takesNegative != rule.isMax;
    return takesNegative == takesPositive ? std::optional(takesNegative)
                                          : std::nullopt;
  };
  bool isFloat = isa<FloatType>(rule.value->type);
  if (!rule.payload) {
    std::optional<bool> takes = isFloat ? takesZero(kEarlier) : false;
    rule.keepsLast = takes.value_or(false);
    return success(takes || rule.ordersZeros);
  }

  rule.keepsLast = sampler.takesPayload(0, 0, kEarlier);
  for (double payload : {kEarlier, kLater, kNegative}) {
    bool takes = sampler.takesPayload(0, 0, payload);
    if (isFloat)
      rule.valueFollowsWinner &= takesZero(payload) == takes;
    for (double held : numbers)
      for (double offered : numbers)
        if (held == offered &&
            sampler.takesPayload(held, offered, payload) != takes)
          return failure();
  }
  return success();
}

static void findNaNRule(SelectionRule &rule, Sampler &sampler) {
  // Whether every such sample ends with the value NaN or not, and with the
  // payload taken or not.
  auto always = [&](double held, double offered, bool givesNaN,
                    std::optional<bool> takes) {
    return llvm::all_of(std::array{kEarlier, kLater, kNegative}, [&](double p) {
      double value = sampler.getValue(held, offered, p);
      return isSame(value, givesNaN ? kNaN : 1) &&
             (!rule.payload || !takes ||
              sampler.takesPayload(held, offered, p) == *takes);
    });
  };
  rule.keepsNaNState =
      always(kNaN, 1, true, false) && always(kNaN, kNaN, true, false);
  rule.spreadsNaN = always(1, kNaN, true, {}) && always(kNaN, 1, true, {});
  rule.prefersNumbers =
      always(1, kNaN, false, {}) && always(kNaN, 1, false, {});

  using NaNs = SelectionRule::NaNs;
  rule.nans = NaNs::InOrder;
  if (rule.keepsNaNState && always(1, kNaN, false, false))
    rule.nans = NaNs::Skipped;
  else if (rule.keepsNaNState && !rule.keepsLast && always(1, kNaN, true, true))
    rule.nans = NaNs::Win;
}

static std::optional<SelectionRule> matchWithValueIn(unsigned valueState,
                                                     ArrayRef<Expr> next) {
  SelectionRule rule;
  rule.valueState = valueState;
  rule.value = findContribution(next[valueState]);
  if (next.size() == 2) {
    rule.payload = findContribution(next[1 - valueState]);
    if (!rule.payload || rule.payload == rule.value ||
        rule.payload->type.isInteger(1))
      return std::nullopt;
  }
  Sampler sampler(rule, next);
  if (!rule.value || !sampler.isSelection())
    return std::nullopt;

  bool isFloat = isa<FloatType>(rule.value->type);
  SmallVector<double> numbers = {-1, 0};
  if (!rule.value->type.isInteger(1))
    numbers.append({1, isFloat ? -0.0 : -2});
  for (bool isUnsigned : {false, true}) {
    for (bool isMax : {true, false}) {
      rule.isUnsigned = isUnsigned;
      rule.isMax = isMax;
      if ((isFloat && isUnsigned) || !followsOrder(rule, sampler, numbers))
        continue;
      if (failed(findTieRule(rule, sampler, numbers)))
        return std::nullopt;
      if (isFloat)
        findNaNRule(rule, sampler);
      return rule;
    }
  }
  return std::nullopt;
}

std::optional<SelectionRule> SelectionRule::match(ArrayRef<Expr> next) {
  if (next.size() > 2)
    return std::nullopt;
  for (unsigned valueState : llvm::seq(next.size()))
    if (std::optional<SelectionRule> rule = matchWithValueIn(valueState, next))
      return rule;
  return std::nullopt;
}

StringRef SelectionRule::getOpName() const {
  if (isa<FloatType>(value->type))
    return isMax ? "arith.maximumf" : "arith.minimumf";
  if (isUnsigned)
    return isMax ? "arith.maxui" : "arith.minui";
  return isMax ? "arith.maxsi" : "arith.minsi";
}
