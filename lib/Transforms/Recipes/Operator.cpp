//===- Operator.cpp - A kernel as TVM and ACL would see it ----------------===//

#include "Operator.h"

#include "Transforms/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::recipes;

/// Regroups `dims` as `user` reshapes them. Fails if it is no reshape, or cuts
/// an axis in pieces.
static LogicalResult reshape(SmallVector<Dim> &dims, Operation *user) {
  SmallVector<Dim> reshaped;
  if (auto collapse = dyn_cast<tensor::CollapseShapeOp>(user)) {
    for (ArrayRef<int64_t> group : collapse.getReassociationIndices())
      reshaped.emplace_back(
          getAxes(ArrayRef(dims).slice(group.front(), group.size())));
  } else if (auto expand = dyn_cast<tensor::ExpandShapeOp>(user)) {
    Dim *next = dims.begin();
    for (int64_t size : expand.getResultType().getShape()) {
      next = std::find_if_not(next, dims.end(), std::mem_fn(&Dim::empty));
      if (size != 1 && next == dims.end())
        return failure();
      reshaped.push_back(size == 1 ? Dim() : *next++);
    }
    if (getAxes(reshaped) != getAxes(dims))
      return failure();
  } else {
    return failure();
  }
  dims = reshaped;
  return success();
}

SmallVector<Dim> recipes::getOutputDims(StageOp stage) {
  SmallVector<Dim> dims;
  for (Value axis : stage.getSpatial())
    dims.push_back({axis});
  KernelOp kernel = stage.getKernel();
  for (auto [yielded, result] :
       llvm::zip(kernel.getYielded(), kernel.getResults())) {
    if (yielded.getDefiningOp() != stage)
      continue;
    Value tensor = result;
    while (tensor.hasOneUse() && succeeded(reshape(dims, *tensor.user_begin())))
      tensor = tensor.user_begin()->getResult(0);
    break;
  }
  return dims;
}

SmallVector<Value> recipes::getAxes(ArrayRef<Dim> dims) {
  SmallVector<Value> axes;
  for (const Dim &dim : dims)
    llvm::append_range(axes, dim);
  return axes;
}

std::optional<int64_t> recipes::getStaticSize(ValueRange axes) {
  auto extents = llvm::map_to_vector(axes, getStaticExtent);
  if (ShapedType::isDynamicShape(extents))
    return std::nullopt;
  return llvm::product_of(extents);
}

ReadOp Operator::getMainRead() const {
  ReadOp main;
  reduction.getBody().walk([&](ReadOp read) {
    if (!main || read.getIndices().size() > main.getIndices().size())
      main = read;
  });
  return main;
}

bool Operator::hasWindow() const {
  IndexAlgebra algebra(reduction.getKernel());
  auto isSliding = [&](Value index) {
    auto moves = [&](Value axis) {
      return algebra.dependsOn(algebra.get(index), axis);
    };
    return llvm::any_of(reduction.getSpatial(), moves) &&
           llvm::any_of(reduction.getReduced(), moves);
  };
  ReadOp read = getMainRead();
  return read && llvm::any_of(read.getIndices(), isSliding);
}

InFlightDiagnostic Operator::reject() const {
  return emitError(reduction.getLoc())
         << "recipe '" << recipe << "' cannot schedule " << quote(reduction)
         << ": ";
}

void Operator::cacheWrite(Schedule &schedule) {
  // A reader in another launch needs the result in global memory.
  if (!reduction.isOutput() ||
      (consumers.empty() && !reduction.getReadsOfResults().empty()))
    return;
  if (StageOp local = schedule.cacheWrite(reduction))
    consumers.insert(consumers.begin(), std::exchange(reduction, local));
}

void Operator::computeAt(Schedule &schedule, Value axis, Scope scope) const {
  if (consumers.empty())
    return;
  for (StageOp stage : llvm::reverse(ArrayRef(consumers).drop_back())) {
    schedule.follow(stage, getOutput());
    schedule.computeAt(stage, getOutput(), axis);
  }
  schedule.computeAt(reduction, getOutput(), axis);
  if (!reduction.isOutput())
    schedule.setScope(reduction, scope);
}

