//===- SchedPlugin.cpp - Sched's dialects and passes for stock mlir-opt ---===//

#include "Pipelines/Registration.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Sched", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) {
            sched::registerDialects(*registry);
            // So that one flag is enough.
            sched::registerPasses();
          }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Sched", LLVM_VERSION_STRING,
          sched::registerPasses};
}
