//===- OpenCLDriver.h - OpenCL's loader, opened at run time -----*- C++ -*-===//

#ifndef SCHED_RUNTIME_OPENCLDRIVER_H
#define SCHED_RUNTIME_OPENCLDRIVER_H

#include "Status.h"

// Only SPIR-V and subgroups need more than OpenCL 1.2.
#define CL_TARGET_OPENCL_VERSION 210
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

namespace mlir::sched::runtime::opencl {

#define SCHED_OPENCL_FUNCTIONS(X)                                              \
  X(clGetPlatformIDs)                                                          \
  X(clGetDeviceIDs)                                                            \
  X(clGetDeviceInfo)                                                           \
  X(clCreateContext)                                                           \
  X(clCreateCommandQueue)                                                      \
  X(clGetCommandQueueInfo)                                                     \
  X(clCreateBuffer)                                                            \
  X(clGetMemObjectInfo)                                                        \
  X(clReleaseMemObject)                                                        \
  X(clCreateProgramWithSource)                                                 \
  X(clBuildProgram)                                                            \
  X(clGetProgramBuildInfo)                                                     \
  X(clReleaseProgram)                                                          \
  X(clCreateKernel)                                                            \
  X(clGetKernelWorkGroupInfo)                                                  \
  X(clSetKernelArg)                                                            \
  X(clReleaseKernel)                                                           \
  X(clEnqueueNDRangeKernel)                                                    \
  X(clEnqueueFillBuffer)                                                       \
  X(clEnqueueReadBuffer)                                                       \
  X(clEnqueueWriteBuffer)                                                      \
  X(clFinish)                                                                  \
  X(clGetEventProfilingInfo)                                                   \
  X(clReleaseEvent)                                                            \
  X(clGetExtensionFunctionAddressForPlatform)

/// Null with a loader older than OpenCL 2.1.
#define SCHED_OPENCL_OPTIONAL_FUNCTIONS(X)                                     \
  X(clCreateProgramWithIL)                                                     \
  X(clGetKernelSubGroupInfo)

struct Driver {
#define SCHED_DECLARE(name) decltype(::name) *name;
  SCHED_OPENCL_FUNCTIONS(SCHED_DECLARE)
  SCHED_OPENCL_OPTIONAL_FUNCTIONS(SCHED_DECLARE)
#undef SCHED_DECLARE
};

/// Filled in once `openDriver` has succeeded.
extern Driver driver;

SchedStatus openDriver();

/// The name of `result`, after "cannot <action>", and any `detail`.
[[gnu::cold]] SchedStatus describeError(cl_int result, const char *action,
                                        const char *detail = "");

inline SchedStatus check(cl_int result, const char *action) {
  return result == CL_SUCCESS ? kSuccess : describeError(result, action);
}

/// A property of `device`, which is zero if the device does not know it.
template <typename T>
T getInfo(cl_device_id device, cl_device_info name) {
  T value = {};
  driver.clGetDeviceInfo(device, name, sizeof(T), static_cast<void *>(&value),
                         nullptr);
  return value;
}

/// Room for a property that is a short string.
struct Name {
  char chars[256];
};

bool takesSpirv(cl_device_id device);

} // namespace mlir::sched::runtime::opencl

#endif // SCHED_RUNTIME_OPENCLDRIVER_H
