//===- SchedOps.cpp - Builders and accessors of sched ops -----------------===//

#include "Dialect/Sched/SchedOps.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::sched;

//===----------------------------------------------------------------------===//
// Axes
//===----------------------------------------------------------------------===//

bool sched::isAxis(Value value) {
  return isa_and_present<AxisOp, SplitOp, FuseOp>(value.getDefiningOp());
}

OperandRange sched::getParentAxes(Value axis) {
  Operation *op = axis.getDefiningOp();
  if (isa<FuseOp>(op))
    return op->getOperands();
  return op->getOperands().take_front(isa<SplitOp>(op) ? 1 : 0);
}

std::string sched::getAxisName(Value axis) {
  Operation *op = axis ? axis.getDefiningOp() : nullptr;
  if (auto root = dyn_cast_if_present<AxisOp>(op))
    return root.getName().str();
  if (auto split = dyn_cast_if_present<SplitOp>(op))
    return getAxisName(split.getAxis()) +
           (axis == split.getOuter() ? ".outer" : ".inner");
  if (auto fuse = dyn_cast_if_present<FuseOp>(op))
    return llvm::join(llvm::map_to_vector(fuse.getAxes(), getAxisName), "_");
  return "?";
}

int64_t sched::getStaticExtent(Value axis) {
  Operation *op = axis.getDefiningOp();
  if (auto root = dyn_cast<AxisOp>(op))
    return root.getStaticExtentAttr().getInt();
  if (auto split = dyn_cast<SplitOp>(op)) {
    auto factor = static_cast<int64_t>(split.getFactor());
    if (axis == split.getInner())
      return factor;
    int64_t extent = getStaticExtent(split.getAxis());
    if (ShapedType::isDynamic(extent))
      return extent;
    auto slack = static_cast<int64_t>(split.getAlignment().value_or(1)) - 1;
    return llvm::divideCeilSigned(extent + slack, factor);
  }
  int64_t product = 1;
  for (Value part : getParentAxes(axis)) {
    int64_t extent = getStaticExtent(part);
    if (ShapedType::isDynamic(extent) ||
        llvm::MulOverflow(product, extent, product))
      return ShapedType::kDynamic;
  }
  return product;
}

void AxisOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                   OpFoldResult extent) {
  std::optional<int64_t> constant = getConstantIntValue(extent);
  build(builder, state, builder.getIndexType(), name,
        constant ? Value() : cast<Value>(extent),
        constant.value_or(ShapedType::kDynamic));
}

OpFoldResult AxisOp::getExtent() {
  if (Value extent = getDynamicExtent())
    return extent;
  return getAsIndexOpFoldResult(getContext(), getStaticExtentAttr().getInt());
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

SmallVector<StageOp, 8> KernelOp::getStages() {
  return llvm::to_vector(getOps<StageOp>());
}

OperandRange KernelOp::getYielded() { return getBody()->back().getOperands(); }

SmallVector<Value> KernelOp::getInputs() {
  SetVector<Value> inputs;
  getBody()->walk([&](Operation *op) {
    if (auto read = dyn_cast<ReadOp>(op); read && !read.getProducer())
      inputs.insert(read.getSource());
    if (auto split = dyn_cast<SplitOp>(op); split && split.getOrigin())
      inputs.insert(split.getOrigin());
  });
  return inputs.takeVector();
}

KernelOp KernelOp::getFallbackKernel() {
  return getFallback().empty() ? KernelOp()
                               : getFallback()[0].getDefiningOp<KernelOp>();
}

bool KernelOp::isFallback() {
  return llvm::any_of((*this)->getUsers(), llvm::IsaPred<KernelOp>);
}

//===----------------------------------------------------------------------===//
// Combiners
//===----------------------------------------------------------------------===//

SmallVector<Type> CombinerOp::getStateTypes() {
  Region &region = canMerge() ? getMerge() : getStep();
  return llvm::to_vector(region.front().back().getOperandTypes());
}

SmallVector<Type> CombinerOp::getContributionTypes() {
  Region &region = canMerge() ? getMerge() : getStep();
  return llvm::to_vector(
      llvm::drop_begin(region.getArgumentTypes(), getStateTypes().size()));
}

//===----------------------------------------------------------------------===//
// Stages
//===----------------------------------------------------------------------===//

void StageOp::build(OpBuilder &builder, OperationState &state, StringRef name,
                    TypeRange elementTypes, ValueRange spatial,
                    ValueRange reduced, Value combiner) {
  state.addOperands(spatial);
  state.addOperands(reduced);
  if (combiner)
    state.addOperands(combiner);
  state.addOperands(spatial);
  state.addOperands(reduced);

  auto rank = static_cast<int32_t>(spatial.size());
  auto numReduced = static_cast<int32_t>(reduced.size());
  auto &properties = state.getOrAddProperties<Properties>();
  properties.name = builder.getStringAttr(name);
  properties.mappings =
      builder.getDenseI32ArrayAttr(SmallVector<int32_t>(rank + numReduced));
  properties.operandSegmentSizes = {rank, numReduced, combiner ? 1 : 0,
                                    rank + numReduced};

  auto shape = llvm::map_to_vector(spatial, sched::getStaticExtent);
  for (Type element : elementTypes)
    state.addTypes(RankedTensorType::get(shape, element));
  state.addRegion()->emplaceBlock();
  state.addRegion();
}

CombinerOp StageOp::getCombinerOp() {
  return isReduction() ? getCombiner().getDefiningOp<CombinerOp>()
                       : CombinerOp();
}

SmallVector<Value> StageOp::getAxes() {
  SmallVector<Value> axes = getSpatial();
  llvm::append_range(axes, getReduced());
  return axes;
}

SmallVector<Loop> StageOp::getLoops() {
  SmallVector<Loop> loops;
  for (auto [axis, mapping] : llvm::zip(getLeaves(), getMappings()))
    loops.push_back({axis, static_cast<Mapping>(mapping)});
  return loops;
}

void StageOp::setLoops(ArrayRef<Loop> loops) {
  getLeavesMutable().assign(
      llvm::map_to_vector(loops, [](Loop loop) { return loop.axis; }));
  setMappings(llvm::map_to_vector(
      loops, [](Loop loop) { return static_cast<int32_t>(loop.mapping); }));
}

OperandRange StageOp::getYielded() {
  return getBody().front().back().getOperands();
}

SmallVector<ReadOp, 8> StageOp::getReads() {
  SmallVector<ReadOp, 8> reads;
  (*this)->walk([&](ReadOp read) { reads.push_back(read); });
  return reads;
}

SmallVector<ReadOp, 8> StageOp::getReadsOfResults() {
  SmallVector<StageOp> readers;
  for (Operation *user : (*this)->getUsers())
    if (auto read = dyn_cast<ReadOp>(user))
      readers.push_back(read.getStage());
  llvm::sort(readers, [](StageOp lhs, StageOp rhs) {
    return lhs->isBeforeInBlock(rhs);
  });
  readers.erase(llvm::unique(readers), readers.end());

  SmallVector<ReadOp, 8> reads;
  for (StageOp reader : readers)
    for (ReadOp read : reader.getReads())
      if (read.getProducer() == *this)
        reads.push_back(read);
  return reads;
}

bool StageOp::isOutput() {
  return llvm::any_of((*this)->getUsers(), llvm::IsaPred<YieldOp>);
}

StageOp ReadOp::getStage() { return (*this)->getParentOfType<StageOp>(); }

StageOp ReadOp::getProducer() { return getSource().getDefiningOp<StageOp>(); }
