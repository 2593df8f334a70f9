// Calls `scale` of KhronosLibrary.c on the caller's own device, command buffer
// and memory, and then destroys them, which the validation layer checks.

#include "sched/Abi.h"

#include <assert.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

extern const SchedLibrary sched_library;

#define INFO(Type, TYPE, ...)                                                  \
  (&(Vk##Type##Info){.sType = VK_STRUCTURE_TYPE_##TYPE##_INFO, __VA_ARGS__})

enum { BUFFER_BYTES = 4096 };

static VkDeviceMemory allocate(VkPhysicalDevice physical, VkDevice device) {
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
  uint32_t kind = 0;
  while (!(kinds.memoryTypes[kind].propertyFlags &
           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
    ++kind;
  VkDeviceMemory memory;
  vkAllocateMemory(device,
                   INFO(MemoryAllocate, MEMORY_ALLOCATE,
                        .allocationSize = BUFFER_BYTES,
                        .memoryTypeIndex = kind),
                   NULL, &memory);
  return memory;
}

int main(void) {
  const SchedApi *api = sched_library.api;
  const SchedFunction *scale = sched_library.functions[0];

  VkInstance instance;
  VkApplicationInfo *application =
      INFO(Application, APPLICATION, .apiVersion = VK_API_VERSION_1_1);
  vkCreateInstance(
      INFO(InstanceCreate, INSTANCE_CREATE, .pApplicationInfo = application),
      NULL, &instance);
  VkPhysicalDevice physical;
  vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical);
  VkDevice device;
  VkDeviceQueueCreateInfo *queues =
      INFO(DeviceQueueCreate, DEVICE_QUEUE_CREATE, .queueCount = 1,
           .pQueuePriorities = &(float){1});
  vkCreateDevice(physical,
                 INFO(DeviceCreate, DEVICE_CREATE, .queueCreateInfoCount = 1,
                      .pQueueCreateInfos = queues),
                 NULL, &device);
  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);

  VkCommandPool commandPool;
  vkCreateCommandPool(device, INFO(CommandPoolCreate, COMMAND_POOL_CREATE),
                      NULL, &commandPool);
  VkCommandBuffer commands;
  vkAllocateCommandBuffers(device,
                           INFO(CommandBufferAllocate, COMMAND_BUFFER_ALLOCATE,
                                .commandPool = commandPool,
                                .commandBufferCount = 1),
                           &commands);
  VkDescriptorPool descriptorPool;
  VkDescriptorPoolSize descriptors = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 8};
  vkCreateDescriptorPool(device,
                         INFO(DescriptorPoolCreate, DESCRIPTOR_POOL_CREATE,
                              .maxSets = 2, .poolSizeCount = 1,
                              .pPoolSizes = &descriptors),
                         NULL, &descriptorPool);
  SchedVulkanStream stream = {physical, device, commands, descriptorPool};

  // One buffer holds the workspace, then three tensors.
  VkBuffer buffer;
  vkCreateBuffer(device,
                 INFO(BufferCreate, BUFFER_CREATE, .size = BUFFER_BYTES,
                      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                               VK_BUFFER_USAGE_TRANSFER_DST_BIT),
                 NULL, &buffer);
  VkDeviceMemory memory = allocate(physical, device);
  vkBindBufferMemory(device, buffer, memory, 0);
  float *data;
  vkMapMemory(device, memory, 0, BUFFER_BYTES, 0, (void **)&data);
  memset(data, 0xff, BUFFER_BYTES);
  data[100] = 2;
  int64_t size = 1;
  DLTensor x = {buffer, {kDLVulkan, 0}, 1, {kDLFloat, 32, 1}, &size, NULL, 400};
  DLTensor y = x, z = x;
  y.byte_offset = 404;
  z.byte_offset = 800;

  // The second call reads what the first wrote.
  vkBeginCommandBuffer(commands,
                       INFO(CommandBufferBegin, COMMAND_BUFFER_BEGIN));
  const DLTensor *tensors[] = {&x, &y, &z};
  assert(api->prepare(scale, 0, &stream, buffer, 4).code == SCHED_OK);
  assert(api->call(scale, tensors, &stream, buffer, 4).code == SCHED_OK);
  assert(api->call(scale, tensors + 1, &stream, buffer, 4).code == SCHED_OK);
  size = INT64_C(1) << 32;
  x.strides = &(int64_t){0};
  SchedStatus status = api->call(scale, tensors, &stream, buffer, 4);
  assert(strstr(status.message, "but the device binds at most"));
  VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                             VK_ACCESS_SHADER_WRITE_BIT,
                             VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, NULL, 0,
                       NULL);
  vkEndCommandBuffer(commands);

  // A recording can be submitted many times.
  for (int round = 1; round <= 2; ++round) {
    vkQueueSubmit(queue, 1,
                  INFO(Submit, SUBMIT, .commandBufferCount = 1,
                       .pCommandBuffers = &commands),
                  VK_NULL_HANDLE);
    vkQueueWaitIdle(queue);
    assert(data[200] == 9 * data[100]);
    data[100] = 5;
  }

  assert(api->release(scale, &stream).code == SCHED_OK);
  vkDestroyDescriptorPool(device, descriptorPool, NULL);
  vkDestroyCommandPool(device, commandPool, NULL);
  vkDestroyBuffer(device, buffer, NULL);
  vkFreeMemory(device, memory, NULL);
  vkDestroyDevice(device, NULL);
  vkDestroyInstance(instance, NULL);
}
