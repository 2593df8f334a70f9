//===- Reduction.cpp - The accumulators of a stage ------------------------===//

#include "Reduction.h"

#include "Lanes.h"
#include "StageEmitter.h"

using namespace mlir;
using namespace mlir::sched;

/// The most terms that one floating-point accumulator takes in a row.
static constexpr int64_t kMaxRun = 512;
/// A run this long is worth an accumulator of its own.
static constexpr int64_t kMinRun = 32;

SmallVector<Value> Accumulators::load(const IndexExpr &slot) const {
  return llvm::map_to_vector(buffers, [&](const Buffer &buffer) {
    return buffer.load(emitter, buffer.getRowOffsets(slot), Mask());
  });
}

void Accumulators::store(const IndexExpr &slot, ValueRange state) const {
  for (auto [buffer, value] : llvm::zip_equal(buffers, state))
    buffer.store(emitter, buffer.getRowOffsets(slot), Mask(), value);
}

/// Whether `combiner` only chooses among its values of the types that `matters`
/// picks, so that it gives the same in a wider type.
static bool onlyChooses(CombinerOp combiner, bool (*matters)(Type)) {
  WalkResult result = combiner->walk([&](Operation *op) {
    return WalkResult(success(
        isa<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
            arith::MinNumFOp, arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp,
            arith::MinUIOp, arith::SelectOp, arith::CmpFOp, arith::CmpIOp,
            YieldOp>(op) ||
        llvm::none_of(llvm::concat<Value>(op->getOperands(), op->getResults()),
                      [&](Value value) { return matters(value.getType()); })));
  });
  return !result.wasInterrupted();
}

static HeldTypes chooseHeldTypes(CombinerOp combiner, const Target &target,
                                 Type positionType) {
  auto isFloat = [](Type type) { return type.isFloat(); };
  auto isNarrow = [](Type type) {
    return type.isInteger(8) || type.isInteger(16);
  };
  return {.index = positionType,
          .widensHalves = !target.isGPU() && onlyChooses(combiner, isFloat),
          .widensIntegers = target.isGPU() && onlyChooses(combiner, isNarrow)};
}

Reduction::Reduction(const LoopNest &nest, IndexEmitter &emitter,
                     Device &device, Type positionType)
    : nest(nest), combiner(nest.getStage().getCombinerOp()), emitter(emitter),
      device(device),
      types(chooseHeldTypes(combiner, device.getTarget(), positionType)),
      isInOrder(nest.accumulatesInOrder()), blockSizes(nest.getLoops().size()) {
  LoopSet reduced = nest.getLoopsWith(Role::Reduced);
  depth = reduced ? llvm::countr_zero(reduced) : nest.getLoops().size();
  slotLoops =
      nest.getLoopsWhere(&Loop::isSequential) & ~reduced & ~firstLoops(depth);
  for (unsigned loop : getLoopIndices(slotLoops))
    slots =
        (Interval::exactly(slots) * Interval::exactly(nest.getSize(loop))).max;
  // A GPU computes lanes one by one, so an accumulator for each would only take
  // registers and merges. A single value may be packed with its neighbour.
  foldsLanes = device.getTarget().isGPU() &&
               combiner.getStateTypes().size() > 1 &&
               nest.accumulatesInOrder(/*foldsLanes=*/true);
  planTurns();
  if (!combiner.getMerge().getOps<arith::AddFOp>().empty())
    planBlocks();
}

void Reduction::planTurns() {
  LoopSet folded = foldsLanes ? nest.getLoopsWith(Role::Reduced) : 0;
  turns = {{0}};
  for (unsigned loop : getLoopIndices(nest.getLoopsWhere(&Loop::isVector))) {
    int64_t size = nest.getSize(loop), count = folded >> loop & 1 ? size : 1;
    for (const SmallVector<int64_t> &outer : std::exchange(turns, {}))
      for (int64_t turn : llvm::seq(count)) {
        turns.emplace_back();
        for (int64_t lane : outer)
          for (int64_t inner : llvm::seq(size / count))
            turns.back().push_back(lane * size + turn + inner);
      }
  }
}

