//===- KernelEmitter.h - The host code of a kernel --------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_KERNELEMITTER_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_KERNELEMITTER_H

#include "Dialect/Sched/SchedOps.h"
#include "Target/Target.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::sched {

/// Replaces `kernel`, which is no other's fallback, and its chain of fallbacks
/// by buffers and launches. The kernels that it reads must still be kernels.
LogicalResult materialize(RewriterBase &rewriter, KernelOp kernel,
                          const Target &target);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_KERNELEMITTER_H
