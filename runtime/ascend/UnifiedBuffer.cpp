//===- UnifiedBuffer.cpp - A core's own memory ----------------------------===//

#include "UnifiedBuffer.h"
#include "Failure.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace mlir::sched::ascend {

void copyBytes(Bytes to, Bytes from, int64_t bytes) {
  memcpy(to.data, from.data, bytes);
  memcpy(to.shadow, from.shadow, bytes);
}

int64_t findPoison(const uint8_t *shadow, int64_t bytes) {
  // Without an early exit, this loop is vectorised.
  uint8_t any = 0;
  for (int64_t i = 0; i < bytes; ++i)
    any |= shadow[i];
  if (!any)
    return bytes;
  return std::find_if(shadow, shadow + bytes, std::identity()) - shadow;
}

static std::span<uint32_t> getBlocks(std::span<uint32_t> all, Range range) {
  return {all.data() + range.begin / kBlockBytes,
          all.data() + alignToBlock(range.getEnd()) / kBlockBytes};
}

int32_t UnifiedBuffer::allocate(int64_t bytes, Buffer::State state,
                                int32_t queue) {
  Range range = {usedBytes, alignToBlock(bytes)};
  if (bufferCount == kMaxBuffers)
    reject("too many buffers: a kernel has at most %d", kMaxBuffers);
  if (range.getEnd() > kUnifiedBytes)
    reject("too much unified buffer: %ld bytes are asked for, of %ld",
           range.getEnd(), kUnifiedBytes);
  usedBytes = range.getEnd();
  buffers[bufferCount] = {range, state, queue, {}};
  poison(range);
  for (Pipe pipe : kPipes)
    for (History *history : {&reads, &writes})
      std::ranges::fill(getBlocks((*history)[pipe], range), 0);
  return ++bufferCount;
}

Buffer &UnifiedBuffer::getBuffer(int32_t handle) {
  if (handle < 1 || handle > bufferCount)
    reject("out of bounds: a tensor has no buffer behind it");
  return buffers[handle - 1];
}

Range UnifiedBuffer::locate(const char *name, Local place, int64_t bytes,
                            int64_t alignment) {
  const Buffer &buffer = getBuffer(place.buffer);
  if (buffer.state != Buffer::Held)
    reject("queue misuse: %s is used after %s", name,
           buffer.state == Buffer::Free ? "FreeTensor"
                                        : "EnQue and before DeQue");
  if (place.offset % alignment)
    reject("misaligned: %s starts at byte %ld of its buffer, which is not a "
           "multiple of %ld",
           name, place.offset, alignment);
  if (place.offset < 0 || bytes < 0 ||
      bytes > buffer.range.bytes - place.offset)
    reject("out of bounds: %s is bytes [%ld, %ld) of a buffer of %ld", name,
           place.offset, place.offset + bytes, buffer.range.bytes);
  return {buffer.range.begin + place.offset, bytes};
}

static void checkOrder(const Pipes &pipes, Pipe pipe, const char *verb,
                       Pipe other, const char *otherVerb,
                       std::span<const uint32_t> instructions) {
  uint32_t finished = pipes.getFinished(pipe, other);
  if (other == pipe || finished == pipes.getLast(other))
    return;
  bool isLate = false;
  for (uint32_t instruction : instructions)
    isLate |= instruction > finished;
  if (isLate)
    reject("missing synchronisation: %s %s a block that %s may still be %s; it "
           "needs a queue or the flag %s_%s",
           getName(pipe), verb, getName(other), otherVerb, getName(other),
           getName(pipe));
}

Bytes UnifiedBuffer::read(const Pipes &pipes, Pipe pipe, Range range) {
  for (Pipe other : {Pipe::Scalar, Pipe::Vector, Pipe::Load})
    checkOrder(pipes, pipe, "reads", other, "writing",
               getBlocks(writes[other], range));
  // A scalar has been read before the next instruction is issued.
  if (pipe != Pipe::Scalar)
    std::ranges::fill(getBlocks(reads[pipe], range), pipes.getLast(pipe));
  return Bytes{data, shadow} + range.begin;
}

Bytes UnifiedBuffer::write(const Pipes &pipes, Pipe pipe, Range range) {
  for (Pipe other : {Pipe::Vector, Pipe::Store})
    checkOrder(pipes, pipe, "writes", other, "reading",
               getBlocks(reads[other], range));
  for (Pipe other : {Pipe::Scalar, Pipe::Vector, Pipe::Load})
    checkOrder(pipes, pipe, "writes", other, "writing",
               getBlocks(writes[other], range));
  if (pipe == Pipe::Load)
    recordLoad(pipes, range);
  else
    std::ranges::fill(getBlocks(writes[pipe], range), pipes.getLast(pipe));
  return Bytes{data, shadow} + range.begin;
}

/// Loads may share a block, so they are told apart by the byte.
void UnifiedBuffer::recordLoad(const Pipes &pipes, Range range) {
  uint32_t load = pipes.getLast(Pipe::Load);
  uint32_t finished = pipes.getFinished(Pipe::Load, Pipe::Load);
  for (int64_t at = range.begin; at < range.getEnd();) {
    int64_t block = at / kBlockBytes;
    int64_t end = std::min(range.getEnd(), (block + 1) * kBlockBytes);
    uint32_t bytes = ((uint64_t(1) << (end - at)) - 1) << at % kBlockBytes;
    uint32_t &last = writes[Pipe::Load][block];
    if (last <= finished)
      loading[block] = 0;
    if (loading[block] & bytes) {
      if (last == load)
        reject("overlapping writes: the copy writes a byte of the unified "
               "buffer twice");
      reject("missing synchronisation: two MTE2 copies write the same byte; "
             "they need PipeBarrier<PIPE_MTE2> between them");
    }
    loading[block] |= bytes;
    last = load;
    at = end;
  }
}

void UnifiedBuffer::poison(Range range) {
  memset(shadow + range.begin, kPoison, range.bytes);
}

} // namespace mlir::sched::ascend
