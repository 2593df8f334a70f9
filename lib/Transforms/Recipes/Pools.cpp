//===- Pools.cpp - TVM's pooling schedules for CUDA -----------------------===//

#include "Operator.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::sched::recipes;

/// A block of the global pool covers this many images, and as many channels.
static constexpr int64_t kGlobalPoolTile = 8;

static LogicalResult checkIsPool(const Operator &op) {
  if (op.isArgReduction())
    return op.reject() << "it finds an index, which no pool does; use 'adreno'";
  if (op.hasWindow())
    return success();
  // A window as large as the image leaves a plain reduction.
  ReadOp read = op.getMainRead();
  if (read && read.getIndices().size() >= 3 &&
      !llvm::is_contained(op.reduction.getReduced(), read.getIndices()[0]) &&
      getOutputDims(op.getOutput()).size() >= 2)
    return success();
  return op.reject() << "it is no pool, which keeps a batch and a channel "
                        "axis; use 'adreno' or 'acl'";
}

LogicalResult recipes::cudaPool(Schedule &s, const Target &target) {
  return forEachOperator(s, "cuda-pool", target, [&](Operator op) {
    if (failed(checkIsPool(op)))
      return failure();
    op.cacheWrite(s);
    StageOp output = op.getOutput();
    Value all = s.fuse(output, llvm::to_vector(output.getSpatial()));
    Value thread = bindToThreads(s, output, all, target.maxThreads);
    op.computeAt(s, thread, Scope::Private);
    return success();
  });
}

LogicalResult recipes::cudaGlobalPool(Schedule &s, const Target &target) {
  return forEachOperator(s, "cuda-global-pool", target, [&](Operator op) {
    if (failed(checkIsPool(op)))
      return failure();
    op.cacheWrite(s);
    StageOp output = op.getOutput();
    SmallVector<Dim> dims = getOutputDims(output);
    auto tile = [&](size_t dim) {
      Value axis = dim < dims.size() ? s.fuse(output, dims[dim]) : Value();
      return axis ? s.split(output, axis, kGlobalPoolTile) : SplitAxes();
    };
    SplitAxes batch = tile(0), channel = tile(1);
    Value thread = arrange(s, output,
                           {{batch.outer, Mapping::BlockY},
                            {channel.outer, Mapping::BlockX},
                            {batch.inner, Mapping::ThreadY},
                            {channel.inner, Mapping::ThreadX}});
    op.computeAt(s, thread, Scope::Private);
    return success();
  });
}
