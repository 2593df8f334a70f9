//===- Merger.cpp - Reductions across the threads of a block --------------===//

#include "Merger.h"

#include "Lanes.h"
#include "Transforms/Accesses.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// The states that a thread reads between two barriers.
static constexpr int64_t kMaxReads = 16;

/// The largest factor of `size` up to `most`, or else a prime one.
static int64_t findRound(int64_t size, int64_t most) {
  for (int64_t part = 2; size > most && part < size;)
    if (size % part == 0)
      size /= part;
    else
      ++part;
  return size;
}

Merger::Merger(Device &device, const Threads &threads)
    : device(device), target(device.getTarget()), threads(threads),
      emitter(threads.emitter), builder(emitter.getBuilder()) {
  int64_t blocks = threads.shape[kClusterDim];
  if (blocks > 1 && blocks <= target.maxClusterBlocks)
    mailbox.emplace(emitter, device, threads.emitIsFirst());
}

/// Takes `value` apart into words of i32 or f32, which are what threads can
/// exchange, and puts it together from what `map` makes of each.
Value Merger::mapWords(Value value, function_ref<Value(Value)> map) {
  if (int64_t lanes = getLaneCount(value); lanes > 1)
    return createVector(
        builder, llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
          return mapWords(extractLane(builder, value, lane), map);
        }));

  Type type = value.getType(), i32 = builder.getI32Type();
  if (type == i32 || type.isF32())
    return map(value);
  auto via = [&]<typename To, typename From = To>(Type other) -> Value {
    return From::create(builder, type,
                        mapWords(To::create(builder, other, value), map));
  };
  if (type.isIndex())
    return via.operator()<arith::IndexCastOp>(builder.getI64Type());
  unsigned bits = type.getIntOrFloatBitWidth();
  if (type.isFloat())
    return via.operator()<arith::BitcastOp>(builder.getIntegerType(bits));
  if (bits < 32)
    return via.operator()<arith::ExtUIOp, arith::TruncIOp>(i32);
  Value halves = vector::BitCastOp::create(
      builder, VectorType::get(bits / 32, i32),
      vector::BroadcastOp::create(builder, VectorType::get(1, type), value));
  return vector::ExtractOp::create(
      builder,
      vector::BitCastOp::create(builder, VectorType::get(1, type),
                                mapWords(halves, map)),
      0);
}

void Merger::mergeByShuffles(State &state, Digit digit, Merge merge) {
  for (int64_t distance = digit.stride; distance < digit.stride * digit.size;
       distance *= 2) {
    // The word of the thread whose index differs by the bit `distance`.
    auto shuffle = [&](Value word) {
      return gpu::ShuffleOp::create(builder, word, distance,
                                    target.subgroupSize, gpu::ShuffleMode::XOR)
          .getShuffleResult();
    };
    state = merge(state, llvm::map_to_vector(state, [&](Value value) {
                    return mapWords(value, shuffle);
                  }));
  }
}

/// Where memory is getting short, takes an earlier merge's slots at the price
/// of a barrier.
SmallVector<Buffer, 1> Merger::takeSlots(ValueRange state, int64_t count) {
  auto types = llvm::to_vector_of<Type>(state.getTypes());
  if (device.getWorkgroupBytes() > target.workgroupBytes / 4)
    for (const Slots &used : usedSlots)
      if (used.types == types && used.count >= count) {
        device.barrier();
        return used.buffers;
      }
  auto buffers = llvm::map_to_vector<1>(state, [&](Value value) {
    return device.allocate(Scope::Workgroup, {count, getLaneCount(value)},
                           getElementTypeOrSelf(value));
  });
  usedSlots.push_back({types, count, buffers});
  return buffers;
}

Merger::State Merger::loadSlot(ArrayRef<Buffer> buffers,
                               const IndexExpr &slot) {
  return llvm::map_to_vector(buffers, [&](const Buffer &buffer) {
    return buffer.load(emitter, buffer.getRowOffsets(slot), Mask());
  });
}

Merger::State Merger::mergeAll(int64_t count,
                               function_ref<State(int64_t)> getState,
                               Merge merge) {
  if (count == 1)
    return getState(0);
  int64_t half = count / 2;
  State low = mergeAll(half, getState, merge);
  auto getHigh = [&](int64_t index) { return getState(half + index); };
  return merge(low, mergeAll(count - half, getHigh, merge));
}

/// Merges along the last of the `stored` digits through workgroup memory, given
/// that the other digits are merged. Threads along the last `shuffled` one
/// share the reading.
void Merger::mergeWarps(State &state, ArrayRef<Digit> shuffled,
                        ArrayRef<Digit> stored, Exchange exchange) {
  Digit digit = stored.back();
  SmallVector<Digit> all(shuffled);
  llvm::append_range(all, stored);
  int64_t groups = threads.getBlockSize() / countThreads(all);
  SmallVector<Buffer, 1> buffers = takeSlots(state, groups * digit.size);

  IndexExpr group = threads.dropDigits(all);
  IndexExpr slot = threads.getDigit(digit) * groups + group;
  createIfThen(builder, threads.emitAreZero(ArrayRef(all).drop_back()), [&] {
    for (auto [buffer, value] : llvm::zip(buffers, state))
      buffer.store(emitter, buffer.getRowOffsets(slot), Mask(), value);
  });
  device.barrier();

  Digit sharers = shuffled.empty() ? Digit{1, 1} : shuffled.back();
  sharers.size = std::gcd(sharers.size, digit.size);
  // A shuffle takes a whole warp, and elsewhere than on CUDA maybe a barrier.
  bool keepsWarps = target.isCUDA() && llvm::all_of(stored, [&](Digit each) {
                      return each.stride % target.subgroupSize == 0;
                    });
  bool isForAll = exchange.isForAll || (sharers.size > 1 && !keepsWarps);
  auto finish = [&] {
    IndexExpr first = threads.getDigit(sharers) * groups + group;
    auto load = [&](int64_t read) {
      return loadSlot(buffers, first + read * sharers.size * groups);
    };
    State total = mergeAll(digit.size / sharers.size, load, exchange.merge);
    mergeByShuffles(total, sharers, exchange.merge);
    return total;
  };
  state = createIf(
      builder,
      threads.emitAreZero(stored.take_front(isForAll ? 0 : stored.size())),
      finish, [&] { return state; });
}

