//===- SchedOps.h - The sched dialect ---------------------------*- C++ -*-===//

#ifndef SCHED_DIALECT_SCHED_SCHEDOPS_H
#define SCHED_DIALECT_SCHED_SCHEDOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Sched/SchedDialect.h.inc"
#include "Dialect/Sched/SchedEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "Dialect/Sched/SchedTypes.h.inc"

namespace mlir::sched {

/// A leaf axis of a stage, and what runs its iterations.
struct Loop {
  Value axis;
  Mapping mapping = Mapping::Serial;

  bool operator==(const Loop &) const = default;

  /// One iteration follows another.
  bool isSequential() const {
    return mapping == Mapping::Serial || mapping == Mapping::Unroll;
  }
  bool isVector() const { return mapping == Mapping::Vector; }
  bool isTile() const { return mapping == Mapping::Tile; }
  bool isThread() const {
    return mapping >= Mapping::ThreadX && mapping <= Mapping::ThreadZ;
  }
  bool isBlock() const {
    return mapping >= Mapping::BlockX && mapping <= Mapping::BlockZ;
  }
  bool isCluster() const { return mapping == Mapping::Cluster; }
  bool isAcrossThreads() const { return isThread() || isCluster(); }
  /// The iterations cannot wait for each other.
  bool isGrid() const { return isBlock() || mapping == Mapping::Core; }
};

} // namespace mlir::sched

#define GET_OP_CLASSES
#include "Dialect/Sched/SchedOps.h.inc"

namespace mlir::sched {

/// Whether `value` is the result of a `sched.axis`, `split` or `fuse`.
bool isAxis(Value value);

/// The name by which scripts and diagnostics know an axis, such as `k.inner`.
std::string getAxisName(Value axis);

/// The extent of `axis` if it is a constant, else `ShapedType::kDynamic`.
int64_t getStaticExtent(Value axis);

/// The axes that `axis` is directly derived from; none for a `sched.axis`.
OperandRange getParentAxes(Value axis);

} // namespace mlir::sched

#endif // SCHED_DIALECT_SCHED_SCHEDOPS_H
