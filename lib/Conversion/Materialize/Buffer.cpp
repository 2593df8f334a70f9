//===- Buffer.cpp - Loads and stores of lanes at any offsets --------------===//

#include "Buffer.h"

#include "Lanes.h"
#include "Transforms/Accesses.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

#include <numeric>
#include <set>

using namespace mlir;
using namespace mlir::sched;

static constexpr int64_t kLineBytes = 64;

Type sched::getMemoryType(Type element) {
  return element.isInteger(1) ? IntegerType::get(element.getContext(), 8)
                              : element;
}

SmallVector<IndexExpr> sched::getDenseStrides(ArrayRef<IndexExpr> shape) {
  SmallVector<IndexExpr> strides(shape.size(), 1);
  for (size_t dim = shape.size(); dim > 1; --dim)
    strides[dim - 2] = strides[dim - 1] * shape[dim - 1];
  return strides;
}

Buffer Buffer::dense(Value memref, Type elementType, ArrayRef<IndexExpr> shape,
                     int64_t alignmentBytes, const Target &target) {
  SmallVector<IndexExpr> strides = getDenseStrides(shape);
  bool isAVX512 = target.hasMaskRegisters();
  // AVX can mask only words, and its masked stores are slow.
  bool isAVX = target.kind == Target::Kind::CPU && target.vectorBytes == 32;
  return {.memref = memref,
          .elementType = elementType,
          .strides = strides,
          .size = shape.empty() ? 1 : shape.front() * strides.front(),
          .alignmentBytes = std::max(alignmentBytes, getByteWidth(elementType)),
          .accessBytes = target.vectorBytes,
          .needsAlignment = target.isGPU(),
          .hasMaskedLoads =
              isAVX512 || (isAVX && getByteWidth(elementType) >= 4),
          .hasMaskedStores = isAVX512};
}

LaneIndices Buffer::getOffsets(ArrayRef<LaneIndices> indices) const {
  size_t lanes = 1;
  for (const LaneIndices &index : indices)
    lanes = std::max(lanes, index.size());
  LaneIndices offsets(lanes);
  for (auto [lane, offset] : llvm::enumerate(offsets))
    for (auto [index, stride] : llvm::zip_equal(indices, strides))
      offset += getLane(index, lane) * stride;
  return offsets;
}

LaneIndices Buffer::getRowOffsets(const IndexExpr &row) const {
  auto lanes = llvm::seq(strides.front().getConstantTerm());
  return getOffsets({{row}, LaneIndices(lanes.begin(), lanes.end())});
}

/// `value` as lanes of `element`, which has the same width.
static Value reinterpret(ImplicitLocOpBuilder &builder, Value value,
                         Type element) {
  if (getElementTypeOrSelf(value) == element)
    return value;
  return arith::BitcastOp::create(
      builder, getLaneType(element, getLaneCount(value)), value);
}

/// The type in which lanes are shuffled. LLVM shuffles half floats one by one.
static Type getShuffleType(const Buffer &buffer) {
  Type type = getMemoryType(buffer.elementType);
  return !buffer.needsAlignment && (type.isF16() || type.isBF16())
             ? IntegerType::get(type.getContext(), 16)
             : type;
}

namespace {
/// One load or store of neighbouring elements.
struct Piece {
  IndexExpr start;
  int64_t length;
  int64_t alignmentBytes;
  /// The lanes that it serves, and the place of each in it.
  SmallVector<int64_t> lanes, places;
  /// Lanes that enclose it: if they are all in bounds, so is the piece.
  SmallVector<int64_t> witnesses;
};

/// Cuts an access into pieces and emits them.
class AccessEmitter {
public:
  AccessEmitter(const Buffer &buffer, IndexEmitter &emitter)
      : buffer(buffer), emitter(emitter), builder(emitter.getBuilder()),
        algebra(emitter.getAlgebra()),
        memoryType(getMemoryType(buffer.elementType)),
        shuffleType(getShuffleType(buffer)), bytes(getByteWidth(memoryType)),
        maxLength(std::max<int64_t>(
            (buffer.streamedAddress ? kLineBytes : buffer.accessBytes) / bytes,
            1)) {}

