//===- TileBody.cpp - Scalar code, run on a whole tile at once ------------===//

#include "TileBody.h"

#include "../Lanes.h"
#include "Transforms/Accesses.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::sched;
using nddma::Function;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Type TileBody::getType(Value value) const {
  Type type = value.getType();
  if (type.isIndex())
    return indexType;
  if (!isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(type) &&
      (type.isFloat() || !llvm::is_contained({1U, 8U, 16U, 32U, 64U},
                                             type.getIntOrFloatBitWidth()))) {
    std::string name;
    llvm::raw_string_ostream(name) << type;
    device.refuse("'ascend' has no type " + name);
    return type.isFloat() ? Type(builder.getF32Type()) : builder.getI32Type();
  }
  return getHeldType(type);
}

IndexExpr TileBody::getIndex(Value value) {
  return algebra.substitute(
      algebra.get(value), [&](Value part) -> std::optional<IndexExpr> {
        if (isAxis(part))
          return context->getPosition(part);
        auto counter = counters.find(part);
        return counter == counters.end() ? std::nullopt
                                         : std::optional(counter->second);
      });
}

/// Such a value is emitted where it is used, in the form that is needed there.
bool TileBody::isPolynomial(Value value) {
  if (!context &&
      !isa_and_present<affine::AffineDialect>(
          value.getDefiningOp() ? value.getDefiningOp()->getDialect()
                                : nullptr))
    return false;
  return isAxis(value) || counters.contains(value) ||
         ((value.getType().isIndex() || value.getType().isInteger(64)) &&
          !algebra.dependsOn(algebra.get(value), value));
}

Value TileBody::getValue(Value value, Type held) {
  if (Value emitted = values.lookup(value))
    return unit.convert(emitted, held);
  if (isPolynomial(value))
    return evaluate(getIndex(value), held);
  if (Operation *op = value.getDefiningOp();
      op && op->hasTrait<OpTrait::ConstantLike>())
    value = builder.clone(*op)->getResult(0);
  if (value.getType().isInteger(1))
    return builder.createOrFold<arith::ExtUIOp>(held, value);
  if (value.getType().isIndex())
    return builder.createOrFold<arith::IndexCastOp>(held, value);
  return value.getType() == held ? value : unit.allocate(held);
}

Value TileBody::evaluate(IndexExpr::Atom atom) {
  Type i64 = builder.getI64Type();
  IndexExpr expr = IndexExpr::atom(atom);
  if (space.getLinear(expr))
    return evaluate(expr, i64);
  IndexAlgebra::AtomInfo info = algebra.getAtom(atom);
  if (info.value)
    return getValue(info.value, i64);
  Value lhs = evaluate(info.lhs, i64), rhs = evaluate(info.rhs, i64);
  if (info.kind == IndexAlgebra::AtomInfo::Kind::Min)
    return unit.compute(Function::Min, lhs, rhs);
  return algebra.getRange(info.lhs).min >= 0
             ? unit.compute(Function::Div, lhs, rhs)
             : unit.floorDivide(lhs, rhs);
}

Value TileBody::evaluate(const IndexExpr &expr, Type type) {
  auto [linear, rest] = space.separate(expr);
  // A ramp has 32 bits.
  int64_t room = INT32_MAX / std::ssize(space.dims);
  for (auto [dim, step] : llvm::zip(space.dims, linear.steps)) {
    Interval range = algebra.getRange(step);
    if (std::max(range.max, -range.min) > room / dim.bound)
      rest += std::exchange(step, 0) * algebra.get(dim.axis);
  }

  Value sum;
  auto add = [&](Value term) {
    sum = sum ? unit.compute(Function::Add, sum, term) : term;
  };
  if (llvm::any_of(linear.steps, [](auto &step) { return step != 0; }))
    add(unit.convert(space.ramp(linear.steps), type));
  for (const IndexExpr::Term &term : rest.getTerms()) {
    IndexExpr scale = term.coefficient;
    Value product;
    for (IndexExpr::Atom atom : term.atoms) {
      if (isUniform(IndexExpr::atom(atom), algebra)) {
        scale *= IndexExpr::atom(atom);
        continue;
      }
      Value factor = evaluate(atom);
      product = product ? unit.compute(Function::Mul, product, factor) : factor;
    }
    if (scale != 1)
      product = unit.compute(Function::Mul, product,
                             emitter.emit(scale, builder.getI64Type()));
    add(unit.convert(product, type));
  }
  if (!sum || linear.base != 0)
    add(builder.createOrFold<arith::IndexCastOp>(type,
                                                 emitter.emit(linear.base)));
  return sum;
}

