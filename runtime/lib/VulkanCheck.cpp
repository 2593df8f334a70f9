//===- VulkanCheck.cpp - Whether a device can run a program ---------------===//
//
// A driver need not refuse SPIR-V that it does not support, and may compute
// anything. So the needs are read from the SPIR-V itself.
//
//===----------------------------------------------------------------------===//

#include "VulkanCheck.h"

#include <spirv/unified1/spirv.h>

namespace mlir::sched::runtime::vulkan {
namespace {

class ModuleCheck {
public:
  ModuleCheck(const DeviceCheck &check, VkPhysicalDevice device)
      : check(check), features(device) {
    driver.vkGetPhysicalDeviceProperties2(device, &properties);
  }

  SchedStatus run(std::span<const uint32_t> code) const;
  uint32_t getSubgroupSize() const { return subgroups.subgroupSize; }

private:
  SchedStatus checkVersion(uint32_t version) const;
  SchedStatus checkCapability(uint32_t capability) const;
  SchedStatus checkFloatMode(uint32_t mode, uint32_t bits) const;

  const DeviceCheck &check;
  Features features;
  VkPhysicalDeviceFloatControlsProperties floats = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroups = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, &floats};
  VkPhysicalDeviceProperties2 properties = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &subgroups};
};

} // namespace

SchedStatus ModuleCheck::checkVersion(uint32_t version) const {
  uint32_t api = properties.properties.apiVersion, minor = version >> 8 & 0xff;
  if (minor > 5)
    return check.require(api >= VK_API_VERSION_1_3, "Vulkan 1.3");
  return check.require(minor <= 3 || api >= VK_API_VERSION_1_2, "Vulkan 1.2");
}

SchedStatus ModuleCheck::checkCapability(uint32_t capability) const {
  const VkPhysicalDeviceFeatures &core = features.core.features;
  auto requireOperations = [&](VkSubgroupFeatureFlags kind, const char *name) {
    return check.require(
        (subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
            (subgroups.supportedOperations & kind),
        name);
  };
#define SCHED_REQUIRE(group, feature) check.require((group).feature, #feature)
  switch (capability) {
  case SpvCapabilityFloat16:
    return SCHED_REQUIRE(features.narrowTypes, shaderFloat16);
  case SpvCapabilityFloat64:
    return SCHED_REQUIRE(core, shaderFloat64);
  case SpvCapabilityInt8:
    return SCHED_REQUIRE(features.narrowTypes, shaderInt8);
  case SpvCapabilityInt16:
    return SCHED_REQUIRE(core, shaderInt16);
  case SpvCapabilityInt64:
    return SCHED_REQUIRE(core, shaderInt64);
  case SpvCapabilityStorageBuffer8BitAccess:
    return SCHED_REQUIRE(features.storage8, storageBuffer8BitAccess);
  case SpvCapabilityStorageBuffer16BitAccess:
    return SCHED_REQUIRE(features.storage16, storageBuffer16BitAccess);
  case SpvCapabilityGroupNonUniform:
    return requireOperations(VK_SUBGROUP_FEATURE_BASIC_BIT, "subgroups");
  case SpvCapabilityGroupNonUniformVote:
    return requireOperations(VK_SUBGROUP_FEATURE_VOTE_BIT, "subgroup votes");
  case SpvCapabilityGroupNonUniformArithmetic:
    return requireOperations(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT,
                             "subgroup arithmetic");
  case SpvCapabilityGroupNonUniformBallot:
    return requireOperations(VK_SUBGROUP_FEATURE_BALLOT_BIT,
                             "subgroup ballots");
  case SpvCapabilityGroupNonUniformShuffle:
    return requireOperations(VK_SUBGROUP_FEATURE_SHUFFLE_BIT,
                             "subgroup shuffles");
  case SpvCapabilityGroupNonUniformShuffleRelative:
    return requireOperations(VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT,
                             "relative subgroup shuffles");
  default:
    return kSuccess;
  }
}

SchedStatus ModuleCheck::checkFloatMode(uint32_t mode, uint32_t bits) const {
#define SCHED_REQUIRE_MODE(name)                                               \
  (bits == 16   ? SCHED_REQUIRE(floats, shader##name##Float16)                 \
   : bits == 32 ? SCHED_REQUIRE(floats, shader##name##Float32)                 \
                : SCHED_REQUIRE(floats, shader##name##Float64))
  switch (mode) {
  case SpvExecutionModeDenormPreserve:
    return SCHED_REQUIRE_MODE(DenormPreserve);
  case SpvExecutionModeSignedZeroInfNanPreserve:
    return SCHED_REQUIRE_MODE(SignedZeroInfNanPreserve);
  case SpvExecutionModeRoundingModeRTE:
    return SCHED_REQUIRE_MODE(RoundingModeRTE);
  default:
    return kSuccess;
  }
#undef SCHED_REQUIRE_MODE
#undef SCHED_REQUIRE
}

SchedStatus ModuleCheck::run(std::span<const uint32_t> code) const {
  constexpr size_t kHeaderWords = 5;
  SCHED_TRY(checkVersion(code[1]));
  for (size_t at = kHeaderWords; at < code.size();) {
    uint32_t op = code[at] & SpvOpCodeMask;
    uint32_t words = code[at] >> SpvWordCountShift;
    if (op == SpvOpFunction)
      break;
    if (op == SpvOpCapability)
      SCHED_TRY(checkCapability(code[at + 1]));
    if (op == SpvOpExecutionMode && words == 4)
      SCHED_TRY(checkFloatMode(code[at + 2], code[at + 3]));
    at += words;
  }
  return kSuccess;
}

std::span<const uint32_t> getCode(const SchedProgram &program,
                                  const SchedKernel &kernel) {
  const char *code = kernel.code ? kernel.code : program.code;
  size_t bytes = kernel.code ? kernel.code_bytes : program.code_bytes;
  return {reinterpret_cast<const uint32_t *>(code), bytes / sizeof(uint32_t)};
}

SchedStatus checkDevice(const DeviceCheck &check, VkPhysicalDevice device) {
  VkPhysicalDeviceProperties properties;
  driver.vkGetPhysicalDeviceProperties(device, &properties);
  SCHED_TRY(
      check.require(properties.apiVersion >= VK_API_VERSION_1_1, "Vulkan 1.1"));
  const VkPhysicalDeviceLimits &limits = properties.limits;
  const uint32_t *sizes = limits.maxComputeWorkGroupSize;
  const uint64_t maxSizes[] = {sizes[0], sizes[1], sizes[2]};
  SCHED_TRY(check.requireWorkgroups(limits.maxComputeWorkGroupInvocations,
                                    maxSizes,
                                    limits.maxComputeSharedMemorySize));

  ModuleCheck moduleCheck(check, device);
  const SchedProgram &program = *check.function.program;
  for (int64_t i = 0; i < program.num_kernels; ++i)
    SCHED_TRY(moduleCheck.run(getCode(program, program.kernels[i])));
  return check.requireSubgroups(moduleCheck.getSubgroupSize());
}

} // namespace mlir::sched::runtime::vulkan
