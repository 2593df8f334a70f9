//===- Shuffles.cpp - Rearranging lanes across registers ------------------===//

#include "Lanes.h"

#include "Transforms/Accesses.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::sched;

static constexpr int64_t kAnyLane = vector::ShuffleOp::kPoisonIndex;

/// The picks from `sources` by a chain of blends. The back end does well with
/// it as long as each register of the result draws on few sources.
static Value blendLanes(ImplicitLocOpBuilder &builder, ArrayRef<Value> sources,
                        ArrayRef<LanePick> picks) {
  auto count = static_cast<int64_t>(picks.size());
  Value result;
  for (auto [index, source] : llvm::enumerate(sources)) {
    SmallVector<int64_t> spread(count, kAnyLane);
    SmallVector<int64_t> blend = llvm::to_vector(llvm::seq(count));
    for (auto [lane, pick] : llvm::enumerate(picks))
      if (pick.source == static_cast<int64_t>(index)) {
        spread[lane] = pick.lane;
        blend[lane] += count;
      }
    if (llvm::count(spread, kAnyLane) == count)
      continue;
    // Free lanes copy a real one: poison there could reach a branch.
    if (!result) {
      int64_t real = *llvm::max_element(spread);
      for (auto [lane, pick] : llvm::enumerate(picks))
        if (pick.source < 0)
          spread[lane] = real;
    }
    Value placed =
        broadcast(builder, selectLanes(builder, source, spread), count);
    result = result ? vector::ShuffleOp::create(builder, result, placed, blend)
                    : placed;
  }
  return result ? result
                : createZeros(builder,
                              getLaneType(getElementTypeOrSelf(sources.front()),
                                          count));
}

/// Joins vectors end to end.
static Value concatenate(ImplicitLocOpBuilder &builder, ArrayRef<Value> parts) {
  if (parts.size() == 1)
    return parts.front();
  size_t half = llvm::PowerOf2Ceil(parts.size()) / 2;
  Value low = concatenate(builder, parts.take_front(half));
  Value high = concatenate(builder, parts.drop_front(half));
  int64_t lowCount = getLaneCount(low), highCount = getLaneCount(high);
  auto widened = llvm::to_vector(llvm::seq(highCount));
  widened.resize(lowCount, kAnyLane);
  high = broadcast(builder, selectLanes(builder, high, widened), lowCount);
  return vector::ShuffleOp::create(
      builder, low, high, llvm::to_vector(llvm::seq(lowCount + highCount)));
}

namespace {
/// Registers whose elements are named by the bits of their index in the result:
/// each bit of a lane's number, and of a register's, stands for one of those.
/// A transpose only permutes the bits, and one shuffle a register can exchange
/// a register bit for a lane bit, so n registers take n log n shuffles.
class BitPermutation {
public:
  /// Fails unless `picks` permute the bits of whole, equal `sources`.
  static std::optional<BitPermutation> match(ArrayRef<Value> sources,
                                             ArrayRef<LanePick> picks);
  /// Returns the result's registers, in order.
  SmallVector<Value> apply(ImplicitLocOpBuilder &builder);

private:
  /// Shuffles each pair of registers that differ in bit `registerBit`, so that
  /// the lanes have `newLaneBits` and the register takes the bit left over.
  void exchange(ImplicitLocOpBuilder &builder, size_t registerBit,
                ArrayRef<unsigned> newLaneBits);
  SmallVector<int64_t> getMask(ArrayRef<unsigned> newLaneBits,
                               ArrayRef<unsigned> oldBits,
                               int64_t fixedBits) const;

  SmallVector<Value> registers;
  SmallVector<unsigned> laneBits, registerBits;
};
} // namespace

std::optional<BitPermutation> BitPermutation::match(ArrayRef<Value> sources,
                                                    ArrayRef<LanePick> picks) {
  int64_t width = getLaneCount(sources.front());
  if (width < 2 || !llvm::isPowerOf2_64(picks.size()) ||
      width * sources.size() != picks.size() ||
      !llvm::all_equal(ValueRange(sources).getTypes()))
    return std::nullopt;
  auto getOrigin = [&](size_t lane) {
    return picks[lane].source * width + picks[lane].lane;
  };
  SmallVector<unsigned> bits(llvm::Log2_64(picks.size()));
  int64_t used = 0;
  for (unsigned bit : llvm::seq<unsigned>(bits.size())) {
    int64_t origin = getOrigin(size_t{1} << bit);
    if (origin <= 0 || !llvm::isPowerOf2_64(origin) || (used & origin))
      return std::nullopt;
    used |= origin;
    bits[llvm::Log2_64(origin)] = bit;
  }
  for (size_t lane : llvm::seq(picks.size()))
    if (getOrigin(lane) !=
        (lane ? getOrigin(lane & (lane - 1)) + getOrigin(lane & -lane) : 0))
      return std::nullopt;

  BitPermutation permutation;
  permutation.registers.assign(sources);
  auto *split = bits.begin() + llvm::Log2_64(width);
  permutation.laneBits.assign(bits.begin(), split);
  permutation.registerBits.assign(split, bits.end());
  return permutation;
}

