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
  enum class Kind : uint8_t { CPU, CUDA, Vulkan, OpenCL, OpenCLSPIRV, Ascend };

  /// Reads a target, or reports what is wrong with it at `loc`.
  static FailureOr<Target> parse(StringRef spec, Location loc);

  /// The name of the preset, such as `cuda`.
  StringRef getName() const;

  bool isCPU() const { return kind == Kind::CPU; }
  /// Whether any load or store can be masked for free, as with AVX-512. No
  /// other CPU has vectors that wide.
  bool hasMaskRegisters() const { return isCPU() && vectorBytes == 64; }
  bool isCUDA() const { return kind == Kind::CUDA; }
  bool isVulkan() const { return kind == Kind::Vulkan; }
  bool isOpenCL() const {
    return kind == Kind::OpenCL || kind == Kind::OpenCLSPIRV;
  }
  bool isKhronos() const { return isVulkan() || isOpenCL(); }
  bool isGPU() const { return isCUDA() || isKhronos(); }
  bool isAscend() const { return kind == Kind::Ascend; }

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
  /// GPU: threads that run in lockstep.
  int64_t subgroupSize = 1;
  /// GPU: whether they can exchange registers.
  bool hasShuffles = false;
  /// GPU: the limits of one block.
  int64_t maxThreads = 1;
  int64_t workgroupBytes = 0;
  /// GPU: blocks that can read each other's workgroup memory; 1 for none.
  int64_t maxClusterBlocks = 1;
  /// GPU: whether fences and atomics let the block that finishes last read what
  /// the others of its launch wrote.
  bool hasDeviceFences = false;
  /// CUDA: whether a kernel starts while the one before it in the stream ends,
  /// and waits for that before its first access.
  bool overlapsLaunches = false;

  /// Vulkan and OpenCL: the optional arithmetic types.
  bool hasInt64 = true;
  bool hasFloat16 = false;
  bool hasFloat64 = true;
  /// Vulkan: whether a buffer can be accessed 8 and 16 bits at a time.
  bool hasNarrowStorage = true;
  /// Vulkan and OpenCL: whether `fma` is one instruction that rounds once.
  bool hasFMA = false;
  /// OpenCL C: whether the driver takes inline PTX, as NVIDIA's does.
  bool hasInlinePTX = false;
};

} // namespace mlir::sched

#endif // SCHED_TARGET_TARGET_H
