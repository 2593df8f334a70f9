//===- VulkanDevice.cpp - Memory and time on a Vulkan device --------------===//

#include "KhronosDevice.h"
#include "Loader.h"
#include "VulkanDriver.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace mlir::sched::runtime {
namespace vulkan {

/// The list that `query(&count, items)` gives.
template <typename Item, typename Query>
static std::vector<Item> enumerate(Query query) {
  uint32_t count = 0;
  query(&count, nullptr);
  std::vector<Item> items(count);
  query(&count, items.data());
  return items;
}

namespace {

/// A command buffer, and the pools that it draws on.
class Recording {
public:
  Recording(const SchedVulkanStream &parent, uint32_t queueFamily,
            uint32_t maxKernels);
  Recording(const Recording &) = delete;
  Recording &operator=(const Recording &) = delete;
  ~Recording() {
    driver.vkDestroyCommandPool(getDevice(stream), commandPool, nullptr);
    driver.vkDestroyDescriptorPool(getDevice(stream), descriptorPool, nullptr);
  }

  /// Drops what was recorded.
  void begin();
  void end() {
    recordBarrier(stream, VK_PIPELINE_STAGE_HOST_BIT);
    require(check(driver.vkEndCommandBuffer(getCommands(stream)),
                  "record commands"));
  }
  void submitAndWait(VkQueue queue) const;

  SchedVulkanStream stream;

private:
  VkCommandPool commandPool = VK_NULL_HANDLE;
  VkDescriptorPool descriptorPool = VK_NULL_HANDLE;
};

/// It ends with the process, as the libraries' pipelines do.
class VulkanDevice : public KhronosDevice {
public:
  VulkanDevice(VkPhysicalDevice physical, bool isGPU);

  DLDevice getId() const override { return {kDLVulkan, 0}; }
  void *getStream() const override { return &current->stream; }

  Memory allocate(size_t bytes) override;
  void fill(std::byte *to, uint8_t value, size_t bytes) override;
  void upload(std::byte *to, const std::byte *from, size_t bytes) override;
  void download(std::byte *to, std::byte *from, size_t bytes) override;
  Timer makeTimer(std::function<void()> enqueue) override;

private:
  static constexpr size_t kStagingBytes = 4 << 20;
  /// The launches between two waits, and those of a timer.
  static constexpr uint32_t kMaxKernels = 1 << 12, kMaxTimedKernels = 1 << 16;

  void createDevice(VkPhysicalDevice physical);
  void copy(Location to, Location from, size_t bytes);
  void finish();

  SchedVulkanStream base = {};
  uint32_t queueFamily = 0;
  uint32_t timestampBits = 0;
  VkQueue queue;
  std::unique_ptr<Recording> pending;
  /// `pending`, except while a timer is made.
  Recording *current;
  Buffer staging = {};
  /// Buffers that `pending` may still use.
  std::vector<Buffer> retired;
  VkQueryPool timestamps;
};

} // namespace

Recording::Recording(const SchedVulkanStream &parent, uint32_t queueFamily,
                     uint32_t maxKernels)
    : stream(parent) {
  constexpr uint32_t kUsualBuffers = 8;
  VkDevice device = getDevice(stream);
  VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  nullptr, 0, queueFamily};
  require(
      check(driver.vkCreateCommandPool(device, &pool, nullptr, &commandPool),
            "create a command pool"));
  VkCommandBufferAllocateInfo request = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, commandPool,
      VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  VkCommandBuffer commands;
  require(check(driver.vkAllocateCommandBuffers(device, &request, &commands),
                "create a command buffer"));
  VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                               maxKernels * kUsualBuffers};
  VkDescriptorPoolCreateInfo descriptors = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
      .maxSets = maxKernels,
      .poolSizeCount = 1,
      .pPoolSizes = &size};
  require(check(driver.vkCreateDescriptorPool(device, &descriptors, nullptr,
                                              &descriptorPool),
                "create a descriptor pool"));
  stream.command_buffer = commands;
  stream.descriptor_pool = descriptorPool;
  begin();
}

void Recording::begin() {
  driver.vkResetCommandPool(getDevice(stream), commandPool, 0);
  driver.vkResetDescriptorPool(getDevice(stream), descriptorPool, 0);
  VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  require(check(driver.vkBeginCommandBuffer(getCommands(stream), &info),
                "record commands"));
}

