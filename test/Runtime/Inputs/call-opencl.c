// Calls `scale` of KhronosLibrary.c on the caller's own queue and buffers.

#include "sched/Abi.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <assert.h>
#include <string.h>

extern const SchedLibrary sched_library;

static cl_uint countReferences(cl_context context) {
  cl_uint count;
  clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count,
                   NULL);
  return count;
}

static int refuses(SchedStatus status, const char *text) {
  return status.code == SCHED_INVALID_ARGUMENT && strstr(status.message, text);
}

int main(void) {
  const SchedApi *api = sched_library.api;
  const SchedFunction *scale = sched_library.functions[0];
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  // The input and the result are the halves of one buffer.
  float data[] = {1, 2, 0, 0};
  cl_mem buffer =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
  cl_mem workspace = clCreateBuffer(context, 0, 4, NULL, NULL);
  int64_t size = 2;
  DLTensor x = {buffer, {kDLOpenCL, 0}, 1, {kDLFloat, 32, 1}, &size, NULL, 0};
  DLTensor y = x;
  const DLTensor *tensors[] = {&x, &y};
  y.byte_offset = 8;

  // A function can be loaded again after it is released.
  cl_uint references = countReferences(context);
  for (int round = 0; round < 2; ++round) {
    assert(api->prepare(scale, 0, queue, workspace, 4).code == SCHED_OK);
    assert(api->call(scale, tensors, queue, workspace, 4).code == SCHED_OK);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL,
                        NULL);
    assert(data[0] == 1 && data[1] == 2 && data[2] == 3 && data[3] == 6);
    assert(countReferences(context) > references);
    assert(api->release(scale, queue).code == SCHED_OK);
    assert(countReferences(context) == references);
  }

  assert(refuses(api->call(scale, tensors, NULL, workspace, 4), "is null"));
  assert(refuses(api->call(scale, tensors, queue, buffer, 4),
                 "overlaps the workspace"));
  y.byte_offset = 4;
  assert(refuses(api->call(scale, tensors, queue, workspace, 4),
                 "result 0 of 'scale' overlaps input 0"));
  y.byte_offset = 12;
  assert(refuses(api->call(scale, tensors, queue, workspace, 4),
                 "ends at byte 20 of a buffer that has 16"));
  cl_command_queue unordered = clCreateCommandQueue(
      context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  assert(refuses(api->call(scale, tensors, unordered, workspace, 4),
                 "must be in order"));
}
