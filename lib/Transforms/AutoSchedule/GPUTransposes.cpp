//===- GPUTransposes.cpp - Default schedules for transposes on a GPU ------===//

#include "GPU.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// A transposed axis up to this long is kept whole in a thread's registers.
static constexpr int64_t kMaxRegisterTranspose = 4;

/// One side of the transpose is tiny, so a thread's lanes span both.
static void scheduleInRegisters(Planner &planner, const Phase &phase,
                                const Run &small, const Run &large) {
  StageOp root = phase.getRoot();
  int64_t lanes =
      std::gcd(getWidestLanes(phase, planner.target), large.size.divisor);
  planner.explain(
      llvm::formatv("one side of the transpose has {0} elements, so "
                    "it happens in registers",
                    small.size.typical));
  auto others = llvm::filter_to_vector(root.getSpatial(), [&](Value axis) {
    return !llvm::is_contained(small.axes, axis) &&
           !llvm::is_contained(large.axes, axis);
  });
  llvm::append_range(others, large.axes);
  Value inner = planner.fuse(root, small.axes);
  // A thread moves at least 8 bytes.
  int64_t unroll = planner.chooseScale(
      "unroll",
      floorPowerOf2(8 / (lanes * small.size.typical * phase.widestBytes)), 8);
  int64_t threads =
      planner.chooseThreads("block", kBlockThreads * (lanes > 2 ? 1 : 2));
  SmallVector<Value> loops = planner.tile(root, planner.fuse(root, others),
                                          {unroll, threads, lanes}, Tail::Peel);
  planner.arrange(root, {{loops[0], Mapping::BlockX},
                         {loops[1], Mapping::Unroll},
                         {loops[2], Mapping::ThreadX},
                         {inner, Mapping::Vector},
                         {loops[3], Mapping::Vector}});
  planner.gather(phase.stages, root, loops[0]);
  if (unroll > 1)
    prefetchInputs(planner, root, loops[0]);
}

/// Both sides share an innermost run of a few bytes, and are transposed outside
/// it. A thread reads a vector of such runs, and stores each.
static bool scheduleSharedRuns(Planner &planner, const Phase &phase) {
  if (phase.runs.size() < 3 || phase.streams.empty())
    return false;
  const Run &shared = phase.runs.back(), &read = phase.runs.end()[-2];
  // A longer run that is not one vector is better shared among threads.
  int64_t bytes = shared.size.typical * phase.widestBytes;
  if (!shared.size.isStatic() ||
      (bytes > 8 && bytes != planner.target.vectorBytes) ||
      shared.axes != phase.outputRuns.back().axes)
    return false;
  // If the next of the input's runs is written nearby, the cache serves it.
  SmallVector<Value> all = phase.getRoot().getSpatial();
  ArrayRef<Value> between =
      ArrayRef(all)
          .drop_until([&](Value axis) { return axis == read.axes.back(); })
          .drop_front()
          .take_until([&](Value axis) { return axis == shared.axes.front(); });
  int64_t apart = Size::of(planner.getAlgebra(), between).typical;
  if (!planner.chooseFlag("runs", apart >= planner.target.subgroupSize / 2))
    return false;

  StageOp root = phase.getRoot();
  int64_t count = planner.chooseScale(
      "lanes",
      std::min<int64_t>(ceilPowerOf2(ceilDiv(kSectorBytes / 2, bytes)), 8), 16);
  count = balanceTile(read.size.typical, count);
  // Rows of the result that are not aligned end in partial sectors, so a block
  // writes longer ones.
  bool isAligned = apart * bytes % kSectorBytes == 0;
  int64_t threads = planner.chooseThreads("block", kBlockThreads);
  int64_t down =
      balanceTile(ceilDiv(read.size.typical, count),
                  planner.chooseScale("rows", isAligned ? 16 : 4, threads));
  planner.explain(llvm::formatv(
      "runs of {0} bytes are transposed, so a thread reads {1} of them", bytes,
      count));
  auto others = llvm::filter_to_vector(all, [&](Value axis) {
    return !llvm::is_contained(shared.axes, axis) &&
           !llvm::is_contained(read.axes, axis);
  });
  Value lanes = planner.fuse(root, shared.axes);
  SmallVector<Value> a = planner.tile(root, planner.fuse(root, read.axes),
                                      {down, count}, Tail::Peel);
  SmallVector<Value> b = planner.tile(root, planner.fuse(root, others),
                                      floorPowerOf2(threads / down));
  planner.arrange(root, {{a[0], Mapping::BlockX},
                         {b[0], Mapping::BlockX},
                         {a[1], Mapping::ThreadY},
                         {b[1], Mapping::ThreadX},
                         {a[2], Mapping::Vector},
                         {lanes, Mapping::Vector}});
  planner.gather(phase.stages, root, getInnermost({a[0], b[0]}));
  return true;
}

