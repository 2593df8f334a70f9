//===- Sched.cpp - The C API of the compiler ------------------------------===//

#include "sched-c/Sched.h"

#include "Conversion/Passes.h"
#include "Dialect/NDDMA/NDDMAOps.h"
#include "Dialect/Sched/SchedOps.h"
#include "Pipelines/Registration.h"
#include "Target/Library.h"
#include "TransformOps/Passes.h"
#include "Transforms/LoopView.h"
#include "Transforms/Passes.h"

#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Registration.h"

using namespace mlir;
using namespace mlir::sched;

#include "sched-c/Conversion.cpp.inc"
#include "sched-c/TransformOps.cpp.inc"
#include "sched-c/Transforms.cpp.inc"

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(Sched, sched, SchedDialect)
MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(NDDMA, nddma, nddma::NDDMADialect)

void mlirSchedRegisterDialects(MlirDialectRegistry registry) {
  registerDialects(*unwrap(registry));
}

void mlirSchedRegisterUpstreamDialects(MlirDialectRegistry registry) {
  registerInputDialects(*unwrap(registry));
  registerTranslations(*unwrap(registry));
}

void mlirSchedRegisterPasses() { registerPasses(); }

MlirType mlirSchedCombinerTypeGet(MlirContext context) {
  return wrap(CombinerType::get(unwrap(context)));
}

bool mlirTypeIsASchedCombiner(MlirType type) {
  return isa<CombinerType>(unwrap(type));
}

void mlirSchedPrintLoops(MlirOperation op, MlirStringCallback callback,
                         void *userData) {
  callback(wrap(getLoopView(unwrap(op))), userData);
}

/// Gives `callback` what `emit` makes for the target `spec`.
static MlirLogicalResult
emitFor(MlirModule module, MlirStringRef spec, MlirStringCallback callback,
        void *userData,
        function_ref<FailureOr<std::string>(const Target &)> emit) {
  FailureOr<Target> target =
      Target::parse(unwrap(spec), unwrap(module).getLoc());
  if (failed(target))
    return mlirLogicalResultFailure();
  FailureOr<std::string> bytes = emit(*target);
  if (succeeded(bytes))
    callback(wrap(*bytes), userData);
  return wrap(LogicalResult(bytes));
}

MlirLogicalResult mlirSchedEmitLibrary(MlirModule module, MlirStringRef target,
                                       MlirStringRef runtimeDirectory,
                                       MlirStringCallback callback,
                                       void *userData) {
  return emitFor(module, target, callback, userData, [&](const Target &device) {
    return emitLibrary(unwrap(module), device, unwrap(runtimeDirectory));
  });
}

MlirLogicalResult mlirSchedEmitHeader(MlirModule module, MlirStringRef target,
                                      MlirStringCallback callback,
                                      void *userData) {
  return emitFor(module, target, callback, userData, [&](const Target &device) {
    return emitHeader(unwrap(module), device);
  });
}
