//===- ScriptTarget.h - The target that a script runs for -------*- C++ -*-===//

#ifndef SCHED_LIB_TRANSFORMOPS_SCRIPTTARGET_H
#define SCHED_LIB_TRANSFORMOPS_SCRIPTTARGET_H

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace mlir::sched {

/// Tells the ops of a script which target is being compiled for.
struct ScriptTarget : transform::TransformState::Extension {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ScriptTarget)

  ScriptTarget(transform::TransformState &state, StringRef spec)
      : Extension(state), spec(spec) {}

  StringRef spec;
};

} // namespace mlir::sched

#endif // SCHED_LIB_TRANSFORMOPS_SCRIPTTARGET_H
