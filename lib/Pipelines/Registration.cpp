//===- Registration.cpp - Make Sched known to a tool ----------------------===//

#include "Pipelines/Registration.h"

#include "Conversion/Passes.h"
#include "Dialect/NDDMA/NDDMAOps.h"
#include "Dialect/Sched/SchedOps.h"
#include "Pipelines/Pipelines.h"
#include "TransformOps/Passes.h"
#include "Transforms/Passes.h"

using namespace mlir;

void sched::registerDialects(DialectRegistry &registry) {
  registry.insert<SchedDialect, nddma::NDDMADialect>();
  registerTransformDialectExtension(registry);
}

void sched::registerPasses() {
  registerSchedConversionPasses();
  registerSchedTransformOpsPasses();
  registerSchedTransformsPasses();
  registerPipelines();
}
