//===- Khronos.cpp - What the OpenCL and Vulkan launchers share -----------===//

#include "Khronos.h"

#include <algorithm>
#include <cinttypes>

namespace mlir::sched::runtime {

constexpr uint64_t kOffsetMask = (uint64_t{1} << SCHED_OFFSET_BITS) - 1;

const SchedRequirements &getRequirements(const SchedProgram &program) {
  static constexpr SchedRequirements kNone = {};
  return program.requirements ? *program.requirements : kNone;
}

SchedStatus DeviceCheck::refuse(const char *need) const {
  return failure(SCHED_UNAVAILABLE, "'%s' cannot run on %s: it needs %s",
                 function.name, deviceName, need);
}

SchedStatus DeviceCheck::requireAtMost(int64_t needed, uint64_t limit,
                                       const char *what,
                                       const char *key) const {
  if (static_cast<uint64_t>(needed) <= limit)
    return kSuccess;
  Text need;
  need.append("%" PRId64 " %s, but the device has %" PRIu64, needed, what,
              limit);
  if (key)
    need.append("; compile for %s:%s=%" PRIu64, function.target, key, limit);
  return refuse(need.chars);
}

SchedStatus DeviceCheck::requireWorkgroups(uint64_t maxThreads,
                                           const uint64_t maxSizes[3],
                                           uint64_t maxBytes) const {
  const SchedProgram &program = *function.program;
  for (int64_t i = 0; i < program.num_kernels; ++i) {
    const SchedKernel &kernel = program.kernels[i];
    SCHED_TRY(requireAtMost(countThreads(kernel), maxThreads,
                            "threads in a workgroup", "max-threads"));
    for (int dim = 0; dim < 3; ++dim)
      SCHED_TRY(requireAtMost(kernel.block[dim], maxSizes[dim],
                              "threads along one axis of a workgroup"));
    SCHED_TRY(requireAtMost(kernel.workgroup_bytes, maxBytes,
                            "bytes of workgroup memory", "workgroup-bytes"));
  }
  return kSuccess;
}

SchedStatus DeviceCheck::requireSubgroups(int64_t size) const {
  const SchedRequirements &required = getRequirements(*function.program);
  bool isNarrow = size < required.min_subgroup_size;
  if (!isNarrow &&
      (required.max_subgroup_size == 0 || size <= required.max_subgroup_size))
    return kSuccess;
  Text need;
  need.append(
      "subgroups of at %s %" PRId64 " threads, but the device's have %" PRId64,
      isNarrow ? "least" : "most",
      isNarrow ? required.min_subgroup_size : required.max_subgroup_size, size);
  return refuse(need.chars);
}

Text describeSpan(const SchedFunction &function, int64_t index) {
  if (index < countTensors(function))
    return describeTensor(function, index);
  Text text;
  text.append("%s of '%s'",
              index == kWorkspaceSpan ? "the workspace" : "a constant",
              function.name);
  return text;
}

SchedStatus runOnStandIns(const SchedFunction &function, Arguments &arguments,
                          SchedCall *call, uint64_t alignment,
                          uint64_t maxBytes) {
  const SchedProgram &program = *function.program;
  uint64_t maxIndexed = getRequirements(program).max_buffer_bytes;
  if (maxIndexed == 0)
    maxIndexed = kOffsetMask;

  auto makeStandIn = [&](int64_t index, uint64_t denseBytes, void *&standIn) {
    Span &span = arguments.spans[index];
    if (span.begin == span.end)
      span = {};
    uint64_t bytes = span.end - span.begin / alignment * alignment;
    if (bytes > maxBytes)
      return failure(SCHED_INVALID_ARGUMENT,
                     "%s takes %" PRIu64
                     " bytes, but the device binds at most %" PRIu64,
                     describeSpan(function, index).chars, bytes, maxBytes);
    bytes = std::max(bytes, denseBytes);
    if (bytes > maxIndexed || span.end > kOffsetMask)
      return failure(SCHED_INVALID_ARGUMENT,
                     "%s reaches %" PRIu64 " bytes into its buffer, but the "
                     "function was built to index at most %" PRIu64,
                     describeSpan(function, index).chars,
                     std::max<uint64_t>(bytes, span.end), maxIndexed);
    standIn = reinterpret_cast<void *>(
        static_cast<uint64_t>(index + 1) << SCHED_OFFSET_BITS | span.begin);
    return kSuccess;
  };

  const int64_t *size = arguments.sizes;
  for (int64_t i = 0; i < countTensors(function) + program.num_constants; ++i) {
    uint64_t denseBytes = 0;
    if (i < countTensors(function)) {
      denseBytes = function.types[i]->bits / 8;
      for (int64_t dim = 0; dim < function.types[i]->rank; ++dim)
        denseBytes *= *size++;
    }
    SCHED_TRY(makeStandIn(i, denseBytes, arguments.data[i]));
  }
  void *workspace;
  SCHED_TRY(makeStandIn(kWorkspaceSpan, 0, workspace));
  program.run(call, arguments.data, arguments.sizes, arguments.strides,
              workspace);
  return kSuccess;
}

Span resolveStandIn(const Arguments &arguments, const void *argument) {
  uint64_t standIn = *static_cast<const uint64_t *>(argument);
  Span span = arguments.spans[(standIn >> SCHED_OFFSET_BITS) - 1];
  span.begin = standIn & kOffsetMask;
  return span;
}

Text describeLaunch(const SchedKernel &kernel, const int64_t grid[3]) {
  Text text;
  text.append("launch '%s' on %" PRId64 "x%" PRId64 "x%" PRId64 " blocks",
              kernel.name, grid[0], grid[1], grid[2]);
  return text;
}

} // namespace mlir::sched::runtime
