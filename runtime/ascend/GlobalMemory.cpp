//===- GlobalMemory.cpp - The memory that a call's cores share ------------===//

#include "GlobalMemory.h"
#include "Failure.h"

#include <algorithm>
#include <cstring>

namespace mlir::sched::ascend {

void GlobalMemory::addReadOnly(const void *data, int64_t bytes) {
  regions.push_back({static_cast<uint8_t *>(const_cast<void *>(data)),
                     bytes,
                     /*isWritable=*/false,
                     /*isDirty=*/false,
                     {}});
}

void GlobalMemory::addWritable(void *data, int64_t bytes,
                               int64_t definedBytes) {
  regions.push_back({static_cast<uint8_t *>(data), bytes, /*isWritable=*/true,
                     /*isDirty=*/false, std::vector<uint8_t>(bytes)});
  std::fill_n(regions.back().states.begin(), std::min(bytes, definedBytes),
              Defined);
}

void GlobalMemory::startLaunch() {
  for (Region &region : regions) {
    if (region.isDirty)
      for (uint8_t &state : region.states)
        state &= Defined;
    region.isDirty = false;
  }
}

void GlobalMemory::finishCore() {
  for (std::vector<Write> *writes : {&stores, &scalarWrites}) {
    for (const Write &write : *writes)
      memset(write.states, Defined | ByEarlierCore, write.bytes);
    writes->clear();
  }
  cleanDataCache();
  invalidateNdDmaCache();
  hasInvalidated = false;
}

GlobalMemory::Region *GlobalMemory::find(const void *address, int64_t bytes) {
  for (Region &region : regions) {
    uint64_t offset = uintptr_t(address) - uintptr_t(region.data);
    if (bytes <= region.bytes && offset <= uint64_t(region.bytes - bytes))
      return &region;
  }
  return nullptr;
}

Global GlobalMemory::locate(const void *address, int64_t bytes,
                            int elementBytes, bool isWrite) {
  Region *region = find(address, bytes);
  Region *start = region ? region : find(address, 1);
  if (!start)
    reject("out of bounds: the address in global memory is in none of the "
           "call's tensors, constants or workspace");
  int64_t offset = static_cast<const uint8_t *>(address) - start->data;
  if (!region)
    reject("out of bounds: it %s bytes [%ld, %ld) of a tensor of %ld in global "
           "memory",
           isWrite ? "writes" : "reads", offset, offset + bytes, start->bytes);
  if (uintptr_t(address) % elementBytes)
    reject("misaligned: the address in global memory is not a multiple of %d",
           elementBytes);
  if (isWrite && !region->isWritable)
    reject("out of bounds: it writes to an input or a constant");
  region->isDirty |= isWrite;
  return {region->data + offset,
          region->isWritable ? region->states.data() + offset : nullptr};
}

static uint8_t unite(const uint8_t *states, int64_t bytes) {
  uint8_t all = 0;
  for (int64_t i = 0; i < bytes; ++i)
    all |= states[i];
  return all;
}

struct GlobalMemory::Revisit {
  const uint8_t *states;
  std::span<const Run> runs;
  int elementBytes;

  uint8_t uniteStates() const {
    uint8_t all = 0;
    for (const Run &run : runs) {
      int64_t piece = run.gmStep == elementBytes ? run.bytes : elementBytes;
      for (int64_t i = 0; i < run.bytes / piece; ++i)
        all |= unite(states + run.gm + i * run.gmStep, piece);
    }
    return all;
  }

