//===- GPUDevice.cpp - Launches and exchanges between threads on a GPU ----===//

#include "Buffer.h"
#include "Device.h"
#include "Lanes.h"
#include "Mailbox.h"
#include "Subgroups.h"

#include "Transforms/Accesses.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// The largest grid along y and z.
static constexpr int64_t kMaxGridHeight = 65535;

namespace {
/// A digit of the thread's index in its block, with x fastest.
struct Digit {
  int64_t stride;
  int64_t size;
};

/// Workgroup memory for `count` states of `types`.
struct Slots {
  SmallVector<Type> types;
  int64_t count;
  SmallVector<Buffer, 1> buffers;
};

class GPUDevice final : public Device {
public:
  using Device::Device;

  bool supports(Loop loop) const override {
    return loop.mapping != Mapping::Core && !loop.isTile() &&
           (!loop.isCluster() || target.maxClusterBlocks > 1);
  }
  void launch(const GridIndex &grid, const ThreadShape &newThreads,
              function_ref<void(const GridIndex &)> body) override;
  IndexExpr getThreadIndex(unsigned dim) override { return threadIndex[dim]; }
  void barrier() override {
    if (getBlockSize() > 1)
      gpu::BarrierOp::create(builder);
  }
  SmallVector<Value> mergeThreads(ValueRange state,
                                  ArrayRef<ThreadDigit> digits, bool repeats,
                                  Merge merge) override;
  Value finishBlock(Value counters, const IndexExpr &group,
                    const IndexExpr &blocks) override;

private:
  Value allocateWorkgroup(MemRefType type) override;

  int64_t getBlockSize() const { return threads[0] * threads[1] * threads[2]; }
  IndexExpr getThreadInBlock() const {
    return threadIndex[0] +
           (threadIndex[1] + threadIndex[2] * threads[1]) * threads[0];
  }
  IndexExpr getDigit(const IndexExpr &index, Digit digit) const {
    IndexAlgebra &algebra = emitter.getAlgebra();
    return algebra.mod(algebra.floorDiv(index, digit.stride), digit.size);
  }
  IndexExpr dropDigits(ArrayRef<Digit> digits) const;
  Value emitAreZero(ArrayRef<Digit> digits) const;

  Value mapWords(Value value, function_ref<Value(Value)> map);
  void mergeByShuffles(SmallVector<Value> &state, Digit digit, Merge merge);
  void mergeWarps(SmallVector<Value> &state, ArrayRef<Digit> merged,
                  Digit digit, Digit sharers, Merge merge);
  void mergeBlocks(SmallVector<Value> &state, ArrayRef<Digit> merged,
                   ArrayRef<Digit> ranks, bool repeats, Merge merge);

  SmallVector<Buffer, 1> allocateSlots(ValueRange state, int64_t slots);
  SmallVector<Buffer, 1> takeSlots(ValueRange state, int64_t slots);
  SmallVector<Value> loadSlot(ArrayRef<Buffer> buffers, const IndexExpr &slot);
  Value getPointer(Value memref, const IndexExpr &offset, unsigned space);
  Value countBlock(Value counters, const IndexExpr &group, Value last);

  gpu::LaunchOp op;
  /// The slots that merges of this launch have used.
  SmallVector<Slots, 0> usedSlots;
  ThreadShape threads = {};
  std::array<IndexExpr, kThreadDims> threadIndex;
  std::optional<Mailbox> mailbox;
};
} // namespace

