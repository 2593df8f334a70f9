//===- CPUTransposes.cpp - Default schedules for transposes on a CPU ------===//

#include "CPU.h"

using namespace mlir;
using namespace mlir::sched;

/// A tile has many rows, so each fetches only two cache lines ahead.
static constexpr int64_t kTileAheadBytes = 2 * kCacheLineBytes;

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
  void turnInBlocks();

  Planner &planner;
  const Phase &phase;
  StageOp root;
  bool isUncached;
  Side read, written;
  SmallVector<Value> outer;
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
  outer.append({aBlocks[0], bBlocks[0], aBlocks[1], bBlocks[1]});
  arrangeAsTasks(planner, phase, outer,
                 {{a[1], Mapping::Vector}, {b[1], Mapping::Vector}},
                 read.lanes * written.lanes);
}

void CPUTranspose::schedule() {
  IndexAlgebra &algebra = planner.getAlgebra();
  int64_t registerLanes = getRegisterLanes(phase, planner.target);
  // A tile should fit in the registers.
  int64_t width = std::min<int64_t>(registerLanes, 16);
  // A load or store of a whole cache line that is not aligned takes two.
  if (width * phase.widestBytes == kCacheLineBytes &&
      !(phase.runs.back().size.isMultipleOf(width) &&
        phase.outputRuns.back().size.isMultipleOf(width)))
    width /= 2;
  width = planner.chooseScale("tile", width, registerLanes);
  TransposeSides sides = findTransposeSides(
      phase, algebra,
      planner.chooseScale("side", isUncached ? 256 : width * 2, 256));
  outer = sides.others;
  for (auto [side, axes] :
       {std::pair(&read, sides.read), std::pair(&written, sides.written)}) {
    Size size = Size::of(algebra, axes);
    int64_t lanes = width;
    if (size.isStatic() && size.typical < width)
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
