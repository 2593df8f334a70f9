//===- EmitScalars.cpp - Ops from expressions -----------------------------===//

#include "Emitter.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

using Kind = Node::Kind;

Value Emitter::emit(Expr x) {
  if (Value known = x->isHost ? hostValues.lookup(x) : bodyValues.lookup(x))
    return known;
  Value value = create(x, x->isHost ? host : body);
  return (x->isHost ? hostValues[x] : bodyValues[x]) = value;
}

SmallVector<Value> Emitter::emitAll(ArrayRef<Expr> values) {
  return llvm::map_to_vector(values, [&](Expr x) { return emit(x); });
}

void Emitter::inBlock(Block &block, function_ref<void()> emitCode) {
  OpBuilder::InsertionGuard guard(body);
  body.setInsertionPointToEnd(&block);
  size_t outside = bodyValues.size();
  emitCode();
  while (bodyValues.size() > outside)
    bodyValues.pop_back();
}

void Emitter::bindArguments(ValueRange arguments) {
  for (auto [number, value] : llvm::enumerate(arguments))
    bodyValues[exprs.argument(number, value.getType())] = value;
}

void Emitter::fill(Block &block, ArrayRef<Expr> values) {
  inBlock(block, [&] {
    bindArguments(block.getArguments());
    SmallVector<Value> yielded = emitAll(values);
    if (isa<scf::IfOp>(block.getParentOp()))
      scf::YieldOp::create(body, loc, yielded);
    else
      YieldOp::create(body, loc, yielded);
  });
}

Value Emitter::create(Expr x, OpBuilder &builder) {
  ArrayRef<Expr> operands = x->operands;
  switch (x->kind) {
  case Kind::Host:
    return x->value;
  case Kind::Index:
    return createIndex(x->index, builder);
  case Kind::Op:
    return createOp(x, builder);
  case Kind::Read: {
    Value source = x->stage ? tensors.at({x->stage, x->number}) : x->value;
    return ReadOp::create(body, loc, x->type, source, emitAll(operands));
  }
  case Kind::Guard: {
    Value outside = emit(operands[0]);
    SmallVector<Value> indices, bounds;
    for (size_t pair = 2; pair < operands.size(); pair += 2) {
      indices.push_back(emit(operands[pair]));
      bounds.push_back(emit(operands[pair + 1]));
    }
    auto guard = GuardOp::create(body, loc, x->type, indices, bounds, outside);
    fill(guard.getRegion().emplaceBlock(), operands[1]);
    return guard;
  }
  case Kind::If: {
    auto branch = scf::IfOp::create(body, loc, x->type, emit(operands[0]),
                                    /*withElseRegion=*/true);
    fill(*branch.thenBlock(), operands[1]);
    fill(*branch.elseBlock(), operands[2]);
    return branch.getResult(0);
  }
  case Kind::Loop:
    return createLoop(x);
  case Kind::Argument:
  case Kind::Unrounded:
    break;
  }
  llvm_unreachable("arguments are bound, and stages hold no unrounded values");
}

Value Emitter::createLoop(Expr x) {
  ArrayRef<Expr> operands = x->operands;
  unsigned numStates = x->getNumStates();
  ArrayRef<Expr> loops = operands.drop_front(2 * numStates);
  SmallVector<Value> extents;
  for (unsigned level : llvm::seq(x->depth))
    extents.push_back(emit(loops[2 * level + 1]));
  SmallVector<Value> zeros(x->depth, emit(IndexExpr(0)));
  SmallVector<Value> ones(x->depth, emit(IndexExpr(1)));

  auto emitStep = [&](OpBuilder &nested, Location, ValueRange positions,
                      ValueRange states) {
    scf::ValueVector next;
    inBlock(*nested.getInsertionBlock(), [&] {
      bindArguments(states);
      for (auto [level, position] : llvm::enumerate(positions))
        bodyValues[loops[2 * level]] = position;
      next = emitAll(operands.slice(numStates, numStates));
    });
    return next;
  };
  return scf::buildLoopNest(body, loc, zeros, extents, ones,
                            emitAll(operands.take_front(numStates)), emitStep)
      .results[x->number];
}

/// The liberties that the default numerics take with `x`.
static arith::FastMathFlags getDefaultFlags(Expr x) {
  if (x->is<arith::AddFOp, arith::SubFOp, arith::MulFOp>() &&
      !isNarrowFloat(x->type))
    return arith::FastMathFlags::contract;
  if (x->type.isF32() &&
      (x->is<arith::DivFOp>() || x->name->getDialectNamespace() == "math"))
    return arith::FastMathFlags::afn;
  if (x->type.isF64() && x->is<math::ExpOp, math::LogOp>())
    return arith::FastMathFlags::afn;
  return arith::FastMathFlags::none;
}

