//===- CPUWindows.cpp - Default schedules for pooling on a CPU ------------===//
//
// A window is first reduced down its columns, where loads are contiguous
// whatever the stride, into a buffer of a few rows that includes their padding.
// The pass along those rows then needs no guards.
//
//===----------------------------------------------------------------------===//

#include "CPU.h"

using namespace mlir;
using namespace mlir::sched;

/// The buffered rows. Loads that straddle a recent store wait for it, so a row
/// is best read some time after it was written.
static constexpr int64_t kMaxBufferedRows = 8;
/// Up to this many loads of a row are written out, so that it is known which of
/// their lanes read padding.
static constexpr int64_t kMaxWrittenOutRow = 64;
/// Up to this many loads of a column are written out, for LLVM to merge those
/// that neighbouring rows have in common.
static constexpr int64_t kMaxSharedLoads = 256;

namespace {
class SeparatedWindow {
public:
  SeparatedWindow(Planner &planner, const Phase &phase)
      : planner(planner), phase(phase), pool(phase.leader),
        width(getRegisterLanes(phase, planner.target)) {}

  /// Whether the window can be separated, and gains from that.
  bool match();
  void schedule();

private:
  Size getSize(Value axis) const {
    return axis ? Size::of(planner.getAlgebra(), axis) : Size();
  }
  int64_t getBufferBytes(int64_t positions) const {
    return ((positions - 1) * slide.stride + reach) * channelLanes *
           phase.computeBytes;
  }
  int64_t chooseRows(StageOp columns, const Size &height, int64_t positions);
  Value arrangeRow(StageOp stage, Value row, Value along, bool isContiguous);

  Planner &planner;
  const Phase &phase;
  StageOp pool;
  int64_t width;
  /// The innermost axis of the window, and the input positions that it spans.
  Value window;
  WindowSlide slide;
  int64_t reach = 0;
  /// The axis inside the one that the window slides along, if any.
  Value channels;
  /// There are so few channels that a register takes several positions.
  bool isFlat = true;
  int64_t channelLanes = 1;
  /// The buffered rows are written out, and so load each input row once.
  bool sharesRows = false;
};
} // namespace

bool SeparatedWindow::match() {
  ArrayRef<Run> runs = phase.runs;
  if (!runs.back().isReduced) {
    channels = runs.back().axes.back();
    if (runs.back().axes.size() > 1)
      return false;
    runs = runs.drop_back();
  }
  if (!phase.isDense || runs.empty() || !runs.back().isReduced)
    return false;
  window = runs.back().axes.back();
  std::optional<WindowSlide> found = planner.findWindowSlide(pool, window);
  SmallVector<Value> spatial = pool.getSpatial();
  if (!found || spatial.size() < (channels ? 2 : 1) ||
      (channels && spatial.pop_back_val() != channels) ||
      spatial.back() != found->output)
    return false;
  slide = *found;
  reach = (getStaticExtent(window) - 1) * slide.dilation + 1;

  Size depth = getSize(channels);
  isFlat = depth.isStatic() && depth.typical < width;
  channelLanes = isFlat ? depth.typical : getTileLanes(depth, width, 4);
  // Whole registers of channels lose nothing to strides or masks, so they gain
  // only from what neighbouring windows share.
  bool gains = isFlat ? slide.stride <= reach * 2
                      : phase.reduced.typical > slide.stride * slide.stride * 4;
  return getBufferBytes(width) <= kMaxKeptBytes / 2 &&
         planner.chooseFlag("separable", gains);
}

/// Orders the loops of `stage` over one tile, which are `row`, the positions
/// `along` it, and the window's. Returns the last one outside the window.
Value SeparatedWindow::arrangeRow(StageOp stage, Value row, Value along,
                                  bool isContiguous) {
  if (failed(planner.getStatus()))
    return nullptr;
  SmallVector<Loop> taps =
      unrollWindow(planner, SmallVector<Value>(stage.getReduced()),
                   getMaxWrittenOutLoads(std::max(width, channelLanes)));
  Loop step{along};
  SmallVector<Loop> lanes{{channels, Mapping::Vector}};
  if (isFlat) {
    int64_t count = width / channelLanes;
    if (isContiguous && channels) {
      along = planner.fuse(stage, {along, channels});
      lanes.clear();
      count = width;
    }
    Size size = getSize(along);
    if (size.isStatic())
      count = std::min(count, size.typical);
    SmallVector<Value> parts =
        planner.tile(stage, along, count, getSpatialTail(size, count));
    step = {parts[0]};
    lanes.insert(lanes.begin(), {parts[1], Mapping::Vector});
    int64_t loads =
        ceilDiv(size.typical, count) *
        Size::of(planner.getAlgebra(), SmallVector<Value>(stage.getReduced()))
            .typical;
    if (stage != pool && size.isStatic() && loads <= kMaxWrittenOutRow &&
        !sharesRows)
      step.mapping = Mapping::Unroll;
  }
  SmallVector<Loop> loops{{row}, step};
  if (stage != pool && sharesRows)
    loops = {step, {row, Mapping::Unroll}};
  llvm::append_range(loops, llvm::concat<Loop>(taps, lanes));
  planner.arrange(stage, loops);
  return getInnermost({row, step.axis});
}

