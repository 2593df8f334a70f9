//===- Registration.cpp - Make Sched known to a tool ----------------------===//

#include "Pipelines/Registration.h"

#include "Conversion/Passes.h"

using namespace mlir;

void sched::registerDialects(DialectRegistry &registry) {}

void sched::registerPasses() { registerSchedConversionPasses(); }
