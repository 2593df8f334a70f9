//===- Failure.h - Ending a launch that breaks a rule -----------*- C++ -*-===//

#ifndef SCHED_ASCEND_FAILURE_H
#define SCHED_ASCEND_FAILURE_H

#include <cstdint>

namespace mlir::sched::ascend {

/// Ends the launch with a message, after the name of the call in progress. It
/// jumps over the frames between, so none may hold anything with a destructor.
[[noreturn, gnu::cold, gnu::format(printf, 1, 2)]] void
reject(const char *format, ...);

inline void checkRange(const char *name, int64_t value, int64_t low,
                       int64_t high) {
  if (value < low || value > high)
    reject("out of range: %s is %ld, but must be from %ld to %ld", name, value,
           low, high);
}

inline void checkMultiple(const char *name, int64_t value, int64_t unit) {
  if (value % unit)
    reject("misaligned: %s is %ld, but must be a multiple of %ld", name, value,
           unit);
}

} // namespace mlir::sched::ascend

#endif // SCHED_ASCEND_FAILURE_H
