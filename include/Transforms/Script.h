//===- Script.h - A record of primitives, as a script -----------*- C++ -*-===//

#ifndef SCHED_TRANSFORMS_SCRIPT_H
#define SCHED_TRANSFORMS_SCRIPT_H

#include "Dialect/Sched/SchedOps.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::sched {

/// The steps that schedules have taken, in the syntax of `transform.sched`.
/// Running them on the same kernels gives the same IR.
class Script {
public:
  /// The handle of `kernel`, which is looked up by name before its first use.
  std::string getHandle(KernelOp kernel);
  /// Adds `step`. If it made `variant`, that gets a handle.
  void add(KernelOp kernel, StringRef step, KernelOp variant = {});

  /// A module for the transform interpreter.
  std::string str() const;

private:
  std::string createHandle(KernelOp kernel, StringRef hint);
  void addLine(KernelOp kernel, const Twine &line);

  std::string body;
  KernelOp current;
  DenseMap<KernelOp, std::string> handles;
  llvm::StringSet<> usedHandles = {"%root"};
};

} // namespace mlir::sched

#endif // SCHED_TRANSFORMS_SCRIPT_H
