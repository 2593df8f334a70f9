//===- Passes.h - Conversion passes -----------------------------*- C++ -*-===//

#ifndef SCHED_CONVERSION_PASSES_H
#define SCHED_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::sched {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/Passes.h.inc"

} // namespace mlir::sched

#endif // SCHED_CONVERSION_PASSES_H
