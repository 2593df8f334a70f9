//===- VulkanDriver.h - Vulkan's loader, opened at run time -----*- C++ -*-===//

#ifndef SCHED_RUNTIME_VULKANDRIVER_H
#define SCHED_RUNTIME_VULKANDRIVER_H

#include "Status.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

namespace mlir::sched::runtime::vulkan {

/// All are in Vulkan 1.1, so the loader exports them.
#define SCHED_VULKAN_FUNCTIONS(X)                                              \
  X(vkCreateInstance)                                                          \
  X(vkEnumeratePhysicalDevices)                                                \
  X(vkEnumerateDeviceExtensionProperties)                                      \
  X(vkGetPhysicalDeviceProperties)                                             \
  X(vkGetPhysicalDeviceProperties2)                                            \
  X(vkGetPhysicalDeviceFeatures2)                                              \
  X(vkGetPhysicalDeviceMemoryProperties)                                       \
  X(vkGetPhysicalDeviceQueueFamilyProperties)                                  \
  X(vkCreateDevice)                                                            \
  X(vkGetDeviceQueue)                                                          \
  X(vkQueueSubmit)                                                             \
  X(vkQueueWaitIdle)                                                           \
  X(vkCreateBuffer)                                                            \
  X(vkDestroyBuffer)                                                           \
  X(vkGetBufferMemoryRequirements)                                             \
  X(vkAllocateMemory)                                                          \
  X(vkFreeMemory)                                                              \
  X(vkBindBufferMemory)                                                        \
  X(vkMapMemory)                                                               \
  X(vkCreateShaderModule)                                                      \
  X(vkDestroyShaderModule)                                                     \
  X(vkCreateDescriptorSetLayout)                                               \
  X(vkDestroyDescriptorSetLayout)                                              \
  X(vkCreatePipelineLayout)                                                    \
  X(vkDestroyPipelineLayout)                                                   \
  X(vkCreateComputePipelines)                                                  \
  X(vkDestroyPipeline)                                                         \
  X(vkCreateDescriptorPool)                                                    \
  X(vkResetDescriptorPool)                                                     \
  X(vkDestroyDescriptorPool)                                                   \
  X(vkAllocateDescriptorSets)                                                  \
  X(vkUpdateDescriptorSets)                                                    \
  X(vkCreateCommandPool)                                                       \
  X(vkResetCommandPool)                                                        \
  X(vkDestroyCommandPool)                                                      \
  X(vkAllocateCommandBuffers)                                                  \
  X(vkBeginCommandBuffer)                                                      \
  X(vkEndCommandBuffer)                                                        \
  X(vkCreateQueryPool)                                                         \
  X(vkGetQueryPoolResults)                                                     \
  X(vkCmdBindPipeline)                                                         \
  X(vkCmdBindDescriptorSets)                                                   \
  X(vkCmdPushConstants)                                                        \
  X(vkCmdDispatch)                                                             \
  X(vkCmdPipelineBarrier)                                                      \
  X(vkCmdFillBuffer)                                                           \
  X(vkCmdUpdateBuffer)                                                         \
  X(vkCmdCopyBuffer)                                                           \
  X(vkCmdResetQueryPool)                                                       \
  X(vkCmdWriteTimestamp)

struct Driver {
#define SCHED_DECLARE(name) PFN_##name name;
  SCHED_VULKAN_FUNCTIONS(SCHED_DECLARE)
#undef SCHED_DECLARE
};

/// Filled in once `openDriver` has succeeded.
extern Driver driver;

SchedStatus openDriver();

/// The name of `result`, after "cannot <action>".
[[gnu::cold]] SchedStatus describeError(VkResult result, const char *action);

inline SchedStatus check(VkResult result, const char *action) {
  return result == VK_SUCCESS ? kSuccess : describeError(result, action);
}

/// The features that kernels may use, chained for `vkCreateDevice`.
struct Features {
  /// Reads those that `device` supports.
  explicit Features(VkPhysicalDevice device);
  Features(const Features &) = delete;
  Features &operator=(const Features &) = delete;

  VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures subgroupTypes = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES};
  VkPhysicalDeviceShaderFloat16Int8Features narrowTypes = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
      &subgroupTypes};
  VkPhysicalDevice8BitStorageFeatures storage8 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES, &narrowTypes};
  VkPhysicalDevice16BitStorageFeatures storage16 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, &storage8};
  VkPhysicalDeviceFeatures2 core = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &storage16};
};

/// A storage buffer with memory of its own.
struct Buffer {
  /// Takes memory that has `required`, and `preferred` too if there is room.
  /// After a failure, `destroy` is still due.
  SchedStatus create(const SchedVulkanStream &stream, uint64_t bytes,
                     VkMemoryPropertyFlags required,
                     VkMemoryPropertyFlags preferred);
  void destroy(VkDevice device) const;

  VkBuffer handle;
  VkDeviceMemory memory;
  /// Where the host sees it, if `required` is `kHostMemory`.
  void *mapped;
};

constexpr VkMemoryPropertyFlags kHostMemory =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

inline VkDevice getDevice(const SchedVulkanStream &stream) {
  return static_cast<VkDevice>(stream.device);
}
inline VkPhysicalDevice getPhysicalDevice(const SchedVulkanStream &stream) {
  return static_cast<VkPhysicalDevice>(stream.physical_device);
}
inline VkCommandBuffer getCommands(const SchedVulkanStream &stream) {
  return static_cast<VkCommandBuffer>(stream.command_buffer);
}

/// Orders earlier shaders and transfers before what follows in `stages`.
void recordBarrier(const SchedVulkanStream &stream,
                   VkPipelineStageFlags stages);

} // namespace mlir::sched::runtime::vulkan

#endif // SCHED_RUNTIME_VULKANDRIVER_H