  /// With `isLoad`, a piece may span elements that no lane wants.
  SmallVector<Piece, 0> cut(ArrayRef<IndexExpr> offsets, const Mask &mask,
                            bool isLoad) const;
  Value load(const Piece &piece, const Mask &mask, bool speculative) const;
  void store(const Piece &piece, const Mask &mask, Value value) const;
  int64_t getRegisterLanes() const { return maxLength; }

private:
  using LanesByOffset = std::map<int64_t, SmallVector<int64_t>>;

  void cutRun(const IndexExpr &base, const LanesByOffset &run,
              SmallVectorImpl<Piece> &pieces) const;
  int64_t getAlignment(const IndexExpr &offset) const {
    return std::gcd(algebra.getDivisor(offset) * bytes, buffer.alignmentBytes);
  }
  Mask getInBounds(const IndexExpr &start, int64_t length) const;
  Value emitOffset(const IndexExpr &offset) const;
  Value loadPlain(const Piece &piece) const;
  Value loadMasked(const Piece &piece, Mask places) const;
  Value loadOverhanging(const Piece &piece) const;
  void storeWhole(const Piece &piece, Value value) const;
  /// Whether one masked access beats the several that its length would take.
  /// Memory at constant offsets is left alone, to become registers.
  bool isRagged(const Piece &piece) const {
    return !llvm::isPowerOf2_64(piece.length) && buffer.hasMaskedStores &&
           !(buffer.isLocal && piece.start.asConstant());
  }
  Value loadIf(Value condition, const Piece &piece) const;

  const Buffer &buffer;
  IndexEmitter &emitter;
  ImplicitLocOpBuilder &builder;
  IndexAlgebra &algebra;
  Type memoryType, shuffleType;
  int64_t bytes;
  int64_t maxLength;
};
} // namespace

/// The constant part of `offset`, or 0 if distances from it could overflow.
static int64_t getPlace(const IndexExpr &offset) {
  int64_t constant = offset.getConstantTerm();
  return llvm::isInt<62>(constant) ? constant : 0;
}

void AccessEmitter::cutRun(const IndexExpr &base, const LanesByOffset &run,
                           SmallVectorImpl<Piece> &pieces) const {
  int64_t first = run.begin()->first, end = run.rbegin()->first + 1;
  for (auto next = run.begin(); next != run.end();) {
    int64_t start = next->first;
    int64_t length = std::min(maxLength, end - start);
    if (buffer.needsAlignment) {
      length = std::min<int64_t>(llvm::bit_floor<uint64_t>(length),
                                 getAlignment(base + start) / bytes);
    } else if (length < maxLength && length > 1 && end - first >= maxLength &&
               static_cast<int64_t>(run.size()) < end - first) {
      // The rest of a strided run is cheapest as a whole, overlapping vector.
      length = maxLength;
      start = end - length;
    }

    Piece piece{base + start, length, getAlignment(base + start), {}, {}, {}};
    for (; next != run.end() && next->first < start + length; ++next)
      for (int64_t lane : next->second) {
        piece.lanes.push_back(lane);
        piece.places.push_back(next->first - start);
      }
    for (auto witness = std::prev(run.upper_bound(start)),
              last = std::next(run.lower_bound(start + length - 1));
         witness != last; ++witness)
      llvm::append_range(piece.witnesses, witness->second);
    pieces.push_back(std::move(piece));
  }
}

SmallVector<Piece, 0> AccessEmitter::cut(ArrayRef<IndexExpr> offsets,
                                         const Mask &mask, bool isLoad) const {
  llvm::MapVector<IndexExpr, LanesByOffset, std::map<IndexExpr, unsigned>,
                  std::vector<std::pair<IndexExpr, LanesByOffset>>>
      byBase;
  for (auto [lane, offset] : llvm::enumerate(offsets)) {
    int64_t constant = getPlace(offset);
    if (!mask.isNever(lane))
      byBase[offset - constant][constant].push_back(static_cast<int64_t>(lane));
  }

  // A vector load pays as long as it brings at least two wanted elements.
  int64_t maxStep = isLoad ? std::max<int64_t>(maxLength / 2, 1) : 1;
  SmallVector<Piece, 0> pieces;
  for (auto &[base, lanes] : byBase) {
    LanesByOffset run;
    for (auto &entry : lanes) {
      // A row that is worth its own load would only be shuffled out again.
      bool isRow = !buffer.needsAlignment && run.size() >= 8 &&
                   run.rbegin()->first - run.begin()->first < std::ssize(run);
      if (!run.empty() &&
          entry.first - run.rbegin()->first > (isRow ? 1 : maxStep)) {
        cutRun(base, run, pieces);
        run.clear();
      }
      run.insert(std::move(entry));
    }
    cutRun(base, run, pieces);
  }
  return pieces;
}