SmallVector<int64_t> BitPermutation::getMask(ArrayRef<unsigned> newLaneBits,
                                             ArrayRef<unsigned> oldBits,
                                             int64_t fixedBits) const {
  SmallVector<int64_t> mask;
  for (int64_t lane : llvm::seq(int64_t{1} << newLaneBits.size())) {
    int64_t element = fixedBits, source = 0;
    for (auto [position, bit] : llvm::enumerate(newLaneBits))
      element |= (lane >> position & 1) << bit;
    for (auto [position, bit] : llvm::enumerate(oldBits))
      source |= (element >> bit & 1) << position;
    mask.push_back(source);
  }
  return mask;
}

void BitPermutation::exchange(ImplicitLocOpBuilder &builder, size_t registerBit,
                              ArrayRef<unsigned> newLaneBits) {
  SmallVector<unsigned> pairBits = laneBits;
  pairBits.push_back(registerBits[registerBit]);
  unsigned leaving = *llvm::find_if(pairBits, [&](unsigned bit) {
    return !llvm::is_contained(newLaneBits, bit);
  });
  size_t distance = size_t{1} << registerBit;
  for (size_t low : llvm::seq(registers.size())) {
    if (low & distance)
      continue;
    Value lhs = registers[low], rhs = registers[low + distance];
    for (int64_t side : {0, 1})
      registers[low + side * distance] = vector::ShuffleOp::create(
          builder, lhs, rhs, getMask(newLaneBits, pairBits, side << leaving));
  }
  laneBits.assign(newLaneBits);
  registerBits[registerBit] = leaving;
}

SmallVector<Value> BitPermutation::apply(ImplicitLocOpBuilder &builder) {
  // x86 and NEON interleave two registers in one instruction within each 16
  // bytes, and x86 exchanges such blocks in another.
  auto width = static_cast<unsigned>(laneBits.size());
  int64_t bytes = getByteWidth(getElementTypeOrSelf(registers.front()));
  unsigned inBlock = std::min<unsigned>(llvm::Log2_64(16 / bytes), width);
  auto findRegisterBit = [&](unsigned bit) {
    return static_cast<size_t>(llvm::find(registerBits, bit) -
                               registerBits.begin());
  };
  auto makeRoom = [&](unsigned bit, auto first, auto last) {
    SmallVector<unsigned> next = laneBits;
    auto candidates = llvm::reverse(
        llvm::make_range(next.begin() + first, next.begin() + last));
    auto leaving =
        llvm::find_if(candidates, [&](unsigned b) { return b >= width; });
    if (leaving == candidates.end())
      *llvm::find_if(next, [&](unsigned b) { return b >= width; }) = bit;
    else {
      next.erase(std::next(leaving).base());
      next.insert(next.begin() + first, bit);
    }
    return next;
  };
  for (unsigned bit : llvm::reverse(llvm::seq(width))) {
    size_t registerBit = findRegisterBit(bit);
    if (registerBit == registerBits.size())
      continue;
    exchange(builder, registerBit,
             bit < inBlock ? makeRoom(bit, 0U, inBlock)
                           : makeRoom(bit, inBlock, width));
  }

  SmallVector<Value> result(registers.size());
  SmallVector<int64_t> order =
      getMask(llvm::to_vector(llvm::seq(width)), laneBits, 0);
  for (auto [index, value] : llvm::enumerate(registers)) {
    size_t place = 0;
    for (auto [position, bit] : llvm::enumerate(registerBits))
      place |= (index >> position & 1) << (bit - width);
    result[place] = selectLanes(builder, value, order);
  }
  return result;
}

Value sched::gatherLanes(ImplicitLocOpBuilder &builder, ArrayRef<Value> sources,
                         ArrayRef<LanePick> picks, int64_t registerLanes) {
  if (llvm::all_of(sources, [](Value v) { return getLaneCount(v) == 1; })) {
    if (sources.size() == 1)
      return sources.front();
    return createVector(builder, llvm::map_to_vector(picks, [&](LanePick pick) {
                          return sources[std::max<int64_t>(pick.source, 0)];
                        }));
  }
  if (auto permutation = BitPermutation::match(sources, picks))
    return concatenate(builder, permutation->apply(builder));
  if (registerLanes == 1 || sources.size() == 1)
    return blendLanes(builder, sources, picks);

  SmallVector<Value> registers;
  for (; !picks.empty();
       picks = picks.drop_front(getLaneCount(registers.back()))) {
    ArrayRef<LanePick> next = picks.take_front(registerLanes);
    registers.push_back(
        next.size() > 1
            ? blendLanes(builder, sources, next)
            : extractLane(builder,
                          sources[std::max<int64_t>(next[0].source, 0)],
                          next[0].lane));
  }
  return concatenate(builder, registers);
}
