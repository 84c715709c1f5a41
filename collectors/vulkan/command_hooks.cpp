// The calls that make command buffers and record into them.
#include "collectors/vulkan/device.h"

namespace reckon::vulkan {
namespace {

VkResult createCommandPool(VkDevice handle, const VkCommandPoolCreateInfo* info, const VkAllocationCallbacks* allocator,
                           VkCommandPool* pool) {
    Device& device = deviceOf(handle);
    const VkResult result = device.next.call<Call::CreateCommandPool>(handle, info, allocator, pool);
    if (result == VK_SUCCESS) {
        const bool isProtected = (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) != 0;
        const device::Lock lock(device.objectMutex);
        device.pools.insert(device::handleOf(*pool),
                            {.access = isProtected ? QueryAccess::None : device.accessOf(info->queueFamilyIndex)});
    }
    return result;
}

void destroyCommandPool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks* allocator) {
    Device& device = deviceOf(handle);
    device.removePool(pool);
    device.next.call<Call::DestroyCommandPool>(handle, pool, allocator);
}

VkResult allocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo* info, VkCommandBuffer* buffers) {
    Device& device = deviceOf(handle);
    const VkResult result = device.next.call<Call::AllocateCommandBuffers>(handle, info, buffers);
    for (std::uint32_t index = 0; result == VK_SUCCESS && index < info->commandBufferCount; ++index)
        device.addBuffer(info->commandPool, buffers[index], info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    return result;
}

void freeCommandBuffers(VkDevice handle, VkCommandPool pool, std::uint32_t count, const VkCommandBuffer* buffers) {
    Device& device = deviceOf(handle);
    for (const VkCommandBuffer buffer : std::span(buffers, count))
        device.removeBuffer(pool, buffer);
    device.next.call<Call::FreeCommandBuffers>(handle, pool, count, buffers);
}

// Resets need no hook: a buffer has to come through here before it runs again.
VkResult beginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo* info) {
    Device& device = deviceOf(handle);
    if (CommandBuffer* buffer = device.findBuffer(handle))
        buffer->begin(info->flags);
    return device.next.call<Call::BeginCommandBuffer>(handle, info);
}

VkResult endCommandBuffer(VkCommandBuffer handle) {
    Device& device = deviceOf(handle);
    if (CommandBuffer* buffer = device.findBuffer(handle))
        buffer->end();
    return device.next.call<Call::EndCommandBuffer>(handle);
}

void bindKernel(Device& device, VkCommandBuffer handle, device::HandleMap<Shader>& shaders, const void* object) {
    if (CommandBuffer* buffer = device.findBuffer(handle)) {
        const device::Lock lock(device.objectMutex);
        const Shader* shader = shaders.find(device::handleOf(object));
        buffer->kernel.name = shader && shader->name ? shader->name : "unknown shader";
        buffer->kernel.shader = shader ? shader->hash : 0;
    }
}

void bindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline) {
    Device& device = deviceOf(handle);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        bindKernel(device, handle, device.pipelines, pipeline);
    device.next.call<Call::CmdBindPipeline>(handle, point, pipeline);
}

void bindShaders(VkCommandBuffer handle, std::uint32_t count, const VkShaderStageFlagBits* stages,
                 const VkShaderEXT* shaders) {
    Device& device = deviceOf(handle);
    for (std::uint32_t index = 0; index < count; ++index) {
        if (stages[index] == VK_SHADER_STAGE_COMPUTE_BIT)
            bindKernel(device, handle, device.shaderObjects, shaders ? shaders[index] : nullptr);
    }
    device.next.call<Call::CmdBindShadersEXT>(handle, count, stages, shaders);
}

// describe(buffer) gives the command's Member.
template <Call call, typename Describe, typename... Parameters>
void timeWork(Describe describe, VkCommandBuffer handle, Parameters... parameters) {
    Device& device = deviceOf(handle);
    CommandBuffer* buffer = device.findBuffer(handle);
    if (buffer)
        buffer->beforeWork(describe(*buffer));
    device.next.call<call>(handle, parameters...);
    if (buffer)
        buffer->afterWork();
}

// The group counts are the last three numbers of every direct dispatch.
template <Call call, typename... Numbers>
void dispatch(VkCommandBuffer handle, Numbers... numbers) {
    const auto describe = [all = std::array{numbers...}](const CommandBuffer& buffer) {
        Member member = buffer.kernel;
        member.groupCounts = {all[all.size() - 3], all[all.size() - 2], all[all.size() - 1]};
        return member;
    };
    timeWork<call>(describe, handle, numbers...);
}

void dispatchIndirect(VkCommandBuffer handle, VkBuffer counts, VkDeviceSize offset) {
    const auto describe = [](const CommandBuffer& buffer) { return buffer.kernel; };
    timeWork<Call::CmdDispatchIndirect>(describe, handle, counts, offset);
}

