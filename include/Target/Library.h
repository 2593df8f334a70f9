//===- Library.h - Code and headers from LLVM-dialect IR --------*- C++ -*-===//
//
// Everything here takes a module that `--sched-pipeline` produced, and reports
// a failure through its context's diagnostics.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_TARGET_LIBRARY_H
#define SCHED_TARGET_LIBRARY_H

#include "Target/Target.h"

#include "mlir/IR/BuiltinOps.h"

namespace mlir::sched {

/// What each of a function's entry points adds to its C name.
constexpr StringLiteral kCallSuffix = "";
constexpr StringLiteral kResultShapesSuffix = "_result_shapes";
constexpr StringLiteral kWorkspaceSizeSuffix = "_workspace_size";
constexpr StringLiteral kPrepareSuffix = "_prepare";
constexpr StringLiteral kEntrySuffixes[] = {
    kCallSuffix, kResultShapesSuffix, kWorkspaceSizeSuffix, kPrepareSuffix};

/// On the entry point that computes: the name and type that it had in the IR.
constexpr StringLiteral kSourceNameAttrName = "sched.source_name";
constexpr StringLiteral kSourceTypeAttrName = "sched.source_type";

/// The kernels of `f` are in `gpu.module @f.device`. The host declares a global
/// `@f.device.code`, which is given their code when it is emitted. For SPIR-V,
/// the address of `@f.device.bytes` then becomes the size of that code.
constexpr StringLiteral kDeviceModuleSuffix = ".device";
constexpr StringLiteral kDeviceCodeSuffix = ".code";
constexpr StringLiteral kDeviceBytesSuffix = ".bytes";

inline bool usesSPIRV(const Target &target) {
  return target.isVulkan() || target.kind == Target::Kind::OpenCLSPIRV;
}

enum class HostFormat : uint8_t { LLVM, Assembly, Object };

/// Adds the translations that the emitters need to `registry`.
void registerTranslations(DialectRegistry &registry);

/// Returns the host's code, with any device code embedded.
FailureOr<std::string> emitHostCode(ModuleOp module, const Target &target,
                                    HostFormat format);

/// Returns every kernel as PTX, one SPIR-V module or OpenCL C, by the target.
FailureOr<std::string> emitDeviceCode(ModuleOp module, const Target &target);

/// Returns a shared library. `runtimeDirectory` holds the runtime's archives.
FailureOr<std::string> emitLibrary(ModuleOp module, const Target &target,
                                   StringRef runtimeDirectory);

/// Returns the C header of the library or object.
std::string emitHeader(ModuleOp module, const Target &target);

} // namespace mlir::sched

#endif // SCHED_TARGET_LIBRARY_H
