//===- Importer.cpp - Turns a run of tensor ops into kernels --------------===//

#include "Importer.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/Endian.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

/// A tensor whose element takes more ops than this is stored, not inlined.
/// That keeps the time to import linear in the size of the source.
static constexpr int64_t kMaxInlinedOps = 400;
/// How far to look into the host's arithmetic on floats.
static constexpr unsigned kMaxHostDepth = 8;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Indices Importer::getShape(Value tensor) {
  Indices shape;
  auto known = tensors.find(tensor);
  for (int64_t dim : llvm::seq(cast<ShapedType>(tensor.getType()).getRank()))
    shape.push_back(exprs.rebuild(known == tensors.end()
                                      ? exprs.getDim(tensor, dim)
                                      : known->second.shape[dim]));
  return shape;
}

Indices Importer::getSizes(ArrayRef<OpFoldResult> sizes) {
  return llvm::map_to_vector(sizes,
                             [&](OpFoldResult size) { return getSize(size); });
}

IndexExpr Importer::getIndex(OpFoldResult index) {
  auto value = dyn_cast<Value>(index);
  return value ? exprs.toIndex(getScalar(value)) : getSize(index);
}

Expr Importer::getScalar(Value value, unsigned depth) {
  if (Expr known = scalars.lookup(value))
    return known;
  if (value.getType().isIndex())
    return exprs.index(getSize(value));
  if (TypedAttr constant; matchPattern(value, m_Constant(&constant)) &&
                          isa<IntegerAttr, FloatAttr>(constant))
    return exprs.constant(constant);

  // The host has no `math`, and comparisons of sizes may turn out to be known.
  Operation *op = value.getDefiningOp();
  if (!op || depth == kMaxHostDepth || !isScalarArithmetic(op) ||
      !(isa<FloatType>(value.getType()) ||
        isa<arith::CmpIOp, arith::IndexCastOp>(op)))
    return exprs.host(value);
  return exprs.apply(op, getOperands(op, depth + 1),
                     cast<OpResult>(value).getResultNumber());
}

Exprs Importer::getOperands(Operation *op, unsigned depth) {
  return llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return getScalar(operand, depth);
  });
}

/// The elements of `tensor` if it is a constant of i64, else none.
static ArrayRef<llvm::support::little64_t> getIntegers(Value tensor) {
  auto type = cast<ShapedType>(tensor.getType());
  Attribute constant;
  if (!type.getElementType().isInteger(64) || !type.hasStaticShape() ||
      !matchPattern(tensor, m_Constant(&constant)))
    return {};
  ArrayRef<char> bytes;
  if (auto dense = dyn_cast<DenseElementsAttr>(constant))
    bytes = dense.getRawData();
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant))
    bytes = resource.getData();
  size_t size = type.getNumElements();
  if (bytes.size() / sizeof(int64_t) != size)
    return {};
  return {reinterpret_cast<const llvm::support::little64_t *>(bytes.data()),
          size};
}

/// torch-mlir writes a view, such as group norm's, as a gather through tables
/// of coordinates. If `tensor` is such a table, which counts up in steps of
/// equal length and starts over, returns its element as index arithmetic.
static std::optional<IndexExpr> getCoordinate(IndexSpace &space, Value tensor,
                                              ArrayRef<IndexExpr> indices) {
  auto table = getIntegers(tensor);
  int64_t size = table.size(), step = 0, count = 1;
  while (step < size && table[step] == 0)
    ++step;
  if (step == 0)
    return std::nullopt;
  while (count * step < size && table[count * step] == count)
    ++count;
  if (size % (count * step) != 0 ||
      llvm::any_of(llvm::seq(size), [&](int64_t offset) {
        return table[offset] != offset / step % count;
      }))
    return std::nullopt;
  ArrayRef<int64_t> shape = cast<ShapedType>(tensor.getType()).getShape();
  return space.delinearize(
      IndexSpace::linearize(indices, Indices(shape.begin(), shape.end())),
      {size / (count * step), count, step})[1];
}

