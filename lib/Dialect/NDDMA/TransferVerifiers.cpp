//===- TransferVerifiers.cpp - The rules of DataCopyPad and NDDMA ---------===//

#include "Checker.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::nddma;

// The widths of the descriptors' fields.
constexpr int64_t kMaxGlobalField = (int64_t{1} << 40) - 1;
constexpr int64_t kMaxCopyField = (int64_t{1} << 21) - 1;
constexpr int64_t kMaxNDField = (int64_t{1} << 20) - 1;
constexpr int64_t kMaxGapBlocks = UINT16_MAX;

static void checkPaddingValue(Checker &check, Value value) {
  check.require(!value || !value.getType().isInteger(64) ||
                    matchPattern(value, m_Zero()),
                "can pad 64-bit elements only with 0");
}

//===----------------------------------------------------------------------===//
// DataCopyPad
//===----------------------------------------------------------------------===//

static int64_t toWholeBlocks(int64_t bytes) {
  return llvm::divideCeilSigned(bytes, kBlockBytes) * kBlockBytes;
}

namespace {
/// The operands of a copy of rows, whichever way it goes.
struct RowCopy {
  bool isStore;
  Value local, localGap, globalGap;
  ValueRange pad = {};
};

/// One level of repetition of what a copy writes.
struct Repeat {
  Bounds count, pitch;
};
} // namespace

/// Whether runs of `bytes` are sure to overlap. They may interleave, so each is
/// listed, unless there are more than a unified buffer could tell apart.
static bool mustOverlap(int64_t bytes, ArrayRef<Repeat> repeats) {
  SmallVector<int64_t> starts = {0};
  for (auto [count, pitch] : repeats) {
    int64_t runs = std::ssize(starts);
    if (count.least == 0)
      return false;
    if (!pitch.isConstant())
      continue;
    int64_t listed = std::min(count.least, kUnifiedBufferBytes / runs);
    for (int64_t run = 0; run < (listed - 1) * runs; ++run)
      starts.push_back(starts[run] + pitch.least);
  }
  llvm::sort(starts);
  return llvm::adjacent_find(starts, [&](int64_t first, int64_t second) {
           return second - first < bytes;
         }) != starts.end();
}

template <typename CopyOp>
static void checkRows(Checker &check, CopyOp op, const RowCopy &copy) {
  ValueRange loop = op.getLoop();
  check.require(loop.empty() || loop.size() == 3 * kMaxCopyLoops,
                "'loop' takes two counts and four pitches");
  check.require(copy.pad.empty() || copy.pad.size() == 2,
                "'pad' takes the elements before a row and those after");
  if (failed(check.getResult()))
    return;

  int64_t element = getElementBytes(copy.local);
  bool isCompact = op.getMode() == Mode::Compact;
  Place local = copy.isStore
                    ? check.place(copy.local, "the source", Access::Store)
                    : check.place(copy.local, "the target", Access::Load);
  Bounds rows = check.number(op.getRows(), "the number of rows", {0, kMaxRows});
  Bounds bytes = check.number(op.getBytes(), "the length of a row",
                              {0, kMaxCopyField, element});
  Bounds gap = check.number(copy.localGap, "the gap in the unified buffer",
                            {0, kMaxGapBlocks});
  Bounds globalGap =
      check.anyNumber(copy.globalGap, "the gap in global memory",
                      {copy.isStore ? 0 : -bytes.most, kMaxGlobalField});
  int64_t padding = 0;
  for (Bounds side :
       check.numbers(copy.pad, "the padding", {0, kBlockBytes / element}))
    padding += side.least * element;
  check.require(!isCompact || (gap.most == 0 && copy.pad.empty()),
                "in 'compact' mode, the device ignores 'pad' and a gap in the "
                "unified buffer");

  SmallVector<Repeat> inBuffer, inGlobal;
  for (size_t level = 0; !loop.empty() && level < kMaxCopyLoops; ++level) {
    Bounds count =
        check.number(loop[level], "a loop's count", {1, kMaxCopyField});
    ValueRange pitches = loop.slice(kMaxCopyLoops + 2 * level, 2);
    inBuffer.push_back(
        {count, check.number(pitches[!copy.isStore],
                             "a loop's pitch in the unified buffer",
                             {0, kMaxCopyField, kBlockBytes})});
    inGlobal.push_back(
        {count, check.anyNumber(pitches[copy.isStore],
                                "a loop's pitch in global memory",
                                {0, kMaxGlobalField})});
  }

  auto getPitch = [&](int64_t length) {
    return isCompact
               ? length
               : toWholeBlocks(length + padding) + gap.least * kBlockBytes;
  };
  SmallVector<Bounds> sizes = {rows, bytes};
  for (const Repeat &repeat : inBuffer)
    sizes.push_back(repeat.count);
  check.requireRoom(
      local, getPeak(sizes, [&](ArrayRef<int64_t> point) {
        int64_t height = point[0], length = point[1];
        int64_t end = (height - 1) * getPitch(length) + length + padding;
        for (auto [count, repeat] : llvm::zip(point.drop_front(2), inBuffer))
          end += (count - 1) * repeat.pitch.least;
        return height == 0 || length == 0 ? 0 : end;
      }));

  if (loop.empty() || bytes.least == 0)
    return;
  SmallVector<Repeat> written = copy.isStore ? inGlobal : inBuffer;
  int64_t pitch =
      copy.isStore ? bytes.least + globalGap.least : getPitch(bytes.least);
  bool isFixed =
      bytes.isConstant() && (copy.isStore ? globalGap : gap).isConstant();
  written.push_back({rows, {pitch, isFixed ? pitch : INT64_MAX}});
  check.require(!mustOverlap(bytes.least + padding, written),
                "the iterations of 'loop' overlap in the target");
}

