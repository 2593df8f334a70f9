//===- Scalars.cpp - GetValue and SetValue --------------------------------===//

#include "Core.h"

#include <algorithm>
#include <cstring>

namespace mlir::sched::ascend {

static Core &enterScalar(const char *call, double cycles) {
  Core &core = enter(call);
  core.pipes.issue(Pipe::Scalar, cycles);
  ++core.estimates.scalar_accesses;
  return core;
}

/// A host variable has no shadow, so poison must not get into one.
void getLocal(Local from, void *value, int bytes) {
  Core &core = enterScalar("GetValue", kLocalScalarCycles);
  Bytes element = core.read(Pipe::Scalar,
                            core.ub.locate("the element", from, bytes, bytes));
  if (findPoison(element.shadow, bytes) < bytes)
    reject("poison: the element at byte %ld of its buffer is undefined",
           from.offset);
  memcpy(value, element.data, bytes);
}

void setLocal(Local to, const void *value, int bytes) {
  Core &core = enterScalar("SetValue", kLocalScalarCycles);
  Bytes element =
      core.write(Pipe::Scalar, core.ub.locate("the element", to, bytes, bytes));
  memcpy(element.data, value, bytes);
  memset(element.shadow, 0, bytes);
}

void getGlobal(const void *from, void *value, int bytes) {
  Core &core = enterScalar("GetValue", kGlobalScalarCycles);
  Global element = core.gm.locate(from, bytes, bytes, /*isWrite=*/false);
  Run run = {0, 0, bytes, bytes};
  core.gm.read(core.pipes, Pipe::Scalar, element, {&run, 1}, bytes);
  if (element.states && std::count(element.states, element.states + bytes, 0))
    reject("poison: nothing has written this element of global memory");
  memcpy(value, from, bytes);
}

void setGlobal(void *to, const void *value, int bytes) {
  Core &core = enterScalar("SetValue", kGlobalScalarCycles);
  Global element = core.gm.locate(to, bytes, bytes, /*isWrite=*/true);
  Run run = {0, 0, bytes, bytes};
  core.gm.write(core.pipes, Pipe::Scalar, element, {&run, 1}, bytes);
  core.gm.checkCacheLine(to);
  memcpy(to, value, bytes);
}

void cleanDataCache() { enter("DataCacheCleanAndInvalid").gm.cleanDataCache(); }

} // namespace mlir::sched::ascend
