//===- Tasks.h - Loops of unknown length, spread over cores -----*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_TASKS_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_TASKS_H

#include "StageEmitter.h"

namespace mlir::sched {

/// Emits a launch on a CPU whose `loops` on cores have dynamic sizes, and calls
/// `body` inside it with their positions set. Such tasks may be tiny, so they
/// run in batches, and all on the calling thread if the whole launch is small.
void launchInBatches(Launch &launch, ArrayRef<Loop> loops,
                     function_ref<void()> body);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_TASKS_H