LogicalResult LoadOp::verify() {
  Checker check(*this);
  checkRows(check, *this,
            {false, getTarget(), getTargetGap(), getSourceGap(), getPad()});
  checkPaddingValue(check, getValue());
  return check.getResult();
}

LogicalResult StoreOp::verify() {
  Checker check(*this);
  checkRows(check, *this, {true, getSource(), getSourceGap(), getTargetGap()});
  return check.getResult();
}

//===----------------------------------------------------------------------===//
// NDDMA
//===----------------------------------------------------------------------===//

/// In ascending order, each stride must clear all that the earlier ones span.
static void checkNoInterleaving(Checker &check, ArrayRef<Bounds> sizes,
                                ArrayRef<Bounds> strides) {
  SmallVector<std::pair<int64_t, int64_t>> dims;
  for (auto [size, stride] : llvm::zip_equal(sizes, strides))
    if (size.least > 1 && stride.isConstant())
      dims.emplace_back(stride.least, size.least);
  llvm::sort(dims);
  int64_t span = 1;
  for (auto [stride, size] : dims) {
    check.require(stride >= span, "a stride of " + Twine(stride) +
                                      " in the target is inside " + "the " +
                                      Twine(span) +
                                      " elements that smaller ones span");
    span += (size - 1) * stride;
  }
}

LogicalResult LoadNDOp::verify() {
  Checker check(*this);
  size_t rank = getSizes().size();
  check.requireWithin({int64_t(rank), int64_t(rank)}, "the rank",
                      {1, kMaxNDRank});
  check.require(getSourceStrides().size() == rank &&
                    getTargetStrides().size() == rank &&
                    getAfter().size() == getBefore().size() &&
                    (getBefore().empty() || getBefore().size() == rank),
                "each list must have a number for each dimension");
  if (failed(check.getResult()))
    return failure();

  // A 64-bit element moves as two of 32 bits, which doubles the strides.
  int64_t element = getElementBytes(getTarget()), parts = element == 8 ? 2 : 1;
  Place target = check.place(getTarget(), "the target", Access::Load);
  SmallVector<Bounds> sizes =
      check.numbers(getSizes(), "a size", {1, kMaxNDField});
  auto from = llvm::map_to_vector(getSourceStrides(), [&](Value stride) {
    return check.anyNumber(stride, "a stride in global memory",
                           {0, kMaxGlobalField / parts});
  });
  SmallVector<Bounds> to =
      check.numbers(getTargetStrides(), "a stride in the unified buffer",
                    {0, kMaxNDField / parts});
  check.require(getPeakSpan(sizes, from) <= (kMaxGlobalField + 1) / element,
                "spans more than 2^40 bytes of global memory");

  for (ValueRange side : {getBefore(), getAfter()}) {
    auto padding = check.numbers(side, "the padding", {0, kMaxNDPadding});
    for (auto [size, more] : llvm::zip(sizes, padding))
      size = {size.least + more.least, size.most + more.least};
  }
  checkPaddingValue(check, getValue());
  check.requireRoom(target, getPeakSpan(sizes, to) * element);
  checkNoInterleaving(check, sizes, to);
  return check.getResult();
}
