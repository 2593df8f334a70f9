//===- IndexEmitter.h - From polynomials to integer arithmetic --*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_INDEXEMITTER_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_INDEXEMITTER_H

#include "Dialect/Sched/IndexAlgebra.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::sched {

/// An index for each lane of a vector, or a single one that all lanes share.
using LaneIndices = SmallVector<IndexExpr, 1>;

inline const IndexExpr &getLane(ArrayRef<IndexExpr> indices, size_t lane) {
  return indices[indices.size() == 1 ? 0 : lane];
}

/// Emits the value of an `IndexExpr` at the builder's insertion point, reusing
/// what it has emitted before.
class IndexEmitter {
public:
  /// With `preferInt32`, whatever provably fits is computed in 32 bits.
  IndexEmitter(ImplicitLocOpBuilder &builder, IndexAlgebra &algebra,
               bool preferInt32)
      : builder(builder), algebra(algebra), preferInt32(preferInt32) {}

  ImplicitLocOpBuilder &getBuilder() const { return builder; }
  IndexAlgebra &getAlgebra() const { return algebra; }

  /// From now on, divisions among sizes are done before `launch`, on the host.
  void setLaunch(Operation *newLaunch) { launch = newLaunch; }

  /// `expr` as an integer of `type`, which is `index` by default.
  Value emit(const IndexExpr &expr, Type type = {});
  /// `expr` as an `index` that need only be right where it is within `range`.
  Value emitWithin(const IndexExpr &expr, Interval range);
  /// A scalar if the lanes agree, else a vector.
  Value emit(ArrayRef<IndexExpr> lanes, Type type);
  /// The i1 that says `expr >= 0`.
  Value emitIsNonNegative(const IndexExpr &expr);
  /// `index` counted from the end of `size`, as one opaque number, so that the
  /// terms made from it keep their signs.
  IndexExpr reverse(const IndexExpr &index, const IndexExpr &size);
  /// The cheapest type that holds `expr` and all its partial sums.
  Type getType(const IndexExpr &expr) const;

private:
  Value emitSum(const IndexExpr &expr, Type type);
  Value emitByStrides(const IndexExpr &expr);
  Value emitAtom(IndexExpr::Atom atom);
  Value emitFloorDiv(const IndexExpr &dividend, const IndexExpr &divisor);
  Value emitConstant(int64_t value, Type type);
  Value convert(Value value, Type type);
  bool isLaunchInvariant(const IndexExpr &expr) const;
  Value memoize(const IndexExpr &expr, Type type, function_ref<Value()> create);

  ImplicitLocOpBuilder &builder;
  IndexAlgebra &algebra;
  bool preferInt32;
  Operation *launch = nullptr;
  std::map<std::pair<IndexExpr, const void *>, Value> emitted;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_INDEXEMITTER_H
