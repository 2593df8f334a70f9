//===- Memory.h - Accesses through typed views ------------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_LEGALIZEKERNELS_MEMORY_H
#define SCHED_LIB_CONVERSION_LEGALIZEKERNELS_MEMORY_H

#include "Packer.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::sched {

/// Turns accesses to runs of elements into accesses to a buffer's views. Every
/// index is an i64 that counts elements.
class Memory {
public:
  /// Plans by the accesses that `kernel` has now.
  Memory(gpu::GPUFuncOp kernel, const Target &target, ImplicitLocOpBuilder &b,
         Packer &packer);

  /// `alignment` is that of the first lane, in bytes.
  Parts load(Value buffer, Expr index, int64_t lanes, int64_t alignment);
  void store(Value buffer, Expr index, ValueRange lanes, int64_t alignment);
  Value update(arith::AtomicRMWKind kind, Value buffer, Expr index,
               Value operand);

private:
  /// The lanes of each access that a run of lanes is cut into.
  SmallVector<int64_t> cut(Value buffer, int64_t lanes,
                           int64_t alignment) const;
  void plan(Value buffer, int64_t lanes, int64_t alignment, bool isStore);
  /// The view through which `bytes` bytes are accessed at once.
  Value getView(Value buffer, int64_t bytes);
  Value toIndex(Value view, Expr position);
  Parts loadPiece(Value buffer, Expr index, int64_t lanes);
  void storePiece(Value buffer, Expr index, ValueRange lanes);
  void storeInWord(Value view, Expr position, Expr shift, Expr bits);

  gpu::GPUFuncOp kernel;
  const Target &target;
  ImplicitLocOpBuilder &b;
  Packer &packer;
  /// For a buffer that can have only one view: the size of its elements.
  DenseMap<Value, int64_t> onlyUnits;
  DenseMap<std::pair<Value, int64_t>, Value> views;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_LEGALIZEKERNELS_MEMORY_H
