//===- StageEmitter.cpp - The loops and guards of one stage ---------------===//

#include "StageEmitter.h"

#include "Lanes.h"

using namespace mlir;
using namespace mlir::sched;

StageEmitter::StageEmitter(const Launch &launch, const StageNode &node)
    : launch(launch), node(node), nest(node.nest), stage(node.getStage()),
      emitter(launch.emitter), builder(emitter.getBuilder()),
      algebra(emitter.getAlgebra()),
      vectorLoops(nest.getLoopsWhere(&Loop::isVector)),
      threadLoops(nest.getLoopsWhere(&Loop::isAcrossThreads)),
      reducedLoops(nest.getLoopsWith(Role::Reduced)) {
  // A loop of fixed size may be longer than its axis, and so may the tiles of
  // a split.
  for (auto [index, loop] : llvm::enumerate(nest.getLoops()))
    if (nest.knows(loop.axis) && loop.mapping != Mapping::Serial &&
        algebra.getExtent(loop.axis) !=
            (loop.isGrid() ? launch.gridSizes.lookup(loop.axis)
                           : nest.getSize(index)))
      guarded.push_back(loop.axis);
  for (Operation *relation : nest.getRelations())
    if (auto split = dyn_cast<SplitOp>(relation);
        split && !split.overlaps() &&
        (split.getOrigin() ||
         !algebra.isMultipleOf(algebra.getExtent(split.getAxis()),
                               static_cast<int64_t>(split.getFactor()))))
      guarded.push_back(split.getAxis());
  if (stage.isReduction())
    reduction.emplace(nest, emitter, launch.device, launch.positionType);
}

void Device::emitStage(const Launch &launch, const StageNode &node,
                       const Frame &frame) {
  StageEmitter(launch, node).emit(frame);
}