void GPUDevice::launch(const GridIndex &grid, const ThreadShape &newThreads,
                       function_ref<void(const GridIndex &)> body) {
  IndexAlgebra &algebra = emitter.getAlgebra();
  threads = newThreads;
  usedSlots.clear();
  int64_t cluster = threads[kClusterDim];

  // A grid that may be too high is laid along x instead.
  bool isFlat = algebra.getRange(grid[1]).max > kMaxGridHeight ||
                algebra.getRange(grid[2]).max > kMaxGridHeight;
  GridIndex sizes =
      isFlat ? GridIndex{grid[0] * grid[1] * grid[2], 1, 1} : grid;
  SmallVector<Value> operands;
  for (const IndexExpr &size :
       {sizes[0] * cluster, sizes[1], sizes[2], IndexExpr(threads[0]),
        IndexExpr(threads[1]), IndexExpr(threads[2])})
    operands.push_back(emitter.emit(size));
  Value one = cluster > 1 ? emitter.emit(1) : Value();
  Value clusterSize = cluster > 1 ? emitter.emit(cluster) : Value();
  op = gpu::LaunchOp::create(
      builder, operands[0], operands[1], operands[2], operands[3], operands[4],
      operands[5], /*dynamicSharedMemorySize=*/nullptr,
      /*asyncTokenType=*/nullptr, /*asyncDependencies=*/ValueRange(),
      /*workgroupAttributions=*/TypeRange(),
      /*privateAttributions=*/TypeRange(), clusterSize, one, one);

  OpBuilder::InsertionGuard guard(builder);
  entry = &op.getBody().front();
  // The builder leaves out the arguments that a cluster brings.
  while (entry->getNumArguments() < op.getNumConfigRegionAttributes())
    entry->addArgument(builder.getIndexType(), builder.getLoc());
  builder.setInsertionPointToStart(entry);
  builder.setInsertionPoint(gpu::TerminatorOp::create(builder));
  emitter.setLaunch(op);

  auto makeIndex = [&](Value id, const IndexExpr &size) -> IndexExpr {
    int64_t most = std::min<int64_t>(algebra.getRange(size).max, INT32_MAX);
    return algebra.makeAtom(id, {0, most - 1});
  };
  gpu::KernelDim3 blockIds = op.getBlockIds(), threadIds = op.getThreadIds();
  IndexExpr x = makeIndex(blockIds.x, sizes[0] * cluster);
  GridIndex position{algebra.floorDiv(x, cluster),
                     makeIndex(blockIds.y, sizes[1]),
                     makeIndex(blockIds.z, sizes[2])};
  if (isFlat) {
    IndexExpr rows = algebra.floorDiv(position[0], grid[0]);
    position = {algebra.mod(position[0], grid[0]), algebra.mod(rows, grid[1]),
                algebra.floorDiv(rows, grid[1])};
    if (grid[2] == 1)
      position = {position[0], rows, 0};
  }
  threadIndex = {makeIndex(threadIds.x, threads[0]),
                 makeIndex(threadIds.y, threads[1]),
                 makeIndex(threadIds.z, threads[2]), algebra.mod(x, cluster)};

  if (cluster > 1)
    mailbox.emplace(emitter, *this, emitAreZero({{1, getBlockSize()}}));
  body(position);
  emitter.setLaunch(nullptr);
  if (target.isKhronos() && !target.hasInlinePTX)
    fitThreadsToAnyDevice(op, target, [&] {
      return allocate(Scope::Workgroup, getBlockSize(), builder.getI32Type())
          .memref;
    });

  // A large block that has a multiprocessor to itself leaves memory idle while
  // it waits for its cluster. If its data leaves room, registers are capped so
  // that two fit.
  constexpr int64_t kModestPrivateCount = 40;
  if (cluster > 1 && getBlockSize() * 2 == target.maxThreads &&
      largestPrivateCount <= kModestPrivateCount)
    op->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                builder.getI32IntegerAttr(2));
}

Value GPUDevice::allocateWorkgroup(MemRefType type) {
  auto space =
      builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup);
  return op.addWorkgroupAttribution(
      MemRefType(MemRefType::Builder(type).setMemorySpace(space)),
      builder.getLoc());
}

