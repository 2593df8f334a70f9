//===- TileLayout.h - Tiles in a unified buffer, and their DMA --*- C++ -*-===//
//
// Every stride and descriptor follows from a tile's sizes and from how many of
// its dimensions are packed. The cost model derives them from plain numbers,
// and the materializer from polynomials, by the same code.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_TRANSFORMS_TILELAYOUT_H
#define SCHED_TRANSFORMS_TILELAYOUT_H

#include "Dialect/NDDMA/NDDMAOps.h"
#include "Dialect/Sched/SchedOps.h"

namespace mlir::sched {

/// The elements that the rows of all tiles in a launch of `stages` are aligned
/// to: 32 bytes of the narrowest tensor that it loads or stores. Tiles of
/// different types then have the same strides.
int64_t getTileAlignment(ArrayRef<StageOp> stages);

/// Whether the results of `stage` leave `launch`, whose root is last.
bool isStored(StageOp stage, ArrayRef<StageOp> launch);

/// The function of a combiner's `merge`, if one call can reduce a tile by it.
std::optional<nddma::Function> getTileReduction(Region &merge);

template <typename Number>
struct TileLayout {
  /// `sizes` are those of this tile, and `bounds` those of a full one. The last
  /// `packed` dimensions lie without gaps.
  TileLayout(ArrayRef<Number> sizes, ArrayRef<int64_t> bounds, int64_t packed,
             int64_t alignment)
      : strides(sizes.size()),
        firstPacked(std::max<int64_t>(std::ssize(sizes) - packed, 0)) {
    Number stride = 1;
    for (size_t dim : llvm::reverse(llvm::seq(sizes.size()))) {
      strides[dim] = stride;
      span += (sizes[dim] - 1) * stride;
      fullSpan += (bounds[dim] - 1) * capacity;
      capacity *= bounds[dim];
      if (dim == firstPacked)
        capacity = llvm::divideCeilSigned(capacity, alignment) * alignment;
      stride = dim > firstPacked ? stride * sizes[dim] : Number(capacity);
    }
  }

  SmallVector<Number> strides;
  /// Each step along an earlier dimension starts a block of 32 bytes.
  size_t firstPacked;
  /// The elements from the first to the last, gaps included.
  Number span = 1;
  int64_t fullSpan = 1;
  /// The elements that a buffer for a full tile has.
  int64_t capacity = 1;
};

/// A dimension of a transfer between global memory and a tile.
template <typename Number>
struct TransferDim {
  Number size, globalStride, localStride;
  int64_t bound;
  /// The local stride is a multiple of 32 bytes.
  bool startsBlock;
  /// The elements of the tile, at either end, that are padding.
  Number before = 0, after = 0;

  bool isPadded() const { return before != 0 || after != 0; }
};

/// Drops the unit dimensions of a transfer, and joins those that are contiguous
/// on both sides. One is always left.
template <typename Number>
void mergeTransferDims(SmallVectorImpl<TransferDim<Number>> &dims) {
  SmallVector<TransferDim<Number>, 8> merged;
  for (TransferDim<Number> dim : dims) {
    if (dim.size == 1 && !dim.isPadded())
      continue;
    if (!merged.empty() && !dim.isPadded() && !merged.back().isPadded() &&
        merged.back().globalStride == dim.globalStride * dim.size &&
        merged.back().localStride == dim.localStride * dim.size) {
      dim.size *= merged.back().size;
      dim.bound *= merged.pop_back_val().bound;
    }
    merged.push_back(dim);
  }
  if (merged.empty())
    merged.push_back({1, 1, 1, 1, false});
  dims = std::move(merged);
}

/// Whether a padded copy can make the merged transfer `dims`. If so, the last
/// two become its row and its rows, which are Compact unless they start blocks.
/// A load with no contiguous row is left to NDDMA.
template <typename Number>
bool arrangeAsRows(SmallVectorImpl<TransferDim<Number>> &dims, bool isStore) {
  SmallVector<TransferDim<Number>, 8> rows(dims.begin(), dims.end());
  if (!isStore && rows.back().globalStride != 1)
    return false;
  if (rows.back().globalStride != 1 || rows.back().localStride != 1)
    rows.push_back({1, 1, 1, 1, false});
  if (rows.size() == 1)
    rows.insert(rows.begin(), {1, rows[0].size, 0, 1, true});
  auto startsBlock = [](const auto &dim) { return dim.startsBlock; };
  const TransferDim<Number> &pitch = rows.end()[-2];
  if (llvm::any_of(rows, [](const auto &dim) { return dim.isPadded(); }) ||
      !llvm::all_of(ArrayRef(rows).drop_back(2), startsBlock) ||
      (!pitch.startsBlock && pitch.localStride != rows.back().size))
    return false;
  dims = std::move(rows);
  return true;
}

/// A copy of too many rows goes in parts of this many, so that each part starts
/// a block whatever the length of a row.
constexpr int64_t kRowsPerCopy =
    nddma::kMaxRows / nddma::kBlockBytes * nddma::kBlockBytes;

/// The shape that a dense array at `strides` has, if there is one that holds a
/// tile of `sizes`. `divide` gives the exact quotient of two strides, if known.
template <typename Number, typename Divide>
std::optional<SmallVector<Number>>
getDenseShape(ArrayRef<Number> sizes, ArrayRef<Number> strides, Divide divide) {
  SmallVector<Number> shape{sizes.front()};
  for (size_t dim : llvm::seq<size_t>(1, sizes.size())) {
    std::optional<Number> extent = sizes[dim];
    if (strides[dim - 1] != strides[dim] * sizes[dim])
      extent = divide(strides[dim - 1], strides[dim]);
    if (!extent)
      return std::nullopt;
    shape.push_back(*extent);
  }
  return shape;
}

/// The shape of a source at `steps` that a broadcast repeats to `shape`, if it
/// is dense.
template <typename Number>
std::optional<SmallVector<Number>> getBroadcastShape(ArrayRef<Number> shape,
                                                     ArrayRef<Number> steps) {
  SmallVector<Number> source(shape.size(), 1);
  Number dense = 1;
  for (size_t dim : llvm::reverse(llvm::seq(shape.size()))) {
    if (steps[dim] == 0)
      continue;
    if (steps[dim] != dense)
      return std::nullopt;
    dense *= source[dim] = shape[dim];
  }
  return source;
}

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_TILELAYOUT_H
