//===- TargetPass.h - A pass with the option `target` -----------*- C++ -*-===//

#ifndef SCHED_TARGET_TARGETPASS_H
#define SCHED_TARGET_TARGETPASS_H

#include "Target/Target.h"

namespace mlir::sched {

/// Parses the option of `Base`, a class that TableGen made for a pass.
template <typename Base>
struct TargetPass : Base {
  using Base::Base;

  virtual LogicalResult runFor(const Target &device) = 0;

  void runOnOperation() final {
    FailureOr<Target> device =
        Target::parse(this->target, this->getOperation()->getLoc());
    if (failed(device) || failed(runFor(*device)))
      this->signalPassFailure();
  }
};

} // namespace mlir::sched

#endif // SCHED_TARGET_TARGETPASS_H
