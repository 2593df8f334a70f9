//===- Vulkan.cpp - Building pipelines and recording dispatches -----------===//

#include "Instances.h"
#include "VulkanCheck.h"

#include <algorithm>
#include <cinttypes>
#include <cstring>

namespace mlir::sched::runtime::vulkan {

/// Limits that keep a launch's arrays on the stack. No function within those of
/// Program.h reaches them.
constexpr int64_t kMaxBindings = int64_t{2} * SCHED_MAX_TENSORS;
constexpr int64_t kMaxScalarBytes = int64_t{24} * SCHED_MAX_DIMENSIONS;

static constexpr uint64_t roundUp(uint64_t value, uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

namespace {

/// Where a kernel's parameters go.
struct Signature {
  explicit Signature(const SchedKernel &kernel) {
    for (int64_t size : std::span(kernel.parameters, kernel.num_parameters))
      add(size);
  }
  Signature() = default;

  /// Returns the binding of a buffer, or the offset of a scalar.
  uint32_t add(int64_t size) {
    if (size == SCHED_BUFFER_PARAMETER)
      return buffers++;
    scalarBytes = roundUp(scalarBytes, size) + size;
    return scalarBytes - size;
  }
  bool spills() const { return scalarBytes > SCHED_PUSH_CONSTANT_BYTES; }
  uint32_t countBindings() const { return buffers + spills(); }
  uint32_t getPushedBytes() const {
    return spills() ? sizeof(uint32_t) : scalarBytes;
  }

  uint32_t buffers = 0;
  /// The number of the first workgroup comes before the parameters.
  uint32_t scalarBytes = sizeof(uint32_t);
};

struct Pipeline {
  VkDescriptorSetLayout setLayout;
  VkPipelineLayout layout;
  VkPipeline handle;
};

/// A program on one device.
struct Instance {
  void unload(const SchedProgram &program) const {
    if (!pipelines)
      return;
    for (const Pipeline &pipeline : std::span(pipelines, program.num_kernels)) {
      driver.vkDestroyPipeline(device, pipeline.handle, nullptr);
      driver.vkDestroyPipelineLayout(device, pipeline.layout, nullptr);
      driver.vkDestroyDescriptorSetLayout(device, pipeline.setLayout, nullptr);
    }
    constants.destroy(device);
    free(pipelines);
  }

  VkDevice device;
  Pipeline *pipelines;
  /// Never empty, so it is also what an empty tensor binds.
  Buffer constants;
  uint32_t maxGrid[3];
  uint32_t maxBindingBytes;
  /// Of all the loops of one thread.
  int64_t maxTrips;
};

struct Call {
  const SchedProgram &program;
  const Arguments &arguments;
  const SchedVulkanStream &stream;
  const Instance &instance;
  SchedStatus status;
};

} // namespace

/// The room at the workspace's end for scalars that the push constants cannot
/// hold.
static uint64_t getSpillBytes(const SchedProgram &program) {
  uint64_t bytes = 0;
  for (const SchedKernel &kernel :
       std::span(program.kernels, program.num_kernels))
    if (Signature signature(kernel); signature.spills())
      bytes = std::max<uint64_t>(bytes, signature.scalarBytes);
  return bytes;
}

static int64_t extendWorkspace(const SchedProgram &program, int64_t bytes) {
  uint64_t spillBytes = getSpillBytes(program);
  return spillBytes ? roundUp(bytes, SCHED_BINDING_ALIGNMENT) + spillBytes
                    : bytes;
}

/// Calls `visit` with each constant and its offset in one buffer, and returns
/// that buffer's size.
template <typename Visit>
static uint64_t packConstants(const SchedProgram &program, Visit visit) {
  uint64_t offset = 0;
  for (int64_t i = 0; i < program.num_constants; ++i) {
    visit(i, program.constants[i], offset);
    offset += roundUp(program.constants[i].bytes, SCHED_BINDING_ALIGNMENT);
  }
  return std::max<uint64_t>(offset, SCHED_BINDING_ALIGNMENT);
}

//===----------------------------------------------------------------------===//
// Loading
//===----------------------------------------------------------------------===//

static SchedStatus createLayouts(VkDevice device, Signature signature,
                                 Pipeline &pipeline) {
  VkDescriptorSetLayoutBinding bindings[kMaxBindings];
  for (uint32_t i = 0; i < signature.countBindings(); ++i)
    bindings[i] = {i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                   VK_SHADER_STAGE_COMPUTE_BIT};
  VkDescriptorSetLayoutCreateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = signature.countBindings(),
      .pBindings = bindings};
  SCHED_TRY(check(driver.vkCreateDescriptorSetLayout(device, &set, nullptr,
                                                     &pipeline.setLayout),
                  "create a descriptor set layout"));
  VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                signature.getPushedBytes()};
  VkPipelineLayoutCreateInfo layout = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &pipeline.setLayout,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &pushed};
  return check(
      driver.vkCreatePipelineLayout(device, &layout, nullptr, &pipeline.layout),
      "create a pipeline layout");
}