Mask AccessEmitter::getInBounds(const IndexExpr &start, int64_t length) const {
  Mask inBounds;
  inBounds.requireInRange(start, buffer.size - (length - 1), algebra);
  return inBounds;
}

/// An offset that is used is inside the buffer, however loose its own range is.
Value AccessEmitter::emitOffset(const IndexExpr &offset) const {
  return emitter.emitWithin(offset, {0, algebra.getRange(buffer.size).max});
}

/// Lengthens `places` to a whole register, by lanes that are off.
static Mask padToRegister(const Mask &places, int64_t length,
                          const IndexAlgebra &algebra) {
  size_t lanes = llvm::PowerOf2Ceil(length);
  auto kept = llvm::to_vector(llvm::seq(length));
  kept.resize(lanes, length - 1);
  LaneIndices isInside(length, 0);
  isInside.resize(lanes, -1);
  Mask padded = places.select(kept);
  padded.requireNonNegative(isInside, algebra);
  return padded;
}

Value AccessEmitter::loadMasked(const Piece &piece, Mask places) const {
  auto lanes = static_cast<int64_t>(llvm::PowerOf2Ceil(piece.length));
  auto type = VectorType::get(lanes, memoryType);
  places = padToRegister(places, piece.length, algebra);
  Value loaded = vector::MaskedLoadOp::create(
      builder, type, buffer.memref, emitter.emit(piece.start),
      broadcast(builder, places.emitLanes(emitter), lanes),
      createZeros(builder, type), llvm::Align(bytes));
  return selectLanes(builder, reinterpret(builder, loaded, shuffleType),
                     llvm::to_vector(llvm::seq(piece.length)));
}

Value AccessEmitter::loadPlain(const Piece &piece) const {
  if (isRagged(piece))
    return loadMasked(piece, Mask());
  Value offset = emitOffset(piece.start);
  Value loaded;
  if (piece.length == 1)
    loaded = memref::LoadOp::create(builder, buffer.memref, offset);
  else
    loaded = vector::LoadOp::create(
        builder, VectorType::get(piece.length, memoryType), buffer.memref,
        offset,
        /*nontemporal=*/false, llvm::Align(piece.alignmentBytes));
  return reinterpret(builder, loaded, shuffleType);
}

/// Zeros of a narrow `type` that LLVM cannot see. Beside a constant, it would
/// widen the loaded lanes in their branch, and so wait for each load in turn.
static Value hideZeros(ImplicitLocOpBuilder &builder, Type type) {
  Value word =
      LLVM::InlineAsmOp::create(
          builder, builder.getI32Type(), ValueRange(), "mov.b32 $0, 0;", "=r",
          /*has_side_effects=*/false, /*is_align_stack=*/false,
          LLVM::TailCallKind::None, LLVM::AsmDialectAttr(), ArrayAttr())
          .getRes();
  auto vector = dyn_cast<VectorType>(type);
  int64_t bits = getElementTypeOrSelf(type).getIntOrFloatBitWidth() *
                 (vector ? vector.getNumElements() : 1);
  if (bits < 32)
    word = arith::TruncIOp::create(builder, builder.getIntegerType(bits), word);
  if (!vector)
    return builder.createOrFold<arith::BitcastOp>(type, word);
  auto words = VectorType::get(llvm::divideCeil(bits, 32), word.getType());
  return vector::BitCastOp::create(
      builder, vector, vector::BroadcastOp::create(builder, words, word));
}

Value AccessEmitter::loadIf(Value condition, const Piece &piece) const {
  // Outside the branch, loads a constant apart share their dynamic offset.
  if (!buffer.size.asConstant())
    emitOffset(piece.start.withoutConstantTerm());
  Type type = getLaneType(shuffleType, piece.length);
  Value zeros = buffer.defersUses && bytes < 4 ? hideZeros(builder, type)
                                               : createZeros(builder, type);
  return createIf(
      builder, condition,
      [&]() -> SmallVector<Value> { return {loadPlain(piece)}; },
      [&]() -> SmallVector<Value> { return {zeros}; })[0];
}

