// The part of VK_EXT_shader_object that the layer meets, for headers that are older than it.
#pragma once

#include <vulkan/vulkan.h>

// NOLINTBEGIN(readability-identifier-naming)
#ifndef VK_EXT_shader_object
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)

inline const auto VK_OBJECT_TYPE_SHADER_EXT = static_cast<VkObjectType>(1000482000);

struct VkShaderCreateInfoEXT {
    VkStructureType sType;
    const void* pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    int codeType;
    size_t codeSize;
    const void* pCode;
    const char* pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout* pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange* pPushConstantRanges;
    const VkSpecializationInfo* pSpecializationInfo;
};

using PFN_vkCreateShadersEXT = VkResult (*)(VkDevice, uint32_t, const VkShaderCreateInfoEXT*,
                                            const VkAllocationCallbacks*, VkShaderEXT*);
using PFN_vkDestroyShaderEXT = void (*)(VkDevice, VkShaderEXT, const VkAllocationCallbacks*);
using PFN_vkCmdBindShadersEXT = void (*)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits*, const VkShaderEXT*);
#endif
// NOLINTEND(readability-identifier-naming)
