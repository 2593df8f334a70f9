//===- Abi.h - The C interface of a compiled library --------------*- C -*-===//
//
// A library can be used in two ways: through the symbols that its own header
// declares, or, without that header, through the table `sched_library`.
//
// For a function NAME of one input and one result, the symbols are these. Each
// further input or result is one more parameter beside those of its kind.
//
//   // Computes the results. On a GPU it only enqueues work on `stream`.
//   SchedStatus NAME(const DLTensor *input0, const DLTensor *result0,
//                    void *stream, void *workspace, size_t workspace_bytes);
//
//   // Writes each result's sizes to an array as long as its rank.
//   SchedStatus NAME_result_shapes(const DLTensor *input0, int64_t *shape0);
//
//   // Reports the workspace that a call on inputs of these shapes needs.
//   SchedStatus NAME_workspace_size(const DLTensor *input0, size_t *bytes);
//
//   // Loads the code on a device (0 for the CPU) and readies a workspace.
//   SchedStatus NAME_prepare(int32_t device_id, void *stream, void *workspace,
//                            size_t workspace_bytes);
//
// Tensors. Inputs may have any non-negative strides; null strides mean dense.
// Results are dense, and overlap no input, no other result and no workspace.
// `data + byte_offset` is aligned to an element, and may be null in an empty
// tensor. An i1 is a byte that holds 0 or 1. The two queries read only the
// types and shapes of the inputs.
//
// Workspaces. The caller owns them, in the memory of the tensors' device. One
// is prepared once for a function, and then serves every shape that it is large
// enough for, one call at a time. Calls with separate workspaces may run at
// once. A workspace of no bytes may be null.
//
// Streams. `stream` is a CUstream or cudaStream_t, and is ignored on the CPU.
//
// OpenCL and Vulkan. A tensor's `data` and `workspace` are each a `cl_mem` or a
// `VkBuffer`, and `byte_offset` is where the tensor starts in its buffer.
// `stream` is an in-order `cl_command_queue` or a `SchedVulkanStream *`. It
// picks the device, so device ids are ignored.
//
//===----------------------------------------------------------------------===//

#ifndef SCHED_ABI_H
#define SCHED_ABI_H

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(readability-identifier-naming): these are C's names.

enum {
  /// A workspace's address is a multiple of this.
  SCHED_WORKSPACE_ALIGNMENT = 64,
  /// DLPack's `kDLBool`, which its headers lack before version 0.8.
  SCHED_DLPACK_BOOL = 6,
};

typedef enum SchedCode {
  SCHED_OK = 0,
  /// A tensor or the workspace is not what the function takes.
  SCHED_INVALID_ARGUMENT = 1,
  /// This machine lacks the device, driver or instructions that the code needs.
  SCHED_UNAVAILABLE = 2,
  /// The driver reported an error.
  SCHED_DEVICE_ERROR = 3,
} SchedCode;

/// Returned in two registers: `{ i32, ptr }` in LLVM IR.
typedef struct SchedStatus {
  /// A `SchedCode`.
  int32_t code;
  /// Null on success. Valid until this thread next calls the same library.
  const char *message;
} SchedStatus;

/// Where a `vulkan` function records its work, which the caller then submits.
///
/// The device has Vulkan 1.1 or later, and was created with those of these
/// features that it supports: shaderFloat16, shaderFloat64, shaderInt8,
/// shaderInt16, shaderInt64, storageBuffer8BitAccess, storageBuffer16BitAccess
/// and shaderSubgroupExtendedTypes. Buffers are storage buffers whose size is a
/// multiple of 4, and the workspace is a transfer destination too.
///
/// A call starts with a barrier against earlier compute shaders and transfers.
/// The barrier before the results are used elsewhere is the caller's.
typedef struct SchedVulkanStream {
  /// A `VkPhysicalDevice` and a `VkDevice`.
  void *physical_device;
  void *device;
  /// A `VkCommandBuffer` that is recording, outside a render pass.
  void *command_buffer;
  /// A `VkDescriptorPool`, from which each kernel takes one set of storage
  /// buffers. The caller resets it when the commands are no longer needed.
  void *descriptor_pool;
} SchedVulkanStream;

//===----------------------------------------------------------------------===//
// The table
//
// Every field is a pointer or an int64_t. Later versions only append fields,
// and records are reached through pointers, so that each of them can grow. A
// reader looks at `version` before a field that version 1 lacks.
//===----------------------------------------------------------------------===//

enum { SCHED_ABI_VERSION = 1, SCHED_DYNAMIC_SIZE = -1 };

typedef enum SchedElementKind {
  /// Takes signed or unsigned data. MLIR's `index` is 64 of these bits.
  SCHED_SIGNLESS = 0,
  SCHED_SIGNED = 1,
  SCHED_UNSIGNED = 2,
  SCHED_FLOAT = 3,
  SCHED_BFLOAT = 4,
  SCHED_BOOL = 5,
} SchedElementKind;

typedef struct SchedTensorType {
  /// A `SchedElementKind`.
  int64_t kind;
  /// The bits of an element in memory: 8 (i1 too), 16, 32 or 64.
  int64_t bits;
  int64_t rank;
  /// `rank` sizes, each static or `SCHED_DYNAMIC_SIZE`.
  const int64_t *shape;
} SchedTensorType;

typedef struct SchedFunction {
  /// The name in the IR, which need not be a C identifier.
  const char *name;
  /// Such as "cpu", "cuda" or "opencl-spirv". A reference library says "cpu".
  const char *target;
  int64_t num_inputs;
  int64_t num_results;
  /// The inputs' types, then the results'.
  const SchedTensorType *const *types;
  /// Private to the library.
  const struct SchedProgram *program;
} SchedFunction;

/// The symbols at the top of this file, for any function of the same library.
/// `tensors` holds the inputs, then the results.
typedef struct SchedApi {
  SchedStatus (*call)(const SchedFunction *function,
                      const DLTensor *const *tensors, void *stream,
                      void *workspace, size_t workspace_bytes);
  /// Both queries at once. `result_shapes` and `workspace_bytes` may be null.
  SchedStatus (*query)(const SchedFunction *function,
                       const DLTensor *const *inputs,
                       int64_t *const *result_shapes, size_t *workspace_bytes);
  SchedStatus (*prepare)(const SchedFunction *function, int32_t device_id,
                         void *stream, void *workspace, size_t workspace_bytes);
  /// Does nothing but on OpenCL and Vulkan.
  SchedStatus (*release)(const SchedFunction *function, void *stream);
} SchedApi;

/// Every library exports one of these as `sched_library`.
typedef struct SchedLibrary {
  /// The `SCHED_ABI_VERSION` that the library was built with.
  int64_t version;
  const SchedApi *api;
  int64_t num_functions;
  const SchedFunction *const *functions;
} SchedLibrary;

// NOLINTEND(readability-identifier-naming)
#ifdef __cplusplus
} // extern "C"
#endif

#endif // SCHED_ABI_H
