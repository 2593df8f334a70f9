//===- Transfers.cpp - DMA between global memory and a tile ---------------===//

#include "../Lanes.h"
#include "TileSpace.h"

#include "Transforms/Accesses.h"

using namespace mlir;
using namespace mlir::sched;

namespace {
/// One box of elements on its way to or from a tile.
class Transfer {
public:
  Transfer(TileSpace &space, const Buffer &buffer, Value tensor,
           const Linear &at, const void *site);

  /// Narrows the box to where `conditions` hold. Fails if that is no box.
  LogicalResult clip(ArrayRef<IndexExpr> conditions);
  /// Whether one NDDMA transfer can fill all that is clipped with `padding`.
  bool canPad(Value padding) const;
  /// Whether it can at least skip what is clipped.
  bool canSkip() const;
  void emitLoad(Value padding);
  /// Fails if the layout does not allow a store.
  LogicalResult emitStore();

private:
  /// The positions from `begin` to `end` of a dimension.
  struct Range {
    IndexExpr begin, end;
    int64_t mostBefore = 0, mostAfter = 0;
  };
  using Emit = function_ref<void(Value local, const IndexExpr &offset)>;

  bool canShift(size_t dim) const;
  void applyClip(bool pads);
  void spill(size_t kept, const IndexExpr &global, const IndexExpr &local,
             size_t next, Emit emit);
  void emitRows(bool isStore);
  void emitND(Value padding);

  TileDevice &device;
  IndexEmitter &emitter;
  IndexAlgebra &algebra;
  ImplicitLocOpBuilder &builder;
  TileSpace &space;
  const Buffer &buffer;
  Value tensor;
  const void *site;
  int64_t bytes;

  IndexExpr globalOffset, localOffset;
  SmallVector<TransferDim<IndexExpr>, 8> dims;
  SmallVector<Range, 0> ranges;
  Mask isNotEmpty;
};
} // namespace

