//===- Approximation.h - Permissions that fastmath flags lack ---*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_APPROXIMATION_H
#define SCHED_TRANSFORMS_APPROXIMATION_H

#include "llvm/ADT/StringRef.h"

namespace mlir::sched {

/// On a `math.exp` with `afn`: a denormal result may become zero.
constexpr llvm::StringLiteral kMayFlushAttrName = "sched.may_flush";

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_APPROXIMATION_H
