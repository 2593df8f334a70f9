//===- Kernels.h - Legalized kernels for Vulkan and OpenCL ------*- C++ -*-===//
//
// What `sched-legalize-kernels` leaves in a `gpu.func`, beside arithmetic,
// `scf` and `gpu` ops:
//  - A memref argument is a buffer and a distance; see sched/Program.h.
//  - Arguments and attributions are only accessed through views, each a
//    `builtin.unrealized_conversion_cast` to a memref of some unit of access.
//    Vulkan's workgroup memory has one view, and so does a `memref.alloca`,
//    which is its own.
//  - An `index` is only ever an `arith.index_cast` away from an integer.
//  - Vectors, i8, i16 and f16 exist only beside an access or a conversion.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_CONVERSION_KERNELS_H
#define SCHED_CONVERSION_KERNELS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::sched {

/// How a kernel uses a buffer.
struct BufferUse {
  static BufferUse of(Value buffer);

  /// Threads may hand each other data through it.
  bool isExchanged() const { return isRead && isWritten; }

  /// The widest first.
  SmallVector<Value> views;
  bool isRead = false;
  bool isWritten = false;
};

/// Whether the barriers of `kernel` must order global memory too.
bool exchangesGlobalMemory(gpu::GPUFuncOp kernel);

/// The size of a view's element.
int64_t getUnitBytes(Value view);

} // namespace mlir::sched

#endif // SCHED_CONVERSION_KERNELS_H