/// For a piece that hangs over an end of the buffer. It runs at most twice a
/// tensor, so without masks it is a loop, to be small.
Value AccessEmitter::loadOverhanging(const Piece &piece) const {
  if (buffer.hasMaskedLoads) {
    LaneIndices offsets;
    for (int64_t place : llvm::seq(piece.length))
      offsets.push_back(piece.start + place);
    Mask inBounds;
    inBounds.requireInRange(offsets, buffer.size, algebra);
    return loadMasked(piece, inBounds);
  }
  Type i32 = builder.getI32Type();
  Value places = arith::ConstantOp::create(
      builder, builder.getI32VectorAttr(llvm::to_vector(
                   llvm::seq(static_cast<int32_t>(piece.length)))));
  Value first = emitter.emit(algebra.max(piece.start, 0));
  Value last =
      emitter.emit(algebra.min(piece.start + piece.length, buffer.size));
  Value start = emitter.emit(piece.start);
  return scf::ForOp::create(
             builder, first, last, emitter.emit(1),
             createZeros(builder, getLaneType(shuffleType, piece.length)),
             [&](OpBuilder &, Location, Value offset, ValueRange loaded) {
               Value place = arith::IndexCastOp::create(
                   builder, i32, arith::SubIOp::create(builder, offset, start));
               Value isHere = arith::CmpIOp::create(
                   builder, arith::CmpIPredicate::eq, places,
                   broadcast(builder, place, piece.length));
               Value element = reinterpret(
                   builder,
                   memref::LoadOp::create(builder, buffer.memref, offset),
                   shuffleType);
               scf::YieldOp::create(
                   builder, createSelect(builder, isHere, element, loaded[0]));
             })
      .getResult(0);
}

Value AccessEmitter::load(const Piece &piece, const Mask &mask,
                          bool speculative) const {
  Mask wanted = mask.select(piece.witnesses);
  if (wanted.isAlways() && !speculative)
    return loadPlain(piece);
  Mask inBounds = getInBounds(piece.start, piece.length);
  if (inBounds.isAlways() && (buffer.isLocal || !wanted.isUniform()))
    return loadPlain(piece);
  if (wanted.isUniform() && !speculative)
    return loadIf(wanted.emitAll(emitter), piece);

  if (buffer.hasMaskedLoads && !speculative && piece.length > 1 &&
      llvm::equal(piece.places, llvm::seq(piece.length)))
    return loadMasked(piece, mask.select(piece.lanes));

  // What lanes that are off would read is harmless while it is in the buffer,
  // and one whole vector is far cheaper than a load for each lane.
  Value any = wanted.emitAny(emitter), fits = inBounds.emitAll(emitter);
  Value whole = loadIf(createAnd(builder, any, fits), piece);
  if (algebra.isMultipleOf(piece.start, piece.length) &&
      algebra.isMultipleOf(buffer.size, piece.length))
    return whole;
  Value overhangs = createAnd(
      builder, any,
      builder.createOrFold<arith::XOrIOp>(fits, createBool(builder, true)));
  return createIf(
      builder, overhangs,
      [&]() -> SmallVector<Value> { return {loadOverhanging(piece)}; },
      [&]() -> SmallVector<Value> { return {whole}; })[0];
}

void AccessEmitter::storeWhole(const Piece &piece, Value value) const {
  Value offset = emitOffset(piece.start);
  if (piece.length == 1) {
    memref::StoreOp::create(builder, value, buffer.memref, offset);
    return;
  }
  auto storeVector = [&](bool isStreamed) {
    vector::StoreOp::create(
        builder, value, buffer.memref, offset, isStreamed,
        llvm::Align(isStreamed ? kLineBytes : piece.alignmentBytes));
  };
  if (!buffer.streamedAddress || piece.length * bytes != kLineBytes)
    return storeVector(false);
  Value address = arith::AddIOp::create(builder, buffer.streamedAddress,
                                        emitter.emit(piece.start * bytes));
  Value isLine = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::eq,
      arith::AndIOp::create(builder, address, emitter.emit(kLineBytes - 1)),
      emitter.emit(0));
  createIfThen(
      builder, isLine, [&] { storeVector(true); }, [&] { storeVector(false); });
}

