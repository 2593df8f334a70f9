//===- Threads.cpp - The threads of a block, as digits --------------------===//

#include "Threads.h"

#include "Mask.h"

using namespace mlir;
using namespace mlir::sched;

int64_t sched::countThreads(ArrayRef<Digit> digits) {
  int64_t count = 1;
  for (Digit digit : digits)
    count *= digit.size;
  return count;
}

IndexExpr Threads::getDigit(const IndexExpr &number, Digit digit) const {
  IndexAlgebra &algebra = emitter.getAlgebra();
  return algebra.mod(algebra.floorDiv(number, digit.stride), digit.size);
}

IndexExpr Threads::dropDigits(ArrayRef<Digit> digits) const {
  SmallVector<Digit> sorted(digits);
  llvm::sort(sorted, [](Digit lhs, Digit rhs) {
    return std::pair(lhs.stride, lhs.size) < std::pair(rhs.stride, rhs.size);
  });
  sorted.push_back({getBlockSize(), 1});
  IndexExpr group;
  int64_t stride = 1, weight = 1;
  for (Digit digit : sorted) {
    Digit kept{stride, digit.stride / stride};
    group += getDigit(kept) * weight;
    weight *= kept.size;
    stride = digit.stride * digit.size;
  }
  return group;
}

Value Threads::emitAreZero(ArrayRef<Digit> digits) const {
  Mask mask;
  for (Digit digit : digits)
    mask.requireNonNegative(getDigit(digit) * -1, emitter.getAlgebra());
  return mask.emitAll(emitter);
}
