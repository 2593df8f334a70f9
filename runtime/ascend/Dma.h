//===- Dma.h - What all loads have in common --------------------*- C++ -*-===//

#ifndef SCHED_ASCEND_DMA_H
#define SCHED_ASCEND_DMA_H

#include "Core.h"

namespace mlir::sched::ascend {

/// The largest address or stride in global memory.
constexpr int64_t kMaxGlobalOffset = (int64_t(1) << 40) - 1;

/// Starts a load on its pipe.
void issueLoad(Core &core, double cycles, int64_t rowBytes);

/// Copies `core.runs`, and sets `core.fills` to `padding`, or if that is null
/// to poison.
void finishLoad(Core &core, Range to, Global from, int elementBytes,
                const void *padding, bool isNdDma);

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_DMA_H