Expr Importer::getElement(Value tensor, ArrayRef<IndexExpr> indices) {
  auto known = tensors.find(tensor);
  if (known == tensors.end()) {
    if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)))
      return exprs.constant(splat.getSplatValue<TypedAttr>());
    if (auto coordinate = getCoordinate(exprs, tensor, indices))
      return exprs.create(arith::IndexCastOp::getOperationName(),
                          IntegerType::get(tensor.getContext(), 64),
                          exprs.index(*coordinate));
    return exprs.read(tensor, indices);
  }
  const Definition &definition = known->second;
  if (indices == ArrayRef(definition.indices))
    return definition.element;
  Substitution substitution(definition.indices, indices);
  return exprs.substitute(definition.element, substitution);
}

Expr Importer::getElementOrZero(Value tensor, ArrayRef<IndexExpr> indices) {
  Expr element = getElement(tensor, indices);
  return exprs.guard(indices, getShape(tensor), element,
                     exprs.zero(element->type));
}

void Importer::evaluate(Operation *op, ArrayRef<IndexExpr> loops) {
  Exprs results;
  if (auto index = dyn_cast<linalg::IndexOp>(op)) {
    results = {exprs.index(loops[index.getDim()])};
  } else if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    results = {exprs.index(getShape(dim.getSource())[*dim.getConstantIndex()])};
  } else if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    Indices indices;
    for (Value position : extract.getIndices())
      indices.push_back(getIndex(position));
    results = {getElementOrZero(extract.getTensor(), indices)};
  } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
    if (branch.getNumResults() == 0)
      return;
    Exprs ifTrue = evaluate(*branch.thenBlock(), {}, loops);
    Exprs ifFalse = evaluate(*branch.elseBlock(), {}, loops);
    for (auto [lhs, rhs] : llvm::zip_equal(ifTrue, ifFalse))
      results.push_back(
          exprs.branch(getScalar(branch.getCondition()), lhs, rhs));
  } else if (op->hasTrait<OpTrait::ConstantLike>()) {
    results = {getScalar(op->getResult(0))};
  } else {
    for (unsigned result : llvm::seq(op->getNumResults()))
      results.push_back(exprs.apply(op, getOperands(op), result));
  }
  for (auto [value, result] : llvm::zip_equal(op->getResults(), results))
    scalars[value] = result;
}

Exprs Importer::evaluate(Block &block, ArrayRef<Expr> arguments,
                         ArrayRef<IndexExpr> loops) {
  for (auto [value, argument] : llvm::zip(block.getArguments(), arguments))
    scalars[value] = argument;
  for (Operation &op : block.without_terminator())
    evaluate(&op, loops);
  return getOperands(block.getTerminator());
}

void Importer::define(Value result, Indices shape, ElementFn getElementAt) {
  Operation *op = result.getDefiningOp();
  auto type = dyn_cast<RankedTensorType>(result.getType());
  for (auto [dim, size] : llvm::enumerate(shape)) {
    std::string what = "dimension " + std::to_string(dim) + " of its result";
    if (type.isDynamicDim(dim)) {
      checks.requireAtLeast(op, size, 0, what);
    } else {
      checks.requireEqual(op, size, type.getDimSize(dim), what);
      size = type.getDimSize(dim);
    }
  }
  for (IndexExpr &size : shape)
    size = exprs.rebuild(size);

  Indices indices = exprs.getVariables(shape);
  Expr element = getElementAt(indices);
  if (exprs.isLargerThan(element, kMaxInlinedOps))
    element = plan.storeLarge(op->getLoc(), shape, indices, element);
  if (type)
    tensors[result] = {std::move(shape), std::move(indices), element};
  else
    scalars[result] = element;
}

/// Storing only the result of `op` would leave each other user of its operands
/// with a copy of their code.
void Importer::storeLargeOperands(Operation *op) {
  Exprs elements;
  for (Value operand : op->getOperands())
    if (auto known = tensors.find(operand); known != tensors.end())
      elements.push_back(known->second.element);
  if (!exprs.isLargerThan(elements, kMaxInlinedOps * 3 / 4))
    return;
  for (Value operand : op->getOperands()) {
    auto known = tensors.find(operand);
    if (known == tensors.end())
      continue;
    auto &[shape, indices, element] = known->second;
    if (exprs.isLargerThan(element, kMaxInlinedOps / 4))
      element = plan.storeLarge(operand.getLoc(), shape, indices, element);
  }
}

