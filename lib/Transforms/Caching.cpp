//===- Caching.cpp - Copy stages ------------------------------------------===//

#include "Edit.h"
#include "Step.h"

#include "Transforms/Accesses.h"
#include "Transforms/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace mlir::sched;

/// The axis by which all of `reads` index dimension `dim`, if there is one and
/// it stays in bounds whether or not the reads are guarded.
static Value getCommonAxis(ArrayRef<ReadOp> reads, unsigned dim,
                           IndexAlgebra &algebra) {
  ReadOp first = reads.front();
  Value axis = first.getIndices()[dim];
  bool isCommon = isAxis(axis) && llvm::count(first.getIndices(), axis) == 1 &&
                  llvm::all_of(reads, [&](ReadOp read) {
                    return read.getIndices()[dim] == axis;
                  });
  return isCommon && algebra.getExtent(axis) ==
                         algebra.getDim(first.getSource(), dim)
             ? axis
             : Value();
}

/// Erases the sizes that a refused primitive has put after `last`.
static void eraseNewSizes(RewriterBase &rewriter, Operation *last,
                          KernelOp kernel) {
  while (kernel->getPrevNode() != last)
    rewriter.eraseOp(kernel->getPrevNode());
}

StageOp Schedule::cacheRead(Value tensor, ArrayRef<StageOp> readers) {
  Step step(*this, "cache_read");
  step << tensor << "for" << readers;
  if (!begin("cache a read"))
    return nullptr;
  SmallVector<ReadOp> reads;
  StageOp first;
  for (StageOp reader : readers) {
    size_t before = reads.size();
    for (ReadOp read : reader.getReads())
      if (read.getSource() == tensor)
        reads.push_back(read);
    if (reads.size() == before) {
      refuse(reader) << quote(reader) << " does not read that tensor";
      return nullptr;
    }
    if (!first || reader->isBeforeInBlock(first))
      first = reader;
  }
  if (!first) {
    refuse() << "no reader is named";
    return nullptr;
  }

  llvm::scope_exit undo([&, last = kernel->getPrevNode()] {
    if (failed(status))
      eraseNewSizes(rewriter, last, kernel);
  });

  // A dimension without a common axis gets a new one over all of it.
  std::string name = getTensorName(kernel, tensor);
  auto producer = tensor.getDefiningOp<StageOp>();
  SmallVector<Value> axes;
  SmallVector<OpFoldResult> extents;
  OpBuilder::InsertionGuard guard(rewriter);
  rewriter.setInsertionPoint(kernel);
  for (int64_t dim : llvm::seq(cast<ShapedType>(tensor.getType()).getRank())) {
    axes.push_back(getCommonAxis(reads, dim, algebra));
    extents.emplace_back();
    if (axes.back())
      continue;
    if (!producer) {
      extents.back() =
          tensor::getMixedSize(rewriter, first.getLoc(), tensor, dim);
    } else if (auto axis = producer.getSpatial()[dim].getDefiningOp<AxisOp>()) {
      extents.back() = axis.getExtent();
    } else {
      refuse(first) << quote(producer) << " is read at other positions of "
                    << quote(producer.getSpatial()[dim]) << " than the current";
      return nullptr;
    }
  }

  // A stage at the start of a launch is attached to whichever comes next, so a
  // copy that can have a buffer there must not come between them as a launch.
  SmallVector<StageOp> stages = kernel.getStages();
  StageOp *place = llvm::find(stages, first);
  bool joinsLaunch = place != stages.begin() &&
                     place[-1].getSharedLoops() == 0U &&
                     llvm::all_of(axes, [&](Value axis) {
                       return axis && algebra.getExtentBound(axis);
                     });

  StageOp copy;
  if (failed(editStages([&](Edit &edit) {
        KernelOp edited = edit(first).getKernel();
        SmallVector<Value> spatial = edit(axes);
        setInsertionPointAfterAxes(edit.rewriter, edited);
        for (auto [dim, axis] : llvm::enumerate(spatial))
          if (!axis)
            axis = AxisOp::create(
                edit.rewriter, first.getLoc(),
                getUnusedName(edited, name + ".d" + Twine(dim)), extents[dim]);
        copy = edit.createStage(edit(first), name + ".cache", tensor.getType(),
                                spatial);
        edit.yieldReads(copy, edit(tensor), spatial);
        if (joinsLaunch)
          copy.setSharedLoops(0);
        for (ReadOp read : edit(reads))
          edit.rewriter.modifyOpInPlace(
              read, [&] { read.getSourceMutable().assign(copy.getResult(0)); });
      })))
    return nullptr;
  return copy;
}

