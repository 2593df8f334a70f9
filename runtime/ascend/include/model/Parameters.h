//===- Parameters.h - The vendor's enums and records ------------*- C++ -*-===//

#ifndef SCHED_ASCEND_MODEL_PARAMETERS_H
#define SCHED_ASCEND_MODEL_PARAMETERS_H

#include <stdint.h>

// NOLINTBEGIN(readability-identifier-naming): these are the vendor's names.

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL };
enum event_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

namespace AscendC {

enum class RoundMode {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD
};
enum class SaturationMode { FLOAT, CAST };
enum class CMPMODE { LT, GT, EQ, LE, GE, NE };
enum class SELMODE {
  VSEL_CMPMASK_SPR,
  VSEL_TENSOR_SCALAR_MODE,
  VSEL_TENSOR_TENSOR_MODE
};
enum class PaddingMode { Normal, Compact };
enum class DataCopyMVType { UB_TO_OUT, OUT_TO_UB };

struct DataCopyParams {
  DataCopyParams() = default;
  DataCopyParams(uint16_t count, uint16_t length, uint16_t srcGap,
                 uint16_t dstGap)
      : blockCount(count), blockLen(length), srcGap(srcGap), dstGap(dstGap) {}

  uint16_t blockCount = 1, blockLen = 0, srcGap = 0, dstGap = 0;
};

struct DataCopyExtParams {
  DataCopyExtParams() = default;
  DataCopyExtParams(uint16_t count, uint32_t length, int64_t srcStride,
                    int64_t dstStride, uint32_t rsv)
      : blockCount(count), blockLen(length), srcStride(srcStride),
        dstStride(dstStride), rsv(rsv) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  int64_t srcStride = 0, dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool isPad, uint8_t left, uint8_t right, T value)
      : isPad(isPad), leftPadding(left), rightPadding(right),
        paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0, rightPadding = 0;
  T paddingValue = T(0);
};

struct LoopModeParams {
  LoopModeParams() = default;
  LoopModeParams(uint32_t size1, uint32_t size2, uint64_t src1, uint64_t dst1,
                 uint64_t src2, uint64_t dst2)
      : loop1Size(size1), loop2Size(size2), loop1SrcStride(src1),
        loop1DstStride(dst1), loop2SrcStride(src2), loop2DstStride(dst2) {}

  uint32_t loop1Size = 0, loop2Size = 0;
  uint64_t loop1SrcStride = 0, loop1DstStride = 0;
  uint64_t loop2SrcStride = 0, loop2DstStride = 0;
};

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad, loopRpSize = unsetPad;
  bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig = {};

template <uint8_t dim>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[dim] = {};
  uint32_t loopDstStride[dim] = {}, loopSize[dim] = {};
  uint8_t loopLpSize[dim] = {}, loopRpSize[dim] = {};
};

template <typename T, uint8_t dim>
struct NdDmaParams {
  NdDmaLoopInfo<dim> loopInfo;
  T constantValue;
};

} // namespace AscendC

// NOLINTEND(readability-identifier-naming)

#endif // SCHED_ASCEND_MODEL_PARAMETERS_H