/// Whether each thread has so many values that merging all of them at every
/// step would take longer than a few more barriers.
bool Merger::suitsSpreading(const State &state, Digit digit) const {
  constexpr int64_t kMinValues = 16, kMinThreads = 4, kMaxBytes = 32 << 10;
  int64_t lanes = getLaneCount(state.front()), bytes = 0;
  for (Value value : state)
    bytes += threads.getBlockSize() * lanes *
             getByteWidth(getElementTypeOrSelf(value));
  return lanes > 1 && lanes * std::ssize(state) >= kMinValues &&
         digit.size >= kMinThreads && bytes <= kMaxBytes &&
         device.getWorkgroupBytes() + 2 * bytes <= target.workgroupBytes / 2;
}

/// Merges along `digit` in workgroup memory, where each lane is an item of work
/// that any thread can take.
void Merger::mergeSpread(State &state, Digit digit, Merge merge) {
  int64_t blockSize = threads.getBlockSize(), groups = blockSize / digit.size;
  IndexExpr group = threads.dropDigits(digit);
  SmallVector<Buffer, 1> buffers = takeSlots(state, blockSize);
  IndexExpr slot = threads.getDigit(digit) * groups + group;
  for (auto [buffer, value] : llvm::zip(buffers, state))
    buffer.store(emitter, buffer.getRowOffsets(slot), Mask(), value);

  // An item is read and written by one thread, so a round works in place.
  for (int64_t left = digit.size; left > 1;) {
    int64_t reads = findRound(left, kMaxReads);
    left /= reads;
    int64_t items = left * groups * getLaneCount(state.front());
    device.barrier();
    for (int64_t first = 0; first < items; first += blockSize) {
      IndexExpr item = threads.getIndexInBlock() + first;
      auto load = [&](int64_t read) {
        return llvm::map_to_vector(buffers, [&](const Buffer &buffer) {
          return buffer.load(emitter, item + read * items, Mask());
        });
      };
      Mask exists;
      exists.requireNonNegative(items - 1 - item, emitter.getAlgebra());
      createIfThen(builder, exists.emitAll(emitter), [&] {
        for (auto [buffer, value] :
             llvm::zip(buffers, mergeAll(reads, load, merge)))
          buffer.store(emitter, item, Mask(), value);
      });
    }
  }
  device.barrier();
  state = loadSlot(buffers, group);
}

void Merger::mergeInBlock(State &state, ArrayRef<Digit> digits,
                          Exchange exchange) {
  SmallVector<Digit> shuffled, remaining;
  for (auto [stride, size] : digits) {
    // Shuffles flip bits of the index, so they take the low bits of a digit.
    int64_t inWarp = 1;
    if (target.hasShuffles && llvm::isPowerOf2_64(stride) &&
        stride < target.subgroupSize)
      inWarp = std::gcd(size, target.subgroupSize / stride);
    if (inWarp > 1)
      shuffled.push_back({stride, inWarp});
    if (size > inWarp)
      remaining.push_back({stride * inWarp, size / inWarp});
  }
  if (exchange.repeats && !remaining.empty())
    device.barrier();
  if (!remaining.empty() && digits.size() == 1 &&
      suitsSpreading(state, digits.front()))
    return mergeSpread(state, digits.front(), exchange.merge);

  for (Digit digit : shuffled)
    mergeByShuffles(state, digit, exchange.merge);
  int64_t most = kMaxReads * (shuffled.empty() ? 1 : shuffled.back().size);
  SmallVector<Digit> stored;
  for (Digit rest : remaining)
    while (rest.size > 1) {
      stored.push_back({rest.stride, findRound(rest.size, most)});
      rest = {rest.stride * stored.back().size, rest.size / stored.back().size};
      Exchange round = exchange;
      round.isForAll &= countThreads(stored) == countThreads(remaining);
      mergeWarps(state, shuffled, stored, round);
    }
}

SmallVector<Value> Merger::merge(ValueRange values,
                                 ArrayRef<ThreadDigit> digits,
                                 const Exchange &exchange) {
  SmallVector<Digit> inBlock, ranks;
  for (auto [dim, stride, size] : digits) {
    if (size == 1)
      continue;
    if (dim == kClusterDim)
      ranks.push_back({stride, size});
    else
      inBlock.push_back(
          {stride * llvm::product_of(ArrayRef(threads.shape).take_front(dim)),
           size});
  }

  State state = values;
  Exchange local = exchange;
  local.isForAll &= ranks.empty();
  mergeInBlock(state, inBlock, local);
  if (!ranks.empty() && mailbox)
    mergeCluster(state, inBlock, ranks, exchange);
  else if (!ranks.empty())
    mergeLargeCluster(state, inBlock, ranks, exchange);
  return state;
}
