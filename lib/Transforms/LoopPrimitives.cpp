//===- LoopPrimitives.cpp - Split, fuse, reorder and bind -----------------===//

#include "Step.h"

#include "Transforms/Accesses.h"
#include "Transforms/Utils.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::sched;

static std::string quoteAll(ArrayRef<Value> axes) {
  return llvm::join(
      llvm::map_to_vector(axes, [](Value axis) { return quote(axis); }), ", ");
}

/// Returns an equal relation that the kernel already has in place of `fresh`,
/// since stages agree on a loop only if it is the same value.
template <typename Op>
static Op deduplicate(RewriterBase &rewriter, Op fresh) {
  for (Operation *user : fresh->getOperand(0).getUsers())
    if (user != fresh && OperationEquivalence::isEquivalentTo(
                             user, fresh, OperationEquivalence::exactValueMatch,
                             nullptr, OperationEquivalence::IgnoreLocations)) {
      rewriter.eraseOp(fresh);
      return cast<Op>(user);
    }
  return fresh;
}

SplitAxes Schedule::split(StageOp stage, Value axis, int64_t factor, Tail tail,
                          std::optional<SplitOrigin> origin) {
  Step step(*this, "split", stage);
  step << axis << "by" << factor;
  if (tail != Tail::Guard)
    step << "tail" << stringifyTail(tail);
  if (origin)
    step << "origin" << origin->tensor << "align" << origin->alignment;
  if (!begin("split " + quote(axis) + " by " + Twine(factor)))
    return {};
  std::optional<unsigned> index = findLoop(stage, axis);
  if (!index)
    return {};
  if (factor < 1 || factor > (1 << 30)) {
    refuse(stage) << "the factor must be from 1 to 2^30";
    return {};
  }
  if (Mapping mapping = stage.getLoops()[*index].mapping;
      mapping != Mapping::Serial) {
    refuse(stage) << "it is already bound to '" << stringifyMapping(mapping)
                  << "'; split first, then bind";
    return {};
  }

  ValueRange originIndices;
  if (origin) {
    SmallVector<ReadOp> reads = stage.getReads();
    ReadOp *read = llvm::find_if(reads, [&](ReadOp candidate) {
      return candidate.getSource() == origin->tensor &&
             !candidate.getProducer() &&
             llvm::all_of(candidate.getIndices(), isAxis);
    });
    if (read == reads.end()) {
      refuse(stage) << "the origin must be an input that " << quote(stage)
                    << " reads at plain axes";
      return {};
    }
    if (origin->alignment < 1 || factor % origin->alignment != 0 ||
        (tail != Tail::Guard && tail != Tail::Peel)) {
      refuse(stage) << "with an origin, the alignment must divide the factor "
                       "and the tail must be guarded or peeled";
      return {};
    }
    originIndices = read->getIndices();
  } else if (tail != Tail::Exact &&
             algebra.isMultipleOf(algebra.getExtent(axis), factor)) {
    // There is no tail, so all ways to treat it are one split.
    tail = Tail::Guard;
  }

  OpBuilder::InsertionGuard guard(rewriter);
  setInsertionPointAfterAxes(rewriter, kernel);
  SplitOp op = deduplicate(
      rewriter,
      SplitOp::create(rewriter, stage.getLoc(), axis, factor, tail,
                      origin ? origin->tensor : Value(), originIndices,
                      origin ? rewriter.getI64IntegerAttr(origin->alignment)
                             : IntegerAttr()));
  SplitAxes parts{op.getOuter(), op.getInner()};
  if (failed(editLoops(stage, *index, [&](auto &loops, int64_t &shared) {
        loops[*index] = {parts.inner};
        loops.insert(loops.begin() + *index, {parts.outer});
        shared += *index < shared;
        return success();
      })))
    return {};
  return parts;
}

