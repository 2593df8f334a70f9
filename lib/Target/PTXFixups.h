//===- PTXFixups.h - Around the faults of NVPTX and ptxas -------*- C++ -*-===//

#ifndef SCHED_LIB_TARGET_PTXFIXUPS_H
#define SCHED_LIB_TARGET_PTXFIXUPS_H

namespace llvm {
class Function;
} // namespace llvm

namespace mlir::sched {

/// Rewrites what the rest of the way to machine code would get wrong, or make
/// slow. It comes after optimization, which it would hinder.
void fixUpKernel(llvm::Function &function);

} // namespace mlir::sched

#endif // SCHED_LIB_TARGET_PTXFIXUPS_H
