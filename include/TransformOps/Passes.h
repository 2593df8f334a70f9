//===- Passes.h - The pass that runs scripts --------------------*- C++ -*-===//

#ifndef SCHED_TRANSFORMOPS_PASSES_H
#define SCHED_TRANSFORMOPS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::sched {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "TransformOps/Passes.h.inc"

/// Adds the `transform.sched` ops to the transform dialect.
void registerTransformDialectExtension(DialectRegistry &registry);

} // namespace mlir::sched

#endif // SCHED_TRANSFORMOPS_PASSES_H
