//===- DataCopy.h - Calls that copy -----------------------------*- C++ -*-===//

#ifndef SCHED_ASCEND_MODEL_DATACOPY_H
#define SCHED_ASCEND_MODEL_DATACOPY_H

#include "Tensor.h"

// NOLINTBEGIN(readability-identifier-naming): these are the vendor's names.
namespace AscendC {

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src,
                 const DataCopyExtParams &rows,
                 const DataCopyPadExtParams<T> &pad) {
  model::loadRows(
      sizeof(T), dst.place, src.address, mode, rows,
      {pad.isPad, pad.leftPadding, pad.rightPadding, &pad.paddingValue});
}

template <typename T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src,
                 const DataCopyExtParams &rows) {
  model::storeRows(sizeof(T), dst.address, src.place, mode, rows);
}

inline void SetLoopModePara(const LoopModeParams &loops,
                            DataCopyMVType direction) {
  model::setLoopMode(direction, &loops);
}
inline void ResetLoopModePara(DataCopyMVType direction) {
  model::setLoopMode(direction, nullptr);
}

template <typename T, uint8_t dim,
          const NdDmaConfig &config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T> &dst, const GlobalTensor<T> &src,
              const NdDmaParams<T, dim> &params) {
  static_assert(dim >= 1 && dim <= 5, "NDDMA has 1 to 5 dimensions");
  const NdDmaLoopInfo<dim> &info = params.loopInfo;
  model::loadNd(sizeof(T), dst.place, src.address,
                {dim, info.loopSrcStride, info.loopDstStride, info.loopSize,
                 info.loopLpSize, info.loopRpSize},
                config, &params.constantValue);
}

inline void NdDmaDci() { model::invalidateNdDmaCache(); }

template <typename T>
void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src,
              uint32_t count) {
  model::copyBlocks(dst.place, src.place, 1, count * sizeof(T), 0, 0);
}

template <typename T>
void DataCopy(const LocalTensor<T> &dst, const LocalTensor<T> &src,
              const DataCopyParams &rows) {
  model::copyBlocks(dst.place, src.place, rows.blockCount, 32 * rows.blockLen,
                    32 * rows.srcGap, 32 * rows.dstGap);
}

} // namespace AscendC
// NOLINTEND(readability-identifier-naming)

#endif // SCHED_ASCEND_MODEL_DATACOPY_H
