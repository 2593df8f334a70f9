//===- Passes.h - Conversion passes -----------------------------*- C++ -*-===//

#ifndef SCHED_CONVERSION_PASSES_H
#define SCHED_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::sched {

/// On each launch of materialized IR: the name of the kernel that it came from.
constexpr StringLiteral kKernelAttrName = "sched.kernel";
/// On a `memref.alloc` that launches expect to be zero, and leave so.
constexpr StringLiteral kZeroedAttrName = "sched.zeroed";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/Passes.h.inc"

} // namespace mlir::sched

#endif // SCHED_CONVERSION_PASSES_H
