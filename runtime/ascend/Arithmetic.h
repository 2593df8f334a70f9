//===- Arithmetic.h - What each op computes ---------------------*- C++ -*-===//

#ifndef SCHED_ASCEND_ARITHMETIC_H
#define SCHED_ASCEND_ARITHMETIC_H

#include "model/Library.h"

namespace mlir::sched::ascend {

/// Applies an op to arrays. No input makes it trap.
using Kernel = void (*)(void *to, const void *a, const void *b, int64_t count);

Kernel getKernel(Op op, Type type);

/// Poisons the whole of each element that has poison in `a` or `b`.
Kernel getPoisonKernel(int elementBytes);

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_ARITHMETIC_H