void StageEmitter::emit(Frame outer) {
  Location previous = builder.getLoc();
  builder.setLoc(stage.getLoc());
  outer.positions.truncate(node.depth);
  outer.positions.resize(nest.getLoops().size());
  outer.accumulators = nullptr;
  emitFrom(node.depth, outer);
  builder.setLoc(previous);
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

/// Emits all that is inside the first `depth` loops.
void StageEmitter::emitFrom(unsigned depth, const Frame &frame) {
  auto emitRest = [&](const Frame &here) {
    if (reduction && !here.accumulators && depth == reduction->getDepth())
      emitReduction(depth, here);
    else
      emitLoop(depth, here);
  };
  branchOnTiles(depth, frame, [&](const Frame &tile) {
    branchOnGuards(depth, tile, [&](const Frame &inBounds) {
      emitAttached(depth, inBounds, [&](const Frame &here) {
        branchOnGuards(depth + 1, here, emitRest);
      });
    });
  });
}

/// Emits loop `depth`, or the body if that was the last.
void StageEmitter::emitLoop(unsigned depth, const Frame &frame) {
  if (depth == nest.getLoops().size())
    return emitPoint(frame);
  enterLoop(depth, frame,
            [&](const Frame &inner) { emitFrom(depth + 1, inner); });
}

bool sched::onlyCopies(StageOp stage) {
  return !stage.isReduction() &&
         llvm::all_of(stage.getBody().front(), llvm::IsaPred<ReadOp, YieldOp>);
}

static bool loadsInputToRegisters(const StageNode *node) {
  return node->storage.scope == Scope::Private &&
         onlyCopies(node->getStage()) &&
         llvm::none_of(node->getStage().getReads(),
                       [](ReadOp read) { return bool(read.getProducer()); });
}

void StageEmitter::emitAttached(unsigned depth, const Frame &frame,
                                Continuation rest) {
  SmallVector<StageNode *> guests = llvm::filter_to_vector(
      node.attached, [&](StageNode *guest) { return guest->depth == depth; });
  // A GPU starts all loads into registers before it waits for any.
  if (launch.device.getTarget().isGPU() && !guests.empty() &&
      !guests.front()->isFinishedByLastBlock)
    guests = llvm::to_vector(llvm::concat<StageNode *>(
        llvm::filter_to_vector(guests, loadsInputToRegisters),
        llvm::filter_to_vector(guests, std::not_fn(loadsInputToRegisters))));
  // Readers of the last iteration must be done before a buffer is rewritten.
  if (frame.repeats && llvm::any_of(guests, [](StageNode *guest) {
        return guest->needsBarrier;
      }))
    launch.device.barrier();

  auto emitGuests = [&](ArrayRef<StageNode *> list) {
    // One barrier serves all stages that no stage in between reads.
    SmallVector<StageOp> pending;
    for (StageNode *guest : list) {
      if (launch.tree.readsAny(*guest, pending)) {
        launch.device.barrier();
        pending.clear();
      }
      launch.device.emitStage(launch, *guest, frame);
      if (guest->needsBarrier)
        pending.push_back(guest->getStage());
    }
    if (!pending.empty())
      launch.device.barrier();
    rest(frame);
  };
  if (guests.empty() || !guests.front()->isFinishedByLastBlock)
    return emitGuests(guests);

  StageEmitter(launch, *guests.front()).emit(frame);
  IndexExpr group, blocks = 1;
  for (unsigned loop : llvm::seq(depth))
    group = group * algebra.getExtent(nest.getLoops()[loop].axis) +
            frame.positions[loop];
  for (Loop loop : guests.front()->nest.getLoops().drop_front(depth))
    if (loop.isGrid())
      blocks *= launch.gridSizes.lookup(loop.axis);
  createIfThen(builder,
               launch.device.finishBlock(launch.counters, group, blocks),
               [&] { emitGuests(ArrayRef(guests).drop_front()); });
}

void StageEmitter::enterLoop(unsigned index, const Frame &frame,
                             Continuation body) {
  Loop loop = nest.getLoops()[index];
  // Lanes and tiles are spread only at the points that use them.
  if (loop.isVector() || loop.isTile())
    return body(frame);
  Frame inner = frame;
  inner.entered |= LoopSet{1} << index;
  if (loop.mapping == Mapping::Serial)
    return enterSerialLoop(index, inner, body);

  if (loop.mapping == Mapping::Unroll) {
    inner.repeats |= nest.getSize(index) > 1;
    for (int64_t position : llvm::seq(nest.getSize(index))) {
      inner.positions[index] = position;
      body(inner);
    }
    return;
  }
  inner.positions[index] = loop.isGrid()
                               ? launch.gridPositions.lookup(loop.axis)
                               : getThreadPosition(nest.getThreadDigit(index));
  body(inner);
}

void StageEmitter::enterSerialLoop(unsigned index, const Frame &frame,
                                   Continuation body) {
  Value axis = nest.getLoops()[index].axis;
  ArrayRef<int64_t> blockSizes;
  if (frame.accumulators)
    blockSizes = reduction->getBlockSizes(index);

  auto split = axis.getDefiningOp<SplitOp>();
  // The loop over a tile ends with the axis, instead of skipping the rest.
  if (split && axis == split.getInner() && !split.getOrigin() &&
      llvm::is_contained(getOpenGuards(frame, frame.entered),
                         split.getAxis()) &&
      canBranchOn(nest.getDependences(split.getAxis()), index + 1, frame)) {
    IndexExpr start =
        AxisPositions(nest, algebra, frame.positions).getTileStart(split);
    Frame inside = frame;
    inside.inBounds.push_back(split.getAxis());
    return emitBlocks(index, 0,
                      algebra.min(algebra.getExtent(axis),
                                  algebra.getExtent(split.getAxis()) - start),
                      blockSizes, inside, body);
  }
  if (!split || axis != split.getOuter() || split.getTail() != Tail::Peel ||
      split.getOrigin() || !llvm::is_contained(guarded, split.getAxis()))
    return emitBlocks(index, 0, algebra.getExtent(axis), blockSizes, frame,
                      body);

  // The loop itself can stop short of the partial tile.
  IndexExpr extent = algebra.getExtent(split.getAxis());
  auto factor = static_cast<int64_t>(split.getFactor());
  IndexExpr fullTiles = algebra.floorDiv(extent, factor);
  Frame tail = frame;
  tail.peeled.push_back(split);
  tail.repeats |= fullTiles != 0;
  Frame full = tail;
  full.inBounds.push_back(split.getAxis());
  emitBlocks(index, 0, fullTiles, blockSizes, full, body);

  Mask hasTail;
  hasTail.requireNonNegative(extent - fullTiles * factor - 1, algebra);
  tail.positions[index] = fullTiles;
  createIfThen(builder, hasTail.emitAll(emitter), [&] { body(tail); });
}

/// Runs serial loop `index` from `begin` to `end`. For each of `blockSizes`,
/// that many iterations are summed by themselves before they join the rest.
void StageEmitter::emitBlocks(unsigned index, const IndexExpr &begin,
                              const IndexExpr &end,
                              ArrayRef<int64_t> blockSizes, const Frame &frame,
                              Continuation body) {
  int64_t step = blockSizes.empty() ? 1 : blockSizes.front();
  auto emitIteration = [&](const IndexExpr &position, Frame inner) {
    inner.positions[index] = position;
    if (blockSizes.empty())
      return body(inner);
    accumulateInBlock(inner, [&](const Frame &block) {
      if (step == 1)
        return body(block);
      emitBlocks(index, position, algebra.min(position + step, end),
                 blockSizes.drop_front(), block, body);
    });
  };
  int64_t most = algebra.getRange(end - begin).max;
  if (most <= 0)
    return;
  if (most <= step && algebra.getRange(end - begin).min > 0)
    return emitIteration(begin, frame);

  // The counter may pass the end by a step.
  Type type = emitter.getType(end + step);
  Value lower = emitter.emit(begin, type), upper = emitter.emit(end, type);
  auto loop =
      scf::ForOp::create(builder, lower, upper, emitter.emit(step, type));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  Frame inner = frame;
  inner.repeats |= most > step;
  emitIteration(algebra.makeAtom(loop.getInductionVar(),
                                 {0, algebra.getRange(end).max - 1}),
                inner);
}

void StageEmitter::emitPoint(const Frame &frame) {
  Point point(launch, node, frame, vectorLoops);
  Mask mask = point.getMask(getOpenGuards(frame, ~LoopSet{0}));
  if (mask.isNever())
    return;
  if (!reduction) {
    createIfThen(builder, getWriters().emitAll(emitter), [&] {
      store(point, point.evaluate(stage.getBody(), mask), mask);
    });
    return;
  }

  // It is the contribution that is masked: no padding is neutral to all bodies.
  SmallVector<Value> contribution = point.evaluate(stage.getBody(), mask);
  IndexExpr slot = reduction->getSlot(frame.positions);
  SmallVector<Value> state = frame.accumulators->load(slot);
  // An output that is out of bounds is never stored, whatever it gathers.
  Mask counts = point.getMask(llvm::filter_to_vector(
      getOpenGuards(frame, ~LoopSet{0}),
      [&](Value axis) { return nest.getDependences(axis) & reducedLoops; }));
  frame.accumulators->store(slot,
                            reduction->accumulate(state, contribution, counts));
}

//===----------------------------------------------------------------------===//
// Guards
//===----------------------------------------------------------------------===//

/// Whether threads meet in a barrier or a shuffle anywhere in `node`.
static bool hasRendezvous(const StageNode &node) {
  return node.needsBarrier || node.isFinishedByLastBlock ||
         (node.nest.getLoopsWith(Role::Reduced) &
          node.nest.getLoopsWhere(&Loop::isAcrossThreads)) ||
         llvm::any_of(node.attached,
                      [](StageNode *guest) { return hasRendezvous(*guest); });
}

/// Whether a condition on `loops` may enclose the stage's remaining loops and
/// what is attached at `depth` or further in.
bool StageEmitter::canBranchOn(LoopSet loops, unsigned depth,
                               const Frame &frame) const {
  bool hasGuests = false;
  bool meets = !frame.accumulators && (reducedLoops & threadLoops);
  for (StageNode *guest : node.attached)
    if (guest->depth >= depth) {
      hasGuests = true;
      meets |= hasRendezvous(*guest);
    }
  LoopSet known = frame.entered | (hasGuests ? 0 : vectorLoops) |
                  nest.getLoopsWhere(&Loop::isTile);
  if (!frame.accumulators)
    known &= ~reducedLoops;
  // All threads must reach a barrier or a shuffle, or none.
  return !(loops & ~known) && !(meets && (loops & threadLoops));
}

/// The loops that decide `axis` when the position along `fixed` is given.
static LoopSet getLeavesApartFrom(const LoopNest &nest, Value axis,
                                  Value fixed) {
  if (axis == fixed)
    return 0;
  Operation *relation = nest.getRelation(axis);
  if (!relation)
    return nest.getLeaves(axis);
  LoopSet leaves = 0;
  for (Value part : relation->getResults())
    leaves |= getLeavesApartFrom(nest, part, fixed);
  return leaves;
}

/// Emits `body` twice for each peeled split whose tile is now known: without
/// its guard for a full tile, and with it.
void StageEmitter::branchOnTiles(unsigned depth, const Frame &frame,
                                 Continuation body) {
  for (Value axis : getOpenGuards(frame, ~LoopSet{0})) {
    auto split = dyn_cast_if_present<SplitOp>(nest.getRelation(axis));
    if (!split || split.getTail() != Tail::Peel ||
        llvm::is_contained(frame.peeled, split))
      continue;
    LoopSet tileLoops = nest.getLeaves(split.getOuter());
    for (Value index : split.getOriginIndices())
      tileLoops |= getLeavesApartFrom(nest, index, axis);
    if ((tileLoops & vectorLoops) || !canBranchOn(tileLoops, depth, frame))
      continue;

    IndexExpr start =
        AxisPositions(nest, algebra, frame.positions).getTileStart(split);
    Mask isFull;
    isFull.requireInRange(start,
                          algebra.getExtent(axis) -
                              static_cast<int64_t>(split.getFactor() - 1),
                          algebra);
    Frame partial = frame;
    partial.peeled.push_back(split);
    Frame full = partial;
    full.inBounds.push_back(axis);
    return createIfThen(
        builder, isFull.emitAll(emitter),
        [&] { branchOnTiles(depth, full, body); },
        [&] { branchOnTiles(depth, partial, body); });
  }
  body(frame);
}

/// Tests the guards that can be decided here. Where lanes may differ, `body` is
/// emitted twice, so that full vectors pay nothing for the partial one.
void StageEmitter::branchOnGuards(unsigned depth, const Frame &frame,
                                  Continuation body) {
  // A copy into registers is best left without branches, so that its loads are
  // all in flight together.
  if (hasOwnLanes() && onlyCopies(stage))
    return body(frame);

  SmallVector<Value> ready = llvm::filter_to_vector(
      getOpenGuards(frame, ~LoopSet{0}), [&](Value axis) {
        return !llvm::is_contained(frame.tested, axis) &&
               canBranchOn(nest.getDependences(axis), depth, frame);
      });
  if (ready.empty())
    return body(frame);
  Mask mask = Point(launch, node, frame, vectorLoops).getMask(ready);
  Frame full = frame, partial = frame;
  llvm::append_range(full.inBounds, ready);
  llvm::append_range(partial.tested, ready);
  auto emitFull = [&] { body(full); };
  if (mask.isUniform())
    return createIfThen(builder, mask.emitAll(emitter), emitFull);
  // Threads that part ways run both copies. Outputs that are reduced from
  // workgroup memory are masked only in their stores, so one copy serves.
  bool needsOneCopy =
      reduction && !frame.accumulators && threadLoops &&
      llvm::all_of(stage.getReads(), [&](ReadOp read) {
        StageOp producer = read.getProducer();
        return producer &&
               launch.tree.getNode(producer).storage.scope == Scope::Workgroup;
      });
  createIfThen(builder,
               mask.isNeverFull() || needsOneCopy ? createBool(builder, false)
                                                  : mask.emitAll(emitter),
               emitFull, [&] {
                 createIfThen(builder, mask.emitAny(emitter),
                              [&] { body(partial); });
               });
}

/// The guarded axes that depend only on loops `within` and may be out of
/// bounds.
SmallVector<Value> StageEmitter::getOpenGuards(const Frame &frame,
                                               LoopSet within) const {
  return llvm::filter_to_vector(guarded, [&](Value axis) {
    return !llvm::is_contained(frame.inBounds, axis) &&
           !(nest.getDependences(axis) & ~within);
  });
}

/// Picks one among the threads that hold the same element.
Mask StageEmitter::getWriters() const {
  Mask writers;
  if (node.storage.scope == Scope::Private)
    return writers;
  // Each block of a cluster writes what its own threads will read.
  unsigned dims = node.storage.scope == Scope::Global && !node.needsBarrier
                      ? kThreadDims
                      : kClusterDim;
  ThreadShape shape = nest.getThreadShape();
  for (unsigned dim : llvm::seq(dims))
    writers.requireNonNegative(
        shape[dim] - 1 - launch.device.getThreadIndex(dim), algebra);
  for (unsigned loop :
       getLoopIndices(threadLoops & ~nest.getLoopsWith(Role::Spatial))) {
    ThreadDigit digit = nest.getThreadDigit(loop);
    if (digit.dim < dims)
      writers.requireNonNegative(getThreadPosition(digit) * -1, algebra);
  }
  return writers;
}

IndexExpr StageEmitter::getThreadPosition(ThreadDigit digit) const {
  return algebra.mod(
      algebra.floorDiv(launch.device.getThreadIndex(digit.dim), digit.stride),
      digit.size);
}

/// Whether each lane has an element of its own, even one that is out of bounds.
bool StageEmitter::hasOwnLanes() const {
  return node.storage.scope == Scope::Private &&
         llvm::all_of(node.storage.dims,
                      [&](Value dim) { return !nest.getRelation(dim); });
}

void StageEmitter::store(Point &point, ValueRange values,
                         const Mask &mask) const {
  point.store(values, hasOwnLanes() ? Mask() : mask);
}
