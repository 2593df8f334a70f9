//===- Sched.h - The C API of the compiler ------------------------*- C -*-===//
//
// It extends MLIR's C API, and reports failures through the diagnostics of the
// context. To call compiled code, see sched/Abi.h.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_C_SCHED_H
#define SCHED_C_SCHED_H

#include "mlir-c/IR.h"
#include "mlir-c/Pass.h"

// A constructor for each pass, such as mlirCreateSchedTransformsVectorize().
#include "sched-c/Conversion.h.inc"
#include "sched-c/TransformOps.h.inc"
#include "sched-c/Transforms.h.inc"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(Sched, sched);
MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(NDDMA, nddma);

/// Adds Sched's dialects and its transform ops to `registry`.
MLIR_CAPI_EXPORTED void mlirSchedRegisterDialects(MlirDialectRegistry registry);

/// Adds the upstream dialects that front ends emit, and the translations that
/// `mlirSchedEmitLibrary` needs.
MLIR_CAPI_EXPORTED void
mlirSchedRegisterUpstreamDialects(MlirDialectRegistry registry);

/// Makes Sched's passes and pipelines known to `mlirParsePassPipeline`.
MLIR_CAPI_EXPORTED void mlirSchedRegisterPasses(void);

/// The type of a `sched.combiner`.
MLIR_CAPI_EXPORTED MlirType mlirSchedCombinerTypeGet(MlirContext context);
MLIR_CAPI_EXPORTED bool mlirTypeIsASchedCombiner(MlirType type);

/// Gives `callback` the schedules of the kernels in `op`, as pseudo-code.
MLIR_CAPI_EXPORTED void mlirSchedPrintLoops(MlirOperation op,
                                            MlirStringCallback callback,
                                            void *userData);

/// Gives `callback` the bytes of a shared library. `module` is the result of
/// `sched-pipeline` for `target`, and `runtimeDirectory` is Sched's `lib`.
MLIR_CAPI_EXPORTED MlirLogicalResult mlirSchedEmitLibrary(
    MlirModule module, MlirStringRef target, MlirStringRef runtimeDirectory,
    MlirStringCallback callback, void *userData);

/// Gives `callback` the C header of that library.
MLIR_CAPI_EXPORTED MlirLogicalResult
mlirSchedEmitHeader(MlirModule module, MlirStringRef target,
                    MlirStringCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // SCHED_C_SCHED_H
