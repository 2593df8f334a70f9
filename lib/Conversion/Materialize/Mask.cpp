//===- Mask.cpp - Which lanes of a vector are in bounds -------------------===//

#include "Mask.h"

#include "Lanes.h"

using namespace mlir;
using namespace mlir::sched;

void Mask::add(LaneIndices condition) {
  if (llvm::all_equal(condition))
    condition.truncate(1);
  if (condition != LaneIndices{0} && !llvm::is_contained(conditions, condition))
    conditions.push_back(std::move(condition));
}

void Mask::requireNonNegative(ArrayRef<IndexExpr> values,
                              const IndexAlgebra &algebra) {
  add(llvm::map_to_vector<1>(values, [&](const IndexExpr &value) {
    return algebra.simplifyNonNegative(value);
  }));
}

void Mask::requireInRange(ArrayRef<IndexExpr> indices,
                          ArrayRef<IndexExpr> bounds,
                          const IndexAlgebra &algebra) {
  requireNonNegative(indices, algebra);
  LaneIndices room;
  for (size_t lane : llvm::seq(std::max(indices.size(), bounds.size())))
    room.push_back(getLane(bounds, lane) - 1 - getLane(indices, lane));
  requireNonNegative(room, algebra);
}

Mask Mask::select(ArrayRef<int64_t> lanes) const {
  Mask selected;
  for (const LaneIndices &condition : conditions)
    selected.add(llvm::map_to_vector<1>(
        lanes, [&](int64_t lane) { return getLane(condition, lane); }));
  return selected;
}

std::pair<Mask, Mask> Mask::partition() const {
  Mask uniform, varying;
  for (const LaneIndices &condition : conditions)
    (condition.size() == 1 ? uniform : varying).conditions.push_back(condition);
  return {uniform, varying};
}

bool Mask::isNever() const {
  return llvm::is_contained(conditions, LaneIndices{-1});
}

bool Mask::isNever(size_t lane) const {
  return llvm::any_of(conditions, [&](const LaneIndices &condition) {
    return getLane(condition, lane) == -1;
  });
}

bool Mask::isNeverFull() const {
  return llvm::any_of(conditions, [](const LaneIndices &condition) {
    return llvm::is_contained(condition, IndexExpr(-1));
  });
}

bool Mask::isUniform() const {
  return llvm::all_of(conditions, [](const LaneIndices &condition) {
    return condition.size() == 1;
  });
}

/// Among inequalities that differ only in their constant, keeps the strictest
/// or the most lenient.
static SmallVector<IndexExpr> keepExtremes(ArrayRef<IndexExpr> inequalities,
                                           bool strictest) {
  SmallVector<IndexExpr> kept;
  for (const IndexExpr &expr : inequalities) {
    IndexExpr *alike = llvm::find_if(kept, [&](const IndexExpr &other) {
      return other.getTerms() == expr.getTerms();
    });
    if (alike == kept.end())
      kept.push_back(expr);
    else if ((expr.getConstantTerm() < alike->getConstantTerm()) == strictest)
      *alike = expr;
  }
  return kept;
}

Value Mask::emitAll(IndexEmitter &emitter) const {
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  SmallVector<IndexExpr> inequalities;
  for (const LaneIndices &condition : conditions)
    llvm::append_range(inequalities, condition);
  Value all = createBool(builder, true);
  for (const IndexExpr &expr : keepExtremes(inequalities, /*strictest=*/true))
    all = createAnd(builder, emitter.emitIsNonNegative(expr), all);
  return all;
}

Value Mask::emitAny(IndexEmitter &emitter) const {
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  Value all = createBool(builder, true);
  for (const LaneIndices &condition : conditions) {
    Value any = createBool(builder, false);
    for (const IndexExpr &expr : keepExtremes(condition, /*strictest=*/false))
      any = builder.createOrFold<arith::OrIOp>(emitter.emitIsNonNegative(expr),
                                               any);
    all = createAnd(builder, any, all);
  }
  return all;
}

/// The lanes of one condition. Where they are one value against constants,
/// that is a single comparison of 32-bit lanes.
static Value emitCondition(ArrayRef<IndexExpr> lanes, IndexEmitter &emitter) {
  if (lanes.size() == 1)
    return emitter.emitIsNonNegative(lanes.front());
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  auto count = static_cast<int64_t>(lanes.size());
  auto open = llvm::filter_to_vector(
      lanes, [](const IndexExpr &lane) { return !lane.asConstant(); });
  IndexExpr base = open.empty() ? 0 : open.front();

  constexpr int64_t kReach = 1 << 30;
  SmallVector<int32_t> thresholds;
  for (const IndexExpr &lane : lanes) {
    std::optional<int64_t> threshold = (base - lane).asConstant();
    if (lane.asConstant())
      thresholds.push_back(lane == 0 ? INT32_MIN : INT32_MAX);
    else if (threshold && std::abs(*threshold) < kReach)
      thresholds.push_back(static_cast<int32_t>(*threshold));
    else
      return createVector(
          builder, llvm::map_to_vector(lanes, [&](const IndexExpr &each) {
            return emitter.emitIsNonNegative(each);
          }));
  }
  IndexAlgebra &algebra = emitter.getAlgebra();
  Value clamped = emitter.emit(algebra.max(algebra.min(base, kReach), -kReach),
                               builder.getI32Type());
  return builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::sge, broadcast(builder, clamped, count),
      arith::ConstantOp::create(builder, builder.getI32VectorAttr(thresholds)));
}

Value Mask::emitLanes(IndexEmitter &emitter) const {
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  Value all = createBool(builder, true);
  for (const LaneIndices &condition : conditions)
    all = createAnd(builder, emitCondition(condition, emitter), all);
  return all;
}

Value Mask::emitSelect(IndexEmitter &emitter, Value on, Value off) const {
  // A CPU is slow to spread one bit over lanes, so the two kinds stay apart.
  auto [uniform, varying] = partition();
  for (const Mask &part : {varying, uniform})
    on = createSelect(emitter.getBuilder(), part.emitLanes(emitter), on, off);
  return on;
}
