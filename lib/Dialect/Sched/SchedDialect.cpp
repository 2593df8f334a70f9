//===- SchedDialect.cpp - Registration of the sched dialect ---------------===//

#include "Dialect/Sched/SchedOps.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

#include "Dialect/Sched/SchedDialect.cpp.inc"
#include "Dialect/Sched/SchedEnums.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "Dialect/Sched/SchedTypes.cpp.inc"

namespace {
/// Kernels are pure, so a function that holds them can be inlined anywhere.
struct SchedInlinerInterface : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void SchedDialect::initialize() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "Dialect/Sched/SchedTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Sched/SchedOps.cpp.inc"
      >();
  addInterfaces<SchedInlinerInterface>();
}
