//===- CpuFeatures.h - The instructions that this CPU has -------*- C++ -*-===//

#ifndef SCHED_RUNTIME_CPUFEATURES_H
#define SCHED_RUNTIME_CPUFEATURES_H

namespace mlir::sched::runtime {

/// Returns a feature that LLVM's feature string `features` turns on and that
/// this CPU or its operating system lacks, or null.
const char *findMissingCpuFeature(const char *features);

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_CPUFEATURES_H