/// Decides how many rows of `positions` are buffered, and whether they share.
int64_t SeparatedWindow::chooseRows(StageOp columns, const Size &height,
                                    int64_t positions) {
  int64_t taps =
      std::max<int64_t>(phase.reduced.typical / getStaticExtent(window), 1);
  // Loads are not merged across the branches that padding may take.
  bool isStraight = planner.target.hasMaskRegisters() ||
                    columns.getBody().getOps<GuardOp>().empty();
  int64_t most = std::min({getMaxWrittenOutLoads(width, kMaxSharedLoads) / taps,
                           height.least, kMaxBufferedRows * 3});
  sharesRows = phase.reduced.isStatic() && taps > 1 && most > 1 &&
               planner.chooseFlag(
                   "share", isStraight && (taps > slide.stride + 1 ||
                                           !getSize(slide.output).isStatic()));
  if (!sharesRows)
    most = kMaxBufferedRows;
  int64_t rows =
      std::min(std::max<int64_t>(
                   planner.target.l1Bytes / 2 / getBufferBytes(positions), 4),
               most);
  if (height.isStatic())
    rows = balanceTile(height.typical, rows);
  return planner.chooseScale("rows", rows, most);
}

void SeparatedWindow::schedule() {
  planner.explain("the window is reduced by columns and then along rows");
  StageOp columns = planner.separateWindow(pool, window, /*padded=*/true);
  if (failed(planner.getStatus()))
    return;
  if (isBeyondCache(planner, phase)) {
    prefetchInput(planner, phase, columns);
    prepareResult(planner, phase, getSize(channels ? channels : slide.output),
                  isFlat ? width / channelLanes * channelLanes : channelLanes);
  }
  SmallVector<Value> outer = pool.getSpatial();
  size_t tail = channels ? 2 : 1;
  outer.pop_back_n(tail);

  // A row too long for the buffer is cut into pieces.
  Value along = slide.output, row, pieces;
  Size length = getSize(along);
  int64_t positions = length.typical;
  if (!length.most || getBufferBytes(positions) > kMaxKeptBytes / 4) {
    positions = isFlat ? width * 16 : 32;
    while (positions > width && getBufferBytes(positions) > kMaxKeptBytes / 4)
      positions /= 2;
    SmallVector<Value> parts = planner.tile(pool, along, positions);
    pieces = parts[0];
    along = parts[1];
  }
  int64_t rows = 1;
  if (isFlat && !outer.empty()) {
    Size height = getSize(outer.back());
    rows = chooseRows(columns, height, positions);
    SmallVector<Value> parts = planner.tile(
        pool, outer.back(), rows, sharesRows ? Tail::Shift : Tail::Guard);
    outer.back() = parts[0];
    row = parts[1];
  }
  outer.push_back(pieces);
  if (!isFlat) {
    SmallVector<Value> parts =
        planner.tile(pool, channels, channelLanes,
                     getSpatialTail(getSize(channels), channelLanes));
    outer.push_back(parts[0]);
    channels = parts[1];
  }

  SmallVector<Loop> loops =
      makeTasks(planner, pool, outer, rows * getBufferBytes(positions) * 4);
  Value at = loops.empty() ? Value() : loops.back().axis;
  loops.append({{row}, {along}, {channels}});
  llvm::append_range(loops, unrollWindow(planner, window, 1));
  planner.arrange(pool, loops);
  planner.computeAt(columns, pool, at);
  if (failed(planner.getStatus()))
    return;
  arrangeRow(columns, row, columns.getSpatial().take_back(tail).front(),
             /*isContiguous=*/true);
  Value innermost = arrangeRow(pool, row, along, slide.stride == 1);
  planner.gather(phase.stages, pool, getInnermost({at, innermost}));
}

void sched::scheduleCPUWindow(Planner &planner, Phase phase) {
  planner.inlineTemporaries(phase);
  // A few large windows are a reduction like any other.
  if (phase.reduced.least > phase.outputs.typical)
    return scheduleCPUReduction(planner, std::move(phase));
  if (SeparatedWindow separated(planner, phase); separated.match())
    return separated.schedule();
  scheduleAlongOutput(planner, phase);
}
