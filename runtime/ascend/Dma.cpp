//===- Dma.cpp - What all loads have in common ----------------------------===//

#include "Dma.h"
#include "Elements.h"

#include <cstring>

namespace mlir::sched::ascend {

void issueLoad(Core &core, double cycles, int64_t rowBytes) {
  double pipeCycles = std::max(core.loadPipeCycles, estimateLoadPipe(rowBytes));
  core.pipes.issue(Pipe::Load, cycles + pipeCycles - core.loadPipeCycles);
  core.loadPipeCycles = pipeCycles;
  ++core.estimates.dma_calls;
}

static void collect(uint8_t *to, const uint8_t *from, const Run &run,
                    int elementBytes) {
  if (run.gmStep == elementBytes) {
    memcpy(to, from + run.gm, run.bytes);
    return;
  }
  visitWidth(elementBytes, [&]<typename T> {
    for (size_t i = 0; i < run.bytes / sizeof(T); ++i)
      memcpy(to + i * sizeof(T), from + run.gm + i * run.gmStep, sizeof(T));
  });
}

void finishLoad(Core &core, Range to, Global from, int elementBytes,
                const void *padding, bool isNdDma) {
  if (padding && elementBytes == 8 && !core.fills.empty() &&
      *as<uint64_t>(padding))
    reject("out of range: 64-bit elements can be padded only with 0");
  core.gm.read(core.pipes, Pipe::Load, from, core.runs, elementBytes, isNdDma);

  for (const Run &run : core.runs) {
    Bytes bytes = core.write(Pipe::Load, {to.begin + run.ub, run.bytes});
    collect(bytes.data, from.data, run, elementBytes);
    if (!from.states) {
      memset(bytes.shadow, 0, run.bytes);
      continue;
    }
    collect(bytes.shadow, from.states, run, elementBytes);
    for (uint8_t &state : std::span(bytes.shadow, run.bytes))
      state = state & GlobalMemory::Defined ? 0 : kPoison;
  }
  for (const Run &fill : core.fills) {
    Bytes bytes = core.write(Pipe::Load, {to.begin + fill.ub, fill.bytes});
    memset(bytes.shadow, padding ? 0 : kPoison, fill.bytes);
    if (padding)
      fillElements(bytes.data, padding, elementBytes,
                   fill.bytes / elementBytes);
  }
}

} // namespace mlir::sched::ascend
