//===- VectorCall.h - What all vector calls have in common ------*- C++ -*-===//

#ifndef SCHED_ASCEND_VECTORCALL_H
#define SCHED_ASCEND_VECTORCALL_H

#include "Core.h"
#include "Elements.h"

#include <cstring>

namespace mlir::sched::ascend {

/// One instruction of the vector pipe. It is computed into `result`, so that
/// its destination may be a source, and `finish` then writes that.
class VectorCall {
public:
  VectorCall(const char *name, Local to, int64_t bytes, double cycles,
             int64_t alignment = kBlockBytes)
      : core(enter(name)), result(core.getScratch(0)) {
    if (bytes <= 0)
      reject("out of range: a vector call needs at least one element");
    target = core.ub.locate("the destination", to, bytes, alignment);
    core.pipes.issue(Pipe::Vector, cycles);
  }

  /// `mayBeTarget` allows the very same range, never a part of it.
  Range locate(const char *name, Local from, int64_t bytes,
               bool mayBeTarget = false, int64_t alignment = kBlockBytes) {
    Range range = core.ub.locate(name, from, bytes, alignment);
    if (range.overlaps(target) && !(mayBeTarget && range == target))
      reject("overlapping operands: %s must be %sapart from the destination",
             name, mayBeTarget ? "the same as or " : "");
    return range;
  }

  Bytes read(const char *name, Local from, int64_t bytes,
             bool mayBeTarget = false) {
    return core.read(Pipe::Vector, locate(name, from, bytes, mayBeTarget));
  }

  /// A scalar is repeated in the last scratch array.
  Bytes read(const char *name, Operand operand, int elementBytes, int64_t count,
             bool mayBeTarget) {
    if (!operand.scalar)
      return read(name, operand.tensor, count * elementBytes, mayBeTarget);
    Bytes repeated = core.getScratch(2);
    fillElements(repeated.data, operand.scalar, elementBytes, count);
    memset(repeated.shadow, 0, count * elementBytes);
    return repeated;
  }

  /// Leaves a temporary undefined.
  void clobber(Range range) {
    core.write(Pipe::Vector, range);
    core.ub.poison(range);
  }

  void finish() {
    copyBytes(core.write(Pipe::Vector, target), result, target.bytes);
  }

  Core &core;
  const Bytes result;

private:
  Range target;
};

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_VECTORCALL_H
