//===- Accesses.h - How a stage walks through its tensors -------*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_ACCESSES_H
#define SCHED_TRANSFORMS_ACCESSES_H

#include "Dialect/Sched/LoopNest.h"

namespace mlir::sched {

/// A read or a write of a tensor, taken to be dense.
struct Access {
  Value tensor;
  /// Null for a write.
  ReadOp read;
  /// The element's offset, over the stage's loops.
  IndexExpr offset;

  int64_t getElementBytes() const;
};

/// The accesses of one stage, in terms of its present loops.
class StageAccesses {
public:
  StageAccesses(const LoopNest &nest, IndexAlgebra &algebra);

  /// The reads of the body, then the writes of the results.
  ArrayRef<Access> getAll() const { return accesses; }

  /// How far `access` moves for a step along the loop over `axis`, if that is
  /// the same everywhere.
  std::optional<IndexExpr> getStride(const Access &access, Value axis) const {
    return getStride(access.offset, axis);
  }

  /// Whether the loops over `outer` and `inner` act as one: all offsets and
  /// other uses of indices go on across the end of `inner`.
  bool areContiguous(Value outer, Value inner) const;

private:
  std::optional<IndexExpr> getStride(const IndexExpr &expr, Value axis) const;

  IndexAlgebra &algebra;
  SmallVector<Access> accesses;
  /// Indices that are used as data or in conditions.
  SmallVector<IndexExpr> otherUses;
};

/// The bytes that a scalar takes in memory.
int64_t getByteWidth(Type type);

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_ACCESSES_H