static SchedStatus createPipeline(VkDevice device, const SchedProgram &program,
                                  const SchedKernel &kernel,
                                  Pipeline &pipeline) {
  SCHED_TRY(createLayouts(device, Signature(kernel), pipeline));
  std::span<const uint32_t> code = getCode(program, kernel);
  VkShaderModuleCreateInfo source = {
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
      .codeSize = code.size_bytes(),
      .pCode = code.data()};
  VkShaderModule module;
  SCHED_TRY(
      check(driver.vkCreateShaderModule(device, &source, nullptr, &module),
            "load the SPIR-V"));
  VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module,
                .pName = kernel.name},
      .layout = pipeline.layout};
  VkResult result = driver.vkCreateComputePipelines(
      device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline.handle);
  driver.vkDestroyShaderModule(device, module, nullptr);
  Text action;
  action.append("build a pipeline for '%s'", kernel.name);
  return check(result, action.chars);
}

static SchedStatus load(const SchedFunction &function,
                        const SchedVulkanStream &stream, Instance &instance) {
  const SchedProgram &program = *function.program;
  VkPhysicalDeviceProperties properties;
  driver.vkGetPhysicalDeviceProperties(getPhysicalDevice(stream), &properties);
  const VkPhysicalDeviceLimits &limits = properties.limits;
  DeviceCheck deviceCheck = {function, properties.deviceName};
  SCHED_TRY(checkDevice(deviceCheck, getPhysicalDevice(stream)));
  std::copy_n(limits.maxComputeWorkGroupCount, 3, instance.maxGrid);
  instance.maxBindingBytes = limits.maxStorageBufferRange & ~uint32_t{3};
  bool isLavapipe = properties.vendorID == VK_VENDOR_ID_MESA &&
                    properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  instance.maxTrips = isLavapipe ? UINT16_MAX : INT64_MAX;

  instance.device = getDevice(stream);
  instance.pipelines = allocate<Pipeline>(program.num_kernels);
  SCHED_TRY(checkAllocated(instance.pipelines));
  for (int64_t i = 0; i < program.num_kernels; ++i) {
    Signature signature(program.kernels[i]);
    SCHED_TRY(deviceCheck.requireAtMost(
        signature.countBindings(),
        std::min<uint64_t>(limits.maxPerStageDescriptorStorageBuffers,
                           kMaxBindings),
        "storage buffers in a kernel"));
    SCHED_TRY(deviceCheck.requireAtMost(signature.scalarBytes, kMaxScalarBytes,
                                        "bytes of scalar parameters"));
    SCHED_TRY(createPipeline(instance.device, program, program.kernels[i],
                             instance.pipelines[i]));
  }

  // Memory that the host can write needs no queue to fill.
  SCHED_TRY(instance.constants.create(
      stream, packConstants(program, [](auto...) {}), kHostMemory,
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT));
  packConstants(program, [&](int64_t, SchedConstant constant, uint64_t offset) {
    memcpy(static_cast<char *>(instance.constants.mapped) + offset,
           constant.data, constant.bytes);
  });
  return kSuccess;
}

