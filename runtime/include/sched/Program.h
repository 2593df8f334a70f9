//===- Program.h - Between generated code and the runtime ---------*- C -*-===//
//
// Each library holds its own hidden copy of the runtime (libSchedRuntime.a,
// which needs only libc), so this contract may change between releases. The
// one in Abi.h may not.
//
// The compiler emits, as constant data unless noted:
//  - `sched_library`, exported, whose `api` is `&sched_rt_api`;
//  - for each function a `SchedFunction`, its types and a `SchedProgram`;
//  - its `plan` and `run` functions, and one writable pointer for `state`;
//  - its four exported symbols, which put their pointer parameters in arrays on
//    the stack and return what the runtime returns:
//      NAME                 sched_rt_call(f, tensors, stream, workspace, bytes)
//      NAME_result_shapes   sched_rt_query(f, inputs, shapes, NULL)
//      NAME_workspace_size  sched_rt_query(f, inputs, NULL, bytes)
//      NAME_prepare         sched_rt_prepare(f, id, stream, workspace, bytes)
//    These four run before the CPU is checked, so they must be compiled for the
//    baseline instruction set. `plan` and `run` need not be.
//
// Every field of every record is a pointer or an int64_t. Fields that a target
// does not use are zero.
//
// OpenCL and Vulkan have buffers but no addresses, so `run` is given stand-ins
// for each tensor, each constant and the workspace. The low SCHED_OFFSET_BITS
// of one are a byte offset into a buffer, and the rest tell the launcher which.
// `run` adds to them and tests their alignment as it would with an address, but
// never reads through one. A buffer starts at a multiple of 16 bytes or more.
//
// A launch passes a stand-in for each buffer parameter. The kernel gets a
// buffer that starts at or before that place; the distance in bytes is a scalar
// parameter like any other, which `run` computes by a mask.
//
// OpenCL. The parameters are the kernel's arguments, in order. A buffer is a
// `__global` pointer to the start of the whole `cl_mem`, so the distance is
// `stand_in & ((1 << SCHED_OFFSET_BITS) - 1)`. Workgroup memory is declared in
// the kernel. The grid is passed whole.
//
// Vulkan. Buffer parameter i, counting buffers alone, is the storage buffer at
// set 0, binding i. The distance is `stand_in % SCHED_BINDING_ALIGNMENT`. The
// binding reaches to the end of the tensor or workspace, rounded up to 4 bytes.
// A kernel that views it as both scalars and vectors declares a variable of
// each type at that one binding.
//  - The push constants start with a 32-bit number that the kernel adds to
//    `WorkgroupId.x`: a grid past `maxComputeWorkGroupCount` takes several
//    dispatches. So a kernel never reads `NumWorkgroups`, and takes the grid's
//    size as a scalar if it needs that. The grid's y and z end at 65535.
//  - The scalars follow in order, each at the next multiple of its size.
//  - If they would end past SCHED_PUSH_CONSTANT_BYTES, that first number is the
//    only push constant. The scalars then lie at the same offsets in a storage
//    buffer, at the binding after the last parameter's. The launcher adds the
//    room for it to the workspace.
//  - The launcher puts a barrier between kernels, and checks the device against
//    the module's version and `OpCapability` list.
//
// On both, read-only parameters may share a buffer with written ones, though
// never the same bytes. That of an empty tensor must not be accessed.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_PROGRAM_H
#define SCHED_PROGRAM_H

#include "sched/Abi.h"

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming): these are C's names.

/// Limits that let a call keep its arrays on the stack. The compiler refuses a
/// function that is past them.
enum {
  /// Inputs, results and constants together.
  SCHED_MAX_TENSORS = 256,
  /// The sum of the ranks of the inputs and results.
  SCHED_MAX_DIMENSIONS = 1024,
};

/// OpenCL and Vulkan: see the top of this file.
enum {
  SCHED_OFFSET_BITS = 48,
  /// The largest `minStorageBufferOffsetAlignment` that Vulkan allows.
  SCHED_BINDING_ALIGNMENT = 256,
  /// The smallest `maxPushConstantsSize` that Vulkan allows.
  SCHED_PUSH_CONSTANT_BYTES = 128,
  /// Stands for a buffer in `SchedKernel::parameters`.
  SCHED_BUFFER_PARAMETER = 0,
};

/// One call in progress: its stream, its loaded kernels and its first error.
typedef struct SchedCall SchedCall;

/// Derives everything that depends on the inputs' sizes alone.
///
/// `input_sizes` has every dimension of every input, static ones included, one
/// tensor after another. They are non-negative and agree with the types.
/// `result_sizes` is to be filled likewise. `workspace_bytes` counts the zeroed
/// region too. Returns null, or the constant message of a failed assertion.
typedef const char *SchedPlanFn(const int64_t *input_sizes,
                                int64_t *result_sizes,
                                int64_t *workspace_bytes);

/// Does the work, after `plan` has passed and every argument has been checked.
///
/// `data` has the first element of each input, then of each result, then of
/// each of the program's `constants`; on a GPU these are device addresses.
/// Inputs and results are aligned to an element and no more, and an empty one
/// may be null. `sizes` and `strides` have every dimension of every input, then
/// of every result. Strides count elements. A dimension of size 1 is given the
/// next one's size times stride (1 if it is last), and an empty tensor dense
/// strides, so whatever is dense looks dense.
typedef void SchedRunFn(SchedCall *call, void *const *data,
                        const int64_t *sizes, const int64_t *strides,
                        void *workspace);

/// Data that kernels read. The CPU uses it where it is; a GPU gets a copy,
/// aligned to 256 bytes, in each context.
typedef struct SchedConstant {
  const void *data;
  int64_t bytes;
} SchedConstant;