//===----------------------------------------------------------------------===//
// Taking ops
//===----------------------------------------------------------------------===//

/// Whether `op` only gives a result of the function back its signedness.
static bool isReturnedSignCast(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1 &&
         isa<TensorType>(op->getOperand(0).getType()) &&
         isSupportedType(op->getOperand(0).getType()) &&
         llvm::all_of(op->getUsers(), llvm::IsaPred<func::ReturnOp>);
}

/// The operands of a supported op that the host must know.
static SmallVector<Value> getSizeOperands(Operation *op) {
  if (auto slice = dyn_cast<OffsetSizeAndStrideOpInterface>(op))
    return llvm::to_vector(
        llvm::concat<Value>(slice.getSizes(), slice.getStrides()));
  if (isa<tensor::EmptyOp, tensor::GenerateOp>(op))
    return op->getOperands();
  if (isa<tensor::ExpandShapeOp, tensor::PadOp, tensor::SplatOp>(op))
    return op->getOperands().drop_front();
  return {};
}

/// Whether the host can compute the shape of a supported op's result.
bool Importer::knowsSizesOf(Operation *op) {
  if (auto reshape = dyn_cast<tensor::ReshapeOp>(op))
    return getTargetShape(reshape).has_value();
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    auto [source, dim, size, tested] = *matchConditionalBroadcast(branch);
    return !(isa<Value>(size) && isPending(cast<Value>(size))) &&
           getSize(tested) == getShape(source)[dim];
  }
  return llvm::none_of(getSizeOperands(op),
                       [&](Value size) { return isPending(size); });
}

