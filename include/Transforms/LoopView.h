//===- LoopView.h - Schedules as pseudo-code --------------------*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_LOOPVIEW_H
#define SCHED_TRANSFORMS_LOOPVIEW_H

#include "mlir/IR/Operation.h"

namespace mlir::sched {

/// The launches, loops and buffers of the kernels in `root`, which is verified,
/// as indented pseudo-code for people to read. Variants come in the order in
/// which they are tried.
std::string getLoopView(Operation *root);

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_LOOPVIEW_H
