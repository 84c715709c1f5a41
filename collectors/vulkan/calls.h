// The device functions that the layer intercepts or uses, and the table of them in the layer below.
#pragma once

#include "collectors/vulkan/shader_objects.h"

#include <array>
#include <cstddef>

// clang-format off
#define RECKON_VULKAN_CALLS(X) \
    X(AcquireNextImage2KHR) X(AcquireNextImageKHR) X(AllocateCommandBuffers) X(AllocateMemory) X(BeginCommandBuffer) \
    X(BindBufferMemory) X(CmdBeginRenderPass) X(CmdBeginRenderPass2) X(CmdBeginRenderPass2KHR) X(CmdBeginRendering) \
    X(CmdBeginRenderingKHR) X(CmdBindPipeline) X(CmdBindShadersEXT) X(CmdBlitImage) X(CmdBlitImage2) \
    X(CmdBlitImage2KHR) X(CmdBuildAccelerationStructuresKHR) X(CmdClearColorImage) X(CmdClearDepthStencilImage) \
    X(CmdCopyBuffer) X(CmdCopyBuffer2) X(CmdCopyBuffer2KHR) X(CmdCopyBufferToImage) X(CmdCopyBufferToImage2) \
    X(CmdCopyBufferToImage2KHR) X(CmdCopyImage) X(CmdCopyImage2) X(CmdCopyImage2KHR) X(CmdCopyImageToBuffer) \
    X(CmdCopyImageToBuffer2) X(CmdCopyImageToBuffer2KHR) X(CmdCopyQueryPoolResults) X(CmdDispatch) X(CmdDispatchBase) \
    X(CmdDispatchBaseKHR) X(CmdDispatchIndirect) X(CmdEndRenderPass) X(CmdEndRenderPass2) X(CmdEndRenderPass2KHR) \
    X(CmdEndRendering) X(CmdEndRenderingKHR) X(CmdExecuteCommands) X(CmdFillBuffer) X(CmdPipelineBarrier) \
    X(CmdPipelineBarrier2) X(CmdPipelineBarrier2KHR) X(CmdResetQueryPool) X(CmdResolveImage) X(CmdResolveImage2) \
    X(CmdResolveImage2KHR) X(CmdTraceRaysIndirectKHR) X(CmdTraceRaysKHR) X(CmdUpdateBuffer) X(CmdWaitEvents) \
    X(CmdWaitEvents2) X(CmdWaitEvents2KHR) X(CmdWriteTimestamp) X(CreateBuffer) X(CreateCommandPool) \
    X(CreateComputePipelines) X(CreateGraphicsPipelines) X(CreateQueryPool) X(CreateRayTracingPipelinesKHR) \
    X(CreateShaderModule) X(CreateShadersEXT) X(DestroyBuffer) X(DestroyCommandPool) X(DestroyDevice) \
    X(DestroyPipeline) X(DestroyQueryPool) X(DestroyShaderEXT) X(DestroyShaderModule) X(DeviceWaitIdle) \
    X(EndCommandBuffer) X(FreeCommandBuffers) X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceProcAddr) \
    X(GetDeviceQueue) X(GetDeviceQueue2) X(GetEventStatus) X(GetFenceStatus) X(GetQueryPoolResults) \
    X(GetSemaphoreCounterValue) X(GetSemaphoreCounterValueKHR) X(MapMemory) X(QueueBeginDebugUtilsLabelEXT) \
    X(QueueBindSparse) X(QueuePresentKHR) X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) X(QueueWaitIdle) \
    X(ResetQueryPool) X(SetDebugUtilsObjectNameEXT) X(WaitForFences) X(WaitSemaphores) X(WaitSemaphoresKHR)
// clang-format on

namespace reckon::vulkan {

#define RECKON_ENUMERATOR(name) name,
enum class Call : std::size_t { RECKON_VULKAN_CALLS(RECKON_ENUMERATOR) };
#undef RECKON_ENUMERATOR

#define RECKON_NAME(name) "vk" #name,
inline constexpr std::array callNames{RECKON_VULKAN_CALLS(RECKON_NAME)};
#undef RECKON_NAME

template <Call call>
struct Signature;
#define RECKON_SIGNATURE(name)                                                                                         \
    template <>                                                                                                        \
    struct Signature<Call::name> {                                                                                     \
        using Type = PFN_vk##name;                                                                                     \
    };
RECKON_VULKAN_CALLS(RECKON_SIGNATURE)
#undef RECKON_SIGNATURE

constexpr const char* nameOf(Call call) {
    return callNames[static_cast<std::size_t>(call)];
}

struct NextLayer {
    std::array<PFN_vkVoidFunction, callNames.size()> functions{};

    template <Call which, typename... Parameters>
    auto call(Parameters... parameters) const {
        const PFN_vkVoidFunction function = functions[static_cast<std::size_t>(which)];
        return reinterpret_cast<typename Signature<which>::Type>(function)(parameters...);
    }
};

// Each gives the layer's own function for the calls of its file, and null for the others.
PFN_vkVoidFunction commandHook(Call call);
PFN_vkVoidFunction pipelineHook(Call call);
PFN_vkVoidFunction queueHook(Call call);
PFN_vkVoidFunction waitHook(Call call);

// A case of such a function. The cast checks the hook's signature.
#define RECKON_HOOK(name, hook)                                                                                        \
    case Call::name:                                                                                                   \
        return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_vk##name>(hook))
// For a hook that serves several calls, and so takes the call as its first template argument.
#define RECKON_SHARED_HOOK(name, hook) RECKON_HOOK(name, hook<Call::name>)

} // namespace reckon::vulkan
