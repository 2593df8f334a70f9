//===- Adreno.cpp - TVM's reduction schedule for Adreno GPUs --------------===//

#include "Operator.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::recipes;

/// The original's numbers, which were tuned on an Adreno 660.
static constexpr int64_t kMaxSerialElements = 50;
static constexpr int64_t kElementsPerThread = 25;
static constexpr int64_t kMaxReducingThreads = 256;
static constexpr int64_t kMaxOutputThreads = 128;
static constexpr int64_t kLanes = 4;

/// The largest divisor of `value` that is at most `limit` and fits in a block.
static int64_t getDiv(int64_t value, int64_t limit, const Target &target) {
  int64_t divisor = std::min(limit, target.maxThreads);
  while (value % divisor != 0)
    --divisor;
  return divisor;
}

/// Fuses the output axes, and vectorizes four outputs where that is exact.
static SplitAxes vectorizeOutput(Schedule &s, StageOp output, int64_t outputs) {
  SmallVector<Dim> dims = getOutputDims(output);
  SplitAxes axes;
  if (!dims.empty() && getStaticSize(dims.back()) == kLanes)
    axes.inner = s.fuse(output, dims.pop_back_val());
  axes.outer = s.fuse(output, getAxes(dims));
  if (!axes.inner && outputs % kLanes == 0)
    axes = s.split(output, axes.outer, kLanes);
  if (axes.inner)
    s.vectorize(output, axes.inner);
  return axes;
}

LogicalResult recipes::adreno(Schedule &s, const Target &target) {
  auto scheduleOperator = [&](Operator op) -> LogicalResult {
    std::optional<int64_t> outputs = getStaticSize(op.reduction.getSpatial());
    std::optional<int64_t> reduced = getStaticSize(op.reduction.getReduced());
    if (!outputs || !reduced)
      return op.reject() << "it has dynamic sizes, and the thread counts must "
                            "divide static ones";
    if (op.hasWindow())
      return op.reject() << "it slides a window; use 'cuda-pool'";

    op.cacheWrite(s);
    StageOp output = op.getOutput();
    auto [outer, lanes] = vectorizeOutput(s, output, *outputs);

    if (*reduced <= kMaxSerialElements || op.isArgReduction()) {
      Value thread = bindToThreads(s, output, outer,
                                   getDiv(*outputs, kMaxOutputThreads, target));
      op.computeAt(s, lanes ? lanes : thread, Scope::Private);
      return success();
    }

    arrange(s, output, {{outer, Mapping::BlockX}});
    op.computeAt(s, outer, Scope::Workgroup);
    int64_t threads = getDiv(
        *reduced, std::min(*reduced / kElementsPerThread, kMaxReducingThreads),
        target);
    Value all =
        s.fuse(op.reduction, llvm::to_vector(op.reduction.getReduced()));
    Value thread = s.split(op.reduction, all, threads).inner;
    StageOp partial = s.rfactor(op.reduction, thread);
    s.bind(op.reduction, thread, Mapping::ThreadY);
    s.computeAt(partial, op.reduction, thread);
    return success();
  };
  return forEachOperator(s, "adreno", target, scheduleOperator);
}
