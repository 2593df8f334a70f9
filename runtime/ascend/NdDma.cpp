//===- NdDma.cpp - Loads of up to five dimensions -------------------------===//

#include "Dma.h"

#include <algorithm>

namespace mlir::sched::ascend {
namespace {

/// Strides are in bytes.
struct PaddedDim {
  int64_t size, left, right, gmStride, ubStride;

  int64_t getExtent() const { return left + size + right; }
};

/// Lists a copy's runs and fills.
struct NdWalk {
  Core &core;
  int64_t elementBytes;
  bool padsWithNearest;

  /// The first dimension is contiguous in the unified buffer.
  void visit(std::span<const PaddedDim> dims, int64_t gm, int64_t ub,
             bool isPadding) const {
    const PaddedDim &dim = dims.back();
    if (dims.size() == 1)
      return visitRow(dim, gm, ub, isPadding);
    for (int64_t at = 0; at < dim.getExtent(); ++at) {
      int64_t index = std::clamp<int64_t>(at - dim.left, 0, dim.size - 1);
      visit(dims.first(dims.size() - 1), gm + index * dim.gmStride,
            ub + at * dim.ubStride, isPadding || index != at - dim.left);
    }
  }

  void visitRow(const PaddedDim &dim, int64_t gm, int64_t ub,
                bool isPadding) const {
    auto add = [&](int64_t count, int64_t from, int64_t step, bool isOutside) {
      if (count > 0)
        (isOutside && !padsWithNearest ? core.fills : core.runs)
            .push_back({from, ub, count * elementBytes, step});
      ub += count * elementBytes;
    };
    add(dim.left, gm, 0, true);
    add(dim.size, gm, dim.gmStride, isPadding);
    add(dim.right, gm + (dim.size - 1) * dim.gmStride, 0, true);
  }
};

} // namespace

static PaddedDim readDim(const NdDmaLoops &loops, int i, int elementBytes,
                         const AscendC::NdDmaConfig &config) {
  // 64-bit elements move as pairs, which doubles the strides.
  int halving = elementBytes == 8;
  constexpr int64_t limit = (1 << 20) - 1;
  checkRange("loopSrcStride", loops.gmStrides[i], 0,
             kMaxGlobalOffset >> halving);
  checkRange("loopDstStride", loops.ubStrides[i], 0, limit >> halving);
  checkRange("loopSize", loops.sizes[i], 1, limit);
  auto getPadding = [](int64_t forAll, int64_t own) {
    int64_t padding = forAll == AscendC::NdDmaConfig::unsetPad ? own : forAll;
    checkRange("a padding", padding, 0, UINT8_MAX);
    return padding;
  };
  return {loops.sizes[i], getPadding(config.loopLpSize, loops.left[i]),
          getPadding(config.loopRpSize, loops.right[i]),
          int64_t(loops.gmStrides[i]) * elementBytes,
          int64_t(loops.ubStrides[i]) * elementBytes};
}

void loadNd(int elementBytes, Local to, const void *from,
            const NdDmaLoops &loops, const AscendC::NdDmaConfig &config,
            const void *padding) {
  Core &core = enter("DataCopy (NDDMA)");
  if (core.loadLoops)
    reject("loop mode is left set: it needs ResetLoopModePara(OUT_TO_UB)");
  if (elementBytes == 8 && config.isNearestValueMode)
    reject("out of range: 64-bit elements can be padded only with 0");

  // The first is a row of one element, for a copy that has no longer row.
  PaddedDim all[6] = {{1, 0, 0, 0, elementBytes}};
  PaddedDim *end = all + 1;
  Dma dma = {elementBytes, core.count, loops.rank, {}};
  int64_t gmSpan = elementBytes;
  for (int i = 0; i < loops.rank; ++i) {
    PaddedDim dim = readDim(loops, i, elementBytes, config);
    dma.dims[i] = {dim.getExtent(), int64_t(loops.gmStrides[i]),
                   loops.ubStrides[i]};
    gmSpan += (dim.size - 1) * dim.gmStride;
    checkRange("the span in global memory", gmSpan, 0, kMaxGlobalOffset);
    if (dim.getExtent() > 1)
      *end++ = dim;
  }

  std::span dims(all + 1, end);
  std::ranges::sort(dims, {}, &PaddedDim::ubStride);
  int64_t ubSpan = elementBytes;
  for (const PaddedDim &dim : dims) {
    if (dim.ubStride < ubSpan)
      reject("overlapping writes: a loopDstStride of %ld is inside the %ld "
             "elements that the smaller strides span",
             dim.ubStride / elementBytes, ubSpan / elementBytes);
    ubSpan += (dim.getExtent() - 1) * dim.ubStride;
  }
  if (dims.empty() || dims.front().ubStride != elementBytes)
    dims = {all, end};

  Range range = core.ub.locate("the destination", to, ubSpan);
  Global source = core.gm.locate(from, gmSpan, elementBytes, /*isWrite=*/false);
  core.runs.clear();
  core.fills.clear();
  NdWalk{core, elementBytes, config.isNearestValueMode}.visit(dims, 0, 0,
                                                              false);
  issueLoad(core, estimateNdDma(dma), dims.front().getExtent() * elementBytes);
  finishLoad(core, range, source, elementBytes, padding, /*isNdDma=*/true);
}

void invalidateNdDmaCache() { enter("NdDmaDci").gm.invalidateNdDmaCache(); }

} // namespace mlir::sched::ascend
