//===- BodyEmitter.cpp - Scalar code, run on all lanes at once ------------===//

#include "BodyEmitter.h"

#include "Lanes.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::sched;

static bool isAffine(Operation *op) {
  return isa_and_present<affine::AffineApplyOp, affine::AffineMinOp,
                         affine::AffineMaxOp>(op);
}

Type HeldTypes::get(Type type) const {
  if (widensHalves && (type.isF16() || type.isBF16()))
    return Float32Type::get(type.getContext());
  if (widensIntegers && (type.isInteger(8) || type.isInteger(16)))
    return IntegerType::get(type.getContext(), 32);
  return type.isIndex() ? index : type;
}

Value HeldTypes::convert(ImplicitLocOpBuilder &builder, Value value) const {
  Type element = getElementTypeOrSelf(value);
  if (element.isIndex() || get(element) == element)
    return value;
  Type held = getLaneType(get(element), sched::getLaneCount(value));
  if (element.isFloat())
    return arith::ExtFOp::create(builder, held, value);
  return arith::ExtSIOp::create(builder, held, value);
}

LaneIndices BodyEmitter::getIndices(Value value) {
  IndexAlgebra &algebra = emitter.getAlgebra();
  IndexExpr expr = algebra.get(value);

  // What the body computes from data is opaque, and an atom for each lane.
  DenseMap<Value, LaneIndices> parts;
  auto getPart = [&](Value part) -> LaneIndices {
    if (isAxis(part))
      return context->getPosition(part);
    Value emitted = values.lookup(part);
    if (!emitted)
      return {};
    return llvm::map_to_vector<1>(
        llvm::seq(sched::getLaneCount(emitted)), [&](int64_t lane) {
          return algebra.makeAtom(extractLane(builder, emitted, lane));
        });
  };
  LaneIndices result;
  size_t count = 1;
  for (size_t lane = 0; lane < count; ++lane)
    result.push_back(
        algebra.substitute(expr, [&](Value part) -> std::optional<IndexExpr> {
          if (!parts.contains(part))
            parts[part] = getPart(part);
          const LaneIndices &indices = parts[part];
          if (indices.empty())
            return std::nullopt;
          count = std::max(count, indices.size());
          return getLane(indices, lane);
        }));
  return result;
}

Value BodyEmitter::getValue(Value value) {
  if (Value emitted = values.lookup(value))
    return emitted;
  Operation *op = value.getDefiningOp();
  if (isAxis(value) || (isAffine(op) && context))
    return emitter.emit(getIndices(value), types.index);
  if (op && op->hasTrait<OpTrait::ConstantLike>())
    value = builder.clone(*op)->getResult(0);
  if (!value.getType().isIndex())
    return types.convert(builder, value);
  return getValueOrCreateCastToIndexLike(builder, builder.getLoc(), types.index,
                                         value);
}

/// A divisor that cannot trap, for lanes whose operands mean nothing.
static Value makeDivisorSafe(ImplicitLocOpBuilder &builder, Value dividend,
                             Value divisor, bool isSigned) {
  Type element = getElementTypeOrSelf(divisor);
  unsigned bits = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  auto constant = [&](const APInt &value) {
    return broadcast(builder,
                     arith::ConstantOp::create(
                         builder, builder.getIntegerAttr(element, value)),
                     getLaneCount(divisor));
  };
  auto equals = [&](Value value, const APInt &other) {
    return builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, value,
                                               constant(other));
  };
  Value traps = equals(divisor, APInt::getZero(bits));
  if (isSigned)
    traps = builder.createOrFold<arith::OrIOp>(
        traps,
        createAnd(builder, equals(dividend, APInt::getSignedMinValue(bits)),
                  equals(divisor, APInt::getAllOnes(bits))));
  return createSelect(builder, traps, constant(APInt(bits, 1)), divisor);
}

