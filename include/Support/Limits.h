//===- Limits.h - The most that an input may have ---------------*- C++ -*-===//

#ifndef SCHED_SUPPORT_LIMITS_H
#define SCHED_SUPPORT_LIMITS_H

#include <cstdint>

namespace mlir::sched {

/// The levels of regions, attributes, types and calls.
constexpr int64_t kMaxNesting = 256;
/// The dimensions of a tensor, and the loops of an op.
constexpr int64_t kMaxRank = 32;
/// The ops that a function gains when its calls are inlined.
constexpr int64_t kMaxCalledOps = 100'000;

} // namespace mlir::sched

#endif // SCHED_SUPPORT_LIMITS_H