/// Walks a tile of `outer` by `inner` with neighbouring threads along `inner`.
static void walkTile(Planner &planner, StageOp stage, Value outer, Value inner,
                     int64_t threads, int64_t lanes) {
  SmallVector<Value> axes;
  for (Value axis : {outer, inner})
    if (axis)
      axes.push_back(axis);
  SmallVector<Value> loops =
      planner.tile(stage, planner.fuse(stage, axes), {threads, lanes});
  planner.arrange(stage, {{loops[0], Mapping::Unroll},
                          {loops[1], Mapping::ThreadX},
                          {loops[2], Mapping::Vector}});
}

/// The threads for a tile of `area` elements, some of whose accesses are
/// narrow.
static int64_t countTileThreads(const Phase &phase, int64_t area,
                                int64_t readLanes, int64_t writeLanes) {
  // A thread holds its share of any input that is not transposed.
  StageOp root = phase.getRoot();
  bool holdsMore =
      writeLanes == 1 && phase.outputs.isStatic() &&
      llvm::any_of(root.getReads(), [&](ReadOp read) {
        return read.getIndices().size() == root.getSpatial().size() &&
               !llvm::is_contained(phase.streams, read.getSource());
      });
  int64_t words =
      area * ceilDiv(phase.widestBytes, 4) / std::min(readLanes, writeLanes);
  return std::clamp(floorPowerOf2(words / (holdsMore ? 3 : 6)), kBlockThreads,
                    kBlockThreads * (holdsMore ? 4 : 2));
}