Value GPUDevice::getPointer(Value memref, const IndexExpr &offset,
                            unsigned space) {
  Value base = memref::ExtractAlignedPointerAsIndexOp::create(builder, memref);
  Value address = arith::AddIOp::create(
      builder, base,
      emitter.emit(offset * getByteWidth(getElementTypeOrSelf(memref))));
  return LLVM::IntToPtrOp::create(builder,
                                  builder.getType<LLVM::LLVMPointerType>(space),
                                  ValueRange{arith::IndexCastOp::create(
                                      builder, builder.getI64Type(), address)});
}

//===----------------------------------------------------------------------===//
// Reductions across threads
//===----------------------------------------------------------------------===//

/// Numbers the groups of threads that differ only in `digits`.
IndexExpr GPUDevice::dropDigits(ArrayRef<Digit> digits) const {
  SmallVector<Digit> sorted(digits);
  llvm::sort(sorted,
             [](Digit lhs, Digit rhs) { return lhs.stride < rhs.stride; });
  sorted.push_back({getBlockSize(), 1});
  IndexExpr group;
  int64_t stride = 1, weight = 1;
  for (Digit digit : sorted) {
    Digit kept{stride, digit.stride / stride};
    group += getDigit(getThreadInBlock(), kept) * weight;
    weight *= kept.size;
    stride = digit.stride * digit.size;
  }
  return group;
}

Value GPUDevice::emitAreZero(ArrayRef<Digit> digits) const {
  Mask mask;
  for (Digit digit : digits)
    mask.requireNonNegative(getDigit(getThreadInBlock(), digit) * -1,
                            emitter.getAlgebra());
  return mask.emitAll(emitter);
}

static int64_t countThreads(ArrayRef<Digit> digits) {
  int64_t count = 1;
  for (Digit digit : digits)
    count *= digit.size;
  return count;
}

