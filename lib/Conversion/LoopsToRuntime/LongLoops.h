//===- LongLoops.h - Loops within lavapipe's limit --------------*- C++ -*-===//
//
// Mesa's Vulkan driver for CPUs silently leaves every loop once a thread has
// made 65,535 trips in all.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_LIB_CONVERSION_LOOPSTORUNTIME_LONGLOOPS_H
#define SCHED_LIB_CONVERSION_LOOPSTORUNTIME_LONGLOOPS_H

#include "Program.h"
#include "Target/Target.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::sched {

/// Unrolls the small innermost loops that may be long.
void unrollLongLoops(gpu::LaunchOp launch);

/// Computes on the host, as an i64, the trips of all loops of the first thread,
/// were it to take every branch.
Value countTrips(HostBuilder &host, gpu::LaunchOp launch, const Target &target);

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_LOOPSTORUNTIME_LONGLOOPS_H