Value Schedule::fuse(StageOp stage, ArrayRef<Value> axes) {
  Step step(*this, "fuse", stage);
  step << axes;
  if (!begin("fuse " + quoteAll(axes)) || axes.empty())
    return nullptr;
  SmallVector<unsigned> places;
  for (Value axis : axes) {
    std::optional<unsigned> index = findLoop(stage, axis);
    if (!index)
      return nullptr;
    if (axes.size() == 1)
      return axis;
    if (llvm::is_contained(places, *index) ||
        stage.getLoops()[*index].mapping != Mapping::Serial) {
      refuse(stage) << quote(axis) << " is listed twice or already bound";
      return nullptr;
    }
    places.push_back(*index);
  }
  auto [first, last] = std::ranges::minmax(places);

  OpBuilder::InsertionGuard guard(rewriter);
  setInsertionPointAfterAxes(rewriter, kernel);
  Value fused =
      deduplicate(rewriter, FuseOp::create(rewriter, stage.getLoc(), axes));
  if (failed(editLoops(
          stage, first, [&](auto &loops, int64_t &shared) -> LogicalResult {
            if (first < shared && shared <= last)
              return refuse(stage) << "a stage is attached between them";
            loops[first] = {fused};
            llvm::erase_if(loops, [&](Loop loop) {
              return llvm::is_contained(axes, loop.axis);
            });
            if (last < shared)
              shared -= static_cast<int64_t>(axes.size()) - 1;
            return success();
          })))
    return nullptr;
  return fused;
}

void Schedule::reorder(StageOp stage, ArrayRef<Value> axes) {
  Step step(*this, "reorder", stage);
  step << axes;
  if (!begin("reorder " + quoteAll(axes)))
    return;
  SmallVector<Loop> reordered = stage.getLoops();
  SmallVector<unsigned> from;
  for (Value axis : axes) {
    std::optional<unsigned> index = findLoop(stage, axis);
    if (!index)
      return;
    if (llvm::is_contained(from, *index)) {
      refuse(stage) << quote(axis) << " is listed twice";
      return;
    }
    from.push_back(*index);
  }
  SmallVector<unsigned> to = from, moved;
  llvm::sort(to);
  for (auto [source, place] : llvm::zip(from, to)) {
    reordered[place] = stage.getLoops()[source];
    if (source != place)
      moved.push_back(place);
  }
  if (moved.empty())
    return;
  (void)editLoops(
      stage, moved.front(), [&](auto &loops, int64_t &shared) -> LogicalResult {
        if (moved.front() < shared && shared <= moved.back())
          return refuse(stage) << "a stage is attached between them";
        for (unsigned place : moved)
          loops[place] = reordered[place];
        return success();
      });
}

void Schedule::bind(StageOp stage, Value axis, Mapping mapping) {
  StringRef op = mapping == Mapping::Core     ? "parallel"
                 : mapping == Mapping::Unroll ? "unroll"
                 : mapping == Mapping::Vector ? "vectorize"
                                              : "bind";
  Step step(*this, op, stage);
  step << axis;
  if (op == "bind")
    step << "to" << stringifyMapping(mapping);
  if (!begin("bind " + quote(axis) + " to '" + stringifyMapping(mapping) + "'"))
    return;
  if (std::optional<unsigned> index = findLoop(stage, axis))
    (void)editLoops(stage, *index, [&](auto &loops, int64_t &) {
      loops[*index].mapping = mapping;
      return success();
    });
}

void Schedule::mergeAxes(StageOp stage) {
  Step step(*this, "merge_axes", stage);
  if (failed(status))
    return;
  const StageNode &node = getLoopTree().getNode(stage);
  StageAccesses accesses(node.nest, algebra);
  SmallVector<Loop> loops = stage.getLoops();
  // Loops that other stages share are theirs as much as this stage's.
  unsigned shared = node.depth;
  for (const StageNode *guest : node.attached)
    shared = std::max(shared, guest->depth);

  SmallVector<SmallVector<Value>> runs;
  Value last;
  for (Loop loop : ArrayRef(loops).drop_front(shared)) {
    bool isSerial = loop.mapping == Mapping::Serial;
    if (!last || !isSerial ||
        getRole(stage, last) != getRole(stage, loop.axis) ||
        !accesses.areContiguous(last, loop.axis)) {
      runs.emplace_back();
      last = nullptr;
    }
    if (!isSerial)
      continue;
    runs.back().push_back(loop.axis);
    if (!last || algebra.getExtent(loop.axis) != 1)
      last = loop.axis;
  }
  for (ArrayRef<Value> run : runs)
    fuse(stage, run);
}