template <Call call, typename... Parameters>
void fixedKernel(VkCommandBuffer handle, Parameters... parameters) {
    const auto describe = [](const CommandBuffer&) { return Member{.name = nameOf(call), .kind = RECKON_KIND_KERNEL}; };
    timeWork<call>(describe, handle, parameters...);
}

template <Call call, typename... Parameters>
void timeCopy(VkDeviceSize bytes, VkCommandBuffer handle, Parameters... parameters) {
    const Member member{.name = nameOf(call), .kind = RECKON_KIND_COPY, .bytes = bytes == VK_WHOLE_SIZE ? 0 : bytes};
    timeWork<call>([&](const CommandBuffer&) { return member; }, handle, parameters...);
}

template <typename Region>
VkDeviceSize bytesOf(const Region* regions, std::uint32_t count) {
    VkDeviceSize bytes = 0;
    for (const Region& region : std::span(regions, count))
        bytes += region.size;
    return bytes;
}

void copyBuffer(VkCommandBuffer handle, VkBuffer from, VkBuffer to, std::uint32_t count, const VkBufferCopy* regions) {
    timeCopy<Call::CmdCopyBuffer>(bytesOf(regions, count), handle, from, to, count, regions);
}

template <Call call>
void copyBuffer2(VkCommandBuffer handle, const VkCopyBufferInfo2* info) {
    timeCopy<call>(bytesOf(info->pRegions, info->regionCount), handle, info);
}

template <Call call, typename Data>
void writeBuffer(VkCommandBuffer handle, VkBuffer to, VkDeviceSize offset, VkDeviceSize bytes, Data data) {
    timeCopy<call>(bytes, handle, to, offset, bytes, data);
}

template <Call call, typename... Parameters>
void copyImage(VkCommandBuffer handle, Parameters... parameters) {
    timeCopy<call>(0, handle, parameters...);
}

template <Call call, typename... Parameters>
void separate(bool isBrief, VkCommandBuffer handle, Parameters... parameters) {
    Device& device = deviceOf(handle);
    if (CommandBuffer* buffer = device.findBuffer(handle))
        buffer->beforeBarrier(isBrief);
    device.next.call<call>(handle, parameters...);
}

// A barrier on an image can change its layout, which rewrites all of it.
void barrier(VkCommandBuffer handle, VkPipelineStageFlags from, VkPipelineStageFlags to, VkDependencyFlags flags,
             std::uint32_t memoryCount, const VkMemoryBarrier* memory, std::uint32_t bufferCount,
             const VkBufferMemoryBarrier* buffers, std::uint32_t imageCount, const VkImageMemoryBarrier* images) {
    separate<Call::CmdPipelineBarrier>(imageCount == 0, handle, from, to, flags, memoryCount, memory, bufferCount,
                                       buffers, imageCount, images);
}

template <Call call>
void barrier2(VkCommandBuffer handle, const VkDependencyInfo* info) {
    separate<call>(info->imageMemoryBarrierCount == 0, handle, info);
}

// An event may be set much later.
template <Call call, typename... Parameters>
void waitEvents(VkCommandBuffer handle, Parameters... parameters) {
    separate<call>(false, handle, parameters...);
}

template <Call call, typename Info, typename... Parameters>
void beginPass(VkCommandBuffer handle, const Info* info, Parameters... parameters) {
    Device& device = deviceOf(handle);
    VkRenderingFlags flags = 0;
    if constexpr (std::is_same_v<Info, VkRenderingInfo>)
        flags = info->flags;
    if (CommandBuffer* buffer = device.findBuffer(handle))
        buffer->beforePass(flags);
    device.next.call<call>(handle, info, parameters...);
}

template <Call call, typename... Parameters>
void endPass(VkCommandBuffer handle, Parameters... parameters) {
    Device& device = deviceOf(handle);
    device.next.call<call>(handle, parameters...);
    if (CommandBuffer* buffer = device.findBuffer(handle))
        buffer->afterPass();
}

void executeCommands(VkCommandBuffer handle, std::uint32_t count, const VkCommandBuffer* secondaries) {
    Device& device = deviceOf(handle);
    CommandBuffer* buffer = device.findBuffer(handle);
    for (const VkCommandBuffer& each : std::span(secondaries, count)) {
        const CommandBuffer* secondary = device.findBuffer(each);
        if (buffer)
            buffer->beforeSecondary(secondary);
        device.next.call<Call::CmdExecuteCommands>(handle, 1U, &each);
        if (buffer)
            buffer->afterSecondary(secondary);
    }
}

} // namespace

