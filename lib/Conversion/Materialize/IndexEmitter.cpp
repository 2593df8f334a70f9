//===- IndexEmitter.cpp - From polynomials to integer arithmetic ----------===//

#include "IndexEmitter.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::sched;

using Kind = IndexAlgebra::AtomInfo::Kind;
using Term = IndexExpr::Term;

Type IndexEmitter::getType(const IndexExpr &expr) const {
  if (!preferInt32)
    return builder.getIndexType();
  // Sums and products wrap harmlessly, so only the ends must fit.
  bool fits = algebra.getRange(expr).fitsInt32();
  for (const Term &term : expr.getTerms())
    for (IndexExpr::Atom atom : term.atoms)
      fits &= algebra.getAtom(atom).range.fitsInt32();
  return fits ? Type(builder.getI32Type()) : builder.getIndexType();
}

Value IndexEmitter::emitConstant(int64_t value, Type type) {
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return arith::ConstantOp::create(
      builder, builder.getIntegerAttr(type, APInt(64, value).trunc(bits)));
}

Value IndexEmitter::convert(Value value, Type type) {
  return getValueOrCreateCastToIndexLike(builder, builder.getLoc(), type,
                                         value);
}

Value IndexEmitter::memoize(const IndexExpr &expr, Type type,
                            function_ref<Value()> create) {
  // Code is only ever appended, so a value is in scope if its block is open.
  auto key = std::pair(expr, type.getAsOpaquePointer());
  if (auto known = emitted.find(key); known != emitted.end()) {
    Block *home = known->second.getParentBlock();
    Block *here = builder.getInsertionBlock();
    if (home == here || home->findAncestorOpInBlock(*here->getParentOp()))
      return known->second;
  }
  Value value = create();
  return emitted[key] = value;
}

bool IndexEmitter::isLaunchInvariant(const IndexExpr &expr) const {
  return launch && llvm::all_of(expr.getTerms(), [&](const Term &term) {
           return llvm::all_of(term.atoms, [&](IndexExpr::Atom atom) {
             const IndexAlgebra::AtomInfo &info = algebra.getAtom(atom);
             if (Value value = info.value)
               return !launch->isAncestor(
                   value.getParentBlock()->getParentOp());
             return isLaunchInvariant(info.lhs) && isLaunchInvariant(info.rhs);
           });
         });
}

Value IndexEmitter::emitFloorDiv(const IndexExpr &dividend,
                                 const IndexExpr &divisor) {
  Type type = getType(dividend);
  if (getType(divisor) != type)
    type = builder.getIndexType();
  // An empty axis has extent zero, and its unused quotients must not trap.
  auto emitDivisor = [&](Type as) -> Value {
    Value value = emit(divisor, as);
    if (algebra.getRange(divisor).min > 0)
      return value;
    return arith::MaxSIOp::create(builder, value, emitConstant(1, as));
  };

  Interval range = algebra.getRange(dividend);
  if (range.min < 0)
    return arith::FloorDivSIOp::create(builder, emit(dividend, type),
                                       emitDivisor(type));
  if (divisor.asConstant() || !range.fitsInt32() ||
      !isLaunchInvariant(divisor) || isLaunchInvariant(dividend))
    return arith::DivUIOp::create(builder, emit(dividend, type),
                                  emitDivisor(type));

  // For n below 2^31, n / d is (n * ceil(2^63 / d)) >> 63. The host divides.
  Type i64 = builder.getI64Type();
  Value multiplier = memoize(divisor, builder.getNoneType(), [&]() -> Value {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(launch);
    Value floor = arith::DivUIOp::create(builder, emitConstant(INT64_MAX, i64),
                                         emitDivisor(i64));
    return arith::AddIOp::create(builder, floor, emitConstant(1, i64));
  });
  auto shiftRight = [&](Value value, int64_t bits) -> Value {
    return arith::ShRUIOp::create(builder, value, emitConstant(bits, i64));
  };
  Value n = arith::ExtUIOp::create(builder, i64,
                                   emit(dividend, builder.getI32Type()));
  Value low =
      arith::AndIOp::create(builder, multiplier, emitConstant(UINT32_MAX, i64));
  Value product = arith::AddIOp::create(
      builder, arith::MulIOp::create(builder, n, shiftRight(multiplier, 32)),
      shiftRight(arith::MulIOp::create(builder, n, low), 32));
  return shiftRight(product, 31);
}

Value IndexEmitter::emitAtom(IndexExpr::Atom atom) {
  IndexAlgebra::AtomInfo info = algebra.getAtom(atom);
  if (info.kind == Kind::Value)
    return info.value;
  IndexExpr expr = IndexExpr::atom(atom);
  return memoize(expr, Type(), [&]() -> Value {
    OpBuilder::InsertionGuard guard(builder);
    if (isLaunchInvariant(expr))
      builder.setInsertionPoint(launch);
    if (info.kind == Kind::Dim)
      return tensor::DimOp::create(builder, info.value, info.dim);
    if (info.kind == Kind::FloorDiv)
      return emitFloorDiv(info.lhs, info.rhs);
    Type type = getType(info.lhs);
    if (getType(info.rhs) != type)
      type = builder.getIndexType();
    return arith::MinSIOp::create(builder, emit(info.lhs, type),
                                  emit(info.rhs, type));
  });
}