void Recording::submitAndWait(VkQueue queue) const {
  VkCommandBuffer commands = getCommands(stream);
  VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                       .commandBufferCount = 1,
                       .pCommandBuffers = &commands};
  require(check(driver.vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE),
                "submit work to the device"));
  require(
      check(driver.vkQueueWaitIdle(queue), "finish the work on the device"));
}

void VulkanDevice::createDevice(VkPhysicalDevice physical) {
  auto families = enumerate<VkQueueFamilyProperties>([&](auto... rest) {
    driver.vkGetPhysicalDeviceQueueFamilyProperties(physical, rest...);
  });
  auto family = std::ranges::find_if(families, [](const auto &each) {
    return (each.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  });
  if (family == families.end())
    fail("the device has no compute queue");
  queueFamily = family - families.begin();
  timestampBits = family->timestampValidBits;

  // These hold what Vulkan 1.2 added to 1.1.
  constexpr std::string_view kWanted[] = {
      VK_KHR_8BIT_STORAGE_EXTENSION_NAME,
      VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME,
      VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME,
      VK_KHR_SHADER_SUBGROUP_EXTENDED_TYPES_EXTENSION_NAME};
  auto supported = enumerate<VkExtensionProperties>([&](auto... rest) {
    driver.vkEnumerateDeviceExtensionProperties(physical, nullptr, rest...);
  });
  std::vector<const char *> extensions;
  for (const VkExtensionProperties &extension : supported)
    if (std::ranges::count(kWanted, std::string_view(extension.extensionName)))
      extensions.push_back(extension.extensionName);

  Features features(physical);
  // The rest may slow the device down, as robust buffer access does.
  VkPhysicalDeviceFeatures &core = features.core.features;
  core = {.shaderFloat64 = core.shaderFloat64,
          .shaderInt64 = core.shaderInt64,
          .shaderInt16 = core.shaderInt16};
  const float priority = 1;
  VkDeviceQueueCreateInfo queues = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
      .queueFamilyIndex = queueFamily,
      .queueCount = 1,
      .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                             .pNext = &features.core,
                             .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queues,
                             .enabledExtensionCount =
                                 static_cast<uint32_t>(extensions.size()),
                             .ppEnabledExtensionNames = extensions.data()};
  VkDevice device;
  require(check(driver.vkCreateDevice(physical, &info, nullptr, &device),
                "open the Vulkan device"));
  driver.vkGetDeviceQueue(device, queueFamily, 0, &queue);
  base = {.physical_device = physical, .device = device};
}

VulkanDevice::VulkanDevice(VkPhysicalDevice physical, bool isGPU)
    : KhronosDevice(isGPU) {
  createDevice(physical);
  pending = std::make_unique<Recording>(base, queueFamily, kMaxKernels);
  current = pending.get();
  require(staging.create(base, kStagingBytes, kHostMemory,
                         VK_MEMORY_PROPERTY_HOST_CACHED_BIT));
  VkQueryPoolCreateInfo info = {.sType =
                                    VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                .queryCount = 2};
  require(check(
      driver.vkCreateQueryPool(getDevice(base), &info, nullptr, &timestamps),
      "create a query pool"));
}

Device::Memory VulkanDevice::allocate(size_t bytes) {
  Buffer buffer = {};
  SchedStatus status = buffer.create(base, bytes / 4 * 4 + 4, 0,
                                     VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  if (status.code != SCHED_OK)
    buffer.destroy(getDevice(base));
  require(status);
  return adopt(buffer.handle, bytes,
               [this, buffer] { retired.push_back(buffer); });
}

void VulkanDevice::finish() {
  pending->end();
  pending->submitAndWait(queue);
  pending->begin();
  for (const Buffer &buffer : std::exchange(retired, {}))
    buffer.destroy(getDevice(base));
}

void VulkanDevice::fill(std::byte *to, uint8_t value, size_t bytes) {
  // The device fills only whole words.
  auto [buffer, offset] = locate(to);
  size_t head = std::min<size_t>(-offset % 4, bytes);
  size_t body = (bytes - head) / 4 * 4;
  uint32_t word = value * 0x01010101U;
  const auto *pattern = reinterpret_cast<const std::byte *>(&word);
  upload(to, pattern, head);
  upload(to + head + body, pattern, bytes - head - body);
  if (body == 0)
    return;
  recordBarrier(pending->stream, VK_PIPELINE_STAGE_TRANSFER_BIT);
  driver.vkCmdFillBuffer(getCommands(pending->stream),
                         static_cast<VkBuffer>(buffer), offset + head, body,
                         word);
}

void VulkanDevice::copy(Location to, Location from, size_t bytes) {
  VkBufferCopy region = {from.offset, to.offset, bytes};
  recordBarrier(pending->stream, VK_PIPELINE_STAGE_TRANSFER_BIT);
  driver.vkCmdCopyBuffer(getCommands(pending->stream),
                         static_cast<VkBuffer>(from.data),
                         static_cast<VkBuffer>(to.data), 1, &region);
  finish();
}

void VulkanDevice::upload(std::byte *to, const std::byte *from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kStagingBytes) {
    size_t piece = std::min(bytes - done, kStagingBytes);
    std::memcpy(staging.mapped, from + done, piece);
    copy(locate(to + done), {staging.handle, 0}, piece);
  }
}

