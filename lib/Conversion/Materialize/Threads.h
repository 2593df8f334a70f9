//===- Threads.h - The threads of a block, as digits ------------*- C++ -*-===//

#ifndef SCHED_LIB_CONVERSION_MATERIALIZE_THREADS_H
#define SCHED_LIB_CONVERSION_MATERIALIZE_THREADS_H

#include "Dialect/Sched/LoopNest.h"
#include "IndexEmitter.h"

namespace mlir::sched {

/// A digit of the thread's index in its block, with x fastest.
struct Digit {
  int64_t stride;
  int64_t size;
};

int64_t countThreads(ArrayRef<Digit> digits);

/// The threads of a launch, and which of them this is.
struct Threads {
  IndexEmitter &emitter;
  ThreadShape shape;
  std::array<IndexExpr, kThreadDims> index;
  /// Which cluster of the grid this is, and how many there are.
  IndexExpr cluster, clusters;

  int64_t getBlockSize() const { return shape[0] * shape[1] * shape[2]; }
  IndexExpr getIndexInBlock() const {
    return index[0] + (index[1] + index[2] * shape[1]) * shape[0];
  }
  IndexExpr getDigit(const IndexExpr &number, Digit digit) const;
  IndexExpr getDigit(Digit digit) const {
    return getDigit(getIndexInBlock(), digit);
  }
  /// Numbers the groups of threads that differ only in `digits`.
  IndexExpr dropDigits(ArrayRef<Digit> digits) const;
  /// An i1 for "all of `digits` are zero".
  Value emitAreZero(ArrayRef<Digit> digits) const;
  Value emitIsFirst() const { return emitAreZero({{1, getBlockSize()}}); }
};

} // namespace mlir::sched

#endif // SCHED_LIB_CONVERSION_MATERIALIZE_THREADS_H