/// Takes `value` apart into words of i32 or f32, which are what threads can
/// exchange, and puts it together from what `map` makes of each.
Value GPUDevice::mapWords(Value value, function_ref<Value(Value)> map) {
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

void GPUDevice::mergeByShuffles(SmallVector<Value> &state, Digit digit,
                                Merge merge) {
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

SmallVector<Buffer, 1> GPUDevice::allocateSlots(ValueRange state,
                                                int64_t slots) {
  return llvm::map_to_vector<1>(state, [&](Value value) {
    return allocate(Scope::Workgroup, {slots, getLaneCount(value)},
                    getElementTypeOrSelf(value));
  });
}

/// Where memory is getting short, takes an earlier merge's slots at the price
/// of a barrier.
SmallVector<Buffer, 1> GPUDevice::takeSlots(ValueRange state, int64_t slots) {
  auto types = llvm::to_vector_of<Type>(state.getTypes());
  int64_t bytes = 0;
  for (Value buffer : op.getWorkgroupAttributions())
    bytes += cast<MemRefType>(buffer.getType()).getNumElements() *
             getByteWidth(getElementTypeOrSelf(buffer));
  if (bytes > target.workgroupBytes / 4)
    for (const Slots &used : usedSlots)
      if (used.types == types && used.count >= slots) {
        barrier();
        return used.buffers;
      }
  usedSlots.push_back({types, slots, allocateSlots(state, slots)});
  return usedSlots.back().buffers;
}

SmallVector<Value> GPUDevice::loadSlot(ArrayRef<Buffer> buffers,
                                       const IndexExpr &slot) {
  return llvm::map_to_vector(buffers, [&](const Buffer &buffer) {
    return buffer.load(emitter, buffer.getRowOffsets(slot), Mask());
  });
}

/// Merges along `digit` through workgroup memory, given that the threads along
/// the `merged` digits agree. Those along `sharers` split the reading.
void GPUDevice::mergeWarps(SmallVector<Value> &state, ArrayRef<Digit> merged,
                           Digit digit, Digit sharers, Merge merge) {
  int64_t groups = getBlockSize() / digit.size / countThreads(merged);
  SmallVector<Buffer, 1> buffers = takeSlots(state, groups * digit.size);

  SmallVector<Digit> all(merged);
  all.push_back(digit);
  IndexExpr group = dropDigits(all);
  IndexExpr slot = getDigit(getThreadInBlock(), digit) * groups + group;
  createIfThen(builder, emitAreZero(merged), [&] {
    for (auto [buffer, value] : llvm::zip(buffers, state))
      buffer.store(emitter, buffer.getRowOffsets(slot), Mask(), value);
  });
  barrier();

  sharers.size = std::gcd(sharers.size, digit.size);
  IndexExpr first = getDigit(getThreadInBlock(), sharers) * groups + group;
  state = loadSlot(buffers, first);
  for (int64_t next = sharers.size; next < digit.size; next += sharers.size)
    state = merge(state, loadSlot(buffers, first + next * groups));
  mergeByShuffles(state, sharers, merge);
}

/// Merges along the `ranks` digits of the cluster. Each block writes its state
/// into the memory of all its peers, so none has to outlive another's reads.
void GPUDevice::mergeBlocks(SmallVector<Value> &state, ArrayRef<Digit> merged,
                            ArrayRef<Digit> ranks, bool repeats, Merge merge) {
  IndexExpr rank = threadIndex[kClusterDim], member;
  SmallVector<IndexExpr> peers{rank};
  for (Digit digit : ranks) {
    IndexExpr own = getDigit(rank, digit);
    member = member * digit.size + own;
    for (const IndexExpr &peer : std::exchange(peers, {}))
      for (int64_t other : llvm::seq(digit.size))
        peers.push_back(peer + (other - own) * digit.stride);
  }

  Type i32 = builder.getI32Type();
  SmallVector<Value> words;
  for (Value value : state)
    mapWords(value, [&](Value word) {
      words.push_back(builder.createOrFold<arith::BitcastOp>(i32, word));
      return word;
    });
  // Fewer, longer messages are far quicker.
  size_t message = std::min(llvm::bit_ceil(words.size()), Mailbox::kMaxWords);
  words.resize(llvm::alignTo(words.size(), message), Value(words.back()));
  int64_t members = countThreads(ranks);
  int64_t groups = getBlockSize() / countThreads(merged);
  Buffer slots =
      allocate(Scope::Workgroup, {members * groups, std::ssize(words)}, i32);
  IndexExpr group = dropDigits(merged);

  mailbox->open();
  createIfThen(builder, emitAreZero(merged), [&] {
    LaneIndices offsets = slots.getRowOffsets(member * groups + group);
    for (const IndexExpr &peer : peers)
      for (size_t first = 0; first < words.size(); first += message)
        mailbox->send(ArrayRef(words).slice(first, message), slots.memref,
                      offsets[first], peer);
  });
  mailbox->receive(members * groups * std::ssize(words));
  auto getState = [&](int64_t sender) {
    Value row = loadSlot(slots, group + sender * groups).front();
    int64_t next = 0;
    return llvm::map_to_vector(state, [&](Value own) {
      return mapWords(own, [&](Value word) {
        return builder.createOrFold<arith::BitcastOp>(
            word.getType(), extractLane(builder, row, next++));
      });
    });
  };
  SmallVector<Value> total = getState(0);
  for (int64_t sender : llvm::seq<int64_t>(1, members))
    total = merge(total, getState(sender));
  state = total;
  mailbox->close(repeats);
}

SmallVector<Value> GPUDevice::mergeThreads(ValueRange values,
                                           ArrayRef<ThreadDigit> digits,
                                           bool repeats, Merge merge) {
  SmallVector<Digit> inBlock, shuffled, remaining, ranks;
  for (ThreadDigit digit : digits) {
    if (digit.size == 1)
      continue;
    if (digit.dim == kClusterDim) {
      ranks.push_back({digit.stride, digit.size});
      continue;
    }
    int64_t stride = digit.stride;
    for (unsigned dim : llvm::seq(digit.dim))
      stride *= threads[dim];
    inBlock.push_back({stride, digit.size});
    // Shuffles flip bits of the index, so they take the low bits of a digit.
    int64_t inWarp = 1;
    if (target.hasShuffles && llvm::isPowerOf2_64(stride) &&
        stride < target.subgroupSize)
      inWarp = std::gcd(digit.size, target.subgroupSize / stride);
    if (inWarp > 1)
      shuffled.push_back({stride, inWarp});
    if (digit.size > inWarp)
      remaining.push_back({stride * inWarp, digit.size / inWarp});
  }

  SmallVector<Value> state = values;
  for (Digit digit : shuffled)
    mergeByShuffles(state, digit, merge);
  if (repeats && !remaining.empty())
    barrier();
  // Each thread reads all that it merges, so a long digit goes in rounds.
  constexpr int64_t kMaxReads = 16;
  Digit sharers = shuffled.empty() ? Digit{1, 1} : shuffled.back();
  SmallVector<Digit> merged = shuffled;
  for (Digit rest : remaining)
    while (rest.size > 1) {
      int64_t size = rest.size;
      for (int64_t part = 2; size > kMaxReads * sharers.size && part < size;)
        if (size % part == 0)
          size /= part;
        else
          ++part;
      mergeWarps(state, merged, {rest.stride, size}, sharers, merge);
      merged.push_back({rest.stride, size});
      rest = {rest.stride * size, rest.size / size};
    }
  if (!ranks.empty())
    mergeBlocks(state, inBlock, ranks, repeats, merge);
  return state;
}

//===----------------------------------------------------------------------===//
// The last block
//===----------------------------------------------------------------------===//

/// Increments a counter, which wraps after `last`, and returns its old value.
/// It both releases and acquires.
Value GPUDevice::countBlock(Value counters, const IndexExpr &group,
                            Value last) {
  // This takes one fence fewer. LLVM would drop the ordering of `uinc_wrap`.
  if (target.isCUDA())
    return emitPTX(
        builder, "atom.acq_rel.gpu.global.inc.u32 $0, [$1], $2;",
        {getPointer(counters, group,
                    static_cast<unsigned>(NVVM::NVVMMemorySpace::Global)),
         last},
        last.getType());
  Value index = emitter.emit(group);
  auto update = [&](arith::AtomicRMWKind kind, int64_t operand) -> Value {
    return memref::AtomicRMWOp::create(
        builder, kind, emitter.emit(operand, last.getType()), counters, index);
  };
  LLVM::FenceOp::create(builder, LLVM::AtomicOrdering::acq_rel, "device");
  Value earlier = update(arith::AtomicRMWKind::addi, 1);
  createIfThen(
      builder,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, earlier, last),
      [&] { update(arith::AtomicRMWKind::andi, 0); });
  LLVM::FenceOp::create(builder, LLVM::AtomicOrdering::acq_rel, "device");
  return earlier;
}

Value GPUDevice::finishBlock(Value counters, const IndexExpr &group,
                             const IndexExpr &blocks) {
  Type i32 = builder.getI32Type();
  Value ticket = allocate(Scope::Workgroup, {}, i32).memref;
  Value zero = emitter.emit(0), last = emitter.emit(blocks - 1, i32);
  barrier();
  createIfThen(builder, emitAreZero({{1, getBlockSize()}}), [&] {
    // Through the barriers, this orders all of the block's accesses.
    memref::StoreOp::create(builder, countBlock(counters, group, last), ticket,
                            zero);
  });
  barrier();
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                               memref::LoadOp::create(builder, ticket, zero),
                               last);
}

std::unique_ptr<Device> sched::createGPUDevice(IndexEmitter &emitter,
                                               const Target &target) {
  return std::make_unique<GPUDevice>(emitter, target);
}