void Reduction::planBlocks() {
  LoopSet reduced = nest.getLoopsWith(Role::Reduced);
  // Several accumulators already divide any length that fits in memory.
  bool isOneChain = !(reduced & nest.getLoopsWhere([&](Loop loop) {
    return !loop.isSequential() && !(loop.isVector() && foldsLanes);
  }));
  int64_t run = std::min<int64_t>(std::ssize(turns), kMaxRun);
  SmallVector<unsigned> sequential =
      getLoopIndices(reduced & nest.getLoopsWhere(&Loop::isSequential));
  for (unsigned loop : llvm::reverse(sequential)) {
    int64_t trips = nest.getBound(loop) ? nest.getSize(loop)
                    : isOneChain        ? INT32_MAX
                                        : kMaxRun * kMaxRun / kMinRun;
    SmallVector<int64_t, 2> &sizes = blockSizes[loop];
    int64_t covered = 1;
    while (nest.getLoops()[loop].mapping == Mapping::Serial &&
           llvm::divideCeilSigned(trips, covered) > kMaxRun / run &&
           covered < trips && sizes.size() < 3) {
      covered *= run < kMinRun || !sizes.empty() ? kMaxRun / run : 1;
      sizes.insert(sizes.begin(), covered);
      run = 1;
    }
    run = std::min(run * llvm::divideCeilSigned(trips, covered), kMaxRun);
  }
}

IndexExpr Reduction::getSlot(ArrayRef<IndexExpr> positions) const {
  IndexExpr slot;
  for (unsigned loop : getLoopIndices(slotLoops))
    slot = slot * nest.getSize(loop) + positions[loop];
  return slot;
}

const Accumulators &Reduction::getAccumulators(const Accumulators *outer) {
  auto [level, isNew] = levels.try_emplace(outer, Accumulators{emitter, {}});
  if (isNew)
    for (Type type : combiner.getStateTypes())
      level->second.buffers.push_back(device.allocate(
          Scope::Private, {slots, std::ssize(turns.front())}, types.get(type)));
  return level->second;
}

void Reduction::forEachSlot(function_ref<void(const IndexExpr &)> body) const {
  // Only constant slots can stay in registers.
  if (!(slotLoops & nest.getLoopsWhere([](Loop loop) {
        return loop.mapping == Mapping::Serial;
      })) ||
      slots == 1) {
    for (int64_t slot : llvm::seq(slots))
      body(slot);
    return;
  }
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  Value zero = emitter.emit(0), one = emitter.emit(1);
  auto loop = scf::ForOp::create(builder, zero, emitter.emit(slots), one);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  body(emitter.getAlgebra().makeAtom(loop.getInductionVar(), {0, slots - 1}));
}

SmallVector<Value> Reduction::getIdentity() const {
  return llvm::map_to_vector(
      *combiner.getIdentity(), [&](Attribute attr) -> Value {
        auto value = cast<TypedAttr>(attr);
        if (value.getType().isIndex())
          return emitter.emit(cast<IntegerAttr>(value).getInt(), types.index);
        return types.convert(
            emitter.getBuilder(),
            arith::ConstantOp::create(emitter.getBuilder(), value));
      });
}

SmallVector<Value> Reduction::apply(Region &region, ValueRange lhs,
                                    ValueRange rhs) const {
  auto arguments = llvm::to_vector(llvm::concat<Value>(lhs, rhs));
  int64_t count = 1;
  for (Value &argument : arguments) {
    argument = types.convert(emitter.getBuilder(), argument);
    count = std::max(count, getLaneCount(argument));
  }
  return llvm::map_to_vector(
      BodyEmitter(emitter, types, count).emitSpeculatively(region, arguments),
      [&](Value value) {
        return broadcast(emitter.getBuilder(), value, count);
      });
}