/// Emits `expr` as a sum of indices times dynamic strides, or returns null if
/// it has no such stride. That takes one wide product for each stride. It also
/// keeps remainders in 32 bits: ptxas 13.0 loses a carry when it subtracts from
/// a widened quotient.
Value IndexEmitter::emitByStrides(const IndexExpr &expr) {
  std::map<IndexExpr::Monomial, IndexExpr> byStride;
  IndexExpr invariant;
  for (const Term &term : expr.getTerms()) {
    IndexExpr::Monomial stride, index;
    for (IndexExpr::Atom atom : term.atoms)
      (isLaunchInvariant(IndexExpr::atom(atom)) ? stride : index)
          .push_back(atom);
    if (index.empty())
      invariant += term;
    else
      byStride[stride] += Term{index, term.coefficient};
  }
  if (byStride.empty() || (invariant == 0 && byStride.rbegin()->first.empty()))
    return nullptr;

  Value sum = emit(invariant);
  for (const auto &[stride, index] : llvm::reverse(byStride)) {
    Value scale = emit(Term{stride, 1});
    sum = builder.createOrFold<arith::AddIOp>(
        builder.createOrFold<arith::MulIOp>(emit(index), scale), sum);
  }
  return sum;
}

Value IndexEmitter::emitSum(const IndexExpr &expr, Type type) {
  if (std::optional<int64_t> constant = expr.asConstant())
    return emitConstant(*constant, type);
  return memoize(expr, type, [&]() -> Value {
    // What changes fastest comes last, so that the rest is shared and hoisted:
    // the constant, and before it the term with the newest atom.
    IndexExpr last = expr.getConstantTerm();
    if (Value sum = last == 0 && type.isIndex() ? emitByStrides(expr) : Value())
      return sum;
    if (last == 0)
      last = *llvm::max_element(expr.getTerms(), [](auto &lhs, auto &rhs) {
        return lhs.atoms.back() < rhs.atoms.back();
      });
    if (last != expr) {
      Value rest = emit(expr - last, type);
      return arith::AddIOp::create(builder, rest, emit(last, type));
    }
    Term term = expr.getTerms().front();
    Value newest = convert(emitAtom(term.atoms.pop_back_val()), type);
    if (IndexExpr(term) == 1)
      return newest;
    return arith::MulIOp::create(builder, newest, emit(term, type));
  });
}

Value IndexEmitter::emit(const IndexExpr &expr, Type type) {
  if (!type)
    type = builder.getIndexType();
  Type natural = getType(expr);
  // A constant is added last and wide, where it folds into an address.
  if (natural == type || type.isInteger(32) || expr.asConstant() ||
      expr.getConstantTerm() != 0)
    return emitSum(expr, type);
  return memoize(expr, type,
                 [&] { return convert(emitSum(expr, natural), type); });
}

Value IndexEmitter::emitWithin(const IndexExpr &expr, Interval range) {
  IndexExpr base = expr.withoutConstantTerm();
  int64_t constant = expr.getConstantTerm();
  if (!preferInt32 || !getType(base).isIndex() ||
      !(range + Interval::exactly(-constant)).fitsInt32())
    return emit(expr);
  Value wide =
      convert(emit(base, builder.getI32Type()), builder.getIndexType());
  return builder.createOrFold<arith::AddIOp>(wide, emit(constant));
}

Value IndexEmitter::emit(ArrayRef<IndexExpr> lanes, Type type) {
  if (llvm::all_equal(lanes))
    return emit(lanes.front(), type);
  auto vector = VectorType::get(static_cast<int64_t>(lanes.size()), type);
  IndexExpr base = lanes.front().withoutConstantTerm();
  if (llvm::any_of(lanes, [&](const IndexExpr &lane) {
        return lane.getTerms() != base.getTerms();
      }))
    return vector::FromElementsOp::create(
        builder, vector, llvm::map_to_vector(lanes, [&](const IndexExpr &lane) {
          return emit(lane, type);
        }));

  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  auto offsets = llvm::map_to_vector(lanes, [&](const IndexExpr &lane) {
    return APInt(64, lane.getConstantTerm()).trunc(bits);
  });
  return arith::AddIOp::create(
      builder, vector::BroadcastOp::create(builder, vector, emit(base, type)),
      arith::ConstantOp::create(builder,
                                DenseElementsAttr::get(vector, offsets)));
}

Value IndexEmitter::emitIsNonNegative(const IndexExpr &expr) {
  return memoize(expr, builder.getI1Type(), [&]() -> Value {
    // As `a <= b`, with the constant on the side that changes least.
    IndexExpr negative, positive = expr.getConstantTerm();
    for (const Term &term : expr.getTerms())
      if (term.coefficient < 0)
        negative = negative - term;
      else
        positive += term;
    Type type = getType(negative);
    if (getType(positive) != type)
      type = builder.getIndexType();
    Value lhs = emit(negative, type);
    return builder.createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sle, lhs,
                                               emit(positive, type));
  });
}

IndexExpr IndexEmitter::reverse(const IndexExpr &index, const IndexExpr &size) {
  int64_t most = std::min<int64_t>(algebra.getRange(size).max, INT32_MAX);
  return most <= 1 ? index
                   : algebra.makeAtom(emit(size - 1 - index), {0, most - 1});
}
