//===- Utils.h - Edits that the importer and primitives share ---*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_UTILS_H
#define SCHED_TRANSFORMS_UTILS_H

#include "Dialect/Sched/SchedOps.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::sched {

/// Copies the ops of `region`'s only block to the insertion point and returns
/// what they yield.
SmallVector<Value> cloneBody(OpBuilder &builder, Region &region,
                             IRMapping &mapping);

/// Replaces `read` by a copy of the body of `producer`, which is no reduction
/// and whose body uses only its own spatial axes.
void inlineRead(RewriterBase &rewriter, ReadOp read, StageOp producer);

/// `base`, or `base` and a number if a stage or axis of `kernel` has that name.
std::string getUnusedName(KernelOp kernel, const Twine &base);

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_UTILS_H
