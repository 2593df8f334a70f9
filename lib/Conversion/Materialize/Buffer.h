//===- Buffer.h - Loads and stores of lanes at any offsets ------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_BUFFER_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_BUFFER_H

#include "Mask.h"
#include "Target/Target.h"

namespace mlir::sched {

/// A flat run of memory that holds a tensor. Accesses take an offset for each
/// lane and find the vectors in them, so contiguous rows, strided windows,
/// broadcasts and transposed tiles are all one case.
struct Buffer {
  /// A 1-D memref. Booleans are bytes in it.
  Value memref;
  /// The type of the values that are loaded and stored.
  Type elementType;
  SmallVector<IndexExpr> strides;
  /// The number of elements that may be touched.
  IndexExpr size;
  /// What the address of the first element is known to be a multiple of.
  int64_t alignmentBytes;
  /// The widest access, and whether it must be aligned to its width.
  int64_t accessBytes;
  bool needsAlignment;
  /// A needless access is cheaper than the branch that would avoid it.
  bool isLocal = false;
  /// Loads and stores that leave out some lanes cost no more than others.
  bool hasMaskedLoads = false, hasMaskedStores = false;
  /// CUDA: what is loaded under a condition must not be used in its branch.
  bool defersUses = false;
  /// If set, the address of the first element: whole cache lines are then
  /// stored past the caches.
  Value streamedAddress = {};

  /// A row-major array without gaps.
  static Buffer dense(Value memref, Type elementType, ArrayRef<IndexExpr> shape,
                      int64_t alignmentBytes, const Target &target);

  /// The offset of each lane, given the lanes of each index.
  LaneIndices getOffsets(ArrayRef<LaneIndices> indices) const;

  /// The offsets of all of `row`, in a buffer of rows of lanes.
  LaneIndices getRowOffsets(const IndexExpr &row) const;

  /// Lanes that `mask` turns off get any value, and their offsets may be out of
  /// bounds. If `speculative`, so may those of the others.
  Value load(IndexEmitter &emitter, ArrayRef<IndexExpr> offsets,
             const Mask &mask, bool speculative = false) const;

  /// Fetches the cache lines at `offsets`, which may be out of bounds.
  void prefetch(IndexEmitter &emitter, ArrayRef<IndexExpr> offsets) const;

  /// Stores the lanes of `value` that `mask` leaves on.
  void store(IndexEmitter &emitter, ArrayRef<IndexExpr> offsets,
             const Mask &mask, Value value) const;
};

/// The type in which `element` is kept in memory.
Type getMemoryType(Type element);

/// The strides of a dense, row-major array.
SmallVector<IndexExpr> getDenseStrides(ArrayRef<IndexExpr> shape);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_BUFFER_H
