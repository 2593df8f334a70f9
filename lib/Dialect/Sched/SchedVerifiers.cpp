//===- SchedVerifiers.cpp - Whether sched ops are well formed -------------===//
//
// Whether their schedule is legal is decided in LoopTree.cpp.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Sched/LoopTree.h"

#include "Order.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
using namespace mlir::sched;

/// Limits, set far above what schedules use. They keep the arithmetic on
/// extents from overflowing, and the names of derived axes short.
static constexpr int64_t kMaxExtent = int64_t{1} << 48;
static constexpr int64_t kMaxFactor = int64_t{1} << 30;
static constexpr size_t kMaxLoops = 64;
static constexpr int64_t kMaxAncestors = 256;

static LogicalResult verifyAreAxes(Operation *op, ValueRange values) {
  SmallVector<Value> worklist = values;
  for (int64_t visited = 0; !worklist.empty(); ++visited) {
    Value value = worklist.pop_back_val();
    if (!isAxis(value) || value.getParentBlock() != op->getBlock())
      return op->emitOpError("expects axes of the same kernel");
    if (visited > kMaxAncestors * static_cast<int64_t>(values.size()))
      return op->emitOpError("has an axis derived by more than ")
             << kMaxAncestors << " steps";
    llvm::append_range(worklist, getParentAxes(value));
  }
  return success();
}

/// Checks that `region` yields `types`.
static LogicalResult verifyYields(Operation *op, Region &region,
                                  TypeRange types, StringRef what) {
  Block &block = region.front();
  if (block.empty() || !isa<YieldOp>(block.back()))
    return op->emitOpError() << what << " must end with 'sched.yield'";
  if (!llvm::equal(block.back().getOperandTypes(), types))
    return block.back().emitOpError()
           << "yields (" << block.back().getOperandTypes() << "), but " << what
           << " must yield (" << types << ")";
  return success();
}

