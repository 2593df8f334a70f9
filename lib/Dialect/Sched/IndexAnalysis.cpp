//===- IndexAnalysis.cpp - Reading polynomials and facts from the IR ------===//

#include "Dialect/Sched/IndexAlgebra.h"

#include "Order.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// More elements than any address space holds.
static constexpr int64_t kMaxDim = int64_t{1} << 48;
/// Past this, a value stays opaque: products of sums can grow exponentially.
static constexpr size_t kMaxTerms = 32;

/// The op that defines `value`, unless that may be part of a cycle.
static Operation *getOrderedSource(Value value) {
  Operation *op = value.getDefiningOp();
  return op && followsItsOperands(op) ? op : nullptr;
}

IndexAlgebra::IndexAlgebra(KernelOp kernel) {
  // Arguments first, so that equal sizes are named by the earliest one.
  for (Value input : kernel.getInputs())
    for (int64_t dim : llvm::seq(cast<ShapedType>(input.getType()).getRank()))
      getDim(input, dim);

  for (Operation *op = kernel->getPrevNode(); op; op = op->getPrevNode()) {
    auto check = dyn_cast<cf::AssertOp>(op);
    auto compare =
        check ? check.getArg().getDefiningOp<arith::CmpIOp>() : arith::CmpIOp();
    if (compare && compare.getPredicate() == arith::CmpIPredicate::eq &&
        compare.getLhs().getType().isIndex())
      assumeEqual(get(compare.getLhs()), get(compare.getRhs()));
  }
  for (RequireExtentOp requirement : kernel.getOps<RequireExtentOp>())
    assume(requirement);
  for (RequireExtentOp requirement : kernel.getOps<RequireExtentOp>())
    boundSources(requirement);
}

void IndexAlgebra::assume(RequireExtentOp requirement) {
  IndexExpr size = getExtent(requirement.getAxes());
  if (size.getTerms().size() != 1 || size.getTerms()[0].coefficient < 0)
    return;
  auto [monomial, scale] = size.getTerms()[0];
  int64_t offset = size.getConstantTerm();
  Fact &fact = facts[monomial];
  Interval known = fact.range;
  if (std::optional<int64_t> least = requirement.getAtLeast())
    fact.range.min = std::max(fact.range.min,
                              llvm::divideCeilSigned(*least - offset, scale));
  if (std::optional<int64_t> most = requirement.getAtMost())
    fact.range.max = std::min(fact.range.max,
                              llvm::divideFloorSigned(*most - offset, scale));
  // Such a variant never runs, but its schedule may rely on what came first.
  if (fact.range.min > fact.range.max)
    fact.range = known;
  if (std::optional<int64_t> factor = requirement.getMultipleOf();
      factor && offset % *factor == 0)
    fact.divisor = std::lcm(fact.divisor, *factor / std::gcd(*factor, scale));

  fact.boundsFactors =
      fact.range.min > 0 && llvm::all_of(monomial, [&](IndexExpr::Atom atom) {
        return atoms[atom].range.min >= 0;
      });
  for (IndexExpr::Atom atom : monomial) {
    Interval range = atoms[atom].range = getRange(IndexExpr::Monomial{atom});
    if (range.min == range.max)
      assumeEqual(IndexExpr::atom(atom), range.min);
  }
}

/// An extent such as `(h + 1) / 2 - 1` counts the windows along a size. If a
/// product of such extents is positive and bounded, so is that of their sizes.
void IndexAlgebra::boundSources(RequireExtentOp requirement) {
  if (!requirement.getAtLeast() || !requirement.getAtMost())
    return;
  SmallVector<IndexExpr> factors = llvm::map_to_vector(
      requirement.getAxes(), [&](Value axis) { return getExtent(axis); });
  Interval bound{1, static_cast<int64_t>(*requirement.getAtMost())};
  if (llvm::any_of(factors, [](auto &f) { return f.asConstant() == 0; }))
    return;

  // Each round undoes an offset, and then a division. Every factor is at least
  // 1, so `factor + c` is at most `factor * (1 + c)`.
  auto grow = [&](int64_t by) { bound = bound * Interval{1, by}; };
  for (bool undoesDivisions : {false, true}) {
    IndexExpr::Monomial product;
    for (IndexExpr &factor : factors) {
      if (factor.asConstant())
        continue;
      std::optional<IndexExpr::Atom> atom =
          factor.withoutConstantTerm().asAtom();
      if (!atom || factor.getConstantTerm() > 0)
        return;
      grow(1 - factor.getConstantTerm());
      factor = IndexExpr::atom(*atom);
      const AtomInfo &info = atoms[*atom];
      int64_t by = info.rhs.asConstant().value_or(0);
      if (undoesDivisions && info.kind == AtomInfo::Kind::FloorDiv && by > 0) {
        atom = info.lhs.withoutConstantTerm().asAtom();
        if (!atom)
          return;
        grow(by + (by - 1 - info.lhs.getConstantTerm()));
      }
      product.push_back(*atom);
    }
    llvm::sort(product);
    Fact &fact = facts[product];
    if (fact.range.min > bound.max)
      return;
    fact.range = fact.range.intersect(bound);
    fact.boundsFactors = true;
    for (IndexExpr::Atom atom : product)
      atoms[atom].range = getRange(IndexExpr::Monomial{atom});
  }
}

