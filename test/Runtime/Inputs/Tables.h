//===- Tables.h - Writing a library's tables by hand --------------*- C -*-===//

#ifndef SCHED_TEST_TABLES_H
#define SCHED_TEST_TABLES_H

#include "sched/Program.h"

enum { ANY = SCHED_DYNAMIC_SIZE };

#define ARRAY(type, ...) ((type const[]){__VA_ARGS__})
#define COUNT(type, ...) (sizeof ARRAY(type, __VA_ARGS__) / sizeof(type))

#define SCALAR(kind, bits) (&(const SchedTensorType){kind, bits, 0, NULL})
#define TENSOR(kind, bits, ...)                                                \
  (&(const SchedTensorType){kind, bits, COUNT(int64_t, __VA_ARGS__),           \
                            ARRAY(int64_t, __VA_ARGS__)})
#define F32(...) TENSOR(SCHED_FLOAT, 32, __VA_ARGS__)
#define TYPES(...) ARRAY(const SchedTensorType *, __VA_ARGS__)

/// The last arguments set fields of the program.
#define FUNCTION(target, name, inputs, results, types, ...)                    \
  (&(const SchedFunction){                                                     \
      name, #target, inputs, results, types,                                   \
      &(const SchedProgram){.launcher = &sched_rt_##target,                    \
                            .state = &(void *){NULL},                          \
                            __VA_ARGS__}})

#define LIBRARY(functions)                                                     \
  const SchedLibrary sched_library = {SCHED_ABI_VERSION, &sched_rt_api,        \
                                      sizeof functions / sizeof(void *),       \
                                      functions}

#endif // SCHED_TEST_TABLES_H