SmallVector<Value> Reduction::accumulate(SmallVector<Value> state,
                                         ValueRange contribution,
                                         const Mask &counts) const {
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  bool canStep = isInOrder && !combiner.getStep().empty();
  Value isOn = turns.size() > 1 ? counts.emitLanes(emitter) : nullptr;
  for (ArrayRef<int64_t> lanes : turns) {
    auto terms = llvm::map_to_vector(contribution, [&](Value value) {
      return selectLanes(builder, value, lanes);
    });
    SmallVector<Value> next =
        apply(canStep ? combiner.getStep() : combiner.getMerge(), state, terms);
    for (auto [value, updated] : llvm::zip(state, next))
      value = isOn ? createSelect(builder, selectLanes(builder, isOn, lanes),
                                  updated, value)
                   : counts.emitSelect(emitter, updated, value);
  }
  return state;
}

SmallVector<Value> Reduction::merge(ValueRange lhs, ValueRange rhs) const {
  return apply(combiner.getMerge(), lhs, rhs);
}

SmallVector<Value> Reduction::toState(ValueRange elements) const {
  return llvm::map_to_vector(elements, [&](Value element) {
    return types.convert(emitter.getBuilder(), element);
  });
}

SmallVector<Value> Reduction::toElements(SmallVector<Value> state) const {
  for (auto [value, type] : llvm::zip(state, combiner.getStateTypes())) {
    if (type.isIndex() || types.get(type) == type)
      continue;
    Type own = getLaneType(type, getLaneCount(value));
    if (type.isFloat())
      value = arith::TruncFOp::create(emitter.getBuilder(), own, value);
    else
      value = arith::TruncIOp::create(emitter.getBuilder(), own, value);
  }
  return state;
}

SmallVector<Value> Reduction::mergeLanes(SmallVector<Value> state) const {
  if (foldsLanes)
    return state;
  // The lanes are an array of `outer` by `size` by `inner`.
  int64_t outer = 1, inner = std::ssize(turns.front());
  for (unsigned loop : getLoopIndices(nest.getLoopsWhere(&Loop::isVector))) {
    int64_t size = nest.getSize(loop);
    inner /= size;
    if (!(nest.getLoopsWith(Role::Reduced) >> loop & 1)) {
      outer *= size;
      continue;
    }
    // Halves make a tree, which windows side by side have mostly in common.
    // What an odd size leaves over joins at the end.
    SmallVector<SmallVector<Value>> leftovers;
    for (; size > 1; size /= 2) {
      auto getPart = [&](int64_t first, int64_t count) {
        SmallVector<int64_t> picked;
        for (int64_t row : llvm::seq(outer))
          for (int64_t lane : llvm::seq(count * inner))
            picked.push_back((row * size + first) * inner + lane);
        return llvm::map_to_vector(state, [&](Value value) {
          return selectLanes(emitter.getBuilder(), value, picked);
        });
      };
      if (size % 2 != 0)
        leftovers.push_back(getPart(size - 1, 1));
      SmallVector<Value> low = getPart(0, size / 2);
      state = merge(low, getPart(size / 2, size / 2));
    }
    for (ArrayRef<Value> leftover : llvm::reverse(leftovers))
      state = merge(state, leftover);
  }
  return state;
}

//===----------------------------------------------------------------------===//
// The loops of a reduction
//===----------------------------------------------------------------------===//

/// Enters the spatial loops from `depth` on.
void StageEmitter::forEachOutput(unsigned depth, const Frame &frame,
                                 Continuation body) {
  if (depth == nest.getLoops().size())
    return body(frame);
  auto next = [&](const Frame &inner) {
    forEachOutput(depth + 1, inner, body);
  };
  if (reducedLoops >> depth & 1)
    return next(frame);
  enterLoop(depth, frame, next);
}