void BodyEmitter::emitElementwise(Operation *op) {
  auto operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return getValue(operand); });
  int64_t count = 1;
  for (Value operand : operands)
    count = std::max(count, sched::getLaneCount(operand));
  for (Value &operand : operands)
    operand = broadcast(builder, operand, count);

  bool isSignedDivision = isa<arith::DivSIOp, arith::RemSIOp,
                              arith::CeilDivSIOp, arith::FloorDivSIOp>(op);
  if ((speculative || !mask.isAlways()) &&
      (isSignedDivision ||
       isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op)))
    operands[1] =
        makeDivisorSafe(builder, operands[0], operands[1], isSignedDivision);

  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  for (auto [original, result] :
       llvm::zip(op->getResults(), copy->getResults())) {
    result.setType(getLaneType(types.get(result.getType()), count));
    values[original] = result;
  }
}

void BodyEmitter::emitGuard(GuardOp guard) {
  Mask inside;
  for (auto [index, bound] : llvm::zip(guard.getIndices(), guard.getBounds()))
    inside.requireInRange(getIndices(index), getIndices(bound),
                          emitter.getAlgebra());
  Value otherwise = getValue(guard.getOtherwise());
  auto emitMasked = [&](const Mask &part) {
    llvm::SaveAndRestore outer(mask);
    mask.intersect(part);
    Value value = emit(guard.getRegion()).front();
    return part.emitSelect(emitter, value, otherwise);
  };
  if (inside.isNever()) {
    values[guard] = otherwise;
    return;
  }
  if (!context || !context->prefersBranches() || inside.isAlways()) {
    values[guard] = emitMasked(inside);
    return;
  }

  // Without branches, the windows of neighbouring rows can share their loads.
  if (context->hasFreeMasks() && !inside.isUniform()) {
    llvm::SaveAndRestore outer(mask);
    mask.intersect(inside);
    Value value = emit(guard.getRegion()).front();
    values[guard] =
        createSelect(builder, inside.emitLanes(emitter), value, otherwise);
    return;
  }

  auto [uniform, varying] = inside.partition();
  auto spread = [&](Value value) -> SmallVector<Value> {
    return {broadcast(builder, value, lanes)};
  };
  auto emitAtEdge = [&] {
    // Out here, the taps of a window can share the mask.
    varying.emitLanes(emitter);
    return createIf(
        builder, uniform.emitAll(emitter),
        [&] { return spread(emitMasked(varying)); },
        [&] { return spread(otherwise); });
  };
  if (inside.isUniform() || inside.isNeverFull())
    values[guard] = emitAtEdge().front();
  else // Most vectors are far from the edges.
    values[guard] = createIf(
        builder, inside.emitAll(emitter),
        [&] { return emitBroadcast(guard.getRegion()); }, emitAtEdge)[0];
}

SmallVector<Value> BodyEmitter::emitBroadcast(Region &region,
                                              ValueRange arguments) {
  return llvm::map_to_vector(emit(region, arguments), [&](Value value) {
    return broadcast(builder, value, lanes);
  });
}

void BodyEmitter::emitIf(scf::IfOp op) {
  if (op.getNumResults() == 0)
    return;
  Value condition = getValue(op.getCondition());
  auto emitThen = [&] { return emitBroadcast(op.getThenRegion()); };
  auto emitElse = [&] { return emitBroadcast(op.getElseRegion()); };
  SmallVector<Value> results;
  if (sched::getLaneCount(condition) == 1) {
    results = createIf(builder, condition, emitThen, emitElse);
  } else {
    // The first branch is the rare one, so it runs only if a lane takes it.
    llvm::SaveAndRestore isSpeculative(speculative, true);
    SmallVector<Value> otherwise = emitElse();
    condition = createAnd(builder, condition, mask.emitLanes(emitter));
    results = createIf(
        builder,
        vector::ReductionOp::create(builder, vector::CombiningKind::OR,
                                    condition),
        [&] {
          SmallVector<Value> taken = emitThen();
          for (auto [value, other] : llvm::zip(taken, otherwise))
            value = createSelect(builder, condition, value, other);
          return taken;
        },
        [&] { return otherwise; });
  }
  define(op.getResults(), results);
}

