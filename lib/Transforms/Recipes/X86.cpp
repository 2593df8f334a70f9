//===- X86.cpp - TVM's reduction schedule for x86 -------------------------===//

#include "Operator.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::recipes;

static constexpr int64_t kEnoughTasks = 128;
static constexpr int64_t kElementwiseLanes = 16;

/// How many of the leading output dimensions run in parallel.
static size_t countParallelDims(ArrayRef<Dim> dims, X86Rule rule) {
  if (rule == X86Rule::Proposed)
    return dims.size() >= 3 ? 3 : 1;
  if (!getStaticSize(getAxes(dims)))
    return dims.size() >= 5 ? 3 : dims.size();
  size_t count = 0;
  while (count < dims.size() &&
         getStaticSize(getAxes(dims.take_front(count))) < kEnoughTasks)
    ++count;
  return count;
}

static void parallelize(Schedule &s, StageOp stage, ArrayRef<Dim> dims) {
  arrange(s, stage, {{s.fuse(stage, getAxes(dims)), Mapping::Core}});
}

static void scheduleElementwise(Schedule &s, StageOp stage) {
  SmallVector<Dim> dims = getOutputDims(stage);
  if (Value last =
          dims.empty() ? Value() : s.fuse(stage, dims.pop_back_val())) {
    auto [vectors, lanes] = s.split(stage, last, kElementwiseLanes);
    s.vectorize(stage, lanes);
    if (dims.empty())
      dims.push_back({vectors});
  }
  parallelize(s, stage, dims);
}

LogicalResult recipes::x86(Schedule &s, X86Rule rule) {
  auto scheduleOperator = [&](Operator op) -> LogicalResult {
    if (op.hasWindow())
      return op.reject() << "it slides a window, and TVM has a separate "
                            "schedule for pools";
    StageOp output = op.getOutput();
    StageOp stage = op.isArgReduction() && rule == X86Rule::Proposed
                        ? output
                        : op.reduction;
    // A reduction that is no result has the shape of its consumer.
    SmallVector<Dim> dims = getOutputDims(
        llvm::equal(output.getSpatial(), stage.getSpatial()) ? output : stage);
    parallelize(s, stage,
                ArrayRef(dims).take_front(countParallelDims(dims, rule)));
    if (!op.isArgReduction())
      for (StageOp consumer : op.consumers)
        scheduleElementwise(s, consumer);
    return success();
  };
  return forEachOperator(s, "x86", scheduleOperator,
                         [&](StageOp stage) { scheduleElementwise(s, stage); });
}