/// A GPU kernel, with the part of its launch that does not depend on sizes.
typedef struct SchedKernel {
  /// The `.entry` in the PTX, the `__kernel` or the `OpEntryPoint`.
  const char *name;
  int64_t block[3];
  /// Blocks in a cluster; all 1 (or all 0) for a launch without clusters.
  int64_t cluster[3];
  /// Workgroup memory beyond what the PTX declares with a static size.
  int64_t dynamic_shared_bytes;
  /// CUDA: nonzero if the kernel itself waits for the one before it in the
  /// stream, so that it may start before that has ended.
  int64_t starts_early;
  /// OpenCL and Vulkan: for each parameter `SCHED_BUFFER_PARAMETER`, or the
  /// size of a scalar, which is 4 or 8.
  int64_t num_parameters;
  const int64_t *parameters;
  /// OpenCL and Vulkan: the workgroup memory that the kernel declares.
  int64_t workgroup_bytes;
  /// Vulkan: this kernel's own SPIR-V, if it is not in the program's `code`.
  const char *code;
  int64_t code_bytes;
} SchedKernel;

/// What OpenCL or Vulkan code assumes, besides each kernel's threads, workgroup
/// memory and parameters. The launcher refuses a device or a call that falls
/// short. Zero or null asks for nothing.
typedef struct SchedRequirements {
  /// The widths of subgroup at which the kernels are right.
  int64_t min_subgroup_size;
  int64_t max_subgroup_size;
  /// The most bytes that the kernels' indices reach, from the start of what is
  /// bound. A tensor's elements are counted as if dense, too.
  int64_t max_buffer_bytes;
  /// OpenCL: extensions that the device must list, with spaces between them,
  /// such as "cl_khr_fp16 cl_khr_subgroups".
  const char *extensions;
  /// OpenCL: the options of `clBuildProgram`.
  const char *build_options;
} SchedRequirements;

typedef struct SchedProgram {
  /// One of those below. Only that one is linked in.
  const struct SchedLauncher *launcher;
  SchedPlanFn *plan;
  SchedRunFn *run;
  /// A writable pointer of this program's own, null at first.
  void **state;
  /// The start of the workspace that `prepare` zeroes and `run` leaves zero.
  int64_t zeroed_bytes;
  int64_t num_constants;
  const SchedConstant *constants;
  /// CPU: LLVM's feature string with what the chip implies spelt out, such as
  /// "+avx,+avx2,+fma,-avx512f". Null or empty for the baseline.
  const char *cpu_features;
  /// PTX or OpenCL C that ends with a zero byte, or the words of one SPIR-V
  /// module, aligned to 4 bytes. May be null if no kernel is in it.
  const char *code;
  int64_t num_kernels;
  const SchedKernel *kernels;
  /// The size of `code`, if that is SPIR-V.
  int64_t code_bytes;
  /// OpenCL and Vulkan. May be null.
  const SchedRequirements *requirements;
} SchedProgram;

extern const struct SchedLauncher sched_rt_cpu;
extern const struct SchedLauncher sched_rt_cuda;
/// Serves `opencl` and `opencl-spirv`, which `code_bytes` tells apart.
extern const struct SchedLauncher sched_rt_opencl;
extern const struct SchedLauncher sched_rt_vulkan;

/// The model of an Ascend NPU, which is in libSchedAscendModel.a.
extern const struct SchedLauncher sched_rt_ascend;

/// The functions below.
extern const SchedApi sched_rt_api;

SchedStatus sched_rt_call(const SchedFunction *function,
                          const DLTensor *const *tensors, void *stream,
                          void *workspace, size_t workspace_bytes);
SchedStatus sched_rt_query(const SchedFunction *function,
                           const DLTensor *const *inputs,
                           int64_t *const *result_shapes,
                           size_t *workspace_bytes);
SchedStatus sched_rt_prepare(const SchedFunction *function, int32_t device_id,
                             void *stream, void *workspace,
                             size_t workspace_bytes);
SchedStatus sched_rt_release(const SchedFunction *function, void *stream);

/// Runs the tasks from `begin` up to `end`, of which there is at least one.
typedef void SchedTaskFn(void *context, int64_t begin, int64_t end);

/// For a CPU's `run`: gives each OpenMP thread one even, contiguous share of
/// the tasks, and returns when all are done. `tasks` may be zero.
void sched_rt_parallel_for(SchedTaskFn *body, void *context, int64_t tasks);

/// For Ascend's `run`: calls `body(context, c, c + 1)` on a fresh core for each
/// `c` below `cores`, which may be zero. After an error, which the call goes on
/// to return, later launches do nothing.
void sched_rt_ascend_launch(SchedCall *call, SchedTaskFn *body, void *context,
                            int64_t cores);

/// For CUDA's `run`: enqueues `kernels[kernel]`. The grid counts blocks, not
/// clusters, and `arguments` points to each parameter's value. After an error,
/// which the call goes on to return, later launches do nothing.
void sched_rt_cuda_launch(SchedCall *call, int64_t kernel, int64_t grid_x,
                          int64_t grid_y, int64_t grid_z, void **arguments);

/// Likewise. The value of a buffer parameter is its stand-in, of 8 bytes. An
/// empty grid does nothing.
void sched_rt_opencl_launch(SchedCall *call, int64_t kernel, int64_t grid_x,
                            int64_t grid_y, int64_t grid_z, void **arguments);
void sched_rt_vulkan_launch(SchedCall *call, int64_t kernel, int64_t grid_x,
                            int64_t grid_y, int64_t grid_z, void **arguments);

/// Fails the call on a device that would cut a thread's loops short of `trips`
/// trips in all.
void sched_rt_vulkan_require_trips(SchedCall *call, int64_t trips);

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
} // extern "C"
#endif

#endif // SCHED_PROGRAM_H
