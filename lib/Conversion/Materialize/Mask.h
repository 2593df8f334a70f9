//===- Mask.h - Which lanes of a vector are in bounds -----------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_MASK_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_MASK_H

#include "IndexEmitter.h"

namespace mlir::sched {

/// A conjunction of inequalities for each lane. It stays symbolic so that most
/// masks turn out to be constant, or one comparison for all lanes.
class Mask {
public:
  /// Keeps the lanes where `values` is not negative.
  void requireNonNegative(ArrayRef<IndexExpr> values,
                          const IndexAlgebra &algebra);
  /// Keeps the lanes where `0 <= indices < bounds`.
  void requireInRange(ArrayRef<IndexExpr> indices, ArrayRef<IndexExpr> bounds,
                      const IndexAlgebra &algebra);
  void intersect(const Mask &other) {
    llvm::append_range(conditions, other.conditions);
  }
  /// The mask of a vector made of `lanes`.
  Mask select(ArrayRef<int64_t> lanes) const;

  /// The conditions that all lanes share, and the others.
  std::pair<Mask, Mask> partition() const;

  bool isAlways() const { return conditions.empty(); }
  bool isNever() const;
  bool isNever(size_t lane) const;
  /// Whether some lane is known to be off.
  bool isNeverFull() const;
  /// Whether all lanes are on or off together.
  bool isUniform() const;

  /// An i1 for "all lanes are on".
  Value emitAll(IndexEmitter &emitter) const;
  /// An i1 that is true if any lane is on, and rarely otherwise.
  Value emitAny(IndexEmitter &emitter) const;
  /// An i1 for each lane; a scalar if the mask is uniform.
  Value emitLanes(IndexEmitter &emitter) const;
  /// `on` in the lanes that are on, and `off` in the others.
  Value emitSelect(IndexEmitter &emitter, Value on, Value off) const;

private:
  void add(LaneIndices condition);

  /// Each holds where it is not negative. A known answer is 0 or -1.
  SmallVector<LaneIndices, 0> conditions;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_MASK_H
