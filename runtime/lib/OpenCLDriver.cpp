//===- OpenCLDriver.cpp - OpenCL's loader, opened at run time -------------===//

#include "OpenCLDriver.h"
#include "SharedObject.h"

#include <cstring>
#include <pthread.h>

namespace mlir::sched::runtime::opencl {

Driver driver;

SchedStatus openDriver() {
  static constinit SharedObject library;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    library.openUnlessLinked("libOpenCL.so.1", "clGetPlatformIDs");
#define SCHED_BIND(name) library.bind(driver.name, #name);
    SCHED_OPENCL_FUNCTIONS(SCHED_BIND)
#undef SCHED_BIND
    // A copy, so that a missing function is no error.
    SharedObject optional = library;
#define SCHED_BIND(name) optional.bind(driver.name, #name);
    SCHED_OPENCL_OPTIONAL_FUNCTIONS(SCHED_BIND)
#undef SCHED_BIND
  });
  if (const char *error = library.getError())
    return failure(SCHED_UNAVAILABLE, "cannot use OpenCL: %s", error);
  return kSuccess;
}

static const char *getErrorName(cl_int result) {
  switch (result) {
    SCHED_NAME_CASE(CL_DEVICE_NOT_AVAILABLE);
    SCHED_NAME_CASE(CL_COMPILER_NOT_AVAILABLE);
    SCHED_NAME_CASE(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    SCHED_NAME_CASE(CL_OUT_OF_RESOURCES);
    SCHED_NAME_CASE(CL_OUT_OF_HOST_MEMORY);
    SCHED_NAME_CASE(CL_BUILD_PROGRAM_FAILURE);
    SCHED_NAME_CASE(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    SCHED_NAME_CASE(CL_INVALID_VALUE);
    SCHED_NAME_CASE(CL_INVALID_CONTEXT);
    SCHED_NAME_CASE(CL_INVALID_COMMAND_QUEUE);
    SCHED_NAME_CASE(CL_INVALID_MEM_OBJECT);
    SCHED_NAME_CASE(CL_INVALID_BINARY);
    SCHED_NAME_CASE(CL_INVALID_BUILD_OPTIONS);
    SCHED_NAME_CASE(CL_INVALID_KERNEL_NAME);
    SCHED_NAME_CASE(CL_INVALID_ARG_SIZE);
    SCHED_NAME_CASE(CL_INVALID_KERNEL_ARGS);
    SCHED_NAME_CASE(CL_INVALID_WORK_GROUP_SIZE);
    SCHED_NAME_CASE(CL_INVALID_OPERATION);
    SCHED_NAME_CASE(CL_INVALID_BUFFER_SIZE);
    SCHED_NAME_CASE(CL_INVALID_GLOBAL_WORK_SIZE);
  default:
    return "an OpenCL error";
  }
}

SchedStatus describeError(cl_int result, const char *action,
                          const char *detail) {
  return failure(SCHED_DEVICE_ERROR, "cannot %s: %s (%d)%s%s", action,
                 getErrorName(result), result, *detail ? "\n" : "", detail);
}

bool takesSpirv(cl_device_id device) {
  return driver.clCreateProgramWithIL &&
         strstr(getInfo<Name>(device, CL_DEVICE_IL_VERSION).chars, "SPIR-V");
}

} // namespace mlir::sched::runtime::opencl
