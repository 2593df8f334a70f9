//===- GPUWindowTiles.cpp - Large windows through workgroup memory --------===//
//
// A block takes a tile of the result. It reduces the window along the rows of
// the input that the tile covers, into workgroup memory, and then down the
// columns. In both steps a thread has a piece of a line in its lanes, whose
// windows share their loads and most of their merges.
//
//===----------------------------------------------------------------------===//

#include "GPU.h"

#include "Transforms/Accesses.h"
#include "mlir/IR/TypeUtilities.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// What a block may take, so that several fit a multiprocessor.
static constexpr int64_t kTileBytes = 32 << 10;
/// The elements along one axis that a window may span.
static constexpr int64_t kMaxWindowReach = 33;

namespace {
/// One of the two axes that the window slides along.
struct TileSide {
  Value window;
  WindowSlide slide;
  Size outputs;
  /// A tile has `pieces` pieces of `line` outputs.
  int64_t pieces = 1, line = 1;

  int64_t getTile() const { return pieces * line; }
  /// The positions in the input that `count` windows cover.
  int64_t getReach(int64_t count) const {
    return (count - 1) * slide.stride +
           (getStaticExtent(window) - 1) * slide.dilation + 1;
  }
  bool isWhole() const {
    return outputs.isStatic() && getTile() >= outputs.typical;
  }
  /// Makes equal tiles of at most about `most`, in pieces of about `longest`.
  void divide(int64_t most, int64_t longest) {
    int64_t tile = balanceTile(outputs.typical, most);
    pieces = ceilDiv(tile, longest);
    line = ceilDiv(tile, pieces);
  }
};

class WindowTiling {
public:
  WindowTiling(Planner &planner, const Phase &phase)
      : planner(planner), phase(phase), pool(phase.leader) {}

  bool match();
  bool plan();
  void apply();

private:
  int64_t getBytes(int64_t height, int64_t width) const;
  /// Whether a block's input is whole planes, which lie end to end.
  bool copiesSpan() const {
    return down.isWhole() && across.isWhole() &&
           cast<ShapedType>(phase.mainInput.getType()).hasStaticShape();
  }
  Value walkLines(StageOp stage, ArrayRef<Value> lines, Value along,
                  int64_t line, Value channel);
  void copyInput(StageOp rows, Value block);

  Planner &planner;
  const Phase &phase;
  mutable StageOp pool;
  TileSide down, across;
  /// The spatial axes outside and inside the two.
  SmallVector<Value> planeAxes, channelAxes;
  int64_t planes = 1, channels = 1, lanes = 1, threads = 1;
  int64_t inputBytes = 1, stateBytes = 0;
  /// With few channels, the threads along a row would load far apart.
  bool copiesInput = false;
};
} // namespace

bool WindowTiling::match() {
  SmallVector<Value> spatial = pool.getSpatial();
  if (!phase.isDense || pool.getReduced().size() != 2 ||
      pool.getReads().size() != 1 || pool.getReads().front().getProducer())
    return false;
  for (auto [side, window] :
       llvm::zip(std::array{&down, &across}, pool.getReduced())) {
    std::optional<WindowSlide> slide = planner.findWindowSlide(pool, window);
    if (!slide)
      return false;
    *side = {window, *slide, Size::of(planner.getAlgebra(), slide->output)};
    if (side->getReach(1) > kMaxWindowReach)
      return false;
  }
  Value *height = llvm::find(spatial, down.slide.output);
  if (height + 1 != llvm::find(spatial, across.slide.output))
    return false;
  planeAxes.assign(spatial.begin(), height);
  channelAxes.assign(height + 2, spatial.end());

  // The input is laid out as the result is.
  ReadOp read = pool.getReads().front();
  IndexAlgebra &algebra = planner.getAlgebra();
  return read.getIndices().size() == spatial.size() &&
         llvm::all_of(
             llvm::enumerate(read.getIndices(), spatial), [&](auto entry) {
               auto [dim, index, axis] = entry;
               for (const TileSide *side : {&down, &across})
                 if (axis == side->slide.output)
                   return (algebra.get(index) -
                           algebra.get(axis) * side->slide.stride -
                           algebra.get(side->window) * side->slide.dilation)
                       .asConstant()
                       .has_value();
               return index == axis &&
                      algebra.getExtent(axis) ==
                          algebra.getDim(read.getSource(), dim);
             });
}

