//===- Pipe.h - Cores, buffers, queues and flags ----------------*- C++ -*-===//

#ifndef SCHED_ASCEND_MODEL_PIPE_H
#define SCHED_ASCEND_MODEL_PIPE_H

#include "Tensor.h"

// NOLINTBEGIN(readability-identifier-naming): these are the vendor's names.
namespace AscendC {

inline int64_t GetBlockIdx() { return model::getCoreIndex(); }
inline int64_t GetBlockNum() { return model::getCoreCount(); }

enum class TPosition { GM, VECIN, VECOUT, VECCALC };

template <TPosition from, TPosition to, int32_t depth>
struct TQueBind {
  static_assert(depth > 0, "the model has no queues of depth 0");

  template <typename T>
  LocalTensor<T> AllocTensor() {
    return {model::allocateTensor(handle)};
  }
  template <typename T>
  bool EnQue(const LocalTensor<T> &tensor) {
    model::enqueueTensor(handle, tensor.place);
    return true;
  }
  template <typename T>
  LocalTensor<T> DeQue() {
    return {model::dequeueTensor(handle)};
  }
  template <typename T>
  void FreeTensor(LocalTensor<T> &tensor) {
    model::freeTensor(handle, tensor.place);
  }

  int32_t handle = 0;
};

template <TPosition position, int32_t depth>
struct TQue : TQueBind<position, position, depth> {};

template <TPosition position = TPosition::VECCALC>
struct TBuf {
  template <typename T>
  LocalTensor<T> Get() {
    return {model::getBuffer(handle)};
  }

  int32_t handle = 0;
};

/// In octal, the pipe that sets and the pipe that waits.
enum class HardEvent : uint8_t {
  S_V = 001,
  S_MTE2 = 002,
  S_MTE3 = 003,
  V_S = 010,
  V_MTE2 = 012,
  V_MTE3 = 013,
  MTE2_S = 020,
  MTE2_V = 021,
  MTE2_MTE3 = 023,
  MTE3_S = 030,
  MTE3_V = 031,
  MTE3_MTE2 = 032,
};

using TEventID = int8_t;

struct TPipe {
  template <TPosition from, TPosition to, int32_t depth>
  bool InitBuffer(TQueBind<from, to, depth> &queue, uint8_t buffers,
                  uint32_t bytes) {
    using model::Pipe;
    bool isLoaded = from == TPosition::GM || from == TPosition::VECIN;
    bool isStored = to == TPosition::GM || to == TPosition::VECOUT;
    model::initQueue(queue.handle, isLoaded ? Pipe::Load : Pipe::Vector,
                     isStored ? Pipe::Store : Pipe::Vector, depth, buffers,
                     bytes);
    return true;
  }
  template <TPosition position>
  bool InitBuffer(TBuf<position> &buffer, uint32_t bytes) {
    model::initBuffer(buffer.handle, bytes);
    return true;
  }
  /// Reserves nothing, so the next call gives the same id.
  TEventID FetchEventID(HardEvent) { return EVENT_ID0; }
};

inline TPipe *GetTPipePtr() {
  static TPipe pipe;
  return &pipe;
}

template <HardEvent event>
void SetFlag(int32_t id) {
  model::setFlag(model::Pipe(int(event) / 8), model::Pipe(int(event) % 8), id);
}
template <HardEvent event>
void WaitFlag(int32_t id) {
  model::waitFlag(model::Pipe(int(event) / 8), model::Pipe(int(event) % 8), id);
}
template <pipe_t pipe>
void PipeBarrier() {
  static_assert(pipe != PIPE_S, "the scalar pipe takes no barrier");
  model::pipeBarrier(pipe);
}

} // namespace AscendC
// NOLINTEND(readability-identifier-naming)

#endif // SCHED_ASCEND_MODEL_PIPE_H