/// A tile is read along the input's memory, and written along the result's.
static void scheduleThroughTile(Planner &planner, const Phase &phase) {
  StageOp root = phase.getRoot();
  int64_t wide = getWidestLanes(phase, planner.target);
  TransposeSides sides = findTransposeSides(phase, planner.getAlgebra(), 256);
  Size readSize = Size::of(planner.getAlgebra(), sides.read);
  Size writeSize = Size::of(planner.getAlgebra(), sides.written);
  // A tile this small would leave its block idle, and the cache can turn it.
  int64_t smallArea =
      kBlockThreads * (readSize.isStatic() && writeSize.isStatic() ? 2 : 4);
  if (readSize.most && writeSize.isAtMost(smallArea / readSize.typical))
    return scheduleGPUCopy(planner, phase);
  int64_t readLanes = std::gcd(wide, phase.runs.back().size.divisor);
  int64_t writeLanes = std::gcd(wide, phase.outputRuns.back().size.divisor);

  // A short side is taken whole, and the other makes up the tile's area.
  auto fit = [](const Size &size, int64_t wanted, int64_t lanes) {
    return size.most && size.typical < wanted * 3 / 2
               ? size.typical
               : llvm::alignTo(wanted, lanes);
  };
  // Rows that are not aligned end in partial sectors. Writing one costs more
  // than reading one, so the tile is longer on that side if both have them.
  bool isAligned = readLanes == wide && writeLanes == wide;
  int64_t area = phase.widestBytes > 4 ? 2048 : 4096;
  int64_t length = isAligned ? 64 : writeLanes == wide ? 128 : 32;
  int64_t readTile =
      fit(readSize, planner.chooseScale("read-tile", length, 256), readLanes);
  int64_t writeTile = fit(
      writeSize,
      planner.chooseScale("write-tile", floorPowerOf2(area / readTile), 1024),
      writeLanes);
  if (writeTile * readTile < area / 2)
    readTile = fit(readSize, floorPowerOf2(area / writeTile), readLanes);
  int64_t threads = planner.chooseThreads(
      "block", isAligned ? kBlockThreads
                         : countTileThreads(phase, readTile * writeTile,
                                            readLanes, writeLanes));
  planner.explain(
      llvm::formatv("the input is transposed, so tiles of {0} by {1} "
                    "go through workgroup memory",
                    writeTile, readTile));

  // Peeling would put the barrier in a branch, which PoCL can miscompile.
  bool isPortable = planner.target.isOpenCL() && !planner.target.hasInlinePTX;
  Tail tail = isPortable ? Tail::Guard : Tail::Peel;
  // Threads are packed into a side that is whole, however much of it there is.
  auto cut = [&](ArrayRef<Value> side, const Size &size, int64_t tile) {
    Value axis = planner.fuse(root, side);
    return side.size() == 1 && !size.isStatic() && size.isAtMost(tile)
               ? SmallVector<Value>{nullptr, axis}
               : planner.tile(root, axis, tile, tail);
  };
  SmallVector<Value> a = cut(sides.read, readSize, readTile);
  SmallVector<Value> b = cut(sides.written, writeSize, writeTile);
  SmallVector<Loop> order;
  for (Value axis : sides.others)
    order.push_back({axis, Mapping::BlockX});
  order.append(
      {{a[0], Mapping::BlockX}, {b[0], Mapping::BlockX}, {a[1]}, {b[1]}});
  planner.arrange(root, order);
  sides.others.append({a[0], b[0]});
  Value block = getInnermost(sides.others);

  SmallVector<StageOp> copies;
  for (Value input : phase.streams) {
    SmallVector<StageOp> readers = phase.getFullReaders(input);
    copies.push_back(planner.cacheRead(input, readers));
    planner.follow(copies.back(), root);
    walkTile(planner, copies.back(), b[1], a[1], threads, readLanes);
  }
  walkTile(planner, root, a[1], b[1], threads, writeLanes);
  planner.gather(phase.stages, root, block);
  for (StageOp copy : copies) {
    planner.computeAt(copy, root, block);
    // An odd number of banks between rows keeps a column free of conflicts.
    int64_t bankLanes = std::max<int64_t>(4 / phase.widestBytes, 1);
    int64_t pitch = llvm::alignTo(readTile, bankLanes) / bankLanes | 1;
    planner.setScope(copy, Scope::Workgroup, pitch * bankLanes - readTile);
  }
  prefetchInputs(planner, root, block);
}

void sched::scheduleGPUMap(Planner &planner, Phase phase) {
  planner.inlineTemporaries(phase);
  if (phase.isDense && scheduleSharedRuns(planner, phase))
    return;
  if (!phase.isDense || !phase.isTranspose())
    return scheduleGPUCopy(planner, phase);
  const Run &read = phase.runs.back(), &written = phase.outputRuns.back();
  // The lanes must be one run of memory on the side that is tiny.
  auto isAbove = [](ArrayRef<Run> runs, const Run &large) {
    return runs.end()[-2].axes.back() == large.axes.back() &&
           large.size.typical >= 32;
  };
  // Narrow elements cost a tile the most, and take the fewest registers. But a
  // tile is better at many stores that are neither vectors nor aligned.
  bool hasVectors = written.size.isMultipleOf(4);
  int64_t most =
      hasVectors ? kMaxRegisterTranspose * (phase.widestBytes < 4 ? 2 : 1)
      : read.size.isStatic() ? std::clamp<int64_t>(12 / phase.widestBytes, 2,
                                                   kMaxRegisterTranspose)
                             : kMaxRegisterTranspose;
  if (read.size.isAtMost(most) && isAbove(phase.runs, written))
    return scheduleInRegisters(planner, phase, read, written);
  if (written.size.isAtMost(kMaxRegisterTranspose / 2) &&
      isAbove(phase.outputRuns, read))
    return scheduleInRegisters(planner, phase, written, read);
  // Each transposed input takes a tile of workgroup memory.
  constexpr size_t kMaxTiles = 4;
  if (phase.streams.empty() || phase.streams.size() > kMaxTiles)
    return scheduleGPUCopy(planner, phase);
  scheduleThroughTile(planner, phase);
}