IndexExpr IndexAlgebra::getExtent(Value axis) {
  Operation *op = axis.getDefiningOp();
  if (auto root = dyn_cast<AxisOp>(op))
    return get(root.getExtent());
  if (auto fuse = dyn_cast<FuseOp>(op))
    return getExtent(fuse.getAxes());
  auto split = cast<SplitOp>(op);
  auto factor = static_cast<int64_t>(split.getFactor());
  if (axis == split.getInner())
    return factor;
  auto slack = static_cast<int64_t>(split.getAlignment().value_or(1)) - 1;
  return ceilDiv(getExtent(split.getAxis()) + slack, factor);
}

IndexExpr IndexAlgebra::getExtent(ValueRange axes) {
  IndexExpr product = 1;
  for (Value axis : axes)
    product *= getExtent(axis);
  return product;
}

std::optional<int64_t> IndexAlgebra::getExtentBound(Value axis) {
  // A bound that only follows from the size of memory is of no use.
  int64_t bound = getRange(getExtent(axis)).max;
  if (getStaticExtent(axis) == ShapedType::kDynamic && bound > INT32_MAX)
    return std::nullopt;
  return std::max<int64_t>(bound, 0);
}

IndexExpr IndexAlgebra::getDim(Value tensor, int64_t dim) {
  auto type = cast<RankedTensorType>(tensor.getType());
  if (!type.isDynamicDim(dim))
    return type.getDimSize(dim);
  Operation *op = getOrderedSource(tensor);
  if (auto stage = dyn_cast_if_present<StageOp>(op))
    return getExtent(stage.getSpatial()[dim]);
  if (auto kernel = dyn_cast_if_present<KernelOp>(op))
    return getDim(kernel.getYielded()[cast<OpResult>(tensor).getResultNumber()],
                  dim);
  if (auto empty = dyn_cast_if_present<tensor::EmptyOp>(op))
    return get(empty.getDynamicSize(dim));
  if (auto expand = dyn_cast_if_present<tensor::ExpandShapeOp>(op))
    return get(expand.getMixedOutputShape()[dim]);
  if (auto collapse = dyn_cast_if_present<tensor::CollapseShapeOp>(op)) {
    IndexExpr product = 1;
    for (ReassociationIndices group = collapse.getReassociationIndices()[dim];
         int64_t source : group)
      product *= getDim(collapse.getSrc(), source);
    return product;
  }
  if (auto cast = dyn_cast_if_present<tensor::CastOp>(op);
      cast && isa<RankedTensorType>(cast.getSource().getType()))
    return getDim(cast.getSource(), dim);
  return intern({.kind = AtomInfo::Kind::Dim,
                 .value = tensor,
                 .dim = dim,
                 .range = {0, kMaxDim}});
}

/// The op that computes `value`, if it is arithmetic on sizes. Front ends do
/// that in i64 as often as in index.
static Operation *getSizeArithmetic(Value value) {
  auto isWide = [](Type type) { return type.isIndex() || type.isInteger(64); };
  Operation *op = getOrderedSource(value);
  bool isArithmetic =
      op && isa_and_present<arith::ArithDialect, affine::AffineDialect>(
                op->getDialect());
  return isArithmetic && isWide(value.getType()) &&
                 llvm::all_of(op->getOperandTypes(), isWide)
             ? op
             : nullptr;
}

IndexExpr IndexAlgebra::get(OpFoldResult value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  auto key = cast<Value>(value);
  if (auto known = values.find(key); known != values.end())
    return known->second;

  // Operands come first, without recursion: a size may take any number of ops.
  auto isUnknown = [&](Value operand) {
    return !values.contains(operand) && !getConstantIntValue(operand);
  };
  llvm::SmallSetVector<Value, 8> path;
  path.insert(key);
  while (!path.empty()) {
    Operation *op = getSizeArithmetic(path.back());
    ValueRange operands = op ? ValueRange(op->getOperands()) : ValueRange();
    auto next = llvm::find_if(operands, isUnknown);
    if (next != operands.end() && path.insert(*next))
      continue;
    // In blocks that are never reached, a value may depend on itself.
    Value last = path.pop_back_val();
    IndexExpr expr = next == operands.end() ? compute(last) : makeAtom(last);
    values[last] = expr;
  }
  return values.at(key);
}