void VulkanDevice::download(std::byte *to, std::byte *from, size_t bytes) {
  if (bytes == 0)
    finish();
  for (size_t done = 0; done < bytes; done += kStagingBytes) {
    size_t piece = std::min(bytes - done, kStagingBytes);
    copy({staging.handle, 0}, locate(from + done), piece);
    std::memcpy(to + done, staging.mapped, piece);
  }
}

/// Submits one command buffer again and again, which leaves the host's time
/// out.
Device::Timer VulkanDevice::makeTimer(std::function<void()> enqueue) {
  if (timestampBits == 0)
    fail("the device has no timestamps to measure with");
  finish();
  auto timed = std::make_shared<Recording>(base, queueFamily, kMaxTimedKernels);
  VkCommandBuffer commands = getCommands(timed->stream);
  driver.vkCmdResetQueryPool(commands, timestamps, 0, 2);
  current = timed.get();
  // The first round brings the device up to speed.
  for (uint32_t query : {0, 1}) {
    enqueue();
    driver.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                               timestamps, query);
  }
  current = pending.get();
  timed->end();

  VkPhysicalDeviceProperties properties;
  driver.vkGetPhysicalDeviceProperties(getPhysicalDevice(base), &properties);
  return [this, timed, nanoseconds = properties.limits.timestampPeriod] {
    timed->submitAndWait(queue);
    uint64_t ticks[2];
    require(check(driver.vkGetQueryPoolResults(
                      getDevice(base), timestamps, 0, 2, sizeof ticks, ticks,
                      sizeof *ticks,
                      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                  "read the timestamps"));
    uint64_t elapsed =
        (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - timestampBits);
    return elapsed / 1e3 * nanoseconds;
  };
}

/// Null without a driver.
static VkInstance createInstance() {
  require(openDriver());
  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                   .apiVersion = VK_API_VERSION_1_2};
  VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &application};
  VkInstance instance;
  VkResult result = driver.vkCreateInstance(&info, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
    return VK_NULL_HANDLE;
  require(check(result, "start Vulkan"));
  return instance;
}

} // namespace vulkan

std::vector<Adapter> findVulkanAdapters() {
  using namespace vulkan;
  static VkInstance instance = createInstance();
  if (!instance)
    return {};
  std::vector<Adapter> adapters;
  for (VkPhysicalDevice device : enumerate<VkPhysicalDevice>([](auto... rest) {
         driver.vkEnumeratePhysicalDevices(instance, rest...);
       })) {
    VkPhysicalDeviceSubgroupProperties subgroups = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
    const VkPhysicalDeviceProperties &properties = all.properties;
    driver.vkGetPhysicalDeviceProperties2(device, &all);
    if (properties.apiVersion < VK_API_VERSION_1_1)
      continue;
    bool isGPU = properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    adapters.push_back(
        {describeAdapter(properties.deviceName,
                         properties.limits.maxComputeWorkGroupInvocations,
                         properties.limits.maxComputeSharedMemorySize) +
             ", subgroup-size=" + std::to_string(subgroups.subgroupSize),
         isGPU, [=] { return std::make_unique<VulkanDevice>(device, isGPU); }});
  }
  return adapters;
}

} // namespace mlir::sched::runtime
