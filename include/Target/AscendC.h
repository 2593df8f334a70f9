//===- AscendC.h - Ascend C from the nddma dialect --------------*- C++ -*-===//

#ifndef SCHED_TARGET_ASCENDC_H
#define SCHED_TARGET_ASCENDC_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::nddma {
class LaunchOp;
} // namespace mlir::nddma

namespace mlir::sched {

/// On the declaration of a kernel among host code: its definition, as text.
constexpr StringLiteral kAscendCAttrName = "sched.ascend_c";

struct AscendKernel {
  std::string definition;
  /// The host's value for each parameter. A memref is passed as the address of
  /// its first element.
  SmallVector<Value> arguments;
};

/// Prints `launch` as a kernel called `name`, or reports an op that a core
/// cannot run.
FailureOr<AscendKernel> printAscendKernel(nddma::LaunchOp launch,
                                          StringRef name);

/// Returns one source file with every kernel of `module`, which
/// `--sched-pipeline` produced.
std::string emitAscendC(ModuleOp module);

} // namespace mlir::sched

#endif // SCHED_TARGET_ASCENDC_H
