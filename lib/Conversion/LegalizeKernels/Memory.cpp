//===- Memory.cpp - Accesses through typed views --------------------------===//

#include "Memory.h"

#include "Conversion/Kernels.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::sched;

static constexpr int64_t kWordBytes = 4;

static bool isPrivate(Value buffer) {
  return buffer.getDefiningOp<memref::AllocaOp>() != nullptr;
}

static bool isGlobal(Value buffer) {
  return !isPrivate(buffer) &&
         !cast<MemRefType>(buffer.getType()).getMemorySpace();
}

/// An `index` is kept as an i64.
static Type getLaneType(Value buffer) {
  Type type = getElementTypeOrSelf(buffer);
  return type.isIndex() ? IntegerType::get(type.getContext(), 64) : type;
}

static Type getWordType(Value view) {
  return getElementTypeOrSelf(
      cast<MemRefType>(view.getType()).getElementType());
}

Memory::Memory(gpu::GPUFuncOp kernel, const Target &target,
               ImplicitLocOpBuilder &b, Packer &packer)
    : kernel(kernel), target(target), b(b), packer(packer) {
  kernel.walk([&](Operation *op) {
    bool isStore = !isa<memref::LoadOp, vector::LoadOp>(op);
    TypeSwitch<Operation *>(op)
        .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
          plan(access.getBase(), access.getVectorType().getNumElements(),
               access.getAlignment().value_or(1), isStore);
        })
        .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(
            [&](auto access) { plan(access.getMemref(), 1, 1, isStore); })
        .Case([&](vector::MaskedStoreOp access) {
          plan(access.getBase(), 1, 1, isStore);
        });
  });
}

SmallVector<int64_t> Memory::cut(Value buffer, int64_t lanes,
                                 int64_t alignment) const {
  int64_t most = std::max<int64_t>(
      std::min(alignment, target.vectorBytes) / getUnitBytes(buffer), 1);
  SmallVector<int64_t> pieces;
  for (; lanes > 0; lanes -= pieces.back())
    pieces.push_back(llvm::bit_floor<uint64_t>(std::min(most, lanes)));
  return pieces;
}

// Vulkan cannot alias workgroup memory, and a private array stays in registers
// only if it has one type. The narrowest access then sets the unit, but a load
// can take its part of a word.
void Memory::plan(Value buffer, int64_t lanes, int64_t alignment,
                  bool isStore) {
  if (isGlobal(buffer) || (target.isOpenCL() && !isPrivate(buffer)))
    return;
  int64_t element = getUnitBytes(buffer);
  int64_t bytes = cut(buffer, lanes, alignment).back() * element;
  if (!isStore)
    bytes = std::max(bytes, kWordBytes);
  if (isPrivate(buffer))
    bytes = std::min(bytes, std::max(element, kWordBytes));
  int64_t &unit = onlyUnits.try_emplace(buffer, bytes).first->second;
  unit = std::min(unit, bytes);
}

Value Memory::getView(Value buffer, int64_t bytes) {
  bytes = onlyUnits.lookup_or(buffer, bytes);
  if (!target.hasNarrowStorage)
    bytes = std::max(bytes, kWordBytes);
  Value &view = views[{buffer, bytes}];
  if (view)
    return view;

  Type unit = getLaneType(buffer);
  if (unit.getIntOrFloatBitWidth() < 32 || isWideInteger(unit, target))
    unit = b.getIntegerType(8 * std::min(bytes, kWordBytes));
  if (int64_t words = 8 * bytes / unit.getIntOrFloatBitWidth(); words > 1)
    unit = VectorType::get(words, unit);
  auto type = cast<MemRefType>(buffer.getType());
  int64_t size = ShapedType::kDynamic;
  if (!isGlobal(buffer))
    size = std::max<int64_t>(
        llvm::divideCeilSigned(type.getNumElements() * getUnitBytes(buffer),
                               bytes),
        1);
  type = MemRefType::get(size, unit, AffineMap(), type.getMemorySpace());

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&kernel.front());
  if (isPrivate(buffer))
    return view = memref::AllocaOp::create(b, type);
  return view =
             UnrealizedConversionCastOp::create(b, type, buffer).getResult(0);
}

Value Memory::toIndex(Value view, Expr position) {
  if (target.isVulkan() || !isGlobal(view))
    position = position.cast<arith::TruncIOp>(b.getI32Type());
  return arith::IndexCastOp::create(b, b.getIndexType(), position);
}

/// Returns `index / factor` if every term has that factor.
static std::optional<Expr> cancelFactor(Expr index, int64_t factor) {
  ImplicitLocOpBuilder &b = index.getBuilder();
  if (APInt constant; matchPattern(Value(index), m_ConstantInt(&constant))) {
    if (constant.srem(factor) != 0)
      return std::nullopt;
    return Expr(b, arith::ConstantIntOp::create(b, index.getType(),
                                                constant.sdiv(factor)));
  }
  Operation *op = Value(index).getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::MulIOp>(op))
    return std::nullopt;
  Expr lhs(b, op->getOperand(0)), rhs(b, op->getOperand(1));
  std::optional<Expr> right = cancelFactor(rhs, factor);
  if (right && isa<arith::MulIOp>(op))
    return lhs * *right;
  std::optional<Expr> left = cancelFactor(lhs, factor);
  if (left && isa<arith::MulIOp>(op))
    return *left * rhs;
  if (left && right)
    return *left + *right;
  return std::nullopt;
}

