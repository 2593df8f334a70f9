//===- Estimator.h - The cycles and bytes of a tiling -----------*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_ASCEND_ESTIMATOR_H
#define SCHED_LIB_TRANSFORMS_ASCEND_ESTIMATOR_H

#include "TileProblem.h"
#include "Transforms/TileLayout.h"

#include <cmath>

namespace mlir::sched::ascend {

/// A score above any number of cycles.
constexpr double kDoesNotFit = 1e18;

/// The cycles of each pipe for one task, and the bytes that it needs.
struct Cost {
  double load = 0, vector = 0, store = 0;
  /// Cycles that a core spends only once.
  double setup = 0;
  int64_t bytes = 0;
  int64_t longestRowBytes = 0;

  Cost &operator+=(const Cost &other) {
    load += other.load;
    vector += other.vector;
    store += other.store;
    setup += other.setup;
    bytes += other.bytes;
    longestRowBytes = std::max(longestRowBytes, other.longestRowBytes);
    return *this;
  }
  friend Cost operator+(Cost lhs, const Cost &rhs) { return lhs += rhs; }
};

/// A tile over some of the axes.
struct Tile {
  Tile(ArrayRef<unsigned> order, ArrayRef<int64_t> extents, int64_t packed,
       int64_t alignment)
      : axes(order), sizes(select(order, extents)),
        layout(sizes, sizes, packed, alignment) {}

  /// The partial tile that has `size` along dimension `dim`.
  Tile getTail(size_t dim, int64_t size, int64_t alignment) const {
    Tile tail = *this;
    tail.sizes[dim] = size;
    tail.layout = {tail.sizes, sizes,
                   static_cast<int64_t>(sizes.size() - layout.firstPacked),
                   alignment};
    return tail;
  }

  static SmallVector<int64_t> select(ArrayRef<unsigned> order,
                                     ArrayRef<int64_t> values) {
    auto selected =
        llvm::map_to_vector(order, [&](unsigned axis) { return values[axis]; });
    selected.resize(std::max<size_t>(order.size(), 1), 1);
    return selected;
  }
  /// The axes whose actual sizes are in the strides of others.
  ArrayRef<unsigned> getStrideSetters() const {
    return ArrayRef(axes).drop_front(
        std::min(layout.firstPacked + 1, axes.size()));
  }
  int64_t getStride(unsigned axis) const {
    const unsigned *dim = llvm::find(axes, axis);
    return dim == axes.end() ? 0 : layout.strides[dim - axes.begin()];
  }

  SmallVector<unsigned> axes;
  SmallVector<int64_t> sizes;
  TileLayout<int64_t> layout;
};

/// Costs tiles of given sizes in each layout, and picks the best.
class Estimator {
public:
  Estimator(const TileProblem &problem, ArrayRef<int64_t> factors,
            const TileGoal &goal);
  TilePlan run();

private:
  Tile getStageTile(bool isFull, int64_t packed) const;
  SmallVector<unsigned> getCopyOrder(const TileAccess &access,
                                     bool inSourceOrder) const;
  bool isTransposed(const TileAccess &access) const {
    return access.isCached && !access.isWindow() &&
           getCopyOrder(access, true) != getCopyOrder(access, false);
  }
  double getRepeats(bool isFull) const { return isFull ? steps : 1; }
  double getRounds() const {
    return std::ceil(tasks / static_cast<double>(cores));
  }
  int64_t countTiles(unsigned axis) const {
    return llvm::divideCeilSigned(problem.axes[axis].size, factors[axis]);
  }

  std::optional<Cost> estimateTransfer(const TileAccess &access,
                                       const Tile &tile) const;
  double getTailShare(unsigned axis) const;
  double estimateTails(const TileAccess &access, const Tile &tile,
                       double full) const;
  Cost estimatePick(const Tile &from, const Tile &to, int64_t bytes,
                    double repeats, bool mustGather = false) const;
  Cost estimateAccess(const TileAccess &access, TileRoute route,
                      int64_t packed) const;
  Cost estimateFold(const TileStage &stage, const Tile &points,
                    const Tile &results, int64_t &scratch) const;
  Cost estimateStages(int64_t packed) const;
  double estimatePipeline(const Cost &cost) const;
  double getScore(const Cost &cost, double &cycles) const;

  // TileLayouts.cpp
  int64_t countContiguous(bool stores, bool inSourceOrder) const;
  bool allowsBufferTemplate() const;
  SmallVector<int64_t> listPacked(size_t rank, int64_t published) const;
  SmallVector<TileRoute> listRoutes(const TileAccess &access,
                                    DMATranspose transpose,
                                    int64_t packed) const;
  TilePlan plan(DMATranspose transpose, int64_t packed) const;

  const TileProblem &problem;
  ArrayRef<int64_t> factors;
  const TileGoal &goal;
  /// The axes that have tile loops.
  SmallVector<unsigned> tiled;
  /// The tasks, and the tiles of a task along the reduced axes.
  double tasks = 1, steps = 1;
  int64_t cores;
};

} // namespace mlir::sched::ascend

#endif // SCHED_LIB_TRANSFORMS_ASCEND_ESTIMATOR_H