/// A boolean for "none of `tests` is negative", or null if there are none.
Value TileBody::evaluate(ArrayRef<IndexExpr> tests) {
  Value all;
  for (const IndexExpr &test : tests) {
    Type type =
        builder.getIntegerType(algebra.getRange(test).fitsInt32() ? 32 : 64);
    Value holds =
        isUniform(test, algebra)
            ? builder.createOrFold<arith::ExtUIOp>(
                  builder.getI8Type(), emitter.emitIsNonNegative(test))
            : unit.compare(nddma::Relation::Ge, evaluate(test, type),
                           unit.constant(type, 0));
    // Where an earlier test fails, a later one may be on undefined data.
    all = all ? unit.select(all, holds, unit.constant(builder.getI8Type(), 0))
              : holds;
  }
  return all;
}

//===----------------------------------------------------------------------===//
// Reads
//===----------------------------------------------------------------------===//

/// Adds to `conditions` that `index` is from 0 to below `bound`.
static void requireInRange(SmallVectorImpl<IndexExpr> &conditions,
                           const IndexExpr &index, const IndexExpr &bound,
                           const IndexAlgebra &algebra) {
  for (const IndexExpr &test : {index, bound - 1 - index})
    if (algebra.getRange(test).min < 0 && !llvm::is_contained(conditions, test))
      conditions.push_back(test);
}

void TileBody::addConditions(GuardOp guard) {
  for (auto [index, bound] : llvm::zip(guard.getIndices(), guard.getBounds()))
    requireInRange(conditions, getIndex(index), getIndex(bound), algebra);
}

/// Also adds the conditions that keep a speculative `read` in bounds.
TileSource TileBody::locate(ReadOp read) {
  SmallVector<IndexExpr> indices;
  for (auto [dim, index] : llvm::enumerate(read.getIndices())) {
    indices.push_back(getIndex(index));
    IndexExpr size =
        algebra.getDim(read.getSource(), static_cast<int64_t>(dim));
    if (isSpeculative && !(isAxis(index) && algebra.getExtent(index) == size))
      requireInRange(conditions, indices.back(), size, algebra);
  }
  return context->locate(read, indices);
}

/// Reads at offsets that are computed one by one.
Value TileBody::emitScattered(const TileSource &source) {
  Type type = builder.getIntegerType(source.global ? 64 : 32);
  Value offsets = evaluate(source.offset, type), zero = unit.constant(type, 0);
  for (Value counts : {evaluate(conditions), space.findPositions()})
    if (counts)
      offsets = unit.select(counts, offsets, zero);
  offsets = unit.spread(offsets);

  if (source.local) {
    Type element = nddma::getElementType(source.local);
    Type bits = builder.getIntegerType(element.getIntOrFloatBitWidth());
    offsets = unit.compute(Function::Mul, offsets,
                           unit.constant(type, getByteWidth(bits)));
    Value from = unit.reinterpret(source.local, bits), to = unit.allocate(bits);
    nddma::GatherOp::create(builder, from, offsets, to, unit.emitCount());
    return unit.reinterpret(to, element);
  }

  builder.emitRemark("no DMA transfer can make this read, so the scalar unit "
                     "fetches its elements one by one");
  Type element = getHeldType(source.global->elementType);
  Value result = unit.spread(unit.constant(element, 0));
  Mask hasElements;
  hasElements.requireNonNegative(source.global->size - 1, algebra);
  createIfThen(builder, hasElements.emitAll(emitter), [&] {
    Value global = nddma::GlobalOp::create(
        builder, nddma::GlobalType::get(element), source.global->memref);
    nddma::LoadScalarsOp::create(builder, global, offsets, result,
                                 unit.emitCount());
  });
  return result;
}

Value TileBody::emitRead(ReadOp read) {
  llvm::SaveAndRestore outer(conditions);
  TileSource source = locate(read);
  std::optional<Linear> at = space.getLinear(source.offset);
  Value result;
  if (at && source.global) {
    result = space.load(*source.global, *at, conditions, nullptr, read);
  } else if (at) {
    Interval range = algebra.getRange(source.offset);
    bool isInside = range.min >= 0 && range.max < source.capacity;
    if ((conditions.empty() || isInside) && at->ascends(algebra))
      result = space.pick(source.local, *at);
  }
  return result ? result : emitScattered(source);
}

