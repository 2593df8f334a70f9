//===- LoopNest.h - The loops of one stage ----------------------*- C++ -*-===//

#ifndef SCHED_DIALECT_SCHED_LOOPNEST_H
#define SCHED_DIALECT_SCHED_LOOPNEST_H

#include "Dialect/Sched/IndexAlgebra.h"
#include "Dialect/Sched/SchedOps.h"

namespace mlir::sched {

/// Starts the diagnostic for an illegal schedule of a stage.
using Refuse = function_ref<InFlightDiagnostic(StageOp)>;

/// An axis or a stage as diagnostics name it.
std::string quote(Value axis);
std::string quote(StageOp stage);

/// Bit `i` stands for loop `i` of a stage.
using LoopSet = uint64_t;
inline LoopSet firstLoops(size_t count) {
  return llvm::maskTrailingOnes<LoopSet>(count);
}

/// The loops in `set`, outermost first.
SmallVector<unsigned> getLoopIndices(LoopSet set);

/// What an axis is to a stage. A foreign axis is none of the stage's business:
/// the stage is only attached inside its loop.
enum class Role : uint8_t { Spatial, Reduced, Foreign, Mixed };
Role getRole(StageOp stage, Value axis);

/// The hardware indices that threads of one launch differ in: x, y, z and the
/// rank of their block in its cluster.
constexpr unsigned kThreadDims = 4;
constexpr unsigned kClusterDim = 3;
/// No device has larger blocks.
constexpr int64_t kMaxBlockThreads = 1024;
using ThreadShape = std::array<int64_t, kThreadDims>;

/// The place of a loop in a thread index: `index[dim] / stride % size`.
struct ThreadDigit {
  unsigned dim;
  int64_t stride;
  int64_t size;

  bool operator==(const ThreadDigit &) const = default;
};

/// How the axes of a stage follow from its loops.
class LoopNest {
public:
  /// Checks all that concerns `stage` alone.
  static FailureOr<LoopNest> analyze(StageOp stage, IndexAlgebra &algebra,
                                     Refuse refuse);

  StageOp getStage() const { return stage; }
  ArrayRef<Loop> getLoops() const { return loops; }
  /// The splits and fuses that the stage uses, each after those it needs.
  ArrayRef<Operation *> getRelations() const { return relations; }
  /// The relation that gives `axis` in this stage; null for a leaf.
  Operation *getRelation(Value axis) const { return axes.at(axis).relation; }

  /// Whether the stage's loops determine `axis`.
  bool knows(Value axis) const { return axes.contains(axis); }
  /// The loops that `axis` is split or fused into.
  LoopSet getLeaves(Value axis) const { return axes.at(axis).leaves; }
  /// The loops that the position along `axis` depends on, origins included.
  LoopSet getDependences(Value axis) const { return axes.at(axis).dependences; }

  LoopSet getLoopsWith(Role role) const;
  template <typename Predicate>
  LoopSet getLoopsWhere(Predicate predicate) const {
    LoopSet set = 0;
    for (auto [index, loop] : llvm::enumerate(loops))
      set |= static_cast<LoopSet>(std::invoke(predicate, loop)) << index;
    return set;
  }
  /// A constant bound on the extent of loop `index`, if there is one.
  std::optional<int64_t> getBound(unsigned index) const {
    return bounds[index];
  }
  /// The lanes, threads or copies that loop `index` takes; it must be bounded.
  int64_t getSize(unsigned index) const {
    return std::max<int64_t>(*bounds[index], 1);
  }

  /// The place of loop `index`, which is on threads or a cluster.
  ThreadDigit getThreadDigit(unsigned index) const;
  ThreadShape getThreadShape() const;

  /// The reduced leaves, most significant first. There is no such order if
  /// axes were fused out of the source's order.
  std::optional<SmallVector<Value>> getReducedDigits() const;
  /// Whether each accumulator meets its contributions in the source's order.
  /// With `foldsLanes`, the lanes of a vector take turns at one accumulator.
  bool accumulatesInOrder(bool foldsLanes = false) const;

private:
  struct AxisInfo {
    Operation *relation;
    LoopSet leaves;
    LoopSet dependences;
  };

  LogicalResult deriveAxes(Refuse refuse);
  LogicalResult addOriginDependences(Refuse refuse);
  LogicalResult checkCoverage(Refuse refuse) const;
  LogicalResult checkTails(IndexAlgebra &algebra, Refuse refuse) const;
  LogicalResult checkMappings(Refuse refuse) const;

  mutable StageOp stage;
  SmallVector<Loop> loops;
  SmallVector<Role> roles;
  SmallVector<std::optional<int64_t>> bounds;
  SmallVector<Operation *> relations;
  DenseMap<Value, AxisInfo> axes;
};

/// The offset of an element in a dense, row-major `tensor`.
IndexExpr getDenseOffset(IndexAlgebra &algebra, Value tensor,
                         ArrayRef<IndexExpr> indices);

/// The position along every axis of a stage, given those along its loops.
class AxisPositions {
public:
  /// `loopPositions` needs valid entries only for the loops that the axes asked
  /// for depend on.
  AxisPositions(const LoopNest &nest, IndexAlgebra &algebra,
                SmallVector<IndexExpr> loopPositions)
      : nest(&nest), algebra(&algebra),
        loopPositions(std::move(loopPositions)) {}

  IndexExpr get(Value axis);
  /// The position at which the current tile of `split` starts.
  IndexExpr getTileStart(SplitOp split);
  /// With a `lead` tail, the position at which the next tile starts.
  IndexExpr getLeadingTileEnd(SplitOp split);

private:
  IndexExpr compute(Value axis);

  const LoopNest *nest;
  IndexAlgebra *algebra;
  SmallVector<IndexExpr> loopPositions;
  DenseMap<Value, IndexExpr> known;
};

} // namespace mlir::sched

#endif // SCHED_DIALECT_SCHED_LOOPNEST_H
