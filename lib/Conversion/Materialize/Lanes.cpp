//===- Lanes.cpp - Values with one element for each lane ------------------===//

#include "Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::sched;

int64_t sched::getLaneCount(Value value) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.getNumElements() : 1;
}

Type sched::getLaneType(Type element, int64_t lanes) {
  return lanes == 1 ? element : VectorType::get(lanes, element);
}

Value sched::broadcast(ImplicitLocOpBuilder &builder, Value value,
                       int64_t lanes) {
  if (getLaneCount(value) == lanes)
    return value;
  return builder.createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, value.getType()), value);
}

Value sched::extractLane(ImplicitLocOpBuilder &builder, Value value,
                         int64_t lane) {
  if (getLaneCount(value) == 1)
    return value;
  return builder.createOrFold<vector::ExtractOp>(value, lane);
}

Value sched::createVector(ImplicitLocOpBuilder &builder, ValueRange scalars) {
  if (scalars.size() == 1)
    return scalars.front();
  auto lanes = static_cast<int64_t>(scalars.size());
  return vector::FromElementsOp::create(
      builder, VectorType::get(lanes, scalars.front().getType()), scalars);
}

Value sched::createZeros(ImplicitLocOpBuilder &builder, Type type) {
  return arith::ConstantOp::create(builder, builder.getZeroAttr(type));
}

Value sched::createBool(ImplicitLocOpBuilder &builder, bool value) {
  return arith::ConstantOp::create(builder, builder.getBoolAttr(value));
}

Value sched::createAnd(ImplicitLocOpBuilder &builder, Value lhs, Value rhs) {
  int64_t lanes = std::max(getLaneCount(lhs), getLaneCount(rhs));
  lhs = broadcast(builder, lhs, lanes);
  return builder.createOrFold<arith::AndIOp>(lhs,
                                             broadcast(builder, rhs, lanes));
}

Value sched::createSelect(ImplicitLocOpBuilder &builder, Value condition,
                          Value ifTrue, Value ifFalse) {
  int64_t lanes = std::max(
      {getLaneCount(condition), getLaneCount(ifTrue), getLaneCount(ifFalse)});
  ifTrue = broadcast(builder, ifTrue, lanes);
  return builder.createOrFold<arith::SelectOp>(
      condition, ifTrue, broadcast(builder, ifFalse, lanes));
}

SmallVector<Value> sched::createIf(ImplicitLocOpBuilder &builder,
                                   Value condition, Branch ifTrue,
                                   Branch ifFalse) {
  if (matchPattern(condition, m_One()))
    return ifTrue();
  if (matchPattern(condition, m_Zero()))
    return ifFalse ? ifFalse() : SmallVector<Value>();
  // The result types are known only once a branch is built, but the op must be
  // in place by then, so that the branch can see which values are in scope.
  auto scaffold =
      scf::IfOp::create(builder, TypeRange(), condition,
                        /*addThenBlock=*/true,
                        /*addElseBlock=*/static_cast<bool>(ifFalse));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(scaffold.thenBlock());
  scf::YieldOp::create(builder, ifTrue());
  if (ifFalse) {
    builder.setInsertionPointToEnd(scaffold.elseBlock());
    scf::YieldOp::create(builder, ifFalse());
  }
  if (scaffold.thenYield().getNumOperands() == 0)
    return {};

  builder.setInsertionPoint(scaffold);
  auto op = scf::IfOp::create(builder, scaffold.thenYield().getOperandTypes(),
                              condition, /*addThenBlock=*/false,
                              /*addElseBlock=*/false);
  op.getThenRegion().takeBody(scaffold.getThenRegion());
  op.getElseRegion().takeBody(scaffold.getElseRegion());
  scaffold.erase();
  return op.getResults();
}

void sched::createIfThen(ImplicitLocOpBuilder &builder, Value condition,
                         function_ref<void()> ifTrue,
                         function_ref<void()> ifFalse) {
  auto withoutResults = [](function_ref<void()> branch) {
    return [branch] {
      branch();
      return SmallVector<Value>();
    };
  };
  auto otherwise = withoutResults(ifFalse);
  createIf(builder, condition, withoutResults(ifTrue),
           ifFalse ? Branch(otherwise) : nullptr);
}

Value sched::selectLanes(ImplicitLocOpBuilder &builder, Value value,
                         ArrayRef<int64_t> lanes) {
  int64_t count = getLaneCount(value);
  if (count == 1 || llvm::equal(lanes, llvm::seq(count)))
    return value;
  if (lanes.size() == 1)
    return extractLane(builder, value, lanes.front());
  return vector::ShuffleOp::create(builder, value, value, lanes);
}
