//===- CPUMemory.cpp - Tensors that no cache holds ------------------------===//
//
// A processor fetches ahead of a few long runs of loads by itself. It is late
// for short runs, and loses track of loads that overlap.
//
//===----------------------------------------------------------------------===//

#include "CPU.h"

#include "Transforms/Accesses.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::sched;

static int64_t getLeastBytes(IndexAlgebra &algebra, Value tensor) {
  if (!tensor)
    return 0;
  auto type = cast<ShapedType>(tensor.getType());
  IndexExpr bytes = getByteWidth(type.getElementType());
  for (int64_t dim : llvm::seq(type.getRank()))
    bytes *= algebra.getDim(tensor, dim);
  return algebra.getRange(bytes).min;
}

bool sched::isBeyondCache(Planner &planner, const Phase &phase) {
  IndexAlgebra &algebra = planner.getAlgebra();
  return phase.isDense && !phase.runs.empty() &&
         planner.chooseFlag(
             "uncached",
             getLeastBytes(algebra, phase.mainInput) >
                 planner.target.sharedCacheBytes -
                     getLeastBytes(algebra, phase.getRoot().getResult(0)));
}

void sched::prefetchInput(Planner &planner, const Phase &phase, StageOp stage,
                          int64_t bytes) {
  if (failed(planner.getStatus()))
    return;
  IndexAlgebra &algebra = planner.getAlgebra();
  for (ReadOp read : stage.getReads()) {
    if (read.getSource() != phase.mainInput || read.getIndices().empty())
      continue;
    IndexExpr last = algebra.get(read.getIndices().back());
    for (Value axis : stage.getAxes())
      if (algebra.dependsOn(last, axis))
        return planner.prefetch(
            stage, axis,
            ceilDiv(planner.chooseScale("ahead", bytes, 1 << 20),
                    getByteWidth(read.getType())));
  }
}

bool sched::prepareResult(Planner &planner, const Phase &phase, const Size &row,
                          int64_t lanes, int64_t bytes) {
  StageOp root = phase.getRoot();
  if (failed(planner.getStatus()) || !root.isOutput() ||
      !root.getReadsOfResults().empty() || root.getSpatial().empty() ||
      getLeastBytes(planner.getAlgebra(), root.getResult(0)) <
          planner.target.sharedCacheBytes / 32)
    return false;
  int64_t element = getByteWidth(getElementTypeOrSelf(root.getResult(0)));
  // It is slow to store in both ways to one line, as overlapping vectors would.
  int64_t line = kCacheLineBytes / element;
  bool streams =
      planner.chooseFlag("stream", lanes % line == 0 && row.isMultipleOf(line));
  if (streams)
    planner.stream(root);
  else
    planner.prefetch(root, root.getSpatial().back(), ceilDiv(bytes, element),
                     /*result=*/true);
  return streams;
}
