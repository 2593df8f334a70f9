//===- Utils.h - Edits that the importer and primitives share ---*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_UTILS_H
#define SCHED_TRANSFORMS_UTILS_H

#include "Dialect/Sched/SchedOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::sched {

/// The kernels nested in `root`, in program order.
SmallVector<KernelOp> getKernels(Operation *root);

/// Whether `stage` has only its own axes as loops, and no place or scope.
bool isUnscheduled(StageOp stage);

/// Erases the ops in `region` that nothing uses.
void eraseDeadOps(RewriterBase &rewriter, Region &region);

/// Copies the ops of `region`'s only block to the insertion point and returns
/// what they yield.
SmallVector<Value> cloneBody(OpBuilder &builder, Region &region,
                             IRMapping &mapping);

/// Replaces `read` by a copy of the body of `producer`, which is no reduction
/// and whose body uses only its own spatial axes.
void inlineRead(RewriterBase &rewriter, ReadOp read, StageOp producer);

/// Moves the insertion point after the axes of `kernel`, and so before every
/// stage that could use a new one.
void setInsertionPointAfterAxes(OpBuilder &builder, KernelOp kernel);

/// The name by which scripts know a tensor of `kernel`: its stage's, with `#1`
/// for a second result, or `in0`, `in1` and so on for the inputs, in the order
/// in which the program defines them.
std::string getTensorName(KernelOp kernel, Value tensor);

/// `base`, or `base` and a number if a stage or axis of `kernel` has that name.
std::string getUnusedName(KernelOp kernel, const Twine &base);

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_UTILS_H