void StageEmitter::emitReduction(unsigned depth, const Frame &frame) {
  const Accumulators &accumulators = reduction->getAccumulators(nullptr);
  if (stage.getCombinerOp().canMerge()) {
    reduction->forEachSlot([&](const IndexExpr &slot) {
      accumulators.store(slot, reduction->getIdentity());
    });
  } else {
    forEachOutput(depth, frame, [&](const Frame &output) {
      Point point(launch, node, output, vectorLoops);
      Mask mask = point.getMask(getOpenGuards(output, ~reducedLoops));
      accumulators.store(
          reduction->getSlot(output.positions),
          reduction->toState(point.evaluate(stage.getInit(), mask)));
    });
  }

  Frame inside = frame;
  inside.accumulators = &accumulators;
  branchOnGuards(depth + 1, inside,
                 [&](const Frame &here) { emitLoop(depth, here); });

  forEachOutput(depth, frame, [&](const Frame &output) {
    finishReduction(output, accumulators);
  });
}

void StageEmitter::accumulateInBlock(const Frame &frame, Continuation body) {
  const Accumulators &total = *frame.accumulators;
  const Accumulators &block = reduction->getAccumulators(&total);
  reduction->forEachSlot([&](const IndexExpr &slot) {
    block.store(slot, reduction->getIdentity());
  });
  Frame inside = frame;
  inside.accumulators = &block;
  body(inside);
  reduction->forEachSlot([&](const IndexExpr &slot) {
    SmallVector<Value> state = total.load(slot);
    total.store(slot, reduction->merge(state, block.load(slot)));
  });
}

/// The digits of the loops in `loops` that are on threads or a cluster.
static SmallVector<ThreadDigit> getDigits(const LoopNest &nest, LoopSet loops) {
  return llvm::map_to_vector(
      getLoopIndices(loops & nest.getLoopsWhere(&Loop::isAcrossThreads)),
      [&](unsigned loop) { return nest.getThreadDigit(loop); });
}

/// Whether the elements of `node`, which follow from those of the reduction
/// `source`, matter only in the first of the threads that share each output.
static bool onlyWritersNeed(const LoopTree &tree, const StageNode &node,
                            const LoopNest &source) {
  if (node.storage.scope != Scope::Private)
    return !node.needsBarrier;
  // The other threads go on with partial results, which must not be addresses.
  if (&node.nest != &source &&
      !llvm::all_of(node.getStage().getReads(), [](ReadOp read) {
        return llvm::all_of(read.getIndices(), isAxis);
      }))
    return false;
  SmallVector<ThreadDigit> outputs =
      getDigits(source, source.getLoopsWith(Role::Spatial));
  return llvm::all_of(node.getStage().getReadsOfResults(), [&](ReadOp read) {
    const StageNode &reader = tree.getNode(read.getStage());
    auto isOutput = [&](ThreadDigit digit) {
      return llvm::is_contained(outputs, digit);
    };
    LoopSet own = ~reader.nest.getLoopsWith(Role::Foreign);
    return !read.getStage().isReduction() &&
           llvm::all_of(getDigits(reader.nest, own), isOutput) &&
           onlyWritersNeed(tree, reader, source);
  });
}

void StageEmitter::finishReduction(const Frame &frame,
                                   const Accumulators &accumulators) {
  SmallVector<Value> state = reduction->mergeLanes(
      accumulators.load(reduction->getSlot(frame.positions)));
  auto merge = [&](ValueRange lhs, ValueRange rhs) {
    return reduction->merge(lhs, rhs);
  };
  state = launch.device.mergeThreads(
      state, getDigits(nest, reducedLoops),
      {merge, frame.repeats, !onlyWritersNeed(launch.tree, node, nest)});

  Point point(launch, node, frame, vectorLoops & ~reducedLoops);
  Mask mask = point.getMask(getOpenGuards(frame, ~reducedLoops));
  if (mask.isNever())
    return;
  createIfThen(builder, getWriters().emitAll(emitter), [&] {
    if (stage.getCombinerOp().canMerge() && !stage.getInit().empty())
      state = reduction->merge(point.evaluate(stage.getInit(), mask), state);
    store(point, reduction->toElements(state), mask);
  });
}