/// The workgroup memory for a tile of one plane.
int64_t WindowTiling::getBytes(int64_t height, int64_t width) const {
  return down.getReach(height) * channels *
         (width * stateBytes +
          (copiesInput ? across.getReach(width) * inputBytes : 0));
}

bool WindowTiling::plan() {
  const Target &target = planner.target;
  IndexAlgebra &algebra = planner.getAlgebra();
  inputBytes = getByteWidth(getElementTypeOrSelf(phase.mainInput));
  for (Type type : pool.getResultTypes())
    stateBytes += getByteWidth(getElementTypeOrSelf(type));
  Size depth = Size::of(algebra, channelAxes);
  constexpr int64_t kLaneBytes = 8;
  copiesInput = depth.isStatic() && depth.typical * inputBytes < kSectorBytes;
  // A copy takes few channels one by one, where a strip keeps pairs packed.
  if (copiesInput && stateBytes < 4 && depth.isMultipleOf(2))
    return false;
  channels = depth.typical;
  if (!copiesInput) {
    lanes = std::gcd(
        planner.chooseScale("lanes", floorPowerOf2(kLaneBytes / stateBytes), 8),
        depth.divisor);
    int64_t most = planner.chooseScale(
        "channels", std::clamp<int64_t>(4 * kSectorBytes / stateBytes, 16, 32),
        128);
    // A few more than that are better left whole.
    if (!depth.isStatic() || channels >= most * 3 / 2)
      channels = llvm::alignTo(most, lanes);
  }

  // Rows of the tile should be long in memory, and its margins small.
  int64_t budget = std::min(
      planner.chooseScale("tile-bytes", kTileBytes, target.workgroupBytes),
      target.workgroupBytes * 2 / 3);
  // Little data makes small tiles, to give each multiprocessor a few.
  int64_t mostOutputs = std::max<int64_t>(
      phase.outputs.most.value_or(INT32_MAX) / (target.cores * 2),
      kBlockThreads * 2);
  int64_t height = std::min<int64_t>(down.outputs.typical, 1024);
  int64_t width = std::min<int64_t>(across.outputs.typical, 1024);
  while (getBytes(height, width) > budget ||
         height * width * channels > mostOutputs) {
    bool isWide =
        width * (copiesInput ? channels : 4) > height * (copiesInput ? 3 : 4);
    int64_t &side = (isWide && width > 1) || height == 1 ? width : height;
    if (side == 1)
      return false;
    side = side * 7 / 8;
  }
  int64_t longest = planner.chooseScale("line", lanes > 1 ? 32 : 24, 64);
  down.divide(height, std::max<int64_t>(longest / down.slide.stride, 4));
  across.divide(width, std::max<int64_t>(longest / across.slide.stride, 4));
  // Threads that are an odd number of elements apart use different banks.
  if (copiesInput && !across.isWhole())
    across.line |= 1;
  int64_t bytes = getBytes(down.getTile(), across.getTile());
  if (bytes > target.workgroupBytes)
    return false;
  // A guard on the planes would keep the loads of a box from overlapping.
  if (!copiesInput || copiesSpan())
    planes = planner.chooseScale(
        "planes",
        floorPowerOf2(std::min(
            {budget / bytes, Size::of(algebra, planeAxes).typical,
             mostOutputs / (down.getTile() * across.getTile() * channels)})),
        256);
  int64_t lines = planes * channels / lanes *
                  std::max(down.getReach(down.getTile()) * across.pieces,
                           down.pieces * across.getTile());
  threads = planner.chooseThreads(
      "block",
      std::clamp(ceilPowerOf2(lines), kBlockThreads / 2, kBlockThreads));
  return true;
}

