//===- Target.h - Hardware descriptions -------------------------*- C++ -*-===//

#ifndef SCHED_TARGET_TARGET_H
#define SCHED_TARGET_TARGET_H

#include "mlir/IR/Diagnostics.h"

#include <string>

namespace mlir::sched {

/// What schedulers and back ends know about a device. A target is written as a
/// preset and its overrides, such as `cpu`, `cpu:chip=znver4` or
/// `cuda:chip=sm_80:cores=108`.
struct Target {
  enum class Kind : uint8_t { CPU, CUDA };

  /// Reads a target, or reports what is wrong with it at `loc`.
  static FailureOr<Target> parse(StringRef spec, Location loc);

  bool isGPU() const { return kind != Kind::CPU; }

  Kind kind = Kind::CPU;

  /// LLVM's names for the architecture, the processor and its features.
  std::string triple;
  std::string chip;
  std::string features;

  /// The widest load, and on a CPU the width of a register.
  int64_t vectorBytes = 16;

  /// CPU: the number of vector registers, and the data caches of one core.
  int64_t vectorRegisters = 16;
  int64_t l1Bytes = int64_t{32} << 10;
  int64_t l2Bytes = int64_t{512} << 10;
  /// The cache that all cores share.
  int64_t sharedCacheBytes = int64_t{32} << 20;

  /// GPU: the number of multiprocessors. A CPU's count is left out on purpose:
  /// a schedule that depended on it would round differently on each machine.
  int64_t cores = 1;
  /// GPU: threads that run in lockstep and can exchange registers.
  int64_t subgroupSize = 1;
  /// GPU: the limits of one block.
  int64_t maxThreads = 1;
  int64_t workgroupBytes = 0;
  /// GPU: blocks that can read each other's workgroup memory; 1 for none.
  int64_t maxClusterBlocks = 1;
};

} // namespace mlir::sched

#endif // SCHED_TARGET_TARGET_H
