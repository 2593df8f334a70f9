//===- VulkanDriver.cpp - Vulkan's loader, opened at run time -------------===//

#include "VulkanDriver.h"
#include "SharedObject.h"

#include <initializer_list>
#include <pthread.h>

namespace mlir::sched::runtime::vulkan {

Driver driver;

SchedStatus openDriver() {
  static constinit SharedObject library;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    library.open("libvulkan.so.1");
#define SCHED_BIND(name) library.bind(driver.name, #name);
    SCHED_VULKAN_FUNCTIONS(SCHED_BIND)
#undef SCHED_BIND
  });
  if (const char *error = library.getError())
    return failure(SCHED_UNAVAILABLE, "cannot use Vulkan: %s", error);
  return kSuccess;
}

static const char *getResultName(VkResult result) {
  switch (result) {
    SCHED_NAME_CASE(VK_ERROR_OUT_OF_HOST_MEMORY);
    SCHED_NAME_CASE(VK_ERROR_OUT_OF_DEVICE_MEMORY);
    SCHED_NAME_CASE(VK_ERROR_INITIALIZATION_FAILED);
    SCHED_NAME_CASE(VK_ERROR_DEVICE_LOST);
    SCHED_NAME_CASE(VK_ERROR_MEMORY_MAP_FAILED);
    SCHED_NAME_CASE(VK_ERROR_LAYER_NOT_PRESENT);
    SCHED_NAME_CASE(VK_ERROR_FEATURE_NOT_PRESENT);
    SCHED_NAME_CASE(VK_ERROR_INCOMPATIBLE_DRIVER);
    SCHED_NAME_CASE(VK_ERROR_TOO_MANY_OBJECTS);
    SCHED_NAME_CASE(VK_ERROR_FRAGMENTED_POOL);
    SCHED_NAME_CASE(VK_ERROR_OUT_OF_POOL_MEMORY);
    SCHED_NAME_CASE(VK_ERROR_UNKNOWN);
  default:
    return "a Vulkan error";
  }
}

SchedStatus describeError(VkResult result, const char *action) {
  return failure(SCHED_DEVICE_ERROR, "cannot %s: %s (%d)", action,
                 getResultName(result), result);
}

Features::Features(VkPhysicalDevice device) {
  driver.vkGetPhysicalDeviceFeatures2(device, &core);
}

SchedStatus Buffer::create(const SchedVulkanStream &stream, uint64_t bytes,
                           VkMemoryPropertyFlags required,
                           VkMemoryPropertyFlags preferred) {
  VkDevice device = getDevice(stream);
  VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                             .size = bytes,
                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                      VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                      VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  SCHED_TRY(check(driver.vkCreateBuffer(device, &info, nullptr, &handle),
                  "create a buffer"));
  VkMemoryRequirements needs;
  driver.vkGetBufferMemoryRequirements(device, handle, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  driver.vkGetPhysicalDeviceMemoryProperties(getPhysicalDevice(stream), &kinds);

  VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  for (VkMemoryPropertyFlags flags : {required | preferred, required}) {
    for (uint32_t i = 0; result != VK_SUCCESS && i < kinds.memoryTypeCount;
         ++i) {
      VkMemoryAllocateInfo request = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      nullptr, needs.size, i};
      if ((needs.memoryTypeBits >> i & 1) &&
          (kinds.memoryTypes[i].propertyFlags & flags) == flags)
        result = driver.vkAllocateMemory(device, &request, nullptr, &memory);
    }
  }
  if (result == VK_SUCCESS)
    result = driver.vkBindBufferMemory(device, handle, memory, 0);
  else
    memory = VK_NULL_HANDLE;
  if (result == VK_SUCCESS && required == kHostMemory)
    result = driver.vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped);
  return check(result, "allocate memory on the device");
}

void Buffer::destroy(VkDevice device) const {
  driver.vkDestroyBuffer(device, handle, nullptr);
  driver.vkFreeMemory(device, memory, nullptr);
}

void recordBarrier(const SchedVulkanStream &stream,
                   VkPipelineStageFlags stages) {
  VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                             VK_ACCESS_SHADER_WRITE_BIT |
                                 VK_ACCESS_TRANSFER_WRITE_BIT};
  if (stages & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT)
    barrier.dstAccessMask |=
        VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
  if (stages & VK_PIPELINE_STAGE_TRANSFER_BIT)
    barrier.dstAccessMask |=
        VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  if (stages & VK_PIPELINE_STAGE_HOST_BIT)
    barrier.dstAccessMask |= VK_ACCESS_HOST_READ_BIT;
  driver.vkCmdPipelineBarrier(getCommands(stream),
                              VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                                  VK_PIPELINE_STAGE_TRANSFER_BIT,
                              stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

} // namespace mlir::sched::runtime::vulkan