/// Gives each thread `line` outputs along `along`, and returns the loop over
/// the threads.
Value WindowTiling::walkLines(StageOp stage, ArrayRef<Value> lines, Value along,
                              int64_t line, Value channel) {
  SmallVector<Value> piece = planner.tile(stage, along, line);
  SmallVector<Value> vectors = planner.tile(stage, channel, lanes);
  SmallVector<Value> items(lines);
  *llvm::find(items, along) = piece[0];
  items.push_back(vectors[0]);
  llvm::erase(items, Value());
  SmallVector<Value> loops =
      planner.tile(stage, planner.fuse(stage, items), threads);
  planner.arrange(stage, {{loops[0]},
                          {loops[1], Mapping::ThreadX},
                          {piece[1], Mapping::Vector},
                          {stage.getReduced().front(), Mapping::Vector},
                          {vectors[1], Mapping::Vector}});
  return getInnermost(loops);
}

void WindowTiling::copyInput(StageOp rows, Value block) {
  if (copiesSpan()) {
    planner.cacheSpan(phase.mainInput, rows, block,
                      getWidestLanes(phase, planner.target));
    return;
  }
  StageOp copy = planner.cacheRead(phase.mainInput, rows);
  planner.computeAt(copy, rows, block);
  if (failed(planner.getStatus()))
    return;
  if (planner.canFoldPadding(copy))
    planner.foldPadding(copy);
  // Threads that cover whole rows of the box stay in their columns.
  SmallVector<Value> own = copy.getLeaves().drop_front(*copy.getSharedLoops());
  int64_t row = Size::of(planner.getAlgebra(),
                         ArrayRef(own).take_back(channelAxes.size() + 1))
                    .typical;
  SmallVector<Value> loops =
      planner.tile(copy, planner.fuse(copy, own),
                   row <= threads ? threads / row * row : threads);
  planner.arrange(copy,
                  {{loops[0], Mapping::Unroll}, {loops[1], Mapping::ThreadX}});
  planner.setScope(copy, Scope::Workgroup);
}

void WindowTiling::apply() {
  planner.explain(llvm::formatv(
      "the window is large, so a block reduces {0} tiles of {1} by {2} by {3} "
      "along their rows and then their columns",
      planes, down.getTile(), across.getTile(), channels));
  StageOp rows = planner.separateWindow(pool, down.window);
  if (failed(planner.getStatus()))
    return;

  // Each is a loop over blocks and one inside the tile, and either may be null.
  auto cut = [&](Value axis, int64_t size, bool isWhole) {
    return isWhole ? SmallVector<Value>{nullptr, axis}
                   : planner.tile(pool, axis, size);
  };
  Size depth = Size::of(planner.getAlgebra(), channelAxes);
  SmallVector<Value> p = cut(planner.fuse(pool, planeAxes), planes, false);
  SmallVector<Value> h = cut(down.slide.output, down.getTile(), down.isWhole());
  SmallVector<Value> w =
      cut(across.slide.output, across.getTile(), across.isWhole());
  SmallVector<Value> c = cut(planner.fuse(pool, channelAxes), channels,
                             depth.isStatic() && depth.typical == channels);
  planner.arrange(pool, {{p[0], Mapping::BlockX},
                         {h[0], Mapping::BlockX},
                         {w[0], Mapping::BlockX},
                         {c[0], Mapping::BlockX},
                         {p[1]},
                         {h[1]},
                         {w[1]},
                         {c[1]},
                         {down.window}});
  Value block = getInnermost({p[0], h[0], w[0], c[0]});
  planner.follow(rows, pool);

  Value thread = walkLines(pool, {p[1], h[1], w[1]}, h[1], down.line, c[1]);
  planner.gather(phase.stages, pool, thread);
  planner.computeAt(rows, pool, block);
  if (failed(planner.getStatus()))
    return;
  Value input = rows.getSpatial().end()[-2 - std::ssize(channelAxes)];
  walkLines(rows, {p[1], input, w[1]}, w[1], across.line, c[1]);
  planner.setScope(rows, Scope::Workgroup);
  if (copiesInput)
    copyInput(rows, block);
}

bool sched::scheduleGPUWindowTiles(Planner &planner, const Phase &phase) {
  WindowTiling tiling(planner, phase);
  if (!tiling.match() || !tiling.plan())
    return false;
  tiling.apply();
  return true;
}