/// Emits `guard` as a DMA transfer with padding, if that is all it does.
Value TileBody::emitPaddedLoad(GuardOp guard) {
  llvm::SaveAndRestore outer(conditions);
  Value padding = guard.getOtherwise(), value = guard;
  for (GuardOp inner = guard; inner; inner = value.getDefiningOp<GuardOp>()) {
    if (inner.getOtherwise() != padding || values.contains(padding) ||
        !llvm::all_of(inner.getBody()->without_terminator(),
                      [&](Operation &op) {
                        return isa<ReadOp, GuardOp, arith::ConstantOp>(op) ||
                               isPolynomial(op.getResult(0));
                      }))
      return nullptr;
    addConditions(inner);
    value = inner.getBody()->getTerminator()->getOperand(0);
  }
  auto read = value.getDefiningOp<ReadOp>();
  if (!read || !guard->isAncestor(read) || isPolynomial(padding) ||
      read.getType().isIndex())
    return nullptr;
  TileSource source = locate(read);
  std::optional<Linear> at = space.getLinear(source.offset);
  if (!source.global || !at)
    return nullptr;
  return space.load(*source.global, *at, conditions,
                    getValue(padding, getType(padding)), read);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

Value TileBody::emitGuard(GuardOp guard) {
  if (Value padded = context ? emitPaddedLoad(guard) : nullptr)
    return padded;
  llvm::SaveAndRestore outer(conditions);
  size_t known = conditions.size();
  addConditions(guard);
  Value value = emit(guard.getRegion()).front();
  Value isInside = evaluate(ArrayRef(conditions).drop_front(known));
  if (!isInside)
    return value;
  return unit.select(isInside, value,
                     getValue(guard.getOtherwise(), getType(guard)));
}

SmallVector<Value> TileBody::allocate(ValueRange like) {
  return llvm::map_to_vector(
      like, [&](Value value) { return unit.allocate(getType(value)); });
}

SmallVector<Value> TileBody::emitIf(scf::IfOp op) {
  if (op.getNumResults() == 0)
    return {};
  llvm::SaveAndRestore speculative(isSpeculative, true);
  Value condition = getValue(op.getCondition(), builder.getI8Type());
  SmallVector<Value> results = allocate(op.getResults());
  unit.assign(results, emit(op.getElseRegion()));

  // The first branch is the rare one, so it runs only if a position takes it.
  if (Value counts = evaluate(conditions))
    condition =
        unit.select(counts, condition, unit.constant(builder.getI8Type(), 0));
  Value isTaken = context ? space.holdsAnywhere(unit.spread(condition))
                          : createBool(builder, true);
  createIfThen(builder, isTaken, [&] {
    SmallVector<Value> taken = emit(op.getThenRegion());
    for (auto [value, other] : llvm::zip(taken, results))
      value = unit.select(condition, value, other);
    unit.assign(results, taken);
  });
  return results;
}

SmallVector<Value> TileBody::emitFor(scf::ForOp op) {
  SmallVector<Value> state = allocate(op.getResults());
  unit.assign(state, llvm::map_to_vector(op.getInitArgs(), [&](Value init) {
                return getValue(init, getType(init));
              }));
  IndexExpr lower = getIndex(op.getLowerBound());
  IndexExpr length = getIndex(op.getUpperBound()) - lower;
  IndexExpr step = getIndex(op.getStep());
  if (!context || !isUniform(lower, algebra) || !isUniform(length, algebra) ||
      !isUniform(step, algebra)) {
    device.refuse("the bounds of this loop differ within a tile, or depend on "
                  "data; 'ascend' runs a loop for a whole tile at once");
    return state;
  }
  device.emitLoop(algebra.ceilDiv(length, step), [&](const IndexExpr &trip) {
    counters[op.getInductionVar()] = lower + trip * step;
    for (auto [argument, tensor] : llvm::zip(op.getRegionIterArgs(), state))
      values[argument] = tensor;
    unit.assign(state, emit(op.getRegion()));
  });
  return state;
}

SmallVector<Value> TileBody::emit(Region &region, ValueRange arguments,
                                  Type positionType) {
  for (auto [argument, value] : llvm::zip(region.getArguments(), arguments))
    values[argument] = value;
  Location outer = builder.getLoc();
  for (Operation &op : region.front().without_terminator()) {
    if (op.hasTrait<OpTrait::ConstantLike>() ||
        (op.getNumResults() == 1 && isPolynomial(op.getResult(0))))
      continue;
    builder.setLoc(op.getLoc());
    using Values = SmallVector<Value>;
    Values results =
        llvm::TypeSwitch<Operation *, Values>(&op)
            .Case([&](ReadOp read) { return Values{emitRead(read)}; })
            .Case([&](GuardOp guard) { return Values{emitGuard(guard)}; })
            .Case([&](scf::IfOp ifOp) { return emitIf(ifOp); })
            .Case([&](scf::ForOp forOp) { return emitFor(forOp); })
            .Default([&](Operation *) {
              Values operands =
                  llvm::map_to_vector(op.getOperands(), [&](Value operand) {
                    return getValue(operand, getType(operand));
                  });
              return Values(
                  op.getNumResults(),
                  unit.apply(&op, operands, getType(op.getResult(0))));
            });
    for (auto [original, value] : llvm::zip_equal(op.getResults(), results))
      values[original] = value;
  }
  builder.setLoc(outer);
  return llvm::map_to_vector(
      region.front().back().getOperands(), [&](Value value) {
        return getValue(value, value.getType().isIndex()
                                   ? getHeldType(positionType)
                                   : getType(value));
      });
}
