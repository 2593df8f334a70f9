//===- Status.h - Reporting errors without allocating -----------*- C++ -*-===//

#ifndef SCHED_RUNTIME_STATUS_H
#define SCHED_RUNTIME_STATUS_H

#include "sched/Abi.h"

#define SCHED_TRY(expression)                                                  \
  do {                                                                         \
    if (SchedStatus tried = (expression); tried.code != SCHED_OK)              \
      return tried;                                                            \
  } while (false)

/// A case of a switch that returns the name of a driver's constant.
#define SCHED_NAME_CASE(constant)                                              \
  case constant:                                                               \
    return #constant

namespace mlir::sched::runtime {

constexpr SchedStatus kSuccess = {SCHED_OK, nullptr};

/// Formats a message into this thread's buffer, replacing its last one.
[[gnu::cold, gnu::format(printf, 2, 3)]] SchedStatus
failure(SchedCode code, const char *format, ...);

} // namespace mlir::sched::runtime

#endif // SCHED_RUNTIME_STATUS_H
