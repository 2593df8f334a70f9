//===- Status.cpp - Reporting errors without allocating -------------------===//

#include "Status.h"

#include <cstdarg>
#include <cstdio>

SchedStatus mlir::sched::runtime::failure(SchedCode code, const char *format,
                                          ...) {
  static thread_local char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  return {code, message};
}