StageOp Schedule::cacheWrite(StageOp stage) {
  Step step(*this, "cache_write", stage);
  if (failed(status) || !begin("cache the writes of " + quote(stage)))
    return nullptr;
  SmallVector<Loop> loops = stage.getLoops();
  SmallVector<Loop> copyLoops = llvm::filter_to_vector(loops, [&](Loop loop) {
    return getRole(stage, loop.axis) != Role::Reduced;
  });

  StageOp local;
  if (failed(editStages([&](Edit &edit) {
        StageOp copy = edit(stage);
        local = edit.createStage(copy, copy.getName() + ".local",
                                 copy.getResultTypes(), copy.getSpatial(),
                                 copy.getReduced(), copy.getCombiner());
        local.setLoops(edit(loops));
        local.setSharedLoops(copy.getSharedLoops());
        edit.rewriter.mergeBlocks(&copy.getBody().front(),
                                  &local.getBody().front());
        edit.rewriter.inlineRegionBefore(copy.getInit(), local.getInit(),
                                         local.getInit().end());
        // A copy that nothing used would be erased, with the loops it hosts.
        if (copy.isOutput())
          edit.rewriter.replaceUsesWithIf(
              copy.getResults(), local.getResults(),
              [](OpOperand &use) { return isa<ReadOp>(use.getOwner()); });
        edit.rewriter.modifyOpInPlace(copy, [&] {
          copy.getBody().emplaceBlock();
          copy.getReducedMutable().clear();
          copy.getCombinerMutable().clear();
          copy.setLoops(edit(copyLoops));
        });
        edit.yieldReads(copy, local.getResults(), local.getSpatial());
      })))
    return nullptr;
  return local;
}

StageOp Schedule::cacheSpan(Value tensor, ArrayRef<StageOp> readers, Value axis,
                            int64_t lanes) {
  Step whole(*this, "cache_span");
  whole << tensor << "for" << readers;
  if (axis)
    whole << "at" << axis;
  whole << "lanes" << lanes;
  if (!begin("cache a span"))
    return nullptr;
  if (tensor.getDefiningOp<StageOp>() || lanes < 1 || readers.empty()) {
    refuse() << "it takes an input, its readers and a positive number of lanes";
    return nullptr;
  }
  ThreadShape threads =
      getLoopTree().getNode(readers.front()).getRoot().threads;

  auto steps = [&](Schedule &s, const Edit &edit) -> StageOp {
    StageOp copy = s.cacheRead(tensor, edit(readers));
    s.computeAt(copy, edit(readers.front()), edit(axis));
    if (failed(s.status))
      return nullptr;
    SmallVector<Value> own =
        copy.getLeaves().drop_front(*copy.getSharedLoops());
    // Readers index a unit dimension by a constant, so it joins no fused loop.
    auto isLong = [&](Value loop) { return getStaticExtent(loop) != 1; };
    if (llvm::any_of(own, isLong))
      own = llvm::filter_to_vector(own, isLong);
    Value span = s.fuse(copy, own);
    std::optional<IndexExpr> start;
    if (span) {
      StageAccesses accesses(s.getLoopTree().getNode(copy).nest, s.algebra);
      const Access &read = accesses.getAll().front();
      if (accesses.getStride(read, span) == IndexExpr(1))
        start = read.offset - s.algebra.get(span);
    }
    if (!s.begin("cache a span"))
      return nullptr;
    if (!start) {
      s.refuse(copy) << "what one iteration reads is not contiguous; use "
                        "cache_read";
      return nullptr;
    }

    std::optional<SplitOrigin> origin;
    if (!s.algebra.isMultipleOf(*start, lanes) &&
        llvm::all_of(copy.getReads().front().getIndices(), isAxis))
      origin = {tensor, lanes};
    int64_t tile = threads[0] * threads[1] * threads[2] * lanes;
    auto [step, rest] = s.split(copy, span, tile, Tail::Guard, origin);
    s.unroll(copy, step);
    for (auto [size, mapping] : {std::pair(threads[2], Mapping::ThreadZ),
                                 std::pair(threads[1], Mapping::ThreadY),
                                 std::pair(threads[0], Mapping::ThreadX)}) {
      if (size == 1)
        continue;
      SplitAxes parts = s.split(copy, rest, tile /= size);
      s.bind(copy, parts.outer, mapping);
      rest = parts.inner;
    }
    s.vectorize(copy, rest);
    s.setScope(copy, Scope::Workgroup);
    return succeeded(s.status) ? copy : nullptr;
  };

  // These are several edits, so all are tried on a copy before any is made.
  Operation *last = kernel->getPrevNode();
  IRRewriter trialRewriter(kernel);
  Edit onCopy{trialRewriter};
  OwningOpRef<KernelOp> copy =
      cast<KernelOp>(trialRewriter.clone(*kernel, onCopy.mapping));
  Schedule trial(trialRewriter, *copy, errorLoc);
  steps(trial, onCopy);
  copy = nullptr;
  eraseNewSizes(trialRewriter, last, kernel);
  status = trial.status;
  return succeeded(status) ? steps(*this, Edit{rewriter}) : nullptr;
}
