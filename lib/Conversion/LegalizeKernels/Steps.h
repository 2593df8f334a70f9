//===- Steps.h - The steps that legalize a kernel ---------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_LEGALIZEKERNELS_STEPS_H
#define SCHED_LIB_CONVERSION_LEGALIZEKERNELS_STEPS_H

#include "Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::sched {

/// Replaces vectors by their lanes, `index` by i64, and each access by accesses
/// to views.
LogicalResult scalarize(gpu::GPUFuncOp kernel, const Target &target);

/// Replaces loads from private arrays by what was stored, and drops the stores
/// that are then unread.
void forwardStores(gpu::GPUFuncOp kernel);

/// Expands the integer ops that a device lacks, and those on wider types than
/// it has into the few that `splitIntegers` takes.
void expandIntegers(gpu::GPUFuncOp kernel, const Target &target);

/// Replaces each integer of a width that the device lacks, and each half float,
/// by as many i32 as hold it.
LogicalResult splitIntegers(gpu::GPUFuncOp kernel, const Target &target);

/// Whether `type` is an integer that takes several i32 on `target`.
inline bool isWideInteger(Type type, const Target &target) {
  return type.isInteger() && type.getIntOrFloatBitWidth() > 32 &&
         !(type.isInteger(64) && target.hasInt64);
}

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_LEGALIZEKERNELS_STEPS_H
