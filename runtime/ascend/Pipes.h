//===- Pipes.h - The order and the time of a core's pipes -------*- C++ -*-===//

#ifndef SCHED_ASCEND_PIPES_H
#define SCHED_ASCEND_PIPES_H

#include "model/Library.h"

#include <array>
#include <optional>

namespace mlir::sched::ascend {

constexpr Pipe kPipes[] = {Pipe::Scalar, Pipe::Vector, Pipe::Load, Pipe::Store};

template <typename T>
struct PerPipe : std::array<T, 4> {
  T &operator[](Pipe pipe) { return this->data()[int(pipe)]; }
  const T &operator[](Pipe pipe) const { return this->data()[int(pipe)]; }
};

/// The vendor's name, such as "MTE2".
const char *getName(Pipe pipe);

/// A point in a pipe's work.
struct Moment {
  /// A vector clock: how many instructions of each pipe have surely finished.
  PerPipe<uint32_t> finished = {};
  double cycles = 0;

  void join(const Moment &other);
};

/// The model runs each instruction at once. This records what the device would
/// promise instead, so that a missing edge is found whatever the timing.
class Pipes {
public:
  /// Starts the next instruction of `pipe`.
  void issue(Pipe pipe, double cycles);
  /// The number of the last instruction of `pipe`, counting from 1.
  uint32_t getLast(Pipe pipe) const { return issued[pipe]; }
  /// How many instructions of `other` precede the one that `pipe` is at.
  uint32_t getFinished(Pipe pipe, Pipe other) const {
    return now[pipe].finished[other];
  }
  double getCycles() const;

  /// The moment at which all that `pipe` has been given is done.
  Moment signal(Pipe pipe) const;
  void wait(Pipe pipe, const Moment &moment);

  void setFlag(Pipe from, Pipe to, int id);
  void waitFlag(Pipe from, Pipe to, int id);
  void checkNoFlagIsSet() const;

private:
  static constexpr int kFlags = 6;

  PerPipe<uint32_t> issued = {};
  PerPipe<Moment> now = {};
  PerPipe<PerPipe<std::array<std::optional<Moment>, kFlags>>> flags = {};
};

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_PIPES_H
