//===- Ascend.h - What a call on the Ascend model cost ------------*- C -*-===//

#ifndef SCHED_ASCEND_H
#define SCHED_ASCEND_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming): these are C's names.

/// Counted on a model of the device, not measured on one.
typedef struct SchedAscendEstimates {
  /// The sum, over the launches, of the slowest core's.
  double estimated_cycles;
  /// The most unified buffer that one core took.
  int64_t buffer_bytes;
  /// Over all cores and launches.
  int64_t dma_calls;
  int64_t scalar_accesses;
} SchedAscendEstimates;

/// Exported by a library for `ascend`: describes this thread's last call of it.
__attribute__((visibility("default"))) SchedAscendEstimates
sched_ascend_estimates(void);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
} // extern "C"
#endif

#endif // SCHED_ASCEND_H
