//===- VectorFixups.h - Around the gaps in LLVM's back ends -----*- C++ -*-===//

#ifndef SCHED_LIB_TARGET_VECTORFIXUPS_H
#define SCHED_LIB_TARGET_VECTORFIXUPS_H

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::sched {

/// Rewrites the vectors that a CPU's instruction selection handles badly. It
/// comes after optimization, which would undo it.
void fixUpVectors(llvm::Function &function);

} // namespace mlir::sched

#endif // SCHED_LIB_TARGET_VECTORFIXUPS_H
