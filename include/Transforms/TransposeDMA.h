//===- TransposeDMA.h - Choosing how tiles lie and move ---------*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_TRANSPOSEDMA_H
#define SCHED_TRANSFORMS_TRANSPOSEDMA_H

#include "Target/Target.h"
#include "Transforms/Schedule.h"

namespace mlir::sched {

/// How the rows of tiles lie in the unified buffer.
enum class DMALayout : uint8_t {
  /// For each buffer, whatever takes the fewest estimated cycles.
  Auto,
  /// Every row starts a block of 32 bytes.
  Normal,
  /// The last two tile loops of every buffer are packed.
  Compact,
  /// As merge request 1967 of CANN's graph-autofusion has it.
  Published,
};

/// Where a transposed input changes its order.
enum class DMATranspose : uint8_t {
  Auto,
  /// It is loaded as it lies, and gathered inside the unified buffer.
  Buffer,
  /// NDDMA loads it in its readers' order.
  NDDMA,
};

/// The words for these on a command line, in the order of their values.
constexpr StringLiteral kDMALayoutNames[] = {"auto", "normal", "compact",
                                             "published"};
constexpr StringLiteral kDMATransposeNames[] = {"auto", "buffer", "nddma"};

struct DMAPolicy {
  DMALayout layout = DMALayout::Auto;
  DMATranspose transpose = DMATranspose::Auto;
};

/// Orders and packs the tiles of each launch that has any, by primitives alone.
/// Their sizes stay as they are.
LogicalResult rewriteTransposeDMA(Schedule &schedule, const Target &target,
                                  DMAPolicy policy = {});

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_TRANSPOSEDMA_H
