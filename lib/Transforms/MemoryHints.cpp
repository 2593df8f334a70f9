//===- MemoryHints.cpp - Prefetches and streaming stores ------------------===//

#include "Edit.h"
#include "Step.h"

using namespace mlir;
using namespace mlir::sched;

void Schedule::prefetch(StageOp stage, Value axis, int64_t distance,
                        bool result) {
  Step step(*this, "prefetch", stage);
  step << axis << "by" << distance;
  if (result)
    step << "result";
  if (failed(status) || !begin("prefetch in " + quote(stage)))
    return;
  if (!llvm::is_contained(stage.getAxes(), axis) || distance < 1 ||
      distance > (1 << 30)) {
    refuse(stage) << "it takes one of the stage's own axes, and a distance "
                     "from 1 to 2^30";
    return;
  }
  if (result && !stage.isOutput()) {
    refuse(stage) << "it is not a result of the kernel";
    return;
  }
  auto getStep = [&](Value index) {
    IndexExpr here = algebra.get(index);
    IndexExpr ahead = algebra.substitute(here, [&](Value part) {
      return part == axis ? std::optional(algebra.get(axis) + distance)
                          : std::nullopt;
    });
    return (ahead - here).asConstant().value_or(0);
  };
  (void)editStages([&](Edit &edit) {
    auto mark = [&](Operation *access, ValueRange indices) {
      auto steps = llvm::map_to_vector(indices, getStep);
      if (llvm::any_of(steps, [](int64_t each) { return each != 0; }))
        edit.rewriter.modifyOpInPlace(access, [&] {
          access->setAttr(kPrefetchAttrName,
                          edit.rewriter.getDenseI64ArrayAttr(steps));
        });
    };
    if (result)
      return mark(edit(stage), stage.getSpatial());
    for (ReadOp read : stage.getReads())
      if (!read.getProducer())
        mark(edit(read), read.getIndices());
  });
}

void Schedule::stream(StageOp stage) {
  Step step(*this, "stream", stage);
  if (failed(status) || !begin("stream " + quote(stage)))
    return;
  if (!stage.isOutput() || !stage.getReadsOfResults().empty()) {
    refuse(stage) << "it must be a result of the kernel that no stage reads";
    return;
  }
  (void)editStages([&](Edit &edit) {
    edit.rewriter.modifyOpInPlace(edit(stage), [&] {
      edit(stage)->setAttr(kStreamedAttrName, edit.rewriter.getUnitAttr());
    });
  });
}
