//===- Step.h - One call of a primitive, for the record ---------*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMS_STEP_H
#define SCHED_LIB_TRANSFORMS_STEP_H

#include "Transforms/Schedule.h"

namespace mlir::sched {

/// Lives as long as the call of a primitive, and takes its arguments in the
/// order and with the keywords of its `transform.sched` op. It adds a line to
/// the schedule's script, unless the call is refused, edits nothing or is part
/// of another primitive.
class Schedule::Step {
public:
  Step(Schedule &schedule, StringRef op, StageOp stage = {});
  Step(const Step &) = delete;
  ~Step();

  Step &operator<<(StringRef keyword);
  Step &operator<<(int64_t number);
  /// An axis or a tensor.
  Step &operator<<(Value value);
  Step &operator<<(StageOp stage);
  Step &operator<<(ArrayRef<Value> axes);
  Step &operator<<(ArrayRef<StageOp> stages);
  Step &name(StringRef name);

  /// The kernel that the step made, if any.
  KernelOp variant;

private:
  Schedule &schedule;
  /// Null if this step is not recorded.
  Script *script;
  int64_t editsBefore;
  std::string text;
};

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMS_STEP_H