IndexExpr IndexAlgebra::compute(Value value) {
  if (isAxis(value)) {
    int64_t extent = getRange(getExtent(value)).max;
    return makeAtom(value, {0, std::max<int64_t>(extent - 1, 0)});
  }
  Operation *op = getOrderedSource(value);
  if (!op)
    return makeAtom(value);

  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    auto type = dyn_cast<RankedTensorType>(dim.getSource().getType());
    std::optional<int64_t> index = dim.getConstantIndex();
    if (type && index && *index >= 0 && *index < type.getRank())
      return getDim(dim.getSource(), *index);
  }

  if (getSizeArithmetic(value)) {
    auto operands = llvm::map_to_vector(
        op->getOperands(), [&](Value operand) { return get(operand); });
    std::optional<IndexExpr> expr = evaluate(op, operands);
    if (expr && (expr->getTerms().size() <= kMaxTerms ||
                 isa<affine::AffineDialect>(op->getDialect())))
      return *expr;
  }
  return makeAtom(value);
}

IndexExpr IndexAlgebra::evaluate(AffineExpr expr, ArrayRef<IndexExpr> dims,
                                 ArrayRef<IndexExpr> symbols) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return symbols[symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  IndexExpr lhs = evaluate(binary.getLHS(), dims, symbols);
  IndexExpr rhs = evaluate(binary.getRHS(), dims, symbols);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * rhs;
  case AffineExprKind::Mod:
    return mod(lhs, rhs);
  case AffineExprKind::CeilDiv:
    return ceilDiv(lhs, rhs);
  default:
    return floorDiv(lhs, rhs);
  }
}

std::optional<IndexExpr> IndexAlgebra::evaluate(Operation *op,
                                                ArrayRef<IndexExpr> operands) {
  using Result = std::optional<IndexExpr>;
  auto isNatural = [&](int i) { return getRange(operands[i]).min >= 0; };
  auto bothNatural = [&] { return isNatural(0) && isNatural(1); };
  auto onlyIf = [](bool condition, auto compute) -> Result {
    return condition ? Result(compute()) : std::nullopt;
  };
  return llvm::TypeSwitch<Operation *, Result>(op)
      .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
          [&](auto affineOp) {
            AffineMap map = affineOp.getMap();
            Result result;
            for (AffineExpr expr : map.getResults()) {
              IndexExpr next =
                  evaluate(expr, operands.take_front(map.getNumDims()),
                           operands.drop_front(map.getNumDims()));
              result = !result                        ? next
                       : isa<affine::AffineMinOp>(op) ? min(*result, next)
                                                      : max(*result, next);
            }
            return result;
          })
      .Case<arith::IndexCastOp, arith::IndexCastUIOp>(
          [&](auto) { return operands[0]; })
      .Case([&](arith::AddIOp) { return operands[0] + operands[1]; })
      .Case([&](arith::SubIOp) { return operands[0] - operands[1]; })
      .Case([&](arith::MulIOp) { return operands[0] * operands[1]; })
      .Case([&](arith::MinSIOp) { return min(operands[0], operands[1]); })
      .Case([&](arith::MaxSIOp) { return max(operands[0], operands[1]); })
      .Case([&](arith::MinUIOp) {
        return onlyIf(bothNatural(),
                      [&] { return min(operands[0], operands[1]); });
      })
      .Case([&](arith::MaxUIOp) {
        return onlyIf(bothNatural(),
                      [&] { return max(operands[0], operands[1]); });
      })
      .Case([&](arith::FloorDivSIOp) {
        return onlyIf(isNatural(1),
                      [&] { return floorDiv(operands[0], operands[1]); });
      })
      .Case([&](arith::CeilDivSIOp) {
        return onlyIf(isNatural(1),
                      [&] { return ceilDiv(operands[0], operands[1]); });
      })
      .Case<arith::DivSIOp, arith::DivUIOp>([&](auto) {
        return onlyIf(bothNatural(),
                      [&] { return floorDiv(operands[0], operands[1]); });
      })
      .Case<arith::RemSIOp, arith::RemUIOp>([&](auto) {
        return onlyIf(bothNatural(),
                      [&] { return mod(operands[0], operands[1]); });
      })
      .Default([](Operation *) { return std::nullopt; });
}
