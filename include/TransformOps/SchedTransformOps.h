//===- SchedTransformOps.h - The primitives as transform ops ----*- C++ -*-===//

#ifndef SCHED_TRANSFORMOPS_SCHEDTRANSFORMOPS_H
#define SCHED_TRANSFORMOPS_SCHEDTRANSFORMOPS_H

#include "Dialect/Sched/SchedOps.h"
#include "mlir/Dialect/Transform/IR/TransformTypes.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace mlir::sched {
class NamedSchedule;
} // namespace mlir::sched

#define GET_OP_CLASSES
#include "TransformOps/SchedTransformOps.h.inc"

#endif // SCHED_TRANSFORMOPS_SCHEDTRANSFORMOPS_H
