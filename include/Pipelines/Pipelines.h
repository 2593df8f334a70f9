//===- Pipelines.h - From linalg to the LLVM dialect ------------*- C++ -*-===//

#ifndef SCHED_PIPELINES_PIPELINES_H
#define SCHED_PIPELINES_PIPELINES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

#include <string>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::sched {

struct SchedulerReport;

struct PipelineOptions {
  /// What `Target::parse` reads.
  std::string target = "cpu";
  /// Computes exactly what plain loops would.
  bool strict = false;
  /// Reports each scheduling decision as a remark.
  bool explain = false;
  /// Values for the default scheduler's choices, such as `threads=128`.
  SmallVector<std::string> choices = {};
  /// What `parseRecipe` reads, or empty for the default scheduler.
  std::string recipe = {};
  /// The path of a script. The kernels that it leaves get the default schedule.
  std::string schedule = {};
  /// If not null, receives what the default scheduler did.
  SchedulerReport *report = nullptr;
};

/// Turns linalg on tensors into scheduled kernels.
void buildSchedulePipeline(OpPassManager &pm, const PipelineOptions &options);

/// Turns scheduled kernels into materialized IR.
void buildMaterializePipeline(OpPassManager &pm, StringRef target);

/// Turns linalg on tensors into materialized IR: loops and launches, in
/// functions that still take and return tensors.
void buildFrontPipeline(OpPassManager &pm, const PipelineOptions &options);

/// For use inside another compiler: turns the memory-bound ops into loops that
/// upstream's bufferization and lowering can finish, and leaves all others.
/// `pm` may run on any op that is isolated from above, such as a function.
void buildEmbeddedPipeline(OpPassManager &pm, const PipelineOptions &options);

/// Turns materialized IR into the LLVM dialect, ready for Target/Library.h.
void buildLoopsToLLVMPipeline(OpPassManager &pm, StringRef target);

/// Both of the above.
void buildPipeline(OpPassManager &pm, const PipelineOptions &options);

/// Like `buildPipeline`, but through upstream's plain loops, for a CPU.
void buildReferencePipeline(OpPassManager &pm, const PipelineOptions &options);

/// Registers the pipelines under their command-line names.
void registerPipelines();

} // namespace mlir::sched

#endif // SCHED_PIPELINES_PIPELINES_H