/// Whether `stage` maps each element of `reduction` to one of its own, and
/// has no other tie to a stage.
static bool isElementwiseConsumer(StageOp stage, StageOp reduction) {
  OperandRange own = stage.getSpatial(), axes = reduction.getSpatial();
  return std::is_permutation(own.begin(), own.end(), axes.begin(),
                             axes.end()) &&
         stage.getReadsOfResults().empty() &&
         llvm::all_of(stage.getReads(), [&](ReadOp read) {
           return !read.getProducer() || (read.getProducer() == reduction &&
                                          llvm::equal(read.getIndices(), axes));
         });
}

/// The readers of `reduction` if all are elementwise consumers, or else none.
static SmallVector<StageOp> findConsumers(StageOp reduction) {
  SmallVector<StageOp> consumers;
  for (ReadOp read : reduction.getReadsOfResults()) {
    if (!isElementwiseConsumer(read.getStage(), reduction))
      return {};
    if (!llvm::is_contained(consumers, read.getStage()))
      consumers.push_back(read.getStage());
  }
  return consumers;
}

static bool isTranspose(StageOp stage) {
  OperandRange axes = stage.getSpatial();
  return llvm::any_of(stage.getReads(), [&](ReadOp read) {
    SmallVector<ptrdiff_t> places;
    for (Value index : llvm::make_filter_range(read.getIndices(), isAxis))
      places.push_back(llvm::find(axes, index) - axes.begin());
    return !llvm::is_sorted(places);
  });
}

/// A reduction of the same kernel that `stage` depends on, or null.
static StageOp findEarlierReduction(StageOp stage) {
  for (ReadOp read : stage.getReads())
    if (StageOp producer = read.getProducer())
      if (StageOp found = producer.isReduction()
                              ? producer
                              : findEarlierReduction(producer))
        return found;
  return nullptr;
}

LogicalResult
recipes::forEachOperator(Schedule &schedule, StringRef recipe,
                         function_ref<LogicalResult(Operator)> onOperator,
                         function_ref<void(StageOp)> onElementwise) {
  KernelOp kernel = schedule.getKernel();
  // Other stages without a reduction may be consumers of another kernel's, or
  // what is left of a reduction over one element.
  if (StageOp last = kernel.getStages().back();
      kernel.getOps<CombinerOp>().empty() && isTranspose(last))
    return Operator{recipe, last}.reject()
           << "it transposes and reduces nothing; leave it to the default "
              "scheduler";

  for (StageOp stage : kernel.getStages()) {
    if (!stage.isReduction()) {
      if (!stage.isOutput())
        schedule.computeInline(stage);
    } else if (StageOp earlier = findEarlierReduction(stage)) {
      return Operator{recipe, stage}.reject()
             << "it depends on " << quote(earlier)
             << ", and only one-to-one producers may come before a reduction";
    }
  }

  SmallVector<StageOp> taken;
  for (StageOp stage : kernel.getStages()) {
    if (failed(schedule.getStatus()))
      break;
    if (stage.isReduction()) {
      Operator op{recipe, stage, findConsumers(stage)};
      llvm::append_range(taken, op.consumers);
      if (failed(onOperator(op)))
        return failure();
    } else if (!llvm::is_contained(taken, stage)) {
      onElementwise(stage);
    }
  }
  return schedule.getStatus();
}

LogicalResult
recipes::forEachOperator(Schedule &schedule, StringRef recipe,
                         const Target &target,
                         function_ref<LogicalResult(Operator)> onOperator) {
  return forEachOperator(schedule, recipe, onOperator, [&](StageOp stage) {
    Value all = schedule.fuse(stage, stage.getAxes());
    bindToThreads(schedule, stage, all, target.maxThreads);
  });
}

Value recipes::bindToThreads(Schedule &schedule, StageOp stage, Value axis,
                             int64_t threads) {
  if (!axis)
    return nullptr;
  auto [block, thread] = schedule.split(stage, axis, threads);
  return arrange(schedule, stage,
                 {{block, Mapping::BlockX}, {thread, Mapping::ThreadX}});
}

Value recipes::arrange(Schedule &schedule, StageOp stage,
                       ArrayRef<Loop> loops) {
  auto present =
      llvm::filter_to_vector(loops, [](Loop loop) { return loop.axis; });
  if (present.empty() || failed(schedule.getStatus()))
    return nullptr;
  auto order =
      llvm::map_to_vector(present, [](Loop loop) { return loop.axis; });
  for (Value leaf : stage.getLeaves())
    if (!llvm::is_contained(order, leaf))
      order.push_back(leaf);
  schedule.reorder(stage, order);
  for (Loop loop : present)
    schedule.bind(stage, loop.axis, loop.mapping);
  return present.back().axis;
}
