//===- ClusterMerges.cpp - Reductions across the blocks of a cluster ------===//

#include "Merger.h"

#include "Lanes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::sched;

SmallVector<Value> Merger::toWords(const State &state) {
  SmallVector<Value> words;
  for (Value value : state)
    mapWords(value, [&](Value word) {
      words.push_back(
          builder.createOrFold<arith::BitcastOp>(builder.getI32Type(), word));
      return word;
    });
  return words;
}

Merger::State Merger::fromWords(const State &like, ValueRange words) {
  size_t next = 0;
  return llvm::map_to_vector(like, [&](Value value) {
    return mapWords(value, [&](Value word) {
      return builder.createOrFold<arith::BitcastOp>(word.getType(),
                                                    words[next++]);
    });
  });
}

/// Merges along the `ranks` digits of the cluster, given that the `merged`
/// digits of the block are. Each block writes its state into the memory of the
/// peers that need it, so none has to outlive another's reads.
void Merger::mergeCluster(State &state, ArrayRef<Digit> merged,
                          ArrayRef<Digit> ranks, const Exchange &exchange) {
  IndexExpr rank = threads.index[kClusterDim], member;
  SmallVector<IndexExpr> peers{rank};
  for (Digit digit : ranks) {
    IndexExpr own = threads.getDigit(rank, digit);
    member = member * digit.size + own;
    for (const IndexExpr &peer : std::exchange(peers, {}))
      for (int64_t other : llvm::seq(exchange.isForAll ? digit.size : 1))
        peers.push_back(peer + (other - own) * digit.stride);
  }

  SmallVector<Value> words = toWords(state);
  // Fewer, longer messages are far quicker.
  size_t message = std::min(llvm::bit_ceil(words.size()), Mailbox::kMaxWords);
  words.resize(llvm::alignTo(words.size(), message), Value(words.back()));
  int64_t members = countThreads(ranks), count = std::ssize(words);
  int64_t groups = threads.getBlockSize() / countThreads(merged);
  Buffer slots = device.allocate(Scope::Workgroup, {members * groups, count},
                                 builder.getI32Type());
  IndexExpr group = threads.dropDigits(merged);

  mailbox->open();
  createIfThen(builder, threads.emitAreZero(merged), [&] {
    LaneIndices offsets = slots.getRowOffsets(member * groups + group);
    for (const IndexExpr &peer : peers)
      for (size_t first = 0; first < words.size(); first += message)
        mailbox->send(ArrayRef(words).slice(first, message), slots.memref,
                      offsets[first], peer);
  });

  auto load = [&](int64_t sender) {
    Value row = loadSlot(slots, group + sender * groups).front();
    return fromWords(state,
                     llvm::map_to_vector(llvm::seq(count), [&](int64_t word) {
                       return extractLane(builder, row, word);
                     }));
  };
  auto keep = [&] { return state; };
  auto receive = [&] {
    mailbox->receive(members * groups * count);
    return createIf(
        builder,
        threads.emitAreZero(
            merged.take_front(exchange.isForAll ? 0 : merged.size())),
        [&] { return mergeAll(members, load, exchange.merge); }, keep);
  };
  Mask receives;
  if (!exchange.isForAll)
    receives.requireNonNegative(member * -1, emitter.getAlgebra());
  state = createIf(builder, receives.emitAll(emitter), receive, keep);
  mailbox->close(exchange.repeats);
}

/// How many of `digit`'s threads collect `members` messages of `words` each.
static int64_t countCollectors(Digit digit, int64_t members, int64_t words,
                               const Target &target) {
  int64_t count = std::min(digit.size, members);
  while (digit.size % count != 0)
    --count;
  // Within a warp, they need no barrier.
  constexpr int64_t kEasyLoads = 8;
  while (count % 2 == 0 && count * digit.stride > target.subgroupSize &&
         llvm::divideCeilSigned(members, count / 2) * words <= kEasyLoads)
    count /= 2;
  return count;
}

/// The same for a cluster that is larger than the hardware's. Its blocks need
/// not run at once, so they post their states in global memory, and only the
/// first waits.
void Merger::mergeLargeCluster(State &state, ArrayRef<Digit> merged,
                               ArrayRef<Digit> ranks,
                               const Exchange &exchange) {
  SmallVector<Value> words = toWords(state);
  int64_t members = threads.shape[kClusterDim], count = std::ssize(words);
  int64_t groups = threads.getBlockSize() / countThreads(merged);
  Digit digit = merged.empty() ? Digit{1, 1} : merged.back();
  Digit collectors{digit.stride,
                   countCollectors(digit, members, count, target)};
  int64_t turns = llvm::divideCeilSigned(members, collectors.size);
  IndexAlgebra &algebra = emitter.getAlgebra();
  int64_t size =
      algebra.getRange(threads.clusters * members * groups * count).max;
  if (exchange.isForAll || exchange.repeats || countThreads(ranks) != members)
    obstacle = "only be reduced as a whole, outside other loops, to a result "
               "that its threads do not read";
  else if (size > kMaxPostedWords || turns * count > kMaxCollectedWords)
    obstacle = llvm::formatv("post only {0} words in a launch, and {1} to a "
                             "thread; use fewer blocks",
                             kMaxPostedWords, kMaxCollectedWords);
  if (!obstacle.empty())
    return;

  Postbox postbox(emitter, device, size);
  IndexExpr group = threads.dropDigits(merged);
  auto getOffsets = [&](const IndexExpr &member) {
    IndexExpr slot = (threads.cluster * members + member) * groups + group;
    return llvm::map_to_vector<1>(
        llvm::seq(count), [&](int64_t word) { return slot * count + word; });
  };
  IndexExpr rank = threads.index[kClusterDim];
  createIfThen(builder, threads.emitAreZero(merged),
               [&] { postbox.post(getOffsets(rank), words); });

  auto collect = [&] {
    // In a last turn that is not full, some threads take their first again.
    IndexExpr first = threads.getDigit(collectors);
    int64_t lastStep = (turns - 1) * collectors.size;
    IndexExpr hasLast = 1 - algebra.floorDiv(first + lastStep, members);
    LaneIndices offsets;
    for (int64_t turn : llvm::seq(turns))
      offsets.append(
          getOffsets(first + (turn + 1 < turns ? turn * collectors.size
                                               : hasLast * lastStep)));
    SmallVector<Value> mail = postbox.collect(offsets);
    auto getState = [&](int64_t turn) {
      return fromWords(state, ArrayRef(mail).slice(turn * count, count));
    };
    if (members % collectors.size == 0)
      return mergeAll(turns, getState, exchange.merge);
    State total = mergeAll(turns - 1, getState, exchange.merge);
    State more = exchange.merge(total, getState(turns - 1));
    Value counts = emitter.emitIsNonNegative(hasLast - 1);
    for (auto [value, other] : llvm::zip(total, more))
      value = createSelect(builder, counts, other, value);
    return total;
  };
  auto keep = [&] { return state; };
  auto finish = [&] {
    SmallVector<Digit> idle(merged.drop_back(!merged.empty()));
    idle.push_back(
        {digit.stride * collectors.size, digit.size / collectors.size});
    State total = createIf(builder, threads.emitAreZero(idle), collect, keep);
    // Threads leave the wait one by one, and a scattered warp shuffles slowly.
    NVVM::SyncWarpOp::create(builder, emitter.emit(-1, builder.getI32Type()));
    mergeInBlock(total, collectors, exchange);
    return total;
  };
  state = createIf(builder, emitter.emitIsNonNegative(rank * -1), finish, keep);
}
