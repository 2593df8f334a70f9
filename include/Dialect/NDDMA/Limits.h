//===- Limits.h - The limits of an Ascend 950 vector core -------*- C++ -*-===//

#ifndef SCHED_DIALECT_NDDMA_LIMITS_H
#define SCHED_DIALECT_NDDMA_LIMITS_H

#include <cstdint>

namespace mlir::nddma {

/// The usable part of the unified buffer.
constexpr int64_t kUnifiedBufferBytes = int64_t{248} << 10;
/// Every operand in the unified buffer starts at a multiple of this.
constexpr int64_t kBlockBytes = 32;
constexpr int64_t kRegisterBytes = 256;
/// The buffers that a kernel may take from its pipe.
constexpr int64_t kMaxBuffers = 64;

/// The rows of one padded copy, and the loops that can be put around it.
constexpr int64_t kMaxRows = 4095;
constexpr int64_t kMaxCopyLoops = 2;

/// The dimensions of one NDDMA transfer, and the padding on a side of each.
constexpr int64_t kMaxNDRank = 5;
constexpr int64_t kMaxNDPadding = 255;

/// A gather reaches this many elements of 8 or 16 bits.
constexpr int64_t kMaxNarrowGatherElements = int64_t{1} << 16;
/// The dimensions of a broadcast, a ramp or a transpose.
constexpr int64_t kMaxTileRank = 9;
/// What a kernel with tables sets aside to compute them in.
constexpr int64_t kTableWorkBytes = 3072;

} // namespace mlir::nddma

#endif // SCHED_DIALECT_NDDMA_LIMITS_H
