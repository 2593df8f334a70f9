//===- DataCopyPad.cpp - Copies of rows, and loop mode --------------------===//

#include "Dma.h"

#include <algorithm>
#include <cstring>

using namespace AscendC;

namespace mlir::sched::ascend {
namespace {

/// A copy in either direction, in bytes.
struct RowCopy {
  struct Loop {
    int64_t count, gmPitch, ubPitch;
  };

  int elementBytes;
  int64_t rowBytes;
  /// The rows, then loop 1, then loop 2.
  Loop loops[3];

  int64_t countRows() const {
    return loops[0].count * loops[1].count * loops[2].count;
  }
  /// From the start of the first row to the end of the last.
  int64_t getSpan(int64_t Loop::*pitch) const {
    int64_t span = rowBytes;
    for (const Loop &loop : loops)
      span += (loop.count - 1) * (loop.*pitch);
    return span;
  }
  Dma describe(int64_t cores) const {
    Dma dma = {elementBytes, cores, 1, {{rowBytes / elementBytes, 1, 1}}};
    for (auto [count, gmPitch, ubPitch] : loops)
      dma.dims[dma.rank++] = {count, gmPitch / elementBytes,
                              ubPitch / elementBytes};
    return dma;
  }
  /// Calls `visit(run, row)` for each row of each iteration.
  template <typename Visit>
  void forEachRow(Visit visit) const {
    auto [rows, inner, outer] = loops;
    for (int64_t k = 0; k < outer.count; ++k)
      for (int64_t j = 0; j < inner.count; ++j)
        for (int64_t i = 0; i < rows.count; ++i)
          visit(Run{i * rows.gmPitch + j * inner.gmPitch + k * outer.gmPitch,
                    i * rows.ubPitch + j * inner.ubPitch + k * outer.ubPitch,
                    rowBytes, elementBytes},
                i);
  }
};

} // namespace

constexpr int64_t kMaxLoopValue = (1 << 21) - 1;

static std::array<RowCopy::Loop, 2> getLoops(const LoopModeParams &params,
                                             bool isLoad) {
  auto makeLoop = [&](int64_t count, int64_t from, int64_t to) {
    return RowCopy::Loop{count, isLoad ? from : to, isLoad ? to : from};
  };
  return {
      makeLoop(params.loop1Size, params.loop1SrcStride, params.loop1DstStride),
      makeLoop(params.loop2Size, params.loop2SrcStride, params.loop2DstStride)};
}

void setLoopMode(DataCopyMVType direction, const LoopModeParams *params) {
  Core &core = enter("SetLoopModePara");
  bool isLoad = direction == DataCopyMVType::OUT_TO_UB;
  std::optional<LoopModeParams> &mode =
      isLoad ? core.loadLoops : core.storeLoops;
  mode.reset();
  if (!params)
    return;
  for (auto [count, gmPitch, ubPitch] : getLoops(*params, isLoad)) {
    checkRange("a loop's size", count, 1, kMaxLoopValue);
    checkRange("a stride in global memory", gmPitch, 0, kMaxGlobalOffset);
    checkRange("a stride in the unified buffer", ubPitch, 0, kMaxLoopValue);
    checkMultiple("a stride in the unified buffer", ubPitch, kBlockBytes);
  }
  mode = *params;
}

/// `paddingBytes` are those before and after a row of a Normal load.
static RowCopy makeRowCopy(const Core &core, bool isLoad, int elementBytes,
                           PaddingMode mode, const DataCopyExtParams &rows,
                           int64_t paddingBytes) {
  int64_t rowBytes = rows.blockLen;
  int64_t gmGap = isLoad ? rows.srcStride : rows.dstStride;
  int64_t ubGap = isLoad ? rows.dstStride : rows.srcStride;
  checkRange("blockCount", rows.blockCount, 0, 4095);
  checkRange("blockLen", rowBytes, 0, kMaxLoopValue);
  checkMultiple("blockLen", rowBytes, elementBytes);
  checkRange("the gap in global memory", gmGap, isLoad ? -rowBytes : 0,
             kMaxGlobalOffset);
  checkRange("the gap in the unified buffer", ubGap, 0, UINT16_MAX);
  checkRange("rsv", rows.rsv, 0, 0);

  int64_t ubPitch =
      mode == PaddingMode::Compact
          ? rowBytes
          : alignToBlock(rowBytes + paddingBytes) + ubGap * kBlockBytes;
  auto [inner, outer] =
      getLoops((isLoad ? core.loadLoops : core.storeLoops)
                   .value_or(LoopModeParams(1, 1, 0, 0, 0, 0)),
               isLoad);
  RowCopy copy = {elementBytes,
                  rowBytes,
                  {{rows.blockCount, rowBytes + gmGap, ubPitch}, inner, outer}};
  for (const RowCopy::Loop &loop : copy.loops)
    if (loop.count > 1)
      checkMultiple("a pitch in global memory", loop.gmPitch, elementBytes);
  return copy;
}

/// Bounds the work before the rows are listed and checked one by one.
static void checkRowsFit(const RowCopy &copy, int64_t destinationBytes) {
  if (copy.countRows() > destinationBytes / copy.rowBytes)
    reject("overlapping writes: %ld rows of %ld bytes go to %ld bytes",
           copy.countRows(), copy.rowBytes, destinationBytes);
}

void loadRows(int elementBytes, Local to, const void *from, PaddingMode mode,
              const DataCopyExtParams &rows, const Padding &padding) {
  Core &core = enter("DataCopyPad");
  checkRange("leftPadding", padding.left, 0, kBlockBytes / elementBytes);
  checkRange("rightPadding", padding.right, 0, kBlockBytes / elementBytes);
  bool isNormal = mode == PaddingMode::Normal;
  int64_t left = isNormal ? padding.left * elementBytes : 0;
  int64_t right = isNormal ? padding.right * elementBytes : 0;
  RowCopy copy = makeRowCopy(core, /*isLoad=*/true, elementBytes, mode, rows,
                             left + right);
  if (rows.blockCount == 0 || rows.blockLen == 0)
    return;

  Range range = core.ub.locate(
      "the destination", to,
      alignToBlock(left + copy.getSpan(&RowCopy::Loop::ubPitch) + right));
  Global source = core.gm.locate(from, copy.getSpan(&RowCopy::Loop::gmPitch),
                                 elementBytes, /*isWrite=*/false);
  checkRowsFit(copy, range.bytes);

  core.runs.clear();
  core.fills.clear();
  copy.forEachRow([&](Run run, int64_t row) {
    if (left)
      core.fills.push_back({0, run.ub, left, 0});
    run.ub += left;
    core.runs.push_back(run);
    int64_t end = run.ub + run.bytes, fill = alignToBlock(end + right) - end;
    if (fill && (isNormal || row == rows.blockCount - 1))
      core.fills.push_back({0, end, fill, 0});
  });
  issueLoad(core, estimateLoad(copy.describe(core.count)), copy.rowBytes);
  finishLoad(core, range, source, elementBytes,
             padding.hasValue ? padding.value : nullptr, /*isNdDma=*/false);
}

void storeRows(int elementBytes, void *to, Local from, PaddingMode mode,
               const DataCopyExtParams &rows) {
  Core &core = enter("DataCopyPad");
  RowCopy copy =
      makeRowCopy(core, /*isLoad=*/false, elementBytes, mode, rows, 0);
  if (rows.blockCount == 0 || rows.blockLen == 0)
    return;

  Range range =
      core.ub.locate("the source", from, copy.getSpan(&RowCopy::Loop::ubPitch));
  int64_t span = copy.getSpan(&RowCopy::Loop::gmPitch);
  Global target = core.gm.locate(to, span, elementBytes, /*isWrite=*/true);
  checkRowsFit(copy, span);

  core.runs.clear();
  copy.forEachRow([&](Run run, int64_t) { core.runs.push_back(run); });
  bool isFirst = core.pipes.getLast(Pipe::Store) == 0;
  core.pipes.issue(Pipe::Store, estimateStore(copy.describe(core.count)) +
                                    (isFirst ? kStorePipeCycles : 0));
  ++core.estimates.dma_calls;
  core.gm.write(core.pipes, Pipe::Store, target, core.runs, elementBytes);
  for (const Run &run : core.runs) {
    Bytes row = core.read(Pipe::Store, {range.begin + run.ub, run.bytes});
    if (int64_t at = findPoison(row.shadow, run.bytes); at < run.bytes)
      reject("poison reaches global memory: byte %ld of the source's buffer is "
             "padding, was never written, or was computed from such a byte",
             from.offset + run.ub + at);
    memcpy(target.data + run.gm, row.data, run.bytes);
  }
}

} // namespace mlir::sched::ascend
