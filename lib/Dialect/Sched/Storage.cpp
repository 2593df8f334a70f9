//===- Storage.cpp - Where the elements of each stage can live ------------===//
//
// A local buffer holds what one iteration of its attach point computes. Its
// dimensions are the axes that the enclosing loops leave open, and a reader
// finds an element there only if it agrees with the writer on all the others.
//
//===----------------------------------------------------------------------===//

#include "Dialect/Sched/LoopTree.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// Why a stage cannot have a scope.
struct Obstacle {
  std::string reason;
  Operation *culprit = nullptr;
};

class StoragePlanner {
public:
  StoragePlanner(const LoopTree &tree, const StageNode &node,
                 ArrayRef<ReadOp> reads)
      : tree(tree), nest(node.nest), stage(node.getStage()), reads(reads) {}

  /// Finds the dimensions of a buffer in `scope` inside `depth` loops.
  std::optional<Obstacle> plan(Scope scope, unsigned depth);
  ArrayRef<Value> getDims() const { return dims.getArrayRef(); }

private:
  void addDims(Value axis);
  std::optional<Obstacle> findDisagreement(Value axis) const;
  std::optional<Obstacle> findOtherOwner(unsigned loop) const;
  const LoopNest &getReader(ReadOp read) const {
    return tree.getNode(read.getStage()).nest;
  }

  const LoopTree &tree;
  const LoopNest &nest;
  mutable StageOp stage;
  ArrayRef<ReadOp> reads;

  Scope scope = Scope::Global;
  /// The loops that have one value for the whole life of the buffer.
  LoopSet fixed = 0;
  SetVector<Value> dims;
  std::optional<Obstacle> obstacle;
};
} // namespace

static bool isPartOf(Value part, Value whole) {
  return part == whole || llvm::any_of(getParentAxes(part), [&](Value parent) {
           return isPartOf(parent, whole);
         });
}

/// Checks that each reader is at the writer's position along `axis`, and takes
/// the axis apart in the same way.
std::optional<Obstacle> StoragePlanner::findDisagreement(Value axis) const {
  Operation *relation = nest.getRelation(axis);
  auto split = dyn_cast_if_present<SplitOp>(relation);
  for (ReadOp read : reads) {
    for (auto [own, index] : llvm::zip(stage.getSpatial(), read.getIndices())) {
      bool matters = isPartOf(relation ? relation->getResult(0) : axis, own) ||
                     (split && split.getOrigin());
      if (matters && own != index)
        return Obstacle{quote(read.getStage()) + " reads other positions of " +
                            quote(own) + " than the current one",
                        read};
    }
    const LoopNest &reader = getReader(read);
    if (relation &&
        (!reader.knows(axis) || reader.getRelation(axis) != relation))
      return Obstacle{quote(read.getStage()) + " divides " + quote(axis) +
                          " differently",
                      read};
  }
  return std::nullopt;
}

/// Checks that each reader gives `loop` to the same threads as the writer.
std::optional<Obstacle> StoragePlanner::findOtherOwner(unsigned loop) const {
  Loop own = nest.getLoops()[loop];
  for (ReadOp read : reads) {
    const LoopNest &reader = getReader(read);
    const Loop *same = llvm::find(reader.getLoops(), own);
    if (same == reader.getLoops().end() ||
        reader.getThreadDigit(same - reader.getLoops().begin()) !=
            nest.getThreadDigit(loop))
      return Obstacle{"its elements are read by other threads: it binds " +
                          quote(own.axis) + " to " +
                          stringifyMapping(own.mapping).str() + ", and " +
                          quote(read.getStage()) + " does not do the same",
                      read};
  }
  return std::nullopt;
}

void StoragePlanner::addDims(Value axis) {
  LoopSet leaves = nest.getLeaves(axis);
  Operation *relation = nest.getRelation(axis);
  std::optional<Obstacle> disagreement = findDisagreement(axis);
  if (leaves & fixed) {
    if (!obstacle)
      obstacle = disagreement;
  } else if (!relation || scope != Scope::Private || disagreement) {
    // Registers are best indexed by the loops themselves, so a private buffer
    // goes on dividing an open axis for as long as its readers agree.
    dims.remove(axis);
    dims.insert(axis);
    return;
  }
  if (relation)
    for (Value part : relation->getResults())
      addDims(part);
}

std::optional<Obstacle> StoragePlanner::plan(Scope newScope, unsigned depth) {
  scope = newScope;
  dims.clear();
  obstacle.reset();
  LoopSet owned =
      nest.getLoopsWith(Role::Spatial) & nest.getLoopsWhere([&](Loop loop) {
        return loop.isCluster() || (loop.isThread() && scope == Scope::Private);
      });
  for (unsigned loop : getLoopIndices(owned))
    if (std::optional<Obstacle> other = findOtherOwner(loop))
      return other;

  fixed = owned | (firstLoops(depth) & nest.getLoopsWhere([](Loop loop) {
            return loop.isSequential() || loop.isGrid();
          }));
  for (Value axis : stage.getSpatial())
    addDims(axis);
  return obstacle;
}