Transfer::Transfer(TileSpace &space, const Buffer &buffer, Value tensor,
                   const Linear &at, const void *site)
    : device(space.device), emitter(device.getEmitter()),
      algebra(emitter.getAlgebra()), builder(emitter.getBuilder()),
      space(space), buffer(buffer), tensor(tensor), site(site),
      bytes(getByteWidth(buffer.elementType)), globalOffset(at.base) {
  for (auto [index, dim] : llvm::enumerate(space.dims)) {
    dims.push_back({dim.size, at.steps[index], space.layout.strides[index],
                    dim.bound, index < space.layout.firstPacked});
    ranges.push_back({0, dim.size});
  }
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

LogicalResult Transfer::clip(ArrayRef<IndexExpr> conditions) {
  auto isMoving = [](const IndexExpr &step) { return step != 0; };
  for (const IndexExpr &condition : conditions) {
    std::optional<Linear> linear = space.getLinear(condition);
    if (!linear || llvm::count_if(linear->steps, isMoving) > 1)
      return failure();
    const IndexExpr *moving = llvm::find_if(linear->steps, isMoving);
    if (moving == linear->steps.end()) {
      isNotEmpty.requireNonNegative(linear->base, algebra);
      continue;
    }
    std::optional<int64_t> step = moving->asConstant();
    if (!step)
      return failure();
    Range &range = ranges[moving - linear->steps.begin()];
    int64_t bound = dims[moving - linear->steps.begin()].bound;
    auto widen = [&](int64_t &most, const IndexExpr &clipped) {
      most = std::clamp(algebra.getRange(clipped).max, most, bound - 1);
    };
    if (*step > 0) {
      IndexExpr begin = algebra.ceilDiv(linear->base * -1, *step);
      widen(range.mostBefore, begin);
      range.begin = algebra.max(range.begin, begin);
    } else {
      IndexExpr end = algebra.floorDiv(linear->base, -*step) + 1;
      widen(range.mostAfter, IndexExpr(bound) - end);
      range.end = algebra.min(range.end, end);
    }
    isNotEmpty.requireNonNegative(range.end - range.begin - 1, algebra);
  }
  return success();
}

bool Transfer::canPad(Value padding) const {
  if (bytes == 8 && !matchPattern(device.getBits(padding), m_Zero()))
    return false;
  return llvm::all_of(llvm::enumerate(ranges), [&](auto entry) {
    int64_t most = std::max(entry.value().mostBefore, entry.value().mostAfter);
    bool isSpilled = ranges.size() - entry.index() > nddma::kMaxNDRank;
    return most <= (isSpilled ? 0 : nddma::kMaxNDPadding);
  });
}

/// Whether the start of the transfer can move by whole blocks along `dim`.
bool Transfer::canShift(size_t dim) const {
  return dims[dim].startsBlock || space.layout.firstPacked + 1 == dims.size();
}

bool Transfer::canSkip() const {
  return llvm::all_of(llvm::enumerate(ranges), [&](auto entry) {
    return canShift(entry.index()) ||
           entry.value().mostBefore <= nddma::kMaxNDPadding;
  });
}

void Transfer::applyClip(bool pads) {
  for (auto [index, dim, range] : llvm::enumerate(dims, ranges)) {
    if (range.mostBefore == 0 && range.mostAfter == 0)
      continue;
    IndexExpr begin = device.narrow(range.begin, {0, range.mostBefore});
    globalOffset += begin * dim.globalStride;
    dim.before = begin;
    if (pads) {
      dim.after = device.narrow(dim.size - range.end, {0, range.mostAfter});
    } else if (canShift(index)) {
      int64_t block = dim.startsBlock ? 1 : nddma::kBlockBytes / bytes;
      IndexExpr shift = algebra.floorDiv(begin, block) * block;
      localOffset += shift * dim.localStride;
      dim.before = device.narrow(begin - shift, {0, block - 1});
    }
    dim.size = device.narrow(range.end - range.begin, {1, dim.bound});
  }
}

//===----------------------------------------------------------------------===//
// Descriptors
//===----------------------------------------------------------------------===//

/// Makes loops of the dimensions from `next` on, but for the last `kept`.
void Transfer::spill(size_t kept, const IndexExpr &global,
                     const IndexExpr &local, size_t next, Emit emit) {
  if (dims.size() - next > kept)
    return device.emitLoop(dims[next].size, [&](const IndexExpr &position) {
      spill(kept, global + position * dims[next].globalStride,
            local + position * dims[next].localStride, next + 1, emit);
    });
  Value view = tensor;
  if (local != 0)
    view = nddma::ViewOp::create(
        builder, tensor.getType(), tensor,
        device.emitBounded(local, {0, space.layout.capacity - 1}));
  emit(view, global);
}

void Transfer::emitRows(bool isStore) {
  // A copy of too many rows is a loop over parts of them.
  size_t kept = std::min<size_t>(dims.size(), 2 + nddma::kMaxCopyLoops);
  TransferDim<IndexExpr> row = dims.back(), rows = dims.end()[-2];
  int64_t part = rows.bound > nddma::kMaxRows ? kRowsPerCopy : rows.bound;
  IndexExpr length = row.size * bytes;
  Interval inBuffer{0, space.layout.capacity * bytes};

  auto emitCopy = [&](Value local, const IndexExpr &offset,
                      const IndexExpr &count) {
    Type type = nddma::GlobalType::get(nddma::getElementType(local));
    Value global = nddma::GlobalOp::create(builder, type, buffer.memref);
    IndexExpr blocks = algebra.ceilDiv(length, nddma::kBlockBytes);
    if (rows.startsBlock && rows.size != 1)
      blocks = algebra.floorDiv(rows.localStride * bytes, nddma::kBlockBytes) -
               blocks;
    else
      blocks = 0;
    Value localGap =
        device.emitBounded(blocks, {0, inBuffer.max / nddma::kBlockBytes});
    Value globalGap = emitter.emit(rows.globalStride * bytes - length);

    SmallVector<Value> counts, pitches;
    for (size_t level = 0; kept > 2 && level < nddma::kMaxCopyLoops; ++level) {
      TransferDim<IndexExpr> loop{1, 0, 0, 1, true};
      if (level + 2 < kept)
        loop = dims[dims.size() - 3 - level];
      counts.push_back(device.emitBounded(loop.size, {1, loop.bound}));
      pitches.push_back(emitter.emit(loop.globalStride * bytes));
      pitches.insert(pitches.end() - isStore,
                     device.emitBounded(loop.localStride * bytes, inBuffer));
    }
    llvm::append_range(counts, pitches);

    auto mode = rows.startsBlock ? nddma::Mode::Normal : nddma::Mode::Compact;
    Value start = emitter.emit(offset);
    Value height = device.emitBounded(count, {1, part});
    Value width = device.emitBounded(length, {bytes, row.bound * bytes});
    Operation *copy =
        isStore
            ? nddma::StoreOp::create(builder, mode, local, global, start,
                                     height, width, localGap, globalGap, counts)
                  .getOperation()
            : nddma::LoadOp::create(builder, mode, global, start, local, height,
                                    width, globalGap, localGap, counts,
                                    /*pad=*/ValueRange(),
                                    /*value=*/nullptr);
    device.setSite(copy, site);
  };
  IndexExpr parts = part < rows.bound ? algebra.ceilDiv(rows.size, part) : 1;
  device.emitLoop(parts, [&](const IndexExpr &index) {
    IndexExpr first = index * part;
    spill(kept, globalOffset + first * rows.globalStride,
          localOffset + first * rows.localStride, 0,
          [&](Value local, const IndexExpr &offset) {
            emitCopy(local, offset,
                     parts == 1 ? rows.size
                                : algebra.min(rows.size - first, part));
          });
  });
}

void Transfer::emitND(Value padding) {
  size_t kept = std::min<size_t>(dims.size(), nddma::kMaxNDRank);
  if (!llvm::all_of(ArrayRef(dims).drop_back(kept), [](const auto &dim) {
        return dim.startsBlock && !dim.isPadded();
      }))
    return device.refuse("a DMA transfer cannot fill more than 5 packed loops "
                         "unless they are contiguous; pack fewer");
  ArrayRef inner = ArrayRef(dims).take_back(kept);
  bool isPadded = llvm::any_of(inner, [](auto &dim) { return dim.isPadded(); });
  Value value = isPadded && padding ? padding : nullptr;
  if (value && !value.getType().isF32()) {
    value = device.getBits(value);
    tensor = space.unit.reinterpret(tensor, value.getType());
  }

  spill(kept, globalOffset, localOffset, 0, [&](Value local, auto &offset) {
    SmallVector<Value> sizes, from, to, before, after;
    for (const TransferDim<IndexExpr> &dim : llvm::reverse(inner)) {
      sizes.push_back(device.emitBounded(dim.size, {1, dim.bound}));
      from.push_back(emitter.emit(dim.globalStride));
      to.push_back(
          device.emitBounded(dim.localStride, {1, space.layout.capacity}));
      if (!isPadded)
        continue;
      before.push_back(device.emitBounded(dim.before));
      after.push_back(device.emitBounded(dim.after));
    }
    Type type = nddma::GlobalType::get(nddma::getElementType(local));
    Value global = nddma::GlobalOp::create(builder, type, buffer.memref);
    device.setSite(nddma::LoadNDOp::create(builder, global,
                                           emitter.emit(offset), local, sizes,
                                           from, to, before, after, value),
                   site);
  });
}

void Transfer::emitLoad(Value padding) {
  Value whole = tensor;
  auto emitBox = [&] {
    applyClip(static_cast<bool>(padding));
    mergeTransferDims(dims);
    if (arrangeAsRows(dims, /*isStore=*/false))
      emitRows(/*isStore=*/false);
    else
      emitND(padding);
  };
  Value hasElements = isNotEmpty.emitAll(emitter);
  if (!padding)
    return createIfThen(builder, hasElements, emitBox);
  createIfThen(builder, hasElements, emitBox,
               [&] { space.unit.fill(whole, padding); });
}

LogicalResult Transfer::emitStore() {
  mergeTransferDims(dims);
  if (!arrangeAsRows(dims, /*isStore=*/true))
    return failure();
  tensor = space.unit.copy(tensor);
  emitRows(/*isStore=*/true);
  return success();
}

Value TileSpace::load(const Buffer &buffer, const Linear &at,
                      ArrayRef<IndexExpr> conditions, Value padding,
                      const void *read) {
  Value tensor = unit.allocate(getHeldType(buffer.elementType));
  Transfer transfer(*this, buffer, tensor, at, read);
  if (!at.ascends(algebra) || failed(transfer.clip(conditions)) ||
      !(padding ? transfer.canPad(padding) : transfer.canSkip()))
    return nullptr;
  transfer.emitLoad(padding);
  return tensor;
}

void TileSpace::store(Value tensor, const Buffer &buffer,
                      const IndexExpr &offset, const void *result) {
  std::optional<Linear> at = getLinear(offset);
  if (!at)
    return device.refuse("a DMA transfer cannot store this tile, because a "
                         "tile loop fuses axes that are not contiguous");
  if (succeeded(Transfer(*this, buffer, tensor, *at, result).emitStore()))
    return;
  // Rows that start blocks can go anywhere.
  TileSpace rows = rearranged(dims, 1);
  rows.store(rows.take(unit.spread(tensor), *this), buffer, offset, result);
}
