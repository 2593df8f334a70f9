//===- Rebuilder.cpp - Replace each value by several ----------------------===//

#include "Rebuilder.h"

using namespace mlir;
using namespace mlir::sched;

Parts Rebuilder::get(Value value) const {
  auto found = replacements.find(value);
  return found == replacements.end() ? Parts{value} : found->second;
}

Parts Rebuilder::getAll(ValueRange values) const {
  Parts all;
  for (Value value : values)
    all.append(get(value));
  return all;
}

void Rebuilder::setLike(ValueRange values, ValueRange models,
                        ValueRange parts) {
  for (auto [value, model] : llvm::zip_equal(values, models)) {
    size_t count = get(model).size();
    set(value, parts.take_front(count));
    parts = parts.drop_front(count);
  }
}

Parts Rebuilder::recreate(Operation *op, ValueRange operands, TypeRange types) {
  Operation *copy = b.clone(*op);
  copy->setOperands(operands);
  for (auto [result, type] : llvm::zip_equal(copy->getResults(), types))
    result.setType(type);
  Parts folded;
  if (copy->getNumResults() == 0 || failed(b.tryFold(copy, folded)) ||
      folded.empty())
    return copy->getResults();
  copy->erase();
  return folded;
}

LogicalResult Rebuilder::refuse(Operation *op) const {
  return op->emitError() << "cannot compile '" << op->getName() << "' for "
                         << target.getName();
}

LogicalResult Rebuilder::rebuildIf(scf::IfOp op) {
  // The result types are known only once a branch is built.
  auto scaffold = scf::IfOp::create(b, TypeRange(), getOne(op.getCondition()),
                                    /*addThenBlock=*/true,
                                    /*addElseBlock=*/op.elseBlock() != nullptr);
  SmallVector<size_t> counts;
  for (auto [from, to] : llvm::zip(op->getRegions(), scaffold->getRegions())) {
    if (from.empty())
      continue;
    b.setInsertionPointToEnd(&to.front());
    if (failed(rebuildBlock(from.front())))
      return failure();
    Parts yielded;
    counts.clear();
    for (Value value : from.front().getTerminator()->getOperands()) {
      Parts packed = pack(value.getType(), get(value));
      counts.push_back(packed.size());
      yielded.append(packed);
    }
    scf::YieldOp::create(b, yielded);
  }

  b.setInsertionPointAfter(scaffold);
  auto copy = scf::IfOp::create(b, scaffold.thenYield().getOperandTypes(),
                                scaffold.getCondition(), /*addThenBlock=*/false,
                                /*addElseBlock=*/false);
  copy.getThenRegion().takeBody(scaffold.getThenRegion());
  copy.getElseRegion().takeBody(scaffold.getElseRegion());
  scaffold.erase();
  ValueRange rest = copy.getResults();
  for (auto [result, count] : llvm::zip_equal(op.getResults(), counts)) {
    set(result, unpack(result.getType(), rest.take_front(count)));
    rest = rest.drop_front(count);
  }
  return success();
}

LogicalResult Rebuilder::rebuildFor(scf::ForOp op) {
  if (op.getUnsignedCmp())
    return refuse(op);
  auto copy = scf::ForOp::create(
      b, getOne(op.getLowerBound()), getOne(op.getUpperBound()),
      getOne(op.getStep()), getAll(op.getInitArgs()),
      [](OpBuilder &, Location, Value, ValueRange) {});
  set(op.getInductionVar(), {copy.getInductionVar()});
  setLike(op.getRegionIterArgs(), op.getInitArgs(), copy.getRegionIterArgs());
  setLike(op.getResults(), op.getInitArgs(), copy.getResults());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(copy.getBody());
  if (failed(rebuildBlock(*op.getBody())))
    return failure();
  scf::YieldOp::create(b, getAll(op.getYieldedValues()));
  return success();
}

LogicalResult Rebuilder::rebuildWhile(scf::WhileOp op) {
  if (op.getResultTypes() != op.getOperandTypes())
    return refuse(op);
  Parts inits = getAll(op.getInits());
  auto copy = scf::WhileOp::create(b, ValueRange(inits).getTypes(), inits,
                                   /*beforeBuilder=*/nullptr,
                                   /*afterBuilder=*/nullptr);
  setLike(op.getBeforeArguments(), op.getInits(), copy.getBeforeArguments());
  setLike(op.getAfterArguments(), op.getInits(), copy.getAfterArguments());
  setLike(op.getResults(), op.getInits(), copy.getResults());
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(copy.getBeforeBody());
  if (failed(rebuildBlock(*op.getBeforeBody())))
    return failure();
  scf::ConditionOp::create(b, getOne(op.getConditionOp().getCondition()),
                           getAll(op.getConditionOp().getArgs()));
  b.setInsertionPointToEnd(copy.getAfterBody());
  if (failed(rebuildBlock(*op.getAfterBody())))
    return failure();
  scf::YieldOp::create(b, getAll(op.getYieldOp().getOperands()));
  return success();
}

LogicalResult Rebuilder::rebuildAny(Operation *op) {
  b.setLoc(op->getLoc());
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return rebuildIf(branch);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return rebuildFor(loop);
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return rebuildWhile(loop);
  return op->getNumRegions() == 0 ? rebuild(op) : refuse(op);
}

LogicalResult Rebuilder::rebuildBlock(Block &block) {
  for (Operation &op : block.without_terminator())
    if (failed(rebuildAny(&op)))
      return failure();
  return success();
}

LogicalResult Rebuilder::run() {
  Block &body = kernel.front();
  auto old =
      llvm::to_vector(llvm::make_pointer_range(body.without_terminator()));
  b.setInsertionPoint(body.getTerminator());
  for (Operation *op : old)
    if (failed(rebuildAny(op)))
      return failure();
  for (Operation *op : llvm::reverse(old))
    op->erase();
  return success();
}
