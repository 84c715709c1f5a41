// A Vulkan layer that stands in for a newer driver. It offers shader objects, vkCmdEndRendering2 and a command that no
// header has, and carries them out with what lavapipe has.
#include "collectors/vulkan/chain.h"
#include "collectors/vulkan/shader_objects.h"

#include <vulkan/vk_layer.h>

#include <cstdio>
#include <map>
#include <string_view>

namespace {

PFN_vkGetInstanceProcAddr nextInstanceFunction;
PFN_vkGetDeviceProcAddr nextDeviceFunction;
VkInstance instance;
VkDevice device;

#define NEXT(name) reinterpret_cast<PFN_##name>(nextDeviceFunction(device, #name))

template <typename Info>
auto* takeLink(const void* chain, VkStructureType type) {
    const Info* info = reckon::vulkan::findInChain<Info>(chain, type);
    while (info->function != VK_LAYER_LINK_INFO)
        info = reckon::vulkan::findInChain<Info>(info->pNext, type);
    auto* link = info->u.pLayerInfo;
    const_cast<Info*>(info)->u.pLayerInfo = link->pNext;
    return link;
}

VkResult createInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator, VkInstance* handle) {
    nextInstanceFunction =
        takeLink<VkLayerInstanceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
            ->pfnNextGetInstanceProcAddr;
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(nextInstanceFunction(nullptr, "vkCreateInstance"));
    const VkResult result = create(info, allocator, handle);
    instance = *handle;
    return result;
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkDevice* handle) {
    nextDeviceFunction = takeLink<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
                             ->pfnNextGetDeviceProcAddr;
    const auto create = reinterpret_cast<PFN_vkCreateDevice>(nextInstanceFunction(instance, "vkCreateDevice"));
    const VkResult result = create(physical, info, allocator, handle);
    device = *handle;
    return result;
}

// A shader object is a pipeline here.
VkResult createShaders(VkDevice, uint32_t, const VkShaderCreateInfoEXT* info, const VkAllocationCallbacks*,
                       VkPipeline* shader) {
    const VkShaderModuleCreateInfo code{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, info->codeSize,
                                        static_cast<const uint32_t*>(info->pCode)};
    const VkPipelineLayoutCreateInfo layout{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, info->pSetLayouts, 1, info->pPushConstantRanges};
    VkComputePipelineCreateInfo pipeline{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                                   info->stage, nullptr, info->pName, info->pSpecializationInfo}};
    NEXT(vkCreateShaderModule)(device, &code, nullptr, &pipeline.stage.module);
    NEXT(vkCreatePipelineLayout)(device, &layout, nullptr, &pipeline.layout);
    return NEXT(vkCreateComputePipelines)(device, nullptr, 1, &pipeline, nullptr, shader);
}

void bindShaders(VkCommandBuffer commands, uint32_t, const VkShaderStageFlagBits*, const VkPipeline* shader) {
    NEXT(vkCmdBindPipeline)(commands, VK_PIPELINE_BIND_POINT_COMPUTE, *shader);
}

VkResult setName(VkDevice, const VkDebugUtilsObjectNameInfoEXT*) {
    return VK_SUCCESS;
}

void endRendering2(VkCommandBuffer commands, const void*) {
    NEXT(vkCmdEndRendering)(commands);
}

void sharpen(VkCommandBuffer, float amount, int a, int b, int c, int d, int e, int f, int g) {
    std::printf("%g %d\n", static_cast<double>(amount), a + b + c + d + e + f + g);
}

template <typename Function>
PFN_vkVoidFunction erased(Function* function) {
    return reinterpret_cast<PFN_vkVoidFunction>(function);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" PFN_vkVoidFunction newerDeviceFunction(VkDevice handle, const char* name) {
    static const std::map<std::string_view, PFN_vkVoidFunction> own{
        {"vkGetDeviceProcAddr", erased(newerDeviceFunction)},
        {"vkCreateShadersEXT", erased(createShaders)},
        {"vkCmdBindShadersEXT", erased(bindShaders)},
        {"vkSetDebugUtilsObjectNameEXT", erased(setName)},
        {"vkCmdEndRendering2EXT", erased(endRendering2)},
        {"vkCmdEndRendering2KHR", erased(endRendering2)},
        {"vkCmdSharpenFUTURE", erased(sharpen)}};
    return own.contains(name) ? own.at(name) : nextDeviceFunction(handle, name);
}

extern "C" PFN_vkVoidFunction newerInstanceFunction(VkInstance handle, const char* name) {
    static const std::map<std::string_view, PFN_vkVoidFunction> own{
        {"vkGetInstanceProcAddr", erased(newerInstanceFunction)},
        {"vkCreateInstance", erased(createInstance)},
        {"vkCreateDevice", erased(createDevice)}};
    return own.contains(name) ? own.at(name) : nextInstanceFunction(handle, name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
