//===- Support.cpp - Which ops a kernel can compute -----------------------===//

#include "Importer.h"

#include "Support/Limits.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::importer;

/// Limits on one op. They bound the depth of expressions, which are walked
/// recursively, and the loops of a stage.
static constexpr size_t kMaxBodyOps = 2048;
static constexpr size_t kMaxOperands = 1024;
static constexpr size_t kMaxResults = 64;

static bool isScalarType(Type type) {
  return type.isSignlessIntOrIndex() || isNarrowFloat(type) || type.isF32() ||
         type.isF64();
}

bool importer::isSupportedType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return isScalarType(type);
  return !tensor.getEncoding() && tensor.getRank() <= kMaxRank &&
         isScalarType(tensor.getElementType());
}

static bool allTypes(Operation *op, function_ref<bool(Type)> predicate) {
  return llvm::all_of(op->getOperandTypes(), predicate) &&
         llvm::all_of(op->getResultTypes(), predicate);
}

static bool isArithOrMath(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
      op->getDialect());
}

bool importer::isScalarArithmetic(Operation *op) {
  return (isArithOrMath(op) ||
          isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
              op)) &&
         allTypes(op, isScalarType);
}

static bool hasSupportedBody(Operation *parent) {
  size_t size = 0;
  auto isAllowed = [&](Operation *op) {
    if (auto dim = dyn_cast<tensor::DimOp>(op))
      return isSupported(dim);
    if (isa<linalg::IndexOp>(op))
      return isa<linalg::LinalgOp>(parent);
    return isScalarArithmetic(op) ||
           (isa<tensor::ExtractOp>(op) && allTypes(op, isSupportedType)) ||
           (isa<scf::IfOp, scf::YieldOp, cf::AssertOp, linalg::YieldOp,
                tensor::YieldOp>(op) &&
            allTypes(op, isScalarType));
  };
  return !parent->getRegion(0)
              .walk([&](Operation *op) {
                return ++size <= kMaxBodyOps && isAllowed(op)
                           ? WalkResult::advance()
                           : WalkResult::interrupt();
              })
              .wasInterrupted();
}

/// Whether the results of `op` can be computed element by element: each loop
/// indexes at most one dimension of a result, results that depend on each other
/// have the same loops, and no address, nor any branch that may trap, depends
/// on an accumulator.
static bool hasIndependentElements(linalg::LinalgOp op) {
  SmallVector<llvm::SmallBitVector> loopsOf;
  DenseMap<Value, uint64_t> accumulatorsIn;
  for (auto [result, init] : llvm::enumerate(op.getDpsInitsMutable())) {
    llvm::SmallBitVector &loops = loopsOf.emplace_back(op.getNumLoops());
    for (AffineExpr index : op.getMatchingIndexingMap(&init).getResults()) {
      if (isa<AffineConstantExpr>(index))
        continue;
      auto loop = dyn_cast<AffineDimExpr>(index);
      if (!loop || loops.test(loop.getPosition()))
        return false;
      loops.set(loop.getPosition());
    }
    if (init.getOperandNumber() < op.getBlock()->getNumArguments())
      accumulatorsIn[op.getMatchingBlockArgument(&init)] = uint64_t{1}
                                                           << result;
  }

  WalkResult walk = op.getBlock()->walk([&](Operation *nested) {
    uint64_t used = 0;
    nested->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        used |= accumulatorsIn.lookup(operand);
    });
    for (Value result : nested->getResults())
      accumulatorsIn[result] = used;
    bool needsOwnCondition = isa<scf::IfOp>(nested) && !isSpeculatable(nested);
    return used && (isa<tensor::ExtractOp>(nested) || needsOwnCondition)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  for (auto [loops, value] :
       llvm::zip(loopsOf, op.getBlock()->getTerminator()->getOperands()))
    for (auto [other, otherLoops] : llvm::enumerate(loopsOf))
      if ((accumulatorsIn.lookup(value) >> other & 1) && loops != otherLoops)
        return false;
  return !walk.wasInterrupted();
}

static bool isSupportedLinalgOp(linalg::LinalgOp op) {
  return op.hasPureTensorSemantics() && op->getNumResults() > 0 &&
         op->getNumResults() <= kMaxResults && op.getNumLoops() <= kMaxRank &&
         op.getLoopsToShapesMap().getNumSymbols() == 0 &&
         op.getShapesToLoopsMap() && hasSupportedBody(op) &&
         hasIndependentElements(op);
}