PFN_vkVoidFunction commandHook(Call call) {
    switch (call) {
        RECKON_HOOK(CreateCommandPool, createCommandPool);
        RECKON_HOOK(DestroyCommandPool, destroyCommandPool);
        RECKON_HOOK(AllocateCommandBuffers, allocateCommandBuffers);
        RECKON_HOOK(FreeCommandBuffers, freeCommandBuffers);
        RECKON_HOOK(BeginCommandBuffer, beginCommandBuffer);
        RECKON_HOOK(EndCommandBuffer, endCommandBuffer);
        RECKON_HOOK(CmdBindPipeline, bindPipeline);
        RECKON_HOOK(CmdDispatchIndirect, dispatchIndirect);
        RECKON_HOOK(CmdCopyBuffer, copyBuffer);
        RECKON_HOOK(CmdExecuteCommands, executeCommands);
        RECKON_HOOK(CmdBindShadersEXT, bindShaders);
        RECKON_SHARED_HOOK(CmdDispatch, dispatch);
        RECKON_SHARED_HOOK(CmdDispatchBase, dispatch);
        RECKON_SHARED_HOOK(CmdDispatchBaseKHR, dispatch);
        RECKON_SHARED_HOOK(CmdTraceRaysKHR, fixedKernel);
        RECKON_SHARED_HOOK(CmdTraceRaysIndirectKHR, fixedKernel);
        RECKON_SHARED_HOOK(CmdBuildAccelerationStructuresKHR, fixedKernel);
        RECKON_SHARED_HOOK(CmdCopyBuffer2, copyBuffer2);
        RECKON_SHARED_HOOK(CmdCopyBuffer2KHR, copyBuffer2);
        RECKON_SHARED_HOOK(CmdFillBuffer, writeBuffer);
        RECKON_SHARED_HOOK(CmdUpdateBuffer, writeBuffer);
        RECKON_SHARED_HOOK(CmdBlitImage, copyImage);
        RECKON_SHARED_HOOK(CmdBlitImage2, copyImage);
        RECKON_SHARED_HOOK(CmdBlitImage2KHR, copyImage);
        RECKON_SHARED_HOOK(CmdCopyImage, copyImage);
        RECKON_SHARED_HOOK(CmdCopyImage2, copyImage);
        RECKON_SHARED_HOOK(CmdCopyImage2KHR, copyImage);
        RECKON_SHARED_HOOK(CmdCopyBufferToImage, copyImage);
        RECKON_SHARED_HOOK(CmdCopyBufferToImage2, copyImage);
        RECKON_SHARED_HOOK(CmdCopyBufferToImage2KHR, copyImage);
        RECKON_SHARED_HOOK(CmdCopyImageToBuffer, copyImage);
        RECKON_SHARED_HOOK(CmdCopyImageToBuffer2, copyImage);
        RECKON_SHARED_HOOK(CmdCopyImageToBuffer2KHR, copyImage);
        RECKON_SHARED_HOOK(CmdResolveImage, copyImage);
        RECKON_SHARED_HOOK(CmdResolveImage2, copyImage);
        RECKON_SHARED_HOOK(CmdResolveImage2KHR, copyImage);
        RECKON_SHARED_HOOK(CmdClearColorImage, copyImage);
        RECKON_SHARED_HOOK(CmdClearDepthStencilImage, copyImage);
        RECKON_HOOK(CmdPipelineBarrier, barrier);
        RECKON_SHARED_HOOK(CmdPipelineBarrier2, barrier2);
        RECKON_SHARED_HOOK(CmdPipelineBarrier2KHR, barrier2);
        RECKON_SHARED_HOOK(CmdWaitEvents, waitEvents);
        RECKON_SHARED_HOOK(CmdWaitEvents2, waitEvents);
        RECKON_SHARED_HOOK(CmdWaitEvents2KHR, waitEvents);
        RECKON_SHARED_HOOK(CmdBeginRenderPass, beginPass);
        RECKON_SHARED_HOOK(CmdBeginRenderPass2, beginPass);
        RECKON_SHARED_HOOK(CmdBeginRenderPass2KHR, beginPass);
        RECKON_SHARED_HOOK(CmdBeginRendering, beginPass);
        RECKON_SHARED_HOOK(CmdBeginRenderingKHR, beginPass);
        RECKON_SHARED_HOOK(CmdEndRenderPass, endPass);
        RECKON_SHARED_HOOK(CmdEndRenderPass2, endPass);
        RECKON_SHARED_HOOK(CmdEndRenderPass2KHR, endPass);
        RECKON_SHARED_HOOK(CmdEndRendering, endPass);
        RECKON_SHARED_HOOK(CmdEndRenderingKHR, endPass);
    default:
        return nullptr;
    }
}

} // namespace reckon::vulkan
