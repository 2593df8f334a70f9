//===- Pipes.cpp - The order and the time of a core's pipes ---------------===//

#include "Core.h"

#include <algorithm>

namespace mlir::sched::ascend {

const char *getName(Pipe pipe) {
  return PerPipe<const char *>{{"S", "V", "MTE2", "MTE3"}}[pipe];
}

void Moment::join(const Moment &other) {
  for (Pipe pipe : kPipes)
    finished[pipe] = std::max(finished[pipe], other.finished[pipe]);
  cycles = std::max(cycles, other.cycles);
}

void Pipes::issue(Pipe pipe, double cycles) {
  Moment &moment = now[pipe];
  moment.cycles = std::max(moment.cycles, now[Pipe::Scalar].cycles) + cycles;
  ++issued[pipe];
  // Only copies may overtake one another.
  if (pipe == Pipe::Scalar || pipe == Pipe::Vector)
    moment.finished[pipe] = issued[pipe];
}

double Pipes::getCycles() const {
  return std::ranges::max(now, {}, &Moment::cycles).cycles;
}

Moment Pipes::signal(Pipe pipe) const {
  Moment moment = now[pipe];
  moment.finished[pipe] = issued[pipe];
  return moment;
}

void Pipes::wait(Pipe pipe, const Moment &moment) {
  // The scalar pipe issues for all the others, so they wait with it.
  for (Pipe waiting : kPipes)
    if (waiting == pipe || pipe == Pipe::Scalar)
      now[waiting].join(moment);
}

void Pipes::setFlag(Pipe from, Pipe to, int id) {
  checkRange("the event id", id, 0, kFlags - 1);
  std::optional<Moment> &flag = flags[from][to][id];
  if (flag)
    reject("flag misuse: %s_%s %d is set twice with no WaitFlag between",
           getName(from), getName(to), id);
  flag = signal(from);
}

void Pipes::waitFlag(Pipe from, Pipe to, int id) {
  checkRange("the event id", id, 0, kFlags - 1);
  std::optional<Moment> &flag = flags[from][to][id];
  if (!flag)
    reject("flag misuse: %s_%s %d is not set, so the core would hang",
           getName(from), getName(to), id);
  wait(to, *flag);
  flag.reset();
}

void Pipes::checkNoFlagIsSet() const {
  for (Pipe from : kPipes)
    for (Pipe to : kPipes)
      for (int id = 0; id < kFlags; ++id)
        if (flags[from][to][id])
          reject("flag misuse: %s_%s %d is set, but has no WaitFlag",
                 getName(from), getName(to), id);
}

void setFlag(Pipe from, Pipe to, int id) {
  enter("SetFlag").pipes.setFlag(from, to, id);
}

void waitFlag(Pipe from, Pipe to, int id) {
  enter("WaitFlag").pipes.waitFlag(from, to, id);
}

void pipeBarrier(pipe_t barrier) {
  Pipes &pipes = enter("PipeBarrier").pipes;
  if (barrier != PIPE_ALL)
    return pipes.wait(Pipe(barrier), pipes.signal(Pipe(barrier)));
  for (Pipe pipe : kPipes)
    pipes.wait(Pipe::Scalar, pipes.signal(pipe));
}

} // namespace mlir::sched::ascend
