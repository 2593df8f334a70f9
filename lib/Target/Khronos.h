//===- Khronos.h - SPIR-V binaries and OpenCL C text ------------*- C++ -*-===//

#ifndef SCHED_LIB_TARGET_KHRONOS_H
#define SCHED_LIB_TARGET_KHRONOS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace mlir::sched {

/// Returns the `spirv.module` of each of `devices`, linked into one binary.
FailureOr<std::string> serializeSPIRV(ArrayRef<gpu::GPUModuleOp> devices);

/// Returns a binary of `kernel` alone. A Vulkan driver may charge a kernel for
/// the workgroup memory of its whole module.
FailureOr<std::string> serializeKernel(spirv::FuncOp kernel);

/// Returns the EmitC of all `devices` as one program.
FailureOr<std::string> printOpenCL(ArrayRef<gpu::GPUModuleOp> devices);

} // namespace mlir::sched

#endif // SCHED_LIB_TARGET_KHRONOS_H
