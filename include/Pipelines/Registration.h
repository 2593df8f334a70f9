//===- Registration.h - Make Sched known to a tool --------------*- C++ -*-===//

#ifndef SCHED_PIPELINES_REGISTRATION_H
#define SCHED_PIPELINES_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::sched {

/// Adds Sched's dialects and extensions to `registry`.
void registerDialects(DialectRegistry &registry);

/// Adds the upstream dialects that front ends emit and materialized IR uses,
/// for a tool that starts too often to register all of them.
void registerInputDialects(DialectRegistry &registry);

/// Registers Sched's passes and pipelines under their command-line names.
void registerPasses();

} // namespace mlir::sched

#endif // SCHED_PIPELINES_REGISTRATION_H