bool Importer::usesPendingValue(Operation *op) const {
  return op
      ->walk([&](Operation *user) {
        return llvm::any_of(user->getOperands(),
                            [&](Value value) { return isPending(value); })
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Learns from an op that stays.
void Importer::observe(Operation *op) {
  if (isa<tensor::DimOp, arith::ConstantOp>(op) &&
      isa<IndexType, IntegerType, FloatType>(op->getResult(0).getType()))
    emitter.reuse(getScalar(op->getResult(0)), op->getResult(0));

  // Front ends test sizes for being negative, as in `view(-1)`.
  if (isa<arith::SelectOp>(op) && isScalarArithmetic(op))
    if (auto size = exprs.resolveSelect(exprs.apply(op, getOperands(op))))
      exprs.assumeEqual(getSize(op->getResult(0)), *size);

  auto check = dyn_cast<cf::AssertOp>(op);
  auto compare =
      check ? check.getArg().getDefiningOp<arith::CmpIOp>() : arith::CmpIOp();
  if (!compare || !(compare.getLhs().getType().isIndex() ||
                    compare.getLhs().getType().isInteger(64)))
    return;
  IndexExpr lhs = getSize(compare.getLhs()), rhs = getSize(compare.getRhs());
  if (compare.getPredicate() == arith::CmpIPredicate::eq)
    exprs.assumeEqual(lhs, rhs);
  else if (compare.getPredicate() == arith::CmpIPredicate::sge)
    exprs.assumeNonNegative(lhs - rhs);
}

LogicalResult Importer::visit(Operation *op) {
  emitter.moveTo(op);
  bool usesPending = usesPendingValue(op);
  if (isReturnedSignCast(op)) {
    taken.insert(op);
    return success();
  }
  if (!(isSupported(op) || (usesPending && isScalarArithmetic(op))) ||
      (isa<tensor::DimOp>(op) && !usesPending)) {
    if (!usesPending)
      observe(op);
    return failure(usesPending);
  }
  if (!knowsSizesOf(op))
    return failure(usesPending);

  if (op->getNumRegions() > 0)
    op->walk([](cf::AssertOp check) {
      emitRemark(check.getLoc(), "a kernel cannot assert, so this is not "
                                 "checked; a read out of bounds gives zero");
    });

  if (isa<TensorType>(op->getResult(0).getType())) {
    storeLargeOperands(op);
    importOp(op);
  } else {
    evaluate(op, {});
    for (Value result : op->getResults()) {
      Expr value = scalars.at(result);
      if (value->isHost)
        result.replaceAllUsesWith(emitter.emit(value));
      else
        define(result, {}, [&](auto) { return value; });
    }
  }
  taken.insert(op);
  return success();
}

//===----------------------------------------------------------------------===//
// Replacing them
//===----------------------------------------------------------------------===//

bool Importer::finish(Operation *end, bool ownsResults,
                      function_ref<std::string()> getKernelName) {
  SmallVector<Output> outputs;
  auto addOutput = [&](Value tensor) {
    Indices shape = getShape(tensor), indices = exprs.getVariables(shape);
    outputs.push_back(plan.addOutput(tensor.getLoc(), shape, indices,
                                     getElement(tensor, indices)));
  };

  // A result may be a dense view of a kernel's result. It gets its own copy of
  // those views, since two results must not share a buffer.
  struct Return {
    OpOperand *operand;
    Value tensor;
    SmallVector<Operation *> views;
  };
  SmallVector<Return> returns;
  DenseSet<Value> returned;
  for (OpOperand &operand : end->getOpOperands()) {
    if (!isa<func::ReturnOp>(end))
      break;
    Return result{&operand, operand.get(), {}};
    while (isPending(result.tensor) &&
           isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
               UnrealizedConversionCastOp>(result.tensor.getDefiningOp())) {
      result.views.push_back(result.tensor.getDefiningOp());
      result.tensor = result.views.back()->getOperand(0);
    }
    Value tensor = result.tensor;
    if (!isa<TensorType>(tensor.getType()) ||
        !isSupportedType(tensor.getType()))
      continue;
    bool isFresh = tensor.getDefiningOp() &&
                   !matchPattern(tensor, m_Constant()) &&
                   returned.insert(tensor).second;
    if (isPending(tensor) || (ownsResults && !isFresh)) {
      addOutput(tensor);
      returns.push_back(std::move(result));
    }
  }
  if (taken.empty() && outputs.empty())
    return false;

  // Of the ops that others still need, only linalg ops are worth a kernel.
  SetVector<Operation *> staying;
  SmallVector<Value> stored;
  auto isNeeded = [&](OpOperand &use) {
    if (use.getOwner() == end &&
        llvm::any_of(returns, [&](const Return &other) {
          return other.operand == &use;
        }))
      return false;
    Operation *user = end->getBlock()->findAncestorOpInBlock(*use.getOwner());
    return !taken.contains(user) || staying.contains(user);
  };
  for (Operation *op : llvm::reverse(taken)) {
    for (Value result : op->getResults()) {
      if (llvm::none_of(result.getUses(), isNeeded))
        continue;
      if (isa<linalg::LinalgOp>(op)) {
        addOutput(result);
        stored.push_back(result);
      } else {
        staying.insert(op);
      }
    }
  }

  emitter.moveTo(end);
  emitter.emitKernels(plan.group(), outputs, getKernelName);
  const Output *output = outputs.begin();
  auto emitOutput = [&](Value tensor) {
    return emitter.emitOutput(*output++,
                              cast<RankedTensorType>(tensor.getType()));
  };
  for (const Return &result : returns) {
    Value tensor = emitOutput(result.tensor);
    for (Operation *view : llvm::reverse(result.views)) {
      Operation *copy = emitter.getHostBuilder().clone(*view);
      copy->setOperand(0, tensor);
      tensor = copy->getResult(0);
    }
    result.operand->set(tensor);
  }
  for (Value tensor : stored)
    tensor.replaceAllUsesWith(emitOutput(tensor));
  for (Operation *op : llvm::reverse(staying))
    op->moveBefore(end);
  for (Operation *op : llvm::reverse(taken))
    if (!staying.contains(op))
      op->erase();
  return true;
}
