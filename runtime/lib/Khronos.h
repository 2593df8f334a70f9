//===- Khronos.h - What the OpenCL and Vulkan launchers share ---*- C++ -*-===//

#ifndef SCHED_RUNTIME_KHRONOS_H
#define SCHED_RUNTIME_KHRONOS_H

#include "Launcher.h"

namespace mlir::sched::runtime {

/// Refuses a device that a function was not built for.
struct DeviceCheck {
  /// `need` completes "it needs".
  [[gnu::cold]] SchedStatus refuse(const char *need) const;
  SchedStatus require(bool isMet, const char *need) const {
    return isMet ? kSuccess : refuse(need);
  }
  /// `key`, if not null, is the target's override that lowers the need.
  SchedStatus requireAtMost(int64_t needed, uint64_t limit, const char *what,
                            const char *key = nullptr) const;
  SchedStatus requireWorkgroups(uint64_t maxThreads, const uint64_t maxSizes[3],
                                uint64_t maxBytes) const;
  SchedStatus requireSubgroups(int64_t size) const;

  const SchedFunction &function;
  const char *deviceName;
};

const SchedRequirements &getRequirements(const SchedProgram &program);

inline int64_t countThreads(const SchedKernel &kernel) {
  return kernel.block[0] * kernel.block[1] * kernel.block[2];
}

inline bool isEmpty(const int64_t grid[3]) {
  return grid[0] <= 0 || grid[1] <= 0 || grid[2] <= 0;
}

/// Runs the host code on stand-ins for `arguments.spans`, to which the launcher
/// has added the constants. Refuses a tensor or workspace that reaches more
/// than `maxBytes` into its binding, which starts at a multiple of `alignment`.
SchedStatus runOnStandIns(const SchedFunction &function, Arguments &arguments,
                          SchedCall *call, uint64_t alignment,
                          uint64_t maxBytes);

/// What lies from a stand-in, which `argument` points to, to its tensor's end.
Span resolveStandIn(const Arguments &arguments, const void *argument);

/// Such as "launch 'f' on 4x1x1 blocks".
[[gnu::cold]] Text describeLaunch(const SchedKernel &kernel,
                                  const int64_t grid[3]);

/// Such as "input 0 of 'f'", for an index into `Arguments::spans`.
[[gnu::cold]] Text describeSpan(const SchedFunction &function, int64_t index);

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_KHRONOS_H
