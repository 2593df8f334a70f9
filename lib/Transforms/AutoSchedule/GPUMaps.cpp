//===- GPUMaps.cpp - Default schedules for copies on a GPU ----------------===//

#include "GPU.h"

#include <numeric>

using namespace mlir;
using namespace mlir::sched;

/// Whether the root reads a tensor that is the same in each row of the result.
static bool hasRowWeights(const Phase &phase) {
  return llvm::any_of(phase.getRoot().getReads(), [&](ReadOp read) {
    return llvm::equal(read.getIndices(), phase.outputRuns.back().axes);
  });
}

bool sched::isPlainRead(ReadOp read, IndexAlgebra &algebra) {
  Value input = read.getSource();
  auto isWhole = [&](auto entry) {
    return isAxis(entry.value()) &&
           llvm::count(read.getIndices(), entry.value()) == 1 &&
           algebra.getExtent(entry.value()) ==
               algebra.getDim(input, entry.index());
  };
  return !read.getProducer() && isa<StageOp>(read->getParentOp()) &&
         llvm::all_of(llvm::enumerate(read.getIndices()), isWhole) &&
         llvm::count_if(read.getStage().getReads(), [&](ReadOp other) {
           return other.getSource() == input;
         }) == 1;
}

void sched::prefetchInputs(Planner &planner, StageOp root, Value at) {
  for (ReadOp read : root.getReads())
    if (succeeded(planner.getStatus()) &&
        read.getIndices().size() == root.getSpatial().size() &&
        isPlainRead(read, planner.getAlgebra()))
      prefetch(planner, read.getSource(), root, root, at);
}

/// The stores of `lanes` elements that make up two full vectors, within reason.
static int64_t countStores(int64_t wide, int64_t lanes) {
  return std::min<int64_t>(2 * wide / lanes, 8);
}

void sched::scheduleGPUCopy(Planner &planner, const Phase &phase) {
  StageOp root = phase.getRoot();
  int64_t wide = getWidestLanes(phase, planner.target);
  bool hasRows = phase.outputRuns.size() > 1;
  Size row = hasRows ? phase.outputRuns.back().size : Size();
  int64_t lanes = hasRows                    ? std::gcd(wide, row.divisor)
                  : phase.outputRuns.empty() ? 1
                                             : wide;
  int64_t threads = planner.chooseThreads("block", kBlockThreads);

  // Blocks that stay within a row divide once, instead of at each element.
  int64_t rowTiles = row.least / (threads * lanes * countStores(wide, lanes));
  bool staysInRow = phase.isDense && rowTiles > 0 &&
                    planner.chooseFlag("in-row", rowTiles >= 3);
  bool hasWeights = staysInRow && hasRowWeights(phase);
  // An input that lies as the result does is read in whole vectors, however the
  // rows fall: across their ends, or from an origin in each.
  bool liesAlike =
      !phase.streams.empty() &&
      llvm::equal(phase.getAxes(/*reduced=*/false), root.getSpatial());
  std::optional<SplitOrigin> origin;
  if (liesAlike && !staysInRow && hasRows && phase.widestBytes <= 4) {
    lanes = wide;
  } else if (liesAlike && staysInRow && lanes < wide && readsAtAxes(root) &&
             planner.chooseFlag("flat-origin", true)) {
    lanes = getOriginLanes(phase, planner.target, hasWeights);
    origin = {phase.streams.front(),
              std::gcd(kLineBytes / phase.widestBytes, threads * lanes)};
  }

  int64_t perBlock = phase.outputs.typical / (planner.target.cores * 4);
  int64_t unroll = planner.chooseScale(
      "unroll",
      std::min(phase.isDense ? countStores(wide, lanes) : 2,
               floorPowerOf2(perBlock / (kBlockThreads * lanes))),
      16);
  planner.explain(llvm::formatv(
      "nothing is reduced, so each thread writes {0} times {1} elements",
      unroll, lanes));

  SmallVector<Value> all = root.getSpatial();
  size_t inRow = staysInRow ? phase.outputRuns.back().axes.size() : all.size();
  Value rows = planner.fuse(root, ArrayRef(all).drop_back(inRow));
  SmallVector<Value> loops =
      planner.tile(root, planner.fuse(root, ArrayRef(all).take_back(inRow)),
                   {unroll, threads, lanes},
                   phase.isDense ? Tail::Peel : Tail::Guard, origin);
  // Blocks that read the same weights run together, so the cache serves them.
  std::array<Value, 2> blocks{rows, loops[0]};
  if (hasWeights)
    std::swap(blocks[0], blocks[1]);
  planner.arrange(root, {{blocks[0], Mapping::BlockX},
                         {blocks[1], Mapping::BlockX},
                         {loops[1], Mapping::Unroll},
                         {loops[2], Mapping::ThreadX},
                         {loops[3], Mapping::Vector}});
  planner.gather(phase.stages, root, getInnermost(blocks));
  if (phase.isDense && unroll > 1 && planner.chooseFlag("prefetch", true))
    prefetchInputs(planner, root, getInnermost(blocks));
}