bool importer::isSupported(Operation *op) {
  if (!allTypes(op, isSupportedType) || op->getNumOperands() > kMaxOperands)
    return false;
  return llvm::TypeSwitch<Operation *, bool>(op)
      .Case(isSupportedLinalgOp)
      // Upstream's verifier looks at only 32 bits of each dimension.
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>([](auto reshape) {
        return llvm::all_of(reshape.getReassociationIndices(), [](auto &group) {
          return llvm::all_of(group, llvm::isUInt<32>);
        });
      })
      .Case<tensor::CastOp, tensor::ConcatOp, tensor::ExtractOp,
            tensor::ExtractSliceOp, tensor::FromElementsOp, tensor::InsertOp,
            tensor::InsertSliceOp, tensor::SplatOp>([](auto) { return true; })
      .Case<tensor::PadOp, tensor::GenerateOp>(hasSupportedBody)
      .Case([](tensor::EmptyOp empty) {
        return llvm::any_of(empty->getUsers(),
                            [](Operation *user) {
                              return isa<func::ReturnOp>(user) ||
                                     (!isa<tensor::DimOp>(user) &&
                                      isSupported(user));
                            }) ||
               llvm::all_of(empty->getUsers(), llvm::IsaPred<tensor::DimOp>);
      })
      .Case([](tensor::DimOp dim) {
        std::optional<int64_t> index = dim.getConstantIndex();
        return index && *index >= 0 &&
               *index < dim.getSource().getType().getRank();
      })
      .Case([](tensor::ReshapeOp reshape) {
        return reshape.getShape().getType().hasStaticShape();
      })
      .Case([](scf::IfOp branch) {
        return matchConditionalBroadcast(branch).has_value();
      })
      .Default([](Operation *other) {
        return isArithOrMath(other) &&
               other->hasTrait<OpTrait::Elementwise>() &&
               isa<TensorType>(other->getResultTypes().front());
      });
}

/// Whether two reduced inputs each run along a parallel loop that the other
/// does not. Their elements are then used many times, so arithmetic and not
/// memory is the limit.
static bool isProduct(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return false;
  llvm::SmallBitVector reduced(structured.getNumLoops());
  for (auto [loop, type] : llvm::enumerate(structured.getIteratorTypesArray()))
    reduced[loop] = type == utils::IteratorType::reduction;
  SmallVector<llvm::SmallBitVector> earlier;
  for (OpOperand *input : structured.getDpsInputOperands()) {
    llvm::SmallBitVector loops =
        ~getUnusedDimsBitVector(structured.getMatchingIndexingMap(input));
    if (!loops.anyCommon(reduced))
      continue;
    loops.reset(reduced);
    if (llvm::any_of(earlier, [&](const llvm::SmallBitVector &other) {
          return loops.test(other) && other.test(loops);
        }))
      return true;
    if (!llvm::is_contained(earlier, loops))
      earlier.push_back(loops);
  }
  return false;
}

bool importer::belongsToProduct(Operation *op) {
  if (isa<linalg::FillOp>(op))
    return !op->use_empty() && llvm::all_of(op->getUsers(), isProduct);
  return isProduct(op);
}

std::optional<ConditionalBroadcast>
importer::matchConditionalBroadcast(scf::IfOp op) {
  if (op.getNumResults() != 1 || !isa<RankedTensorType>(op.getType(0)) ||
      !llvm::hasSingleElement(*op.elseBlock()) || !isMemoryEffectFree(op))
    return std::nullopt;
  Value source = op.elseYield().getOperand(0);
  Value stretched = op.thenYield().getOperand(0);
  if (auto cast = stretched.getDefiningOp<tensor::CastOp>())
    stretched = cast.getSource();
  auto copy = stretched.getDefiningOp<linalg::GenericOp>();
  if (!copy || !copy.isSingleInputOutput() || !copy.isSingleYieldOp())
    return std::nullopt;
  auto empty = copy.getDpsInits()[0].getDefiningOp<tensor::EmptyOp>();
  auto isOne = op.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!empty || !isOne || !isOne.getLhs().getType().isIndex() ||
      isOne.getPredicate() != arith::CmpIPredicate::eq ||
      !matchPattern(isOne.getRhs(), m_One()) ||
      copy.getDpsInputs()[0] != source ||
      !copy.getIndexingMapsArray()[1].isIdentity() ||
      copy.getIndexingMapsArray()[0].getNumResults() != copy.getNumLoops())
    return std::nullopt;

  std::optional<ConditionalBroadcast> match;
  for (auto [dim, index, size] :
       llvm::enumerate(copy.getIndexingMapsArray()[0].getResults(),
                       empty.getMixedSizes())) {
    if (index == getAffineDimExpr(dim, op.getContext()))
      continue;
    auto value = dyn_cast<Value>(size);
    if (match || index != 0 ||
        (value && op->isAncestor(value.getParentBlock()->getParentOp())))
      return std::nullopt;
    match = {source, static_cast<int64_t>(dim), size, isOne.getLhs()};
  }
  return match;
}
