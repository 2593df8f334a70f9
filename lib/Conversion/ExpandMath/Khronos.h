//===- Khronos.h - Arithmetic for Vulkan and OpenCL -------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_EXPANDMATH_KHRONOS_H
#define SCHED_LIB_CONVERSION_EXPANDMATH_KHRONOS_H

#include "Arithmetic.h"
#include "SoftFloat.h"
#include "Target/Target.h"

namespace mlir::sched::expand {

std::unique_ptr<Arithmetic> createKhronosArithmetic(const Target &target);

/// Returns an op's new value, or nothing if it stays. The steps run in this
/// order, and after the last, SPIR-V and OpenCL C have each float op as it is.
using KhronosStep = std::optional<Expr> (*)(Operation *op, ArrayRef<Expr> x,
                                            const Target &target);

/// Keeps the program's own `math.fma` fused on a device that cannot fuse.
std::optional<Expr> emulateFMA(Operation *op, ArrayRef<Expr> x,
                               const Target &target);

/// Expands the ops that are made of simpler ones.
std::optional<Expr> expandCompound(Operation *op, ArrayRef<Expr> x,
                                   const Target &target);

/// Expands the simple ops that the APIs lack, or define too loosely.
std::optional<Expr> expandBasic(Operation *op, ArrayRef<Expr> x,
                                const Target &target);

} // namespace mlir::sched::expand

#endif // SCHED_LIB_CONVERSION_EXPANDMATH_KHRONOS_H