static SchedStatus readStream(void *handle, const SchedVulkanStream *&stream) {
  stream = static_cast<const SchedVulkanStream *>(handle);
  if (!stream || !stream->physical_device || !stream->device)
    return failure(SCHED_INVALID_ARGUMENT,
                   "the stream must point to a SchedVulkanStream that names a "
                   "physical device and a device");
  return openDriver();
}

static Instances<Instance> getInstances(const SchedFunction &function,
                                        const SchedVulkanStream &stream) {
  return {*function.program, reinterpret_cast<uint64_t>(stream.device)};
}

static SchedStatus activate(const SchedFunction &function, void *handle,
                            const SchedVulkanStream *&stream,
                            Instance *&instance) {
  SCHED_TRY(readStream(handle, stream));
  if (!stream->command_buffer || !stream->descriptor_pool)
    return failure(SCHED_INVALID_ARGUMENT,
                   "the stream needs a command buffer and a descriptor pool");
  return getInstances(function, *stream).get(instance, [&](Instance &fresh) {
    return load(function, *stream, fresh);
  });
}

//===----------------------------------------------------------------------===//
// Calls
//===----------------------------------------------------------------------===//

static SchedStatus prepare(const SchedFunction &function, int32_t, void *handle,
                           void *workspace) {
  const SchedVulkanStream *stream;
  Instance *instance;
  SCHED_TRY(activate(function, handle, stream, instance));
  if (int64_t bytes = function.program->zeroed_bytes) {
    recordBarrier(*stream, VK_PIPELINE_STAGE_TRANSFER_BIT);
    driver.vkCmdFillBuffer(getCommands(*stream),
                           static_cast<VkBuffer>(workspace), 0, bytes, 0);
  }
  return kSuccess;
}

static SchedStatus run(const SchedFunction &function, Arguments &arguments) {
  const SchedProgram &program = *function.program;
  const SchedVulkanStream *stream;
  Instance *instance;
  SCHED_TRY(activate(function, arguments.stream, stream, instance));
  packConstants(program, [&](int64_t i, SchedConstant constant, uint64_t at) {
    arguments.spans[countTensors(function) + i] = {at, at + constant.bytes,
                                                   instance->constants.handle};
  });
  Call call = {program, arguments, *stream, *instance, kSuccess};
  SCHED_TRY(runOnStandIns(function, arguments,
                          reinterpret_cast<SchedCall *>(&call),
                          SCHED_BINDING_ALIGNMENT, instance->maxBindingBytes));
  return call.status;
}

static SchedStatus release(const SchedFunction &function, void *handle) {
  const SchedVulkanStream *stream;
  SCHED_TRY(readStream(handle, stream));
  getInstances(function, *stream).release();
  return kSuccess;
}

static VkDescriptorBufferInfo describeBinding(const Call &call, Span span) {
  if (span.begin >= span.end)
    return {call.instance.constants.handle, 0, SCHED_BINDING_ALIGNMENT};
  uint64_t start = span.begin - span.begin % SCHED_BINDING_ALIGNMENT;
  return {static_cast<VkBuffer>(span.buffer), start,
          roundUp(span.end, 4) - start};
}

/// Records a copy of the scalars into the workspace, and returns their place.
static Span spill(const Call &call, const void *scalars, uint32_t bytes) {
  Span span = call.arguments.spans[kWorkspaceSpan];
  span.begin = span.end - getSpillBytes(call.program);
  recordBarrier(call.stream, VK_PIPELINE_STAGE_TRANSFER_BIT);
  driver.vkCmdUpdateBuffer(getCommands(call.stream),
                           static_cast<VkBuffer>(span.buffer), span.begin,
                           bytes, scalars);
  return span;
}

