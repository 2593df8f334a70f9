//===- Queues.cpp - Buffers, and the queues that pass them on -------------===//

#include "Core.h"

#include <algorithm>

namespace mlir::sched::ascend {

static Core &enterInitBuffer(int32_t handle) {
  Core &core = enter("InitBuffer");
  if (handle)
    reject("queue misuse: the queue or buffer is initialised twice");
  return core;
}

void initBuffer(int32_t &handle, int64_t bytes) {
  handle = enterInitBuffer(handle).ub.allocate(bytes, Buffer::Held, 0);
}

void initQueue(int32_t &handle, Pipe producer, Pipe consumer, int depth,
               int buffers, int64_t bytes) {
  Core &core = enterInitBuffer(handle);
  checkRange("the number of buffers", buffers, 1, UINT8_MAX);
  int32_t last = 0;
  for (int i = 0; i < buffers; ++i)
    last = core.ub.allocate(bytes, Buffer::Free, core.queueCount + 1);
  core.queues[core.queueCount] = {producer, consumer, depth, last - buffers + 1,
                                  buffers};
  handle = ++core.queueCount;
}

Local getBuffer(int32_t handle) {
  enter("Get").ub.getBuffer(handle);
  return {handle, 0};
}

static Queue &getQueue(Core &core, int32_t handle) {
  if (handle < 1 || handle > core.queueCount)
    reject("queue misuse: the queue has had no InitBuffer");
  return core.queues[handle - 1];
}

static Local acquire(Core &core, int32_t handle, Pipe pipe) {
  Buffer &buffer = core.ub.getBuffer(handle);
  buffer.state = Buffer::Held;
  core.pipes.wait(pipe, buffer.released);
  return {handle, 0};
}

static void release(Core &core, int32_t queue, Local tensor, Pipe pipe,
                    Buffer::State state) {
  core.ub.locate("the tensor", tensor, 0);
  Buffer &buffer = core.ub.getBuffer(tensor.buffer);
  if (buffer.queue != queue)
    reject("queue misuse: the tensor is not from this queue");
  buffer.state = state;
  buffer.released = core.pipes.signal(pipe);
}

Local allocateTensor(int32_t handle) {
  Core &core = enter("AllocTensor");
  Queue &queue = getQueue(core, handle);
  for (int tries = 0; tries < queue.bufferCount; ++tries) {
    int32_t candidate = queue.firstBuffer + queue.cursor;
    queue.cursor = (queue.cursor + 1) % queue.bufferCount;
    const Buffer &buffer = core.ub.getBuffer(candidate);
    if (buffer.state == Buffer::Free) {
      core.ub.poison(buffer.range);
      return acquire(core, candidate, queue.producer);
    }
  }
  reject("queue misuse: none of the queue's %d buffers is free",
         queue.bufferCount);
}

void enqueueTensor(int32_t handle, Local tensor) {
  Core &core = enter("EnQue");
  Queue &queue = getQueue(core, handle);
  release(core, handle, tensor, queue.producer, Buffer::Queued);
  if (queue.size == queue.depth)
    reject("queue misuse: the queue is full at its depth of %d", queue.depth);
  queue.waiting[queue.size++] = tensor.buffer;
}

Local dequeueTensor(int32_t handle) {
  Core &core = enter("DeQue");
  Queue &queue = getQueue(core, handle);
  if (queue.size == 0)
    reject("queue misuse: the queue is empty");
  int32_t oldest = queue.waiting[0];
  std::shift_left(queue.waiting, queue.waiting + queue.size--, 1);
  return acquire(core, oldest, queue.consumer);
}

void freeTensor(int32_t handle, Local tensor) {
  Core &core = enter("FreeTensor");
  release(core, handle, tensor, getQueue(core, handle).consumer, Buffer::Free);
}

} // namespace mlir::sched::ascend
