//===- CPUTransposes.cpp - Default schedules for transposes on a CPU ------===//

#include "CPU.h"

using namespace mlir;
using namespace mlir::sched;

/// A tile has many rows, so each fetches only two cache lines ahead.
static constexpr int64_t kTileAheadBytes = 2 * kCacheLineBytes;

/// The first cache keeps about this many lines that are this many bytes apart.
static constexpr int64_t kCacheWays = 8, kCacheWayBytes = 4096;

namespace {
/// The innermost axes of the input or of the result, fused.
struct Side {
  Value axis;
  Size size;
  /// Along this side of a tile that is turned in registers.
  int64_t lanes;
};

class CPUTranspose {
public:
  CPUTranspose(Planner &planner, const Phase &phase)
      : planner(planner), phase(phase), root(phase.getRoot()),
        isUncached(isBeyondCache(planner, phase)) {}

  void schedule();

private:
  /// Returns the loops over the tiles of `side` and over their lanes.
  SmallVector<Value> tile(const Side &side) {
    return planner.tile(root, side.axis, side.lanes,
                        getSpatialTail(side.size, side.lanes));
  }
  bool aliases(ArrayRef<Run> runs, Value axis) const;
  void turnInBlocks();

  Planner &planner;
  const Phase &phase;
  StageOp root;
  bool isUncached;
  Side read, written;
  SmallVector<Value> outer;
  /// The result's axis just outside the written side, if any.
  Value beforeWritten;
};
} // namespace

/// Tiles go straight from the input to the result, in blocks that use up the
/// cache lines that they touch on both sides.
void CPUTranspose::turnInBlocks() {
  SmallVector<Value> a = tile(read);
  SmallVector<Value> b = tile(written);
  if (failed(planner.getStatus()))
    return;
  auto block = [&](StringRef name, Value tiles, int64_t lanes, int64_t bytes) {
    int64_t count = tiles ? Size::of(planner.getAlgebra(), tiles).typical : 1;
    return planner.tile(
        root, tiles,
        planner.chooseScale(
            name, balanceTile(count, bytes / (lanes * phase.widestBytes)),
            256));
  };
  // Memory wants longer runs than a cache does. Streamed lines may come in any
  // order, so then it is only the input's runs that need to be long.
  int64_t readBytes = 128, writtenBytes = 512;
  if (isUncached) {
    prefetchInput(planner, phase, root, kTileAheadBytes);
    bool streams = prepareResult(planner, phase, written.size, written.lanes,
                                 kTileAheadBytes);
    readBytes = streams ? 16384 : 1024;
    writtenBytes = streams ? 512 : 1024;
  }
  SmallVector<Value> aBlocks = block("read-block", a[0], read.lanes, readBytes);
  SmallVector<Value> bBlocks =
      block("write-block", b[0], written.lanes, writtenBytes);
  // Short rows of the result share cache lines with the next ones, which are
  // best written soon and by the same core.
  Value next;
  if (written.size.isAtMost(writtenBytes / phase.widestBytes) &&
      !outer.empty() && outer.back() == beforeWritten)
    next = outer.pop_back_val();
  outer.append({aBlocks[0], next, bBlocks[0], aBlocks[1], bBlocks[1]});
  arrangeAsTasks(planner, phase, outer,
                 {{a[1], Mapping::Vector}, {b[1], Mapping::Vector}},
                 read.lanes * written.lanes);
}

/// Whether neighbours along `axis`, in memory that is laid out as `runs`, fall
/// into one set of the first cache.
bool CPUTranspose::aliases(ArrayRef<Run> runs, Value axis) const {
  SmallVector<Value> inside;
  for (const Run &run : llvm::reverse(runs)) {
    if (llvm::is_contained(run.axes, axis))
      break;
    llvm::append_range(inside, run.axes);
  }
  return Size::of(planner.getAlgebra(), inside)
      .isMultipleOf(kCacheWayBytes / phase.widestBytes);
}

void CPUTranspose::schedule() {
  IndexAlgebra &algebra = planner.getAlgebra();
  int64_t registerLanes = getRegisterLanes(phase, planner.target);
  // A tile should fit in the registers.
  int64_t width = std::min<int64_t>(registerLanes, 16);
  // A load or store of a whole cache line that is not aligned takes two.
  const Size &input = phase.runs.back().size,
             &result = phase.outputRuns.back().size;
  if (width * phase.widestBytes == kCacheLineBytes && !input.isAtMost(4) &&
      !result.isAtMost(4) &&
      !(input.isMultipleOf(width) && result.isMultipleOf(width)))
    width /= 2;
  width = planner.chooseScale("tile", width, registerLanes);
  TransposeSides sides = findTransposeSides(
      phase, algebra,
      planner.chooseScale("side", isUncached ? 256 : width * 2, 256));
  outer = sides.others;
  for (Value axis : root.getSpatial()) {
    if (llvm::is_contained(sides.written, axis))
      break;
    beforeWritten = axis;
  }
  // A tile has a row of the result for each lane of its read side, and the
  // other way round. If both alias, neither side gains from fewer rows.
  bool resultAliases = aliases(phase.outputRuns, sides.read.back());
  bool inputAliases = aliases(phase.runs, sides.written.back());
  for (const auto &[side, axes] :
       {std::pair(&read, sides.read), std::pair(&written, sides.written)}) {
    Size size = Size::of(algebra, axes);
    int64_t lanes = width;
    // A row of bytes would use so little of a cache line that it is evicted.
    if (side == &read && registerLanes >= 4 * width && size.least >= 2 * width)
      lanes *= 2;
    if (resultAliases != inputAliases && resultAliases == (side == &read) &&
        width * phase.widestBytes < kCacheLineBytes)
      lanes = std::min(lanes, kCacheWays);
    if (size.isStatic() && size.typical < lanes)
      lanes = size.typical <= 4 ? size.typical : floorPowerOf2(size.typical);
    *side = {planner.fuse(root, axes), size, lanes};
  }
  if (failed(planner.getStatus()))
    return;
  planner.explain(
      llvm::formatv("the input is transposed, so tiles of {0} by {1} "
                    "are turned in registers",
                    written.lanes, read.lanes));

  turnInBlocks();
}

void sched::scheduleCPUTranspose(Planner &planner, const Phase &phase) {
  CPUTranspose(planner, phase).schedule();
}
