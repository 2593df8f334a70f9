//===- TileSpace.h - The positions of a tile, and where they lie -*- C++ -*-==//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILESPACE_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILESPACE_H

#include "Transforms/TileLayout.h"
#include "VectorUnit.h"

namespace mlir::sched {

struct TileDim {
  /// The tile loop, which stands for its own position in polynomials.
  Value axis;
  /// The size of this tile, and of a full one.
  IndexExpr size;
  int64_t bound;
  bool isReduced = false;
};

/// `base` plus, for each dimension of a tile, a position times a step.
struct Linear {
  IndexExpr base;
  SmallVector<IndexExpr> steps;

  /// Whether no step is negative, as DMA transfers and transposes need.
  bool ascends(const IndexAlgebra &algebra) const {
    return llvm::all_of(steps, [&](const IndexExpr &step) {
      return algebra.getRange(step).min >= 0;
    });
  }
};

/// Whether `expr` is the same all over a tile: it has no tile loop in it, and
/// nothing that a stage computes from data.
bool isUniform(const IndexExpr &expr, const IndexAlgebra &algebra);

/// A tile in one layout. All values at its positions lie alike, so one flat
/// call computes on them, and on the gaps between them too.
class TileSpace {
public:
  /// Tables are taken in the name of `site`.
  TileSpace(TileDevice &device, SmallVector<TileDim> dims, int64_t packed,
            const void *site);

  /// The same positions in another order or layout.
  TileSpace rearranged(SmallVector<TileDim> order, int64_t packed) const {
    return {device, std::move(order), packed, site};
  }
  SmallVector<IndexExpr> getSizes() const;
  /// The offset of each position.
  IndexExpr getOffset() const;

  /// The terms of `expr` that are linear in the tile loops, and the others.
  std::pair<Linear, IndexExpr> separate(const IndexExpr &expr) const;
  std::optional<Linear> getLinear(const IndexExpr &expr) const;

  /// The elements of the local `tensor` at the offsets `at`, which ascend.
  Value pick(Value tensor, const Linear &at);
  /// `tensor`, which lies as `other` says, in this layout.
  Value take(Value tensor, const TileSpace &other) {
    return pick(tensor, *getLinear(other.getOffset()));
  }
  /// The sum of the positions times `steps`, as i32.
  Value ramp(ArrayRef<IndexExpr> steps);
  /// A boolean that is false in the gaps, or null if there are none.
  Value findPositions();

  // Transfers.cpp

  /// The elements of `buffer` at the offsets `at`, where all `conditions` are
  /// not negative. The others are `padding`, or undefined if that is null.
  /// Returns null if no DMA transfer can do that.
  Value load(const Buffer &buffer, const Linear &at,
             ArrayRef<IndexExpr> conditions, Value padding, const void *read);
  void store(Value tensor, const Buffer &buffer, const IndexExpr &offset,
             const void *result);

  // Fold.cpp

  /// Merges `state` along the reduced dimensions, into the layout of `result`.
  SmallVector<Value> fold(SmallVector<Value> state, Region &merge,
                          TileSpace &result, Type positionType);
  /// An i1 that says whether the boolean `condition` holds anywhere.
  Value holdsAnywhere(Value condition);

  TileDevice &device;
  SmallVector<TileDim> dims;
  TileLayout<IndexExpr> layout;
  VectorUnit unit;

private:
  SmallVector<Value> emitSizes() const;
  SmallVector<Value> emitBounded(ArrayRef<IndexExpr> exprs,
                                 Interval known) const;
  Value tryBroadcast(Value tensor, ArrayRef<IndexExpr> steps);

  IndexAlgebra &algebra;
  ImplicitLocOpBuilder &builder;
  const void *site;
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_ASCEND_TILESPACE_H