Value Emitter::createOp(Expr x, OpBuilder &builder) {
  // The ops inside a named linalg op have no location of their own.
  Operation *origin = x->origin;
  while (origin && isa<UnknownLoc>(origin->getLoc()))
    origin = origin->getParentOp();
  OperationState state(origin ? origin->getLoc() : loc, *x->name);
  state.addOperands(emitAll(x->operands));
  state.addAttributes(x->attributes.getValue());
  if (x->origin && x->origin->getNumResults() > 1)
    for (Type type : x->origin->getResultTypes())
      state.addTypes(getElementTypeOrSelf(type));
  else
    state.addTypes(x->type);
  Operation *op = builder.create(state);

  if (x->isHost) {
    SmallVector<Value> folded;
    if (failed(builder.tryFold(op, folded)) || folded.empty())
      return op->getResult(x->number);
    op->erase();
    return folded[x->number];
  }
  if (auto fastMath = dyn_cast<arith::ArithFastMathInterface>(op);
      fastMath && !strict && !uncontracted.contains(x->origin)) {
    arith::FastMathFlags flags = getDefaultFlags(x);
    if (arith::FastMathFlagsAttr own = fastMath.getFastMathFlagsAttr())
      flags = flags | own.getValue();
    if (flags != arith::FastMathFlags::none)
      op->setAttr(fastMath.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(op->getContext(), flags));
  }
  return op->getResult(x->number);
}

Value Emitter::createAtom(Atom atom, OpBuilder &builder) {
  using AtomKind = IndexAlgebra::AtomInfo::Kind;
  IndexAlgebra::AtomInfo info = exprs.getAtom(atom);
  if (info.kind == AtomKind::Value) {
    Expr unknown = exprs.getUnknown(atom);
    Value value = unknown ? emit(unknown) : info.value;
    return getValueOrCreateCastToIndexLike(builder, loc, builder.getIndexType(),
                                           value);
  }
  if (info.kind == AtomKind::Dim)
    return tensor::DimOp::create(builder, loc, info.value,
                                 emit(IndexExpr(info.dim)));
  Value lhs = emit(info.lhs);
  if (info.kind == AtomKind::Min)
    return arith::MinSIOp::create(builder, loc, lhs, emit(info.rhs));
  if (std::optional<int64_t> divisor = info.rhs.asConstant())
    return affine::AffineApplyOp::create(
        builder, loc,
        AffineMap::get(1, 0, builder.getAffineDimExpr(0).floorDiv(*divisor)),
        lhs);
  // The host runs even when a size is 0, and must not trap then.
  Value divisor = emit(info.rhs);
  if (&builder == &host && exprs.getRange(info.rhs).min < 1)
    divisor = arith::MaxSIOp::create(host, loc, divisor, emit(IndexExpr(1)));
  return arith::FloorDivSIOp::create(builder, loc, lhs, divisor);
}

Value Emitter::createIndex(const IndexExpr &index, OpBuilder &builder) {
  if (std::optional<int64_t> constant = index.asConstant())
    return arith::ConstantIndexOp::create(builder, loc, *constant);
  if (std::optional<Atom> atom = index.asAtom())
    return createAtom(*atom, builder);

  ArrayRef<IndexExpr::Term> terms = index.getTerms();
  if (index == IndexExpr::Term{terms[0].atoms, 1}) {
    // Sizes first, so that the host multiplies them.
    IndexExpr::Monomial factors = terms[0].atoms;
    std::ranges::partition(factors, [&](Atom atom) {
      return exprs.index(IndexExpr::atom(atom))->isHost;
    });
    Atom last = factors.pop_back_val();
    llvm::sort(factors);
    Value others = emit(IndexExpr::Term{factors, 1});
    return arith::MulIOp::create(builder, loc, others,
                                 emit(IndexExpr::atom(last)));
  }

  AffineExpr sum = builder.getAffineConstantExpr(index.getConstantTerm());
  SmallVector<Value> operands;
  for (const IndexExpr::Term &term : terms) {
    sum = sum + builder.getAffineDimExpr(operands.size()) * term.coefficient;
    operands.push_back(emit(IndexExpr::Term{term.atoms, 1}));
  }
  return affine::AffineApplyOp::create(
      builder, loc, AffineMap::get(operands.size(), 0, sum), operands);
}