static InFlightDiagnostic report(const Obstacle &obstacle, StageOp stage,
                                 std::optional<Scope> scope, Refuse refuse) {
  InFlightDiagnostic error = refuse(stage);
  error << quote(stage) << " cannot be ";
  if (scope)
    error << "kept in " << stringifyScope(*scope) << " memory: ";
  else
    error << "attached there: ";
  error << obstacle.reason;
  if (obstacle.culprit)
    error.attachNote(obstacle.culprit->getLoc()) << "it is read here";
  return error;
}

/// The ancestor of `node`, or itself, whose blocks the last one finishes.
static const StageNode *findSplitAncestor(const StageNode *node) {
  while (node && !node->isFinishedByLastBlock)
    node = node->owner;
  return node;
}

/// Orders and sizes the dimensions of a local buffer.
static std::optional<Obstacle> layOut(Storage &storage, const LoopNest &nest,
                                      IndexAlgebra &algebra) {
  if (storage.scope == Scope::Private) {
    LoopSet lanes = nest.getLoopsWhere(&Loop::isVector);
    auto rank = [&](Value axis) {
      LoopSet leaves = nest.getLeaves(axis);
      OperandRange own = nest.getStage().getSpatial();
      return std::tuple(leaves & lanes, leaves,
                        llvm::find(own, axis) - own.begin());
    };
    llvm::sort(storage.dims,
               [&](Value a, Value b) { return rank(a) < rank(b); });
  }
  for (Value dim : storage.dims) {
    std::optional<int64_t> bound = algebra.getExtentBound(dim);
    if (!bound)
      return Obstacle{quote(dim) + " has no constant bound, to size the "
                                   "buffer; attach it further in, or "
                                   "specialize on the extent"};
    storage.shape.push_back(std::max<int64_t>(*bound, 1));
  }
  if (!storage.shape.empty())
    storage.shape.back() +=
        static_cast<int64_t>(nest.getStage().getPad().value_or(0));
  return std::nullopt;
}

LogicalResult LoopTree::planStorage(StageNode &node, IndexAlgebra &algebra,
                                    Refuse refuse) {
  StageOp stage = node.getStage();
  std::optional<Scope> requested = stage.getScope();
  const StageNode &root = node.getRoot();
  const StageNode *split = findSplitAncestor(&node);

  // Readers are inside the attach point, or run after all of it has finished.
  SmallVector<ReadOp> inside, inLastBlock;
  std::optional<Obstacle> mustBeGlobal;
  if (stage.isOutput())
    mustBeGlobal = Obstacle{"it is a result of the kernel; use cache_write"};
  else if (!node.owner)
    mustBeGlobal = Obstacle{"it is a launch of its own; attach it first"};
  for (ReadOp read : stage.getReadsOfResults()) {
    const StageNode &reader = getNode(read.getStage());
    Obstacle outside{quote(read.getStage()) + " reads it outside those loops",
                     read};
    if (root.getStage()->isBeforeInBlock(reader.getRoot().getStage())) {
      mustBeGlobal = mustBeGlobal.value_or(outside);
    } else if (split && &reader.getRoot() == &root &&
               !reader.isInside(*split, 0)) {
      mustBeGlobal = mustBeGlobal.value_or(outside);
      inLastBlock.push_back(read);
    } else if (read.getStage().getInit().isAncestor(read->getParentRegion()) &&
               (reader.nest.getLoopsWith(Role::Reduced) &
                firstLoops(node.depth))) {
      return report({quote(read.getStage()) + " reads it as its initial value, "
                                              "outside its reduced loops",
                     read},
                    stage, std::nullopt, refuse);
    } else if (node.owner && reader.isInside(*node.owner, node.depth)) {
      inside.push_back(read);
    } else {
      return report(outside, stage, std::nullopt, refuse);
    }
  }
  if (mustBeGlobal && requested.value_or(Scope::Global) != Scope::Global)
    return report(*mustBeGlobal, stage, requested, refuse);
  if (!inLastBlock.empty())
    if (auto obstacle = StoragePlanner(*this, node, inLastBlock)
                            .plan(Scope::Global, split->depth))
      return report(*obstacle, stage, std::nullopt, refuse);

  StoragePlanner planner(*this, node, inside);
  Scope scope =
      requested.value_or(mustBeGlobal ? Scope::Global : Scope::Private);
  std::optional<Obstacle> obstacle = planner.plan(scope, node.depth);
  if (obstacle && !requested && scope == Scope::Private)
    obstacle = planner.plan(scope = Scope::Workgroup, node.depth);

  node.storage.scope = scope;
  node.needsBarrier = scope != Scope::Private && !inside.empty();
  if (scope != Scope::Global) {
    node.storage.dims.assign(planner.getDims().begin(),
                             planner.getDims().end());
    if (!obstacle)
      obstacle = layOut(node.storage, node.nest, algebra);
  } else {
    node.storage.dims = stage.getSpatial();
    if (node.nest.getLoopsWith(Role::Foreign))
      obstacle = Obstacle{"it is computed again in each iteration of a loop "
                          "that is not its own"};
  }
  if (!obstacle)
    return success();
  InFlightDiagnostic error = report(*obstacle, stage, requested, refuse);
  if (requested == Scope::Private &&
      !planner.plan(Scope::Workgroup, node.depth) && node.storage.shape.empty())
    error.attachNote() << "use scope 'workgroup', or give both stages the "
                          "same loops";
  return error;
}