  bool touches(std::span<const Write> writes) const {
    for (const Write &write : writes)
      memset(write.states, Defined | ByThisCore | Marked, write.bytes);
    bool isMarked = !writes.empty() && (uniteStates() & Marked);
    for (const Write &write : writes)
      memset(write.states, Defined | ByThisCore, write.bytes);
    return isMarked;
  }
};

void GlobalMemory::checkOwnWrites(const Pipes &pipes, Pipe pipe,
                                  const Revisit &revisit, bool isNdDma) {
  auto unfinished = std::ranges::upper_bound(
      stores, pipes.getFinished(pipe, Pipe::Store), {}, &Write::instruction);
  if (revisit.touches({unfinished, stores.end()})) {
    if (pipe == Pipe::Store)
      reject("missing synchronisation: two MTE3 copies write the same byte; "
             "they need PipeBarrier<PIPE_MTE3> between them");
    reject("missing synchronisation: MTE3 may still be writing this global "
           "memory; it needs the flag MTE3_%s",
           getName(pipe));
  }

  std::span allStores(stores), allScalarWrites(scalarWrites);
  if (revisit.touches(pipe == Pipe::Scalar
                          ? allStores.subspan(storesAtClean)
                          : allScalarWrites.subspan(scalarWritesAtClean)))
    reject("stale cache: a copy and a scalar access of the same global memory "
           "need DataCacheCleanAndInvalid between them");
  if (isNdDma &&
      (revisit.touches(allStores.subspan(storesAtInvalidate)) ||
       revisit.touches(allScalarWrites.subspan(scalarWritesAtInvalidate))))
    reject("stale cache: it reads what was written after the last NdDmaDci");
}

void GlobalMemory::read(const Pipes &pipes, Pipe pipe, Global from,
                        std::span<const Run> runs, int elementBytes,
                        bool isNdDma) {
  if (isNdDma && !hasInvalidated)
    reject("stale cache: a kernel's first NDDMA needs NdDmaDci before it");
  if (!from.states)
    return;
  Revisit revisit = {from.states, runs, elementBytes};
  uint8_t states = revisit.uniteStates();
  if (states & ByEarlierCore)
    reject("missing synchronisation: it reads global memory that another core "
           "writes in the same launch");
  if (states & ByThisCore)
    checkOwnWrites(pipes, pipe, revisit, isNdDma);
}

void GlobalMemory::write(const Pipes &pipes, Pipe pipe, Global to,
                         std::span<const Run> runs, int elementBytes) {
  Revisit revisit = {to.states, runs, elementBytes};
  uint8_t states = revisit.uniteStates();
  if (states & ByEarlierCore)
    reject("overlapping writes: another core writes the same byte of global "
           "memory in this launch");
  if (states & ByThisCore) {
    checkOwnWrites(pipes, pipe, revisit, /*isNdDma=*/false);
    for (const Run &run : runs)
      memset(to.states + run.gm, Defined, run.bytes);
  }

  std::vector<Write> &writes = pipe == Pipe::Store ? stores : scalarWrites;
  for (const Run &run : runs) {
    if (unite(to.states + run.gm, run.bytes) & ByThisCore)
      reject("overlapping writes: the copy writes a byte of global memory "
             "twice");
    memset(to.states + run.gm, Defined | ByThisCore, run.bytes);
    writes.push_back({to.states + run.gm, run.bytes, pipes.getLast(pipe)});
  }
}

void GlobalMemory::checkCacheLine(const void *address) {
  constexpr int64_t lineBytes = 64;
  Region &region = *find(address, 1);
  int64_t line = static_cast<const uint8_t *>(address) - region.data -
                 uintptr_t(address) % lineBytes;
  int64_t begin = std::max<int64_t>(line, 0);
  int64_t end = std::min(line + lineBytes, region.bytes);
  if (unite(region.states.data() + begin, end - begin) & ByEarlierCore)
    reject("overlapping writes: another core writes the same 64-byte cache "
           "line in this launch");
}

void GlobalMemory::cleanDataCache() {
  storesAtClean = stores.size();
  scalarWritesAtClean = scalarWrites.size();
}

void GlobalMemory::invalidateNdDmaCache() {
  storesAtInvalidate = stores.size();
  scalarWritesAtInvalidate = scalarWrites.size();
  hasInvalidated = true;
}

} // namespace mlir::sched::ascend