void BodyEmitter::emitFor(scf::ForOp op) {
  auto inits = llvm::map_to_vector(op.getInitArgs(), [&](Value init) {
    return broadcast(builder, getValue(init), lanes);
  });
  SmallVector<Value, 3> bounds{getValue(op.getLowerBound()),
                               getValue(op.getUpperBound()),
                               getValue(op.getStep())};
  auto emitLoop = [&](ArrayRef<Value> range, auto body) {
    auto loop = scf::ForOp::create(
        builder, range[0], range[1], range[2], inits,
        [](OpBuilder &, Location, Value, ValueRange) {}, op.getUnsignedCmp());
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(loop.getBody());
    scf::YieldOp::create(
        builder, body(SmallVector<Value>(loop.getBody()->getArguments())));
    define(op.getResults(), loop.getResults());
  };
  if (llvm::all_of(bounds, [](Value v) { return sched::getLaneCount(v) == 1; }))
    return emitLoop(bounds, [&](ArrayRef<Value> arguments) {
      return emitBroadcast(op.getRegion(), arguments);
    });

  // All lanes go on until the longest is done; the others keep their state.
  llvm::SaveAndRestore isSpeculative(speculative, true);
  Type type = getElementTypeOrSelf(bounds[0]);
  for (Value &bound : bounds)
    bound = broadcast(builder, bound, lanes);
  Value counts = createSelect(
      builder, mask.emitLanes(emitter),
      arith::CeilDivSIOp::create(
          builder, arith::SubIOp::create(builder, bounds[1], bounds[0]),
          createSelect(builder, mask.emitLanes(emitter), bounds[2],
                       emitter.emit(1, type))),
      emitter.emit(0, type));
  Value longest = vector::ReductionOp::create(
      builder, vector::CombiningKind::MAXSI, counts);
  emitLoop({emitter.emit(0, type), longest, emitter.emit(1, type)},
           [&](SmallVector<Value> arguments) {
             Value trip = broadcast(builder, arguments[0], lanes);
             Value isActive = arith::CmpIOp::create(
                 builder, arith::CmpIPredicate::slt, trip, counts);
             arguments[0] = arith::AddIOp::create(
                 builder, bounds[0],
                 arith::MulIOp::create(builder, trip, bounds[2]));
             SmallVector<Value> next = emitBroadcast(op.getRegion(), arguments);
             for (auto [value, old] :
                  llvm::zip(next, llvm::drop_begin(arguments)))
               value = createSelect(builder, isActive, value, old);
             return next;
           });
}

void BodyEmitter::define(ValueRange originals, ValueRange emitted) {
  for (auto [original, value] : llvm::zip_equal(originals, emitted))
    values[original] = value;
}

void BodyEmitter::emitOps(Region &region, ValueRange arguments) {
  define(region.getArguments(), arguments);
  for (Operation &op : region.front().without_terminator()) {
    // These are emitted where they are used, in the form that is needed there.
    if (isAffine(&op))
      continue;
    llvm::TypeSwitch<Operation *>(&op)
        .Case([&](ReadOp read) {
          Value value = context->load(read, *this, mask, speculative);
          if (read.getType().isIndex() &&
              !getElementTypeOrSelf(value).isIndex())
            value = arith::IndexCastOp::create(
                builder, getLaneType(types.index, sched::getLaneCount(value)),
                value);
          values[read] = value;
        })
        .Case([&](GuardOp guard) { emitGuard(guard); })
        .Case([&](scf::IfOp ifOp) { emitIf(ifOp); })
        .Case([&](scf::ForOp forOp) { emitFor(forOp); })
        .Default([&](Operation *other) {
          if (!other->hasTrait<OpTrait::ConstantLike>())
            emitElementwise(other);
        });
  }
}

SmallVector<Value> BodyEmitter::emit(Region &region, ValueRange arguments) {
  emitOps(region, arguments);
  return llvm::map_to_vector(region.front().back().getOperands(),
                             [&](Value value) { return getValue(value); });
}

SmallVector<Value> BodyEmitter::emitElements(Region &region,
                                             Type positionType) {
  emitOps(region, {});
  return llvm::map_to_vector(
      region.front().back().getOperands(), [&](Value yielded) -> Value {
        if (!yielded.getType().isIndex() || positionType.isIndex())
          return getValue(yielded);
        if (!values.contains(yielded))
          return emitter.emit(getIndices(yielded), positionType);
        Value value = getValue(yielded);
        return arith::IndexCastOp::create(
            builder, getLaneType(positionType, sched::getLaneCount(value)),
            value);
      });
}
