//===- GlobalMemory.h - The memory that a call's cores share ----*- C++ -*-===//

#ifndef SCHED_ASCEND_GLOBALMEMORY_H
#define SCHED_ASCEND_GLOBALMEMORY_H

#include "Pipes.h"

#include <span>
#include <vector>

namespace mlir::sched::ascend {

/// Part of a copy, which is contiguous in the unified buffer. Offsets are bytes
/// from the copy's two base addresses.
struct Run {
  int64_t gm, ub, bytes;
  /// From one element to the next in global memory.
  int64_t gmStep;
};

/// A checked stretch of global memory.
struct Global {
  uint8_t *data;
  /// `GlobalMemory::State` for each byte. Null if it cannot be written.
  uint8_t *states;
};

class GlobalMemory {
public:
  enum State : uint8_t {
    Defined = 1,
    /// Written in this launch.
    ByEarlierCore = 2,
    ByThisCore = 4,
    /// Set only during a check.
    Marked = 8,
  };

  void addReadOnly(const void *data, int64_t bytes);
  void addWritable(void *data, int64_t bytes, int64_t definedBytes);

  void startLaunch();
  void finishCore();

  /// Checks that the bytes are aligned, and inside one of the call's tensors.
  Global locate(const void *address, int64_t bytes, int elementBytes,
                bool isWrite);

  /// These check that the last instruction of `pipe` races with no write.
  void read(const Pipes &pipes, Pipe pipe, Global from,
            std::span<const Run> runs, int elementBytes, bool isNdDma = false);
  void write(const Pipes &pipes, Pipe pipe, Global to,
             std::span<const Run> runs, int elementBytes);

  /// Scalar writes go back a cache line at a time, over what others wrote.
  void checkCacheLine(const void *address);
  void cleanDataCache();
  void invalidateNdDmaCache();

private:
  struct Region {
    uint8_t *data;
    int64_t bytes;
    bool isWritable, isDirty;
    std::vector<uint8_t> states;
  };
  struct Write {
    uint8_t *states;
    int64_t bytes;
    uint32_t instruction;
  };
  /// The bytes of an access that this core has written before.
  struct Revisit;

  Region *find(const void *address, int64_t bytes);
  void checkOwnWrites(const Pipes &pipes, Pipe pipe, const Revisit &revisit,
                      bool isNdDma);

  std::vector<Region> regions;
  /// This core's, in order.
  std::vector<Write> stores, scalarWrites;
  /// How many of them came before the caches were last made coherent.
  size_t storesAtClean = 0, scalarWritesAtClean = 0;
  size_t storesAtInvalidate = 0, scalarWritesAtInvalidate = 0;
  bool hasInvalidated = false;
};

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_GLOBALMEMORY_H