/// Divides a multiple of `factor`, a power of two. An added constant stays
/// outside, where it folds into the address.
static Expr divideExactly(Expr index, int64_t factor) {
  if (factor == 1)
    return index;
  if (std::optional<Expr> quotient = cancelFactor(index, factor))
    return *quotient;
  ImplicitLocOpBuilder &b = index.getBuilder();
  if (auto sum = Value(index).getDefiningOp<arith::AddIOp>())
    if (std::optional<Expr> last = cancelFactor({b, sum.getRhs()}, factor))
      return divideExactly({b, sum.getLhs()}, factor) + *last;
  // An i32 sum may wrap on its way, so it is divided whole or term by term.
  if (auto extend = Value(index).getDefiningOp<arith::ExtSIOp>()) {
    Expr narrow(b, extend.getIn());
    return cancelFactor(narrow, factor)
        .value_or(narrow >> llvm::Log2_64(factor))
        .cast<arith::ExtSIOp>(index.getType());
  }
  return index >> llvm::Log2_64(factor);
}

/// The unit of `view` in which a piece of `bytes` bytes starts.
static Expr findUnit(Value buffer, Value view, Expr index, int64_t bytes) {
  int64_t element = getUnitBytes(buffer), unit = getUnitBytes(view);
  if (int64_t units = element / unit; units > 1)
    return index * units;
  return bytes < unit ? index >> llvm::Log2_64(unit / element)
                      : divideExactly(index, unit / element);
}

/// The bit of its word at which an element starts.
static Expr findShift(Value buffer, Value view, Expr index) {
  int64_t element = getUnitBytes(buffer);
  int64_t lastPlace = getUnitBytes(view) / element - 1;
  return (index.cast<arith::TruncIOp>(getWordType(view)) & lastPlace) *
         (8 * element);
}

Parts Memory::loadPiece(Value buffer, Expr index, int64_t lanes) {
  int64_t bytes = lanes * getUnitBytes(buffer);
  Value view = getView(buffer, bytes);
  int64_t unitBytes = getUnitBytes(view);
  Expr first = findUnit(buffer, view, index, bytes);
  Parts words;
  for (int64_t next : llvm::seq(llvm::divideCeilSigned(bytes, unitBytes))) {
    Value unit = memref::LoadOp::create(b, view, toIndex(view, first + next));
    if (auto vector = dyn_cast<VectorType>(unit.getType()))
      for (int64_t word : llvm::seq(vector.getNumElements()))
        words.push_back(vector::ExtractOp::create(b, unit, word));
    else
      words.push_back(unit);
  }
  if (bytes < unitBytes)
    words = {expand::shiftRightUnsigned(Expr(b, words.front()),
                                        findShift(buffer, view, index))
                 .cast<arith::TruncIOp>(b.getIntegerType(8 * bytes))};
  return packer.regroup(words, getLaneType(buffer));
}

/// Other threads may be writing the rest of the word.
void Memory::storeInWord(Value view, Expr position, Expr shift, Expr bits) {
  Value index = toIndex(view, position);
  auto place = [&](Expr x) {
    return x.cast<arith::ExtUIOp>(b.getI32Type()) << shift;
  };
  Expr others = place(bits.constant(-1)) ^ -1;
  if (isPrivate(view)) {
    Expr word(b, memref::LoadOp::create(b, view, index));
    memref::StoreOp::create(b, (word & others) | place(bits), view, index);
    return;
  }
  memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::andi, others, view,
                              index);
  memref::AtomicRMWOp::create(b, arith::AtomicRMWKind::ori, place(bits), view,
                              index);
}

void Memory::storePiece(Value buffer, Expr index, ValueRange lanes) {
  int64_t bytes = std::ssize(lanes) * getUnitBytes(buffer);
  Value view = getView(buffer, bytes);
  Expr first = findUnit(buffer, view, index, bytes);
  if (bytes < getUnitBytes(view))
    return storeInWord(
        view, first, findShift(buffer, view, index),
        {b, packer.regroup(lanes, b.getIntegerType(8 * bytes)).front()});

  Parts words = packer.regroup(lanes, getWordType(view));
  auto vector = dyn_cast<VectorType>(getElementTypeOrSelf(view));
  int64_t count = vector ? vector.getNumElements() : 1;
  for (int64_t next : llvm::seq(std::ssize(words) / count)) {
    Value unit = words[next];
    if (vector)
      unit = b.createOrFold<vector::FromElementsOp>(
          vector, ArrayRef(words).slice(next * count, count));
    memref::StoreOp::create(b, unit, view, toIndex(view, first + next));
  }
}

Parts Memory::load(Value buffer, Expr index, int64_t lanes, int64_t alignment) {
  Parts loaded;
  for (int64_t piece : cut(buffer, lanes, alignment))
    loaded.append(loadPiece(buffer, index + loaded.size(), piece));
  return loaded;
}

void Memory::store(Value buffer, Expr index, ValueRange lanes,
                   int64_t alignment) {
  int64_t done = 0;
  for (int64_t piece : cut(buffer, std::ssize(lanes), alignment)) {
    storePiece(buffer, index + done, lanes.slice(done, piece));
    done += piece;
  }
}

Value Memory::update(arith::AtomicRMWKind kind, Value buffer, Expr index,
                     Value operand) {
  Value view = getView(buffer, kWordBytes);
  return memref::AtomicRMWOp::create(b, kind, operand, view,
                                     toIndex(view, index));
}
