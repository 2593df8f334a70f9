//===- NamedSchedule.h - A schedule that a script edits by name -*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMOPS_NAMEDSCHEDULE_H
#define SCHED_LIB_TRANSFORMOPS_NAMEDSCHEDULE_H

#include "Transforms/Schedule.h"

namespace mlir::sched {

/// `"a", "b"`, or `none`.
std::string listNames(ArrayRef<std::string> names);

/// The schedule of one step of a script. A name that does not exist is
/// reported with those that do, gives null, and fails the schedule.
class NamedSchedule : public Schedule {
public:
  NamedSchedule(RewriterBase &rewriter, KernelOp kernel, Location loc)
      : Schedule(rewriter, kernel, loc), loc(loc) {}

  StageOp stage(StringRef name);
  SmallVector<StageOp> stages(ArrayAttr names);
  /// Two axes of a kernel can have one name, but not two loops of a stage.
  Value loop(StageOp stage, StringRef name);
  SmallVector<Value> loops(StageOp stage, ArrayAttr names);
  Value axis(StringRef name);
  SmallVector<Value> axes(ArrayAttr names);
  Value tensor(StringRef name);
  Mapping mapping(StringRef name);

  /// The variant that the step made, if any.
  KernelOp variant;

private:
  template <typename T, typename GetName>
  T find(StringRef name, StringRef kind, const Twine &owner,
         ArrayRef<T> candidates, GetName getName);
  std::string quoteKernel() const;

  Location loc;
};

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMOPS_NAMEDSCHEDULE_H
