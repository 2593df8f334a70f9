//===- NDDMAOps.h - The nddma dialect ---------------------------*- C++ -*-===//

#ifndef SCHED_DIALECT_NDDMA_NDDMAOPS_H
#define SCHED_DIALECT_NDDMA_NDDMAOPS_H

#include "Dialect/NDDMA/Limits.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/NDDMA/NDDMADialect.h.inc"
#include "Dialect/NDDMA/NDDMAEnums.h.inc"

#define GET_TYPEDEF_CLASSES
#include "Dialect/NDDMA/NDDMATypes.h.inc"

#define GET_OP_CLASSES
#include "Dialect/NDDMA/NDDMAOps.h.inc"

namespace mlir::nddma {

/// The element type of a local tensor.
Type getElementType(Value local);
/// The size of an element of a local tensor.
int64_t getElementBytes(Value local);
/// The tensor that `local` is a view of, or itself.
Value getViewed(Value local);

bool isUnary(Function function);
/// Whether the device has `function` for tensors of `element`.
bool hasFunction(Function function, Type element);
/// Whether it has that with a scalar as the second operand.
bool hasScalarFunction(Function function, Type element);
bool hasReduction(Function function, Type element);
bool hasCast(Type from, Type to, Rounding rounding);

} // namespace mlir::nddma

#endif // SCHED_DIALECT_NDDMA_NDDMAOPS_H