void AccessEmitter::store(const Piece &piece, const Mask &mask,
                          Value value) const {
  Mask wanted = mask.select(piece.lanes);
  if (isRagged(piece)) {
    auto lanes = llvm::to_vector(llvm::seq(piece.length));
    lanes.resize(llvm::PowerOf2Ceil(piece.length),
                 vector::ShuffleOp::kPoisonIndex);
    value = selectLanes(builder, value, lanes);
    wanted = padToRegister(wanted, piece.length, algebra);
  }
  value = reinterpret(builder, value, memoryType);
  if (wanted.isUniform())
    return createIfThen(builder, wanted.emitAll(emitter),
                        [&] { storeWhole(piece, value); });
  Value offset = emitOffset(piece.start);
  vector::MaskedStoreOp::create(builder, buffer.memref, offset,
                                wanted.emitLanes(emitter), value,
                                llvm::Align(bytes));
}

void Buffer::prefetch(IndexEmitter &emitter,
                      ArrayRef<IndexExpr> offsets) const {
  // Lanes within a line of each other take one fetch.
  int64_t line = kLineBytes / getByteWidth(elementType);
  std::map<IndexExpr, std::set<int64_t>> byBase;
  for (const IndexExpr &offset : offsets)
    byBase[offset - getPlace(offset)].insert(getPlace(offset));
  for (const auto &[base, places] : byBase)
    for (auto next = places.begin(); next != places.end();
         next = places.lower_bound(*next + line))
      memref::PrefetchOp::create(emitter.getBuilder(), memref,
                                 emitter.emit(base + *next), /*isWrite=*/false,
                                 /*localityHint=*/2, /*isDataCache=*/true);
}

Value Buffer::load(IndexEmitter &emitter, ArrayRef<IndexExpr> offsets,
                   const Mask &mask, bool speculative) const {
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  AccessEmitter access(*this, emitter);
  if (llvm::all_equal(offsets))
    offsets = offsets.take_front();
  // One offset for lanes that are not all on is wanted if any of them is.
  bool isShared = offsets.size() == 1 && !mask.isUniform();
  Mask wanted = isShared ? Mask() : mask;

  SmallVector<Value> loaded;
  SmallVector<LanePick> picks(offsets.size());
  for (const Piece &piece : access.cut(offsets, wanted, /*isLoad=*/true)) {
    for (auto [lane, place] : llvm::zip_equal(piece.lanes, piece.places))
      picks[lane] = {static_cast<int64_t>(loaded.size()), place};
    loaded.push_back(access.load(piece, wanted, speculative || isShared));
  }
  if (loaded.empty())
    return createZeros(builder, elementType);
  Value value = gatherLanes(builder, loaded, picks, access.getRegisterLanes());
  if (!elementType.isInteger(1))
    return reinterpret(builder, value, elementType);
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, value,
                               createZeros(builder, value.getType()));
}

void Buffer::store(IndexEmitter &emitter, ArrayRef<IndexExpr> offsets,
                   const Mask &mask, Value value) const {
  ImplicitLocOpBuilder &builder = emitter.getBuilder();
  AccessEmitter access(*this, emitter);
  if (elementType.isInteger(1))
    value = arith::ExtUIOp::create(
        builder, getLaneType(builder.getI8Type(), getLaneCount(value)), value);

  value = reinterpret(builder, value, getShuffleType(*this));

  // Lanes that the loops leave out of bounds may share an offset with real
  // ones, so each lane that does is stored by itself.
  for (Piece &piece : access.cut(offsets, mask, /*isLoad=*/false)) {
    if (static_cast<int64_t>(piece.lanes.size()) == piece.length) {
      access.store(piece, mask,
                   broadcast(builder, selectLanes(builder, value, piece.lanes),
                             piece.length));
      continue;
    }
    for (auto [lane, place] : llvm::zip_equal(piece.lanes, piece.places))
      access.store({piece.start + place, 1, 1, {lane}, {0}, {}}, mask,
                   extractLane(builder, value, lane));
  }
}
