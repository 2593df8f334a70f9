//===- Entry.h - A kernel's interface in SPIR-V -----------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_KERNELSTOSPIRV_ENTRY_H
#define SCHED_LIB_CONVERSION_KERNELSTOSPIRV_ENTRY_H

#include "Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::sched {

/// Moves the body of a legalized kernel into a new function of `module`, and
/// converts what upstream's patterns cannot: its parameters, its memory and its
/// `gpu` ops. Arithmetic and control flow are left.
FailureOr<spirv::FuncOp>
buildEntry(gpu::GPUFuncOp kernel, spirv::ModuleOp module, const Target &target);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_KERNELSTOSPIRV_ENTRY_H
