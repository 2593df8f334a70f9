//===- Placement.cpp - Where stages are computed and kept -----------------===//

#include "Edit.h"
#include "Footprint.h"
#include "Step.h"

#include "Transforms/Utils.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::sched;

/// Extends `given` to a full set of loops for the stage of `nest`. What `given`
/// leaves open keeps the loops it has in `nest`, if any.
static SmallVector<Loop> completeLoops(ArrayRef<Loop> given,
                                       const LoopNest &nest) {
  StageOp stage = nest.getStage();
  // The relation by which each axis leads to a given loop.
  DenseMap<Value, Operation *> relations;
  SmallVector<Value> worklist;
  for (Loop loop : given) {
    relations[loop.axis] = nullptr;
    worklist.push_back(loop.axis);
  }
  while (!worklist.empty()) {
    Value axis = worklist.pop_back_val();
    for (Value parent : getParentAxes(axis))
      if (relations.try_emplace(parent, axis.getDefiningOp()).second)
        worklist.push_back(parent);
  }

  // New loops go where the axis that they are part of was.
  ArrayRef<Loop> old = nest.getLoops();
  SmallVector<SmallVector<Loop>> byPlace(old.size());
  DenseSet<Value> seen;
  auto visit = [&](auto &self, Value axis, int place) -> void {
    if (auto relation = relations.find(axis); relation != relations.end()) {
      if (relation->second)
        for (Value part : relation->second->getResults())
          self(self, part, place);
    } else if (nest.knows(axis)) {
      for (unsigned index : getLoopIndices(nest.getLeaves(axis)))
        if (seen.insert(old[index].axis).second)
          byPlace[index].push_back(old[index]);
    } else if (seen.insert(axis).second) {
      byPlace[place].push_back({axis});
    }
  };
  for (Value axis : stage.getAxes())
    visit(visit, axis, llvm::countr_zero(nest.getLeaves(axis)));

  SmallVector<Loop> loops(given);
  for (ArrayRef<Loop> rest : byPlace)
    llvm::append_range(loops, rest);
  return loops;
}

void Schedule::follow(StageOp stage, StageOp leader) {
  Step step(*this, "follow", stage);
  step << leader;
  if (failed(status) ||
      !begin("give " + quote(stage) + " the loops of " + quote(leader)))
    return;
  size_t shared = stage.getSharedLoops().value_or(0);
  SmallVector<Loop> given = stage.getLoops();
  given.truncate(shared);
  for (Loop loop : leader.getLoops()) {
    Role role = getRole(stage, loop.axis);
    if ((role == Role::Spatial || role == Role::Reduced) &&
        !llvm::is_contained(given, loop))
      given.push_back(loop);
  }
  SmallVector<Loop> loops =
      completeLoops(given, getLoopTree().getNode(stage).nest);
  (void)editStages([&](Edit &edit) {
    edit.rewriter.modifyOpInPlace(edit(stage),
                                  [&] { edit(stage).setLoops(edit(loops)); });
  });
}

void Schedule::computeAt(StageOp stage, StageOp host, Value axis) {
  Step step(*this, "compute_at", stage);
  step << "in" << host;
  if (axis)
    step << "at" << axis;
  if (failed(status) ||
      !begin("compute " + quote(stage) + " at " +
             (axis ? quote(axis) : "the launch") + " of " + quote(host)))
    return;
  if (!stage->isBeforeInBlock(host)) {
    refuse(stage) << "a stage can only be attached to a later one";
    return;
  }
  SmallVector<Loop> prefix;
  if (axis) {
    std::optional<unsigned> index = findLoop(host, axis);
    if (!index)
      return;
    prefix = host.getLoops();
    prefix.truncate(*index + 1);
  }

  const LoopTree &loopTree = getLoopTree();
  SmallVector<Loop> loops = completeLoops(prefix, loopTree.getNode(stage).nest);
  SmallVector<Footprint> boxes =
      findFootprints(stage, loopTree, prefix, algebra);
  auto attach = [&](Edit &edit) {
    StageOp edited = edit(stage);
    edit.rewriter.modifyOpInPlace(edited, [&] {
      edited.setLoops(edit(loops));
      edited.setSharedLoops(prefix.size());
    });
    for (const Footprint &box : boxes)
      shrinkToFootprint(edit.rewriter, edited, box, edit.mapping);
  };
  // The IR names the loops and not the host, so another stage could claim it.
  auto isWithHost = [&](Edit &edit, const LoopTree &result) -> LogicalResult {
    const StageNode &root = result.getNode(edit(stage)).getRoot();
    if (&root == &result.getNode(edit(host)).getRoot())
      return success();
    return refuse(stage)
           << "it would land in the launch of " << quote(root.getStage())
           << ", which has the same loops; attach that stage first";
  };
  (void)editStages(attach, isWithHost);
}

void Schedule::computeInline(StageOp stage) {
  Step step(*this, "compute_inline", stage);
  if (failed(status) || !begin("inline " + quote(stage)))
    return;
  if (stage.isReduction()) {
    refuse(stage) << "it is a reduction; use compute_at";
    return;
  }
  if (stage.isOutput()) {
    refuse(stage) << "it is a result of the kernel";
    return;
  }
  if (!llvm::all_of(stage.getSpatial(), [](Value axis) {
        return isa<AxisOp>(axis.getDefiningOp());
      })) {
    refuse(stage) << "its axes are parts of other axes";
    return;
  }
  (void)editStages([&](Edit &edit) {
    for (ReadOp read : edit(stage).getReadsOfResults())
      inlineRead(edit.rewriter, read, edit(stage));
    edit.rewriter.eraseOp(edit(stage));
  });
}

void Schedule::setScope(StageOp stage, Scope scope, int64_t pad) {
  Step step(*this, "set_scope", stage);
  step << stringifyScope(scope);
  if (pad != 0)
    step << "pad" << pad;
  if (failed(status) || !begin("set the scope of " + quote(stage)))
    return;
  if (pad < 0 || pad > (1 << 30) || (pad > 0 && scope != Scope::Workgroup)) {
    refuse(stage) << "a pad is from 0 to 2^30, and only for workgroup memory";
    return;
  }
  (void)editStages([&](Edit &edit) {
    StageOp edited = edit(stage);
    edit.rewriter.modifyOpInPlace(edited, [&] {
      edited.setScope(scope);
      edited.setPad(pad > 0 ? std::optional<uint64_t>(pad) : std::nullopt);
    });
  });
}

void Schedule::pack(StageOp stage, int64_t loops) {
  Step step(*this, "pack", stage);
  step << loops;
  if (failed(status) || !begin("pack " + quote(stage)))
    return;
  if (loops < 1) {
    refuse(stage) << "it takes a positive number of loops";
    return;
  }
  (void)editStages([&](Edit &edit) {
    edit.rewriter.modifyOpInPlace(edit(stage), [&] {
      edit(stage).setPacked(loops > 1 ? std::optional<uint64_t>(loops)
                                      : std::nullopt);
    });
  });
}
