//===- CPUTransposes.cpp - Default schedules for transposes on a CPU ------===//

#include "CPU.h"

using namespace mlir;
using namespace mlir::sched;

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
      : planner(planner), phase(phase), root(phase.getRoot()) {}

  void schedule();

private:
  /// Returns the loops over the tiles of `axis` and over their lanes.
  SmallVector<Value> tile(StageOp stage, Value axis, int64_t lanes) {
    return planner.tile(
        stage, axis, lanes,
        getSpatialTail(Size::of(planner.getAlgebra(), axis), lanes));
  }
  void turnInPlace();
  void turnThroughBuffer();

  Planner &planner;
  const Phase &phase;
  StageOp root;
  Side read, written;
  SmallVector<Value> outer;
};
} // namespace

/// Tiles go straight from the input to the result, in blocks that use up the
/// cache lines that they touch on both sides.
void CPUTranspose::turnInPlace() {
  SmallVector<Value> a = tile(root, read.axis, read.lanes);
  SmallVector<Value> b = tile(root, written.axis, written.lanes);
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
  SmallVector<Value> aBlocks = block("read-block", a[0], read.lanes, 128);
  SmallVector<Value> bBlocks = block("write-block", b[0], written.lanes, 512);
  outer.append({aBlocks[0], bBlocks[0], aBlocks[1], bBlocks[1]});
  arrangeAsTasks(planner, phase, outer,
                 {{a[1], Mapping::Vector}, {b[1], Mapping::Vector}},
                 read.lanes * written.lanes);
}

/// A block is turned into a buffer along the input's rows, and then leaves it
/// along the result's, so both are long runs.
void CPUTranspose::turnThroughBuffer() {
  auto block = [&](StringRef name, const Side &side, int64_t bytes,
                   int64_t unit) {
    int64_t units = bytes / phase.widestBytes / unit;
    if (side.size.isStatic())
      units = balanceTile(ceilDiv(side.size.typical, unit), units);
    int64_t count = planner.chooseScale(name, units, units * 2) * unit;
    if (side.size.isAtMost(count))
      return SmallVector<Value>{nullptr, side.axis};
    return planner.tile(root, side.axis, count,
                        side.size.isStatic() ? Tail::Shift : Tail::Guard);
  };
  int64_t lanes = written.lanes * 2;
  SmallVector<Value> a = block("read-block", read, 1024, read.lanes);
  SmallVector<Value> b =
      block("write-block", written, 128 * phase.widestBytes, lanes);
  if (failed(planner.getStatus()))
    return;
  outer.append({b[0], a[0]});
  SmallVector<Loop> loops = makeTasks(
      planner, root, outer,
      Size::of(planner.getAlgebra(), {a[1], b[1]}).typical * phase.widestBytes);
  Value at = loops.empty() ? Value() : loops.back().axis;
  loops.append({{a[1]}, {b[1]}});
  planner.arrange(root, loops);

  StageOp copy = planner.cacheRead(phase.mainInput, root);
  if (failed(planner.getStatus()))
    return;
  if (planner.chooseFlag("prefetch", false))
    planner.prefetch(copy, phase.outputRuns.back().axes.back(), written.lanes);
  planner.follow(copy, root);
  planner.computeAt(copy, root, at);
  SmallVector<Value> x = tile(copy, a[1], read.lanes);
  SmallVector<Value> y = tile(copy, b[1], written.lanes);
  planner.arrange(
      copy, {{y[0]}, {x[0]}, {x[1], Mapping::Vector}, {y[1], Mapping::Vector}});
  planner.vectorize(root, tile(root, b[1], lanes)[1]);
}

void CPUTranspose::schedule() {
  IndexAlgebra &algebra = planner.getAlgebra();
  int64_t registerLanes = getRegisterLanes(phase, planner.target);
  // A tile should fit in the registers.
  int64_t width = std::min<int64_t>(registerLanes, 16);
  // A load or store of a whole cache line that is not aligned takes two.
  if (width * phase.widestBytes == 64 &&
      !(phase.runs.back().size.isMultipleOf(width) &&
        phase.outputRuns.back().size.isMultipleOf(width)))
    width /= 2;
  width = planner.chooseScale("tile", width, registerLanes);
  TransposeSides sides = findTransposeSides(
      phase, algebra, planner.chooseScale("side", width * 2, 256));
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

  if (phase.stages.size() == 1 &&
      llvm::is_contained(phase.streams, phase.mainInput) &&
      read.lanes == width && written.lanes == width &&
      planner.chooseFlag("buffer", false))
    return turnThroughBuffer();
  turnInPlace();
}

void sched::scheduleCPUTranspose(Planner &planner, const Phase &phase) {
  CPUTranspose(planner, phase).schedule();
}