static SchedStatus bind(const Call &call, const Pipeline &pipeline,
                        std::span<const VkDescriptorBufferInfo> bindings) {
  VkDescriptorSetAllocateInfo request = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
      static_cast<VkDescriptorPool>(call.stream.descriptor_pool), 1,
      &pipeline.setLayout};
  VkDescriptorSet set;
  if (VkResult result = driver.vkAllocateDescriptorSets(call.instance.device,
                                                        &request, &set)) {
    Text action;
    action.append("take a set of %zu storage buffers from the descriptor pool",
                  bindings.size());
    return describeError(result, action.chars);
  }
  // A write runs on into the bindings that follow.
  VkWriteDescriptorSet write = {
      .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
      .dstSet = set,
      .descriptorCount = static_cast<uint32_t>(bindings.size()),
      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
      .pBufferInfo = bindings.data()};
  driver.vkUpdateDescriptorSets(call.instance.device, !bindings.empty(), &write,
                                0, nullptr);
  VkCommandBuffer commands = getCommands(call.stream);
  driver.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                           pipeline.handle);
  driver.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                 pipeline.layout, 0, 1, &set, 0, nullptr);
  return kSuccess;
}

static SchedStatus launch(const Call &call, int64_t index,
                          const int64_t grid[3], void **arguments) {
  const SchedKernel &kernel = call.program.kernels[index];
  const uint32_t *maxGrid = call.instance.maxGrid;
  if (grid[0] > UINT32_MAX || grid[1] > maxGrid[1] || grid[2] > maxGrid[2])
    return failure(SCHED_INVALID_ARGUMENT,
                   "cannot %s: the grid is too large for the device",
                   describeLaunch(kernel, grid).chars);

  VkDescriptorBufferInfo bindings[kMaxBindings];
  char scalars[kMaxScalarBytes];
  memset(scalars, 0, Signature(kernel).scalarBytes);
  Signature signature;
  for (int64_t i = 0; i < kernel.num_parameters; ++i) {
    int64_t size = kernel.parameters[i];
    uint32_t place = signature.add(size);
    if (size == SCHED_BUFFER_PARAMETER)
      bindings[place] =
          describeBinding(call, resolveStandIn(call.arguments, arguments[i]));
    else
      memcpy(scalars + place, arguments[i], size);
  }
  if (signature.spills())
    bindings[signature.buffers] =
        describeBinding(call, spill(call, scalars, signature.scalarBytes));

  const Pipeline &pipeline = call.instance.pipelines[index];
  SCHED_TRY(bind(call, pipeline, {bindings, signature.countBindings()}));
  recordBarrier(call.stream, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT);
  VkCommandBuffer commands = getCommands(call.stream);
  for (int64_t done = 0; done < grid[0]; done += maxGrid[0]) {
    uint32_t first = done;
    memcpy(scalars, &first, sizeof first);
    driver.vkCmdPushConstants(commands, pipeline.layout,
                              VK_SHADER_STAGE_COMPUTE_BIT, 0,
                              signature.getPushedBytes(), scalars);
    driver.vkCmdDispatch(commands,
                         std::min<int64_t>(grid[0] - done, maxGrid[0]), grid[1],
                         grid[2]);
  }
  return kSuccess;
}

} // namespace mlir::sched::runtime::vulkan

using namespace mlir::sched::runtime;

void sched_rt_vulkan_launch(SchedCall *handle, int64_t index, int64_t gridX,
                            int64_t gridY, int64_t gridZ, void **arguments) {
  auto &call = *reinterpret_cast<vulkan::Call *>(handle);
  const int64_t grid[] = {gridX, gridY, gridZ};
  if (call.status.code == SCHED_OK && !isEmpty(grid))
    call.status = vulkan::launch(call, index, grid, arguments);
}

void sched_rt_vulkan_require_trips(SchedCall *handle, int64_t trips) {
  auto &call = *reinterpret_cast<vulkan::Call *>(handle);
  if (call.status.code == SCHED_OK && trips > call.instance.maxTrips)
    call.status = failure(SCHED_UNAVAILABLE,
                          "a thread may loop %" PRId64 " times, but this "
                          "device ends its loops after %" PRId64,
                          trips, call.instance.maxTrips);
}

const SchedLauncher sched_rt_vulkan = {.memory = kDLVulkan,
                                       .sharedMemory = kDLVulkan,
                                       .checkHost = nullptr,
                                       .prepare = vulkan::prepare,
                                       .run = vulkan::run,
                                       .release = vulkan::release,
                                       .extendWorkspace =
                                           vulkan::extendWorkspace};