/// Checks that `region` holds only pure arithmetic on scalars.
static LogicalResult verifyScalarCode(Region &region) {
  WalkResult result = region.walk([](Operation *op) -> WalkResult {
    if (isa<ReadOp, GuardOp, YieldOp>(op))
      return WalkResult::advance();
    auto isScalar = [](Type type) {
      return type.isSignlessIntOrIndexOrFloat();
    };
    bool isArithmetic =
        op->hasTrait<OpTrait::Vectorizable>() ||
        op->hasTrait<OpTrait::ConstantLike>() ||
        isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp,
            scf::IfOp, scf::ForOp, scf::YieldOp>(op);
    if (!isArithmetic || !isMemoryEffectFree(op) ||
        !llvm::all_of(op->getOperandTypes(), isScalar) ||
        !llvm::all_of(op->getResultTypes(), isScalar))
      return op->emitOpError("cannot be in a kernel, which computes with pure "
                             "ops on integers and floats only");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

LogicalResult KernelOp::verifyRegions() {
  if (failed(verifyYields(*this, getRegion(), getResultTypes(), "the kernel")))
    return failure();

  auto checkOrder = [](Operation *op) -> WalkResult {
    if (followsItsOperands(op))
      return success();
    return op->emitOpError("uses a value before it is defined");
  };
  if (walk(checkOrder).wasInterrupted())
    return failure();

  llvm::StringSet<> axisNames, stageNames;
  bool hasRequirements = false;
  for (Operation &op : getBody()->without_terminator()) {
    if (!isa<AxisOp, SplitOp, FuseOp, CombinerOp, StageOp, RequireExtentOp,
             RequireDenseOp>(op))
      return op.emitOpError("cannot be at the top level of a kernel");
    if (isa<AxisOp, SplitOp, FuseOp>(op) && !stageNames.empty())
      return op.emitOpError("must come before the kernel's stages");
    hasRequirements |= isa<RequireExtentOp, RequireDenseOp>(op);
    if (auto axis = dyn_cast<AxisOp>(op);
        axis && !axisNames.insert(axis.getName()).second)
      return op.emitError() << "two axes are named " << axis.getNameAttr();
    if (auto stage = dyn_cast<StageOp>(op);
        stage && !stageNames.insert(stage.getName()).second)
      return op.emitError() << "two stages are named " << stage.getNameAttr();
  }

  DenseSet<Value> yielded;
  for (Value value : getYielded())
    if (!value.getDefiningOp<StageOp>() || !yielded.insert(value).second)
      return emitOpError("must yield distinct results of its own stages");

  if (hasRequirements && getFallback().empty())
    return emitOpError("has requirements, so it needs an 'otherwise' kernel");
  if (!getFallback().empty()) {
    KernelOp fallback = getFallbackKernel();
    if (!fallback || fallback->getBlock() != (*this)->getBlock() ||
        !llvm::equal(fallback.getResults(), getFallback()) ||
        !llvm::equal(fallback.getResultTypes(), getResultTypes()) ||
        !llvm::all_of(getFallback(), [](Value v) { return v.hasOneUse(); }))
      return emitOpError("expects 'otherwise' to be the only use of the "
                         "results of one kernel with the same result types");
  }
  IndexAlgebra algebra(*this);
  return LoopTree::build(*this, algebra);
}

LogicalResult RequireExtentOp::verify() {
  if (getAtLeast() > uint64_t{kMaxExtent} ||
      getAtMost() > uint64_t{kMaxExtent} ||
      getMultipleOf() > uint64_t{kMaxFactor})
    return emitOpError("has a bound above 2^48 or a multiple above 2^30");
  return verifyAreAxes(*this, getAxes());
}

LogicalResult AxisOp::verify() {
  int64_t extent = getStaticExtentAttr().getInt();
  if (Value dynamic = getDynamicExtent()) {
    if (!ShapedType::isDynamic(extent) || isAxis(dynamic))
      return emitOpError("expects its extent to come from outside the kernel");
  } else if (extent < 0 || extent > kMaxExtent) {
    return emitOpError("expects an extent from 0 to 2^48, not ") << extent;
  }
  return success();
}

LogicalResult SplitOp::verify() {
  if (failed(verifyAreAxes(*this, getAxis())))
    return failure();
  if (getFactor() > kMaxFactor)
    return emitOpError("has a factor above the limit of 2^30");
  if (!getOrigin()) {
    if (getAlignment() || !getOriginIndices().empty())
      return emitOpError("has an alignment but no origin");
    return success();
  }
  if (!getAlignment() || getFactor() % *getAlignment() != 0)
    return emitOpError("expects an alignment that divides the factor");
  if (getTail() == Tail::Exact || overlaps())
    return emitOpError("with an origin must guard or peel its tail");
  if (getOrigin().getDefiningOp<StageOp>() ||
      getOrigin().getType().getRank() !=
          static_cast<int64_t>(getOriginIndices().size()))
    return emitOpError("expects its origin to be one element of an input");
  return verifyAreAxes(*this, getOriginIndices());
}

LogicalResult FuseOp::verify() {
  if (getAxes().size() < 2)
    return emitOpError("expects at least two axes");
  return verifyAreAxes(*this, getAxes());
}

LogicalResult CombinerOp::verifyRegions() {
  if (!canMerge() && getStep().empty())
    return emitOpError("expects a 'merge' or a 'step' region");
  if (canMerge() != getIdentity().has_value())
    return emitOpError("expects an identity exactly when it has a 'merge'");

  for (Region *region : {&getMerge(), &getStep()}) {
    if (region->empty())
      continue;
    SmallVector<Type> arguments(region->getArgumentTypes());
    size_t stateSize = canMerge() ? getIdentity()->size()
                       : region->front().empty()
                           ? 0
                           : region->front().back().getNumOperands();
    if (stateSize == 0 || stateSize > arguments.size())
      return emitOpError("expects a state of at least one argument");
    ArrayRef<Type> state = ArrayRef(arguments).take_front(stateSize);
    if (failed(verifyYields(*this, *region, state, "the combiner")) ||
        failed(verifyScalarCode(*region)))
      return failure();
    if (canMerge() &&
        (ArrayRef(arguments).drop_front(stateSize) != state ||
         !llvm::equal(*getIdentity(), state, [](Attribute value, Type type) {
           return isa<IntegerAttr, FloatAttr>(value) &&
                  cast<TypedAttr>(value).getType() == type;
         })))
      return emitOpError("expects two states with the types of the identity");

    WalkResult result = region->walk([&](Operation *op) -> WalkResult {
      if (isa<ReadOp>(op) || llvm::any_of(op->getOperands(), isAxis))
        return op->emitOpError("cannot use tensors or axes in a combiner");
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      return failure();
  }
  return success();
}

LogicalResult StageOp::verifyRegions() {
  if (getLeaves().size() > kMaxLoops)
    return emitOpError("has more than ") << kMaxLoops << " loops";
  if (failed(verifyAreAxes(*this, getAxes())) ||
      failed(verifyAreAxes(*this, getLeaves())))
    return failure();
  if (getMappings().size() != getLeaves().size() ||
      !llvm::all_of(getMappings(), [](int32_t mapping) {
        return symbolizeMapping(mapping).has_value();
      }))
    return emitOpError("expects a mapping for each loop");
  if (getSharedLoops() > getLeaves().size())
    return emitOpError("shares more loops than it has");
  if (getPad() > uint64_t{kMaxFactor})
    return emitOpError("has a pad above the limit of 2^30");
  if (getNumResults() == 0)
    return emitOpError("expects at least one result");

  auto shape = llvm::map_to_vector(getSpatial(), sched::getStaticExtent);
  SmallVector<Type> elements;
  for (Type type : getResultTypes()) {
    elements.push_back(getElementTypeOrSelf(type));
    if (Type expected = RankedTensorType::get(shape, elements.back());
        type != expected)
      return emitOpError("has the result type ")
             << type << ", but its spatial axes give " << expected;
  }

  SmallVector<Type> yielded = elements;
  if (isReduction()) {
    CombinerOp combiner = getCombinerOp();
    if (!combiner)
      return emitOpError("expects a 'sched.combiner'");
    if (combiner.getStateTypes() != elements)
      return emitOpError("has elements (")
             << elements << "), but its combiner's state is ("
             << combiner.getStateTypes() << ")";
    if (!combiner.canMerge() && getInit().empty())
      return emitOpError("needs an 'init', since its combiner has no identity");
    yielded = combiner.getContributionTypes();
  } else if (!getReduced().empty() || !getInit().empty()) {
    return emitOpError("needs a combiner to have reduced axes or an 'init'");
  }
  if (!getInit().empty() &&
      failed(verifyYields(*this, getInit(), elements, "'init'")))
    return failure();
  return failure(failed(verifyYields(*this, getBody(), yielded, "the body")) ||
                 failed(verifyScalarCode(getBody())) ||
                 failed(verifyScalarCode(getInit())));
}

LogicalResult ReadOp::verify() {
  if (!getStage())
    return emitOpError("must be in a stage");
  int64_t rank = getSource().getType().getRank();
  if (rank != static_cast<int64_t>(getIndices().size()))
    return emitOpError("has ")
           << getIndices().size() << " indices for a tensor of rank " << rank;
  return success();
}

LogicalResult GuardOp::verifyRegions() {
  if (getIndices().size() != getBounds().size())
    return emitOpError("expects a bound for each index");
  return verifyYields(*this, getRegion(), getType(), "the guard");
}
