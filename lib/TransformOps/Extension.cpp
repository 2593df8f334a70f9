//===- Extension.cpp - Add Sched's ops to the transform dialect -----------===//

#include "TransformOps/Passes.h"
#include "TransformOps/SchedTransformOps.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"

using namespace mlir;
using namespace mlir::sched;
using namespace mlir::transform;

namespace {
struct SchedExtension : TransformDialectExtension<SchedExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SchedExtension)

  void init() {
    declareGeneratedDialect<SchedDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "TransformOps/SchedTransformOps.cpp.inc"
        >();
  }
};
} // namespace

void sched::registerTransformDialectExtension(DialectRegistry &registry) {
  registry.addExtensions<SchedExtension>();
}
