//===- LoopTree.h - The launches, loops and buffers of a kernel -*- C++ -*-===//

#ifndef SCHED_DIALECT_SCHED_LOOPTREE_H
#define SCHED_DIALECT_SCHED_LOOPTREE_H

#include "Dialect/Sched/LoopNest.h"

namespace mlir::sched {

/// Each group of blocks that a last block finishes needs a counter, and the
/// counters lie in a fixed part of the workspace.
constexpr int64_t kMaxLastBlockGroups = 1024;
/// So do the words that the blocks of large clusters post, in 8 bytes each.
constexpr int64_t kMaxPostedWords = 64 << 10;
/// One thread waits for at most this many of them, in its registers.
constexpr int64_t kMaxCollectedWords = 64;

/// The buffer that holds the elements of a stage.
struct Storage {
  Scope scope = Scope::Global;
  /// The axes that index it, outermost first. For a local buffer, they are
  /// what is left of the stage's axes at its attach point.
  SmallVector<Value> dims;
  /// The size of each dimension of a local buffer, padding included.
  SmallVector<int64_t> shape;
};

/// A stage, and its place among the others.
struct StageNode {
  LoopNest nest;
  /// The stage whose loops this one is inside, or null for a launch's root.
  StageNode *owner = nullptr;
  /// How many of the owner's loops it shares.
  unsigned depth = 0;
  /// The stages that this one owns, in program order.
  SmallVector<StageNode *> attached = {};
  Storage storage = {};
  /// Threads must wait for this stage before they read it.
  bool needsBarrier = false;
  /// The stage runs on more blocks than its owner; of the blocks that share
  /// the owner's position, the last to finish goes on with the rest.
  bool isFinishedByLastBlock = false;
  /// For a root: the threads of the launch.
  ThreadShape threads = {1, 1, 1, 1};

  StageOp getStage() const { return nest.getStage(); }
  const StageNode &getRoot() const { return owner ? owner->getRoot() : *this; }
  /// Whether this stage runs inside the first `loops` loops of `other`.
  bool isInside(const StageNode &other, unsigned loops) const;
};

/// All that is derived from a kernel's schedule. Building it is the one check
/// of legality, which the verifier, the primitives and the materializer share.
class LoopTree {
public:
  static FailureOr<LoopTree> build(KernelOp kernel, IndexAlgebra &algebra,
                                   Refuse refuse);
  /// Reports an illegal schedule at the stage concerned.
  static FailureOr<LoopTree> build(KernelOp kernel, IndexAlgebra &algebra);

  const StageNode &getNode(StageOp stage) const { return *nodeOf.at(stage); }
  /// All stages, in program order.
  auto getNodes() const { return llvm::make_pointee_range(nodes); }
  /// The root of each launch, in the order they run.
  SmallVector<const StageNode *> getLaunches() const;
  /// Whether `node`, or a stage inside it, reads one of `producers`.
  bool readsAny(const StageNode &node, ArrayRef<StageOp> producers) const;

private:
  LogicalResult attach(StageNode &node, ArrayRef<StageNode *> later,
                       Refuse refuse);
  LogicalResult checkGrid(StageNode &node, IndexAlgebra &algebra,
                          Refuse refuse);
  LogicalResult planStorage(StageNode &node, IndexAlgebra &algebra,
                            Refuse refuse);

  SmallVector<std::unique_ptr<StageNode>> nodes;
  DenseMap<Operation *, StageNode *> nodeOf;
};

} // namespace mlir::sched

#endif // SCHED_DIALECT_SCHED_LOOPTREE_H
