//===- UnifiedBuffer.h - A core's own memory --------------------*- C++ -*-===//

#ifndef SCHED_ASCEND_UNIFIEDBUFFER_H
#define SCHED_ASCEND_UNIFIEDBUFFER_H

#include "Pipes.h"

namespace mlir::sched::ascend {

constexpr int64_t kUnifiedBytes = 248 * 1024;
constexpr int64_t kBlockBytes = 32;
constexpr int kMaxBuffers = 64;
/// A shadow byte has a bit set for each bit of data that is undefined.
constexpr uint8_t kPoison = 0xff;

constexpr int64_t alignToBlock(int64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

/// Bytes of the unified buffer.
struct Range {
  int64_t begin, bytes;

  int64_t getEnd() const { return begin + bytes; }
  bool overlaps(Range other) const {
    return begin < other.getEnd() && other.begin < getEnd();
  }
  bool operator==(const Range &) const = default;
};

/// What one `InitBuffer` gave a `TBuf`, or one of those that it gave a queue.
struct Buffer {
  enum State { Free, Held, Queued };

  Range range;
  State state;
  /// 0 for a `TBuf`.
  int32_t queue;
  /// When it was last enqueued or freed.
  Moment released;
};

/// Data with its shadow.
struct Bytes {
  uint8_t *data, *shadow;

  Bytes operator+(int64_t offset) const {
    return {data + offset, shadow + offset};
  }
};

void copyBytes(Bytes to, Bytes from, int64_t bytes);
/// The first byte of `shadow` that has any poison, or `bytes`.
int64_t findPoison(const uint8_t *shadow, int64_t bytes);

class UnifiedBuffer {
public:
  void clear() { bufferCount = usedBytes = 0; }
  /// Returns the handle of a new, poisoned buffer.
  int32_t allocate(int64_t bytes, Buffer::State state, int32_t queue);
  Buffer &getBuffer(int32_t handle);
  int64_t getUsedBytes() const { return usedBytes; }

  /// Checks that `bytes` bytes at `place` are aligned, and inside a buffer that
  /// the kernel holds. `name` says which operand they are.
  Range locate(const char *name, Local place, int64_t bytes,
               int64_t alignment = kBlockBytes);

  /// These check that the last instruction of `pipe` is ordered after the other
  /// accesses of `range`, and record it.
  Bytes read(const Pipes &pipes, Pipe pipe, Range range);
  Bytes write(const Pipes &pipes, Pipe pipe, Range range);

  void poison(Range range);

private:
  static constexpr int64_t kBlocks = kUnifiedBytes / kBlockBytes;
  /// For each block, the last instruction of each pipe that touched it.
  using History = PerPipe<std::array<uint32_t, kBlocks>>;

  void recordLoad(const Pipes &pipes, Range range);

  int32_t bufferCount = 0;
  int64_t usedBytes = 0;
  Buffer buffers[kMaxBuffers];
  History reads, writes;
  /// For each block, a bit for each byte that an unfinished load may write.
  uint32_t loading[kBlocks];
  alignas(64) uint8_t data[kUnifiedBytes];
  alignas(64) uint8_t shadow[kUnifiedBytes];
};

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_UNIFIEDBUFFER_H
