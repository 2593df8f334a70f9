//===- OddVectors.h - Vectors whose length is no power of two ---*- C++ -*-===//

#ifndef SCHED_LIB_TARGET_ODDVECTORS_H
#define SCHED_LIB_TARGET_ODDVECTORS_H

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::sched {

/// Pads such vectors where they go from one block to another, since instruction
/// selection would carry them there one element at a time.
void padOddVectors(llvm::Function &function);

} // namespace mlir::sched

#endif // SCHED_LIB_TARGET_ODDVECTORS_H
