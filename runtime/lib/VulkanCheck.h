//===- VulkanCheck.h - Whether a device can run a program -------*- C++ -*-===//

#ifndef SCHED_RUNTIME_VULKANCHECK_H
#define SCHED_RUNTIME_VULKANCHECK_H

#include "Khronos.h"
#include "VulkanDriver.h"

#include <span>

namespace mlir::sched::runtime::vulkan {

/// The SPIR-V module that holds `kernel`.
std::span<const uint32_t> getCode(const SchedProgram &program,
                                  const SchedKernel &kernel);

/// Checks the device against the kernels' workgroups and SPIR-V.
SchedStatus checkDevice(const DeviceCheck &check, VkPhysicalDevice device);

} // namespace mlir::sched::runtime::vulkan

#endif // SCHED_RUNTIME_VULKANCHECK_H
