// The calls that make and name pipelines. Names are kept while nobody records, so that a later attach has them.
#include "collectors/device/host_span.h"
#include "collectors/vulkan/chain.h"
#include "collectors/vulkan/device.h"

#include <cinttypes>
#include <cstdio>
#include <cstring>

namespace reckon::vulkan {
namespace {

using device::handleOf;
using device::Lock;

constexpr std::size_t maxNameLength = 200;
constexpr std::size_t maxNames = 65'536;

// FNV-1a. Captures are compared by the names that it gives, so it must never change.
std::uint64_t hashOf(const void* data, std::size_t size, std::uint64_t hash = 0xCBF2'9CE4'8422'2325) {
    for (const unsigned char byte : std::span(static_cast<const unsigned char*>(data), size))
        hash = (hash ^ byte) * 0x100'0000'01B3;
    return hash;
}

// A copy that outlasts the pipeline, as submitted work may. Equal names share one. Null once there are too many.
const char* keepName(const char* name) {
    static constinit device::Mutex mutex;
    static constinit device::HandleMap<char*> names;
    const std::uint64_t hash = hashOf(name, strnlen(name, maxNameLength));
    const Lock lock(mutex);
    if (char* const* known = names.find(hash))
        return *known;
    char** added = names.size() < maxNames ? names.insert(hash, nullptr) : nullptr;
    return added ? *added = strndup(name, maxNameLength) : nullptr;
}

VkResult createShaderModule(VkDevice handle, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkShaderModule* module) {
    Device& device = deviceOf(handle);
    const VkResult result = device.next.call<Call::CreateShaderModule>(handle, info, allocator, module);
    if (result == VK_SUCCESS) {
        const Shader shader{.hash = hashOf(info->pCode, info->codeSize)};
        const Lock lock(device.objectMutex);
        device.modules.insert(handleOf(*module), shader);
    }
    return result;
}

// Null for any other type.
device::HandleMap<Shader>* shadersOfType(Device& device, VkObjectType type) {
    if (type == VK_OBJECT_TYPE_PIPELINE)
        return &device.pipelines;
    if (type == VK_OBJECT_TYPE_SHADER_MODULE)
        return &device.modules;
    return type == VK_OBJECT_TYPE_SHADER_EXT ? &device.shaderObjects : nullptr;
}

template <Call call, typename Object>
void destroyShader(VkDevice handle, Object object, const VkAllocationCallbacks* allocator) {
    Device& device = deviceOf(handle);
    {
        const Lock lock(device.objectMutex);
        if constexpr (call == Call::DestroyShaderEXT)
            device.shaderObjects.erase(handleOf(object));
        else
            (call == Call::DestroyPipeline ? device.pipelines : device.modules).erase(handleOf(object));
    }
    device.next.call<call>(handle, object, allocator);
}

Shader codeOf(Device& device, const VkPipelineShaderStageCreateInfo& stage) {
    if (const auto* code =
            findInChain<VkShaderModuleCreateInfo>(stage.pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO))
        return {.hash = hashOf(code->pCode, code->codeSize)};
    if (const auto* cached = findInChain<VkPipelineShaderStageModuleIdentifierCreateInfoEXT>(
            stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
        cached && cached->identifierSize > 0)
        return {.hash = hashOf(cached->pIdentifier, cached->identifierSize)};
    const Lock lock(device.objectMutex);
    const Shader* module = device.modules.find(handleOf(stage.module));
    return module ? *module : Shader{};
}

// `stage` describes a pipeline's stage or a shader object. The same code gets the same name in both.
template <typename Stage>
Shader describe(Shader shader, const Stage& stage) {
    // A shader object that is made from a binary needs no entry point.
    const char* entryPoint = stage.pName ? stage.pName : "main";
    shader.hash = hashOf(entryPoint, std::strlen(entryPoint), shader.hash);
    // Entry by entry, since the padding between them may hold anything.
    if (const VkSpecializationInfo* constants = stage.pSpecializationInfo) {
        for (const VkSpecializationMapEntry& entry : std::span(constants->pMapEntries, constants->mapEntryCount)) {
            shader.hash = hashOf(&entry.constantID, sizeof entry.constantID, shader.hash);
            shader.hash = hashOf(static_cast<const char*>(constants->pData) + entry.offset, entry.size, shader.hash);
        }
    }
    if (!shader.name) {
        std::array<char, maxNameLength> name{};
        const char* entry = std::strcmp(entryPoint, "main") == 0 ? "shader" : entryPoint;
        std::snprintf(name.data(), name.size(), "%.160s %" PRIx64, entry, shader.hash);
        shader.name = keepName(name.data());
    }
    return shader;
}

template <Call call, typename... Parameters>
VkResult compile(VkDevice handle, Parameters... parameters) {
    const device::HostSpan span(wire::Collector::Vulkan, nameOf(call), RECKON_KIND_COMPILE);
    return deviceOf(handle).next.call<call>(handle, parameters...);
}

VkResult createComputePipelines(VkDevice handle, VkPipelineCache cache, std::uint32_t count,
                                const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                VkPipeline* pipelines) {
    const VkResult result = compile<Call::CreateComputePipelines>(handle, cache, count, infos, allocator, pipelines);
    Device& device = deviceOf(handle);
    // Those that failed are null, whatever the result.
    for (std::uint32_t index = 0; index < count; ++index) {
        if (!pipelines[index])
            continue;
        const Shader shader = describe(codeOf(device, infos[index].stage), infos[index].stage);
        const Lock lock(device.objectMutex);
        device.pipelines.insert(handleOf(pipelines[index]), shader);
    }
    return result;
}

VkResult createShaders(VkDevice handle, std::uint32_t count, const VkShaderCreateInfoEXT* infos,
                       const VkAllocationCallbacks* allocator, VkShaderEXT* shaders) {
    const VkResult result = compile<Call::CreateShadersEXT>(handle, count, infos, allocator, shaders);
    Device& device = deviceOf(handle);
    for (std::uint32_t index = 0; index < count; ++index) {
        const VkShaderCreateInfoEXT& info = infos[index];
        if (!shaders[index] || info.stage != VK_SHADER_STAGE_COMPUTE_BIT)
            continue;
        const Shader shader = describe({.hash = hashOf(info.pCode, info.codeSize)}, info);
        const Lock lock(device.objectMutex);
        device.shaderObjects.insert(handleOf(shaders[index]), shader);
    }
    return result;
}

VkResult setObjectName(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT* info) {
    Device& device = deviceOf(handle);
    if (auto* shaders = shadersOfType(device, info->objectType); shaders && info->pObjectName && *info->pObjectName) {
        const Lock lock(device.objectMutex);
        Shader* shader = shaders->find(info->objectHandle);
        if (const char* name = shader ? keepName(info->pObjectName) : nullptr)
            shader->name = name;
    }
    return device.next.call<Call::SetDebugUtilsObjectNameEXT>(handle, info);
}

} // namespace

PFN_vkVoidFunction pipelineHook(Call call) {
    switch (call) {
        RECKON_HOOK(CreateShaderModule, createShaderModule);
        RECKON_HOOK(CreateComputePipelines, createComputePipelines);
        RECKON_HOOK(CreateShadersEXT, createShaders);
        RECKON_SHARED_HOOK(DestroyShaderEXT, destroyShader);
        RECKON_HOOK(SetDebugUtilsObjectNameEXT, setObjectName);
        RECKON_SHARED_HOOK(CreateGraphicsPipelines, compile);
        RECKON_SHARED_HOOK(CreateRayTracingPipelinesKHR, compile);
        RECKON_SHARED_HOOK(DestroyShaderModule, destroyShader);
        RECKON_SHARED_HOOK(DestroyPipeline, destroyShader);
    default:
        return nullptr;
    }
}

} // namespace reckon::vulkan
