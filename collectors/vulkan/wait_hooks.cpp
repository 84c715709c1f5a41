// The calls that wait for the device, and those with which a program polls it.
#include "collectors/device/host_span.h"
#include "collectors/device/polling.h"
#include "collectors/vulkan/device.h"

namespace reckon::vulkan {
namespace {

using device::handleOf;

// Work that the program knows to be done must be in the capture even if the program dies next.
void collect(Device& device) {
    if (reckon_session() == 0)
        return;
    const device::Lock lock(device.mutex);
    device.timeline.collect();
}

template <Call call, typename Handle, typename... Parameters>
VkResult wait(Handle handle, Parameters... parameters) {
    Device& device = deviceOf(handle);
    const VkResult result = [&] {
        const device::HostSpan span(wire::Collector::Vulkan, nameOf(call), RECKON_KIND_WAIT);
        return device.next.call<call>(handle, parameters...);
    }();
    collect(device);
    return result;
}

void notePoll(Device& device, Call call, std::uint64_t object, std::uint64_t answer) {
    if (reckon_session() != 0 && device::notePoll(wire::Collector::Vulkan, nameOf(call), object, answer))
        collect(device);
}

// For a call whose result is its answer.
template <Call call, typename... Parameters>
VkResult poll(const void* object, VkDevice handle, Parameters... parameters) {
    Device& device = deviceOf(handle);
    const VkResult result = device.next.call<call>(handle, parameters...);
    notePoll(device, call, handleOf(object), static_cast<std::uint64_t>(result));
    return result;
}

template <Call call, typename Object>
VkResult getStatus(VkDevice handle, Object object) {
    return poll<call>(object, handle, object);
}

template <Call call>
VkResult getCounter(VkDevice handle, VkSemaphore semaphore, std::uint64_t* value) {
    Device& device = deviceOf(handle);
    const VkResult result = device.next.call<call>(handle, semaphore, value);
    if (result == VK_SUCCESS)
        notePoll(device, call, handleOf(semaphore), *value);
    return result;
}

VkResult waitForFences(VkDevice handle, std::uint32_t count, const VkFence* fences, VkBool32 all,
                       std::uint64_t timeout) {
    if (timeout == 0 && count > 0)
        return poll<Call::WaitForFences>(fences[0], handle, count, fences, all, timeout);
    return wait<Call::WaitForFences>(handle, count, fences, all, timeout);
}

template <Call call>
VkResult waitSemaphores(VkDevice handle, const VkSemaphoreWaitInfo* info, std::uint64_t timeout) {
    if (timeout == 0 && info->semaphoreCount > 0)
        return poll<call>(info->pSemaphores[0], handle, info, timeout);
    return wait<call>(handle, info, timeout);
}

VkResult getQueryResults(VkDevice handle, VkQueryPool pool, std::uint32_t first, std::uint32_t count, std::size_t bytes,
                         void* results, VkDeviceSize stride, VkQueryResultFlags flags) {
    if ((flags & VK_QUERY_RESULT_WAIT_BIT) != 0)
        return wait<Call::GetQueryPoolResults>(handle, pool, first, count, bytes, results, stride, flags);
    Device& device = deviceOf(handle);
    const VkResult result =
        device.next.call<Call::GetQueryPoolResults>(handle, pool, first, count, bytes, results, stride, flags);
    // Each range of a pool has an answer of its own.
    notePoll(device, Call::GetQueryPoolResults, handleOf(pool) ^ std::uint64_t{first} << 48,
             static_cast<std::uint64_t>(result));
    return result;
}

} // namespace

PFN_vkVoidFunction waitHook(Call call) {
    switch (call) {
        RECKON_HOOK(WaitForFences, waitForFences);
        RECKON_HOOK(GetQueryPoolResults, getQueryResults);
        RECKON_SHARED_HOOK(WaitSemaphores, waitSemaphores);
        RECKON_SHARED_HOOK(WaitSemaphoresKHR, waitSemaphores);
        RECKON_SHARED_HOOK(GetFenceStatus, getStatus);
        RECKON_SHARED_HOOK(GetEventStatus, getStatus);
        RECKON_SHARED_HOOK(GetSemaphoreCounterValue, getCounter);
        RECKON_SHARED_HOOK(GetSemaphoreCounterValueKHR, getCounter);
        RECKON_SHARED_HOOK(QueueWaitIdle, wait);
        RECKON_SHARED_HOOK(DeviceWaitIdle, wait);
        RECKON_SHARED_HOOK(AcquireNextImageKHR, wait);
        RECKON_SHARED_HOOK(AcquireNextImage2KHR, wait);
    default:
        return nullptr;
    }
}

} // namespace reckon::vulkan
