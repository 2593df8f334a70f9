//===- TargetMachine.h - LLVM's back end for a target -----------*- C++ -*-===//

#ifndef SCHED_TARGET_TARGETMACHINE_H
#define SCHED_TARGET_TARGETMACHINE_H

#include "Target/Target.h"

#include "llvm/Support/CodeGen.h"

#include <memory>

namespace llvm {
class Module;
class Target;
class TargetMachine;
class Triple;
} // namespace llvm

namespace mlir::sched {

/// Returns LLVM's back end for `triple`, or null if it has none.
const llvm::Target *lookupBackend(const llvm::Triple &triple);

/// Returns the processor that runs a library's entry points: `target` itself,
/// or for a GPU any processor of this machine's architecture.
Target getHostTarget(const Target &target);

/// Returns every feature of a CPU, including those that its chip implies.
std::string getEnabledFeatures(const Target &target);

/// Returns a code generator for `target`, or reports at `loc` why there is
/// none.
FailureOr<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const Target &target, Location loc);

/// Cleans up after lowering. The schedule has already decided the loops and
/// vectors, so nothing here unrolls or vectorizes.
void optimize(llvm::Module &module, llvm::TargetMachine &machine);

/// Returns `module` as assembly or as an object file.
std::string generateCode(llvm::Module &module, llvm::TargetMachine &machine,
                         llvm::CodeGenFileType type);

} // namespace mlir::sched

#endif // SCHED_TARGET_TARGETMACHINE_H
