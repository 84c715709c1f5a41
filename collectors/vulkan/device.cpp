#include "collectors/vulkan/device.h"

#include "collectors/device/poller.h"

#include <unistd.h>

#include <utility>

namespace reckon::vulkan {
namespace {

using device::handleOf;
using device::Lock;

constinit device::Mutex claimMutex;
constinit std::atomic<Device*> newestDevice = nullptr;
// Changes whenever a command buffer goes, since its handle may come back as another.
constinit std::atomic<std::uint64_t> bufferGeneration = 1;
constinit std::atomic<int> watchingPid = 0;
constinit std::atomic<bool> exiting = false;

bool poll(void*) {
    for (Device* each = newestDevice; each; each = each->older) {
        const Lock lock(each->mutex);
        if (!exiting)
            each->timeline.collect();
    }
    return false;
}

constinit device::Poller poller(poll, nullptr);

// Many programs never destroy their device.
void finishAtExit() {
    if (watchingPid != getpid())
        return;
    exiting = true;
    for (Device* each = newestDevice; each; each = each->older) {
        const Lock lock(each->mutex);
        each->timeline.finish();
    }
}

void discard(CommandBuffer* buffer) {
    buffer->forget();
    destroy(buffer);
}

} // namespace

Device* claimDevice(VkDevice handle) {
    const Lock lock(claimMutex);
    Device* claimed = newestDevice;
    while (claimed && claimed->key != nullptr)
        claimed = claimed->older;
    if (!claimed) {
        claimed = create<Device>();
        if (!claimed)
            return nullptr;
        claimed->older = newestDevice;
        newestDevice = claimed;
    }
    claimed->handle = handle;
    claimed->key = dispatchKey(handle);
    return claimed;
}

Device& deviceOf(const void* handle) {
    Device* found = newestDevice;
    while (found->key != dispatchKey(handle))
        found = found->older;
    return *found;
}

// The handler is registered this late so that it runs before those of the driver.
void watchDevices() {
    if (watchingPid == 0 && watchingPid.exchange(getpid()) == 0)
        std::atexit(finishAtExit);
    poller.wake();
}

CommandBuffer* Device::findBuffer(VkCommandBuffer buffer) {
    struct Found {
        VkCommandBuffer handle = VK_NULL_HANDLE;
        std::uint64_t generation = 0;
        CommandBuffer* buffer = nullptr;
    };
    static constinit thread_local Found last;
    if (const std::uint64_t generation = bufferGeneration; last.handle != buffer || last.generation != generation) {
        const Lock lock(objectMutex);
        CommandBuffer* const* known = buffers.find(handleOf(buffer));
        last = {buffer, generation, known ? *known : nullptr};
    }
    return last.buffer;
}

void Device::addBuffer(VkCommandPool pool, VkCommandBuffer buffer, bool secondary) {
    const Lock lock(objectMutex);
    CommandPool* owner = pools.find(handleOf(pool));
    CommandBuffer* added = owner ? create<CommandBuffer>() : nullptr;
    if (added && owner->buffers.insert(handleOf(buffer), added)) {
        added->open(*this, buffer, secondary, owner->access);
        buffers.insert(handleOf(buffer), added);
    } else {
        destroy(added);
    }
}

void Device::removeBuffer(VkCommandPool pool, VkCommandBuffer buffer) {
    const Lock lock(objectMutex);
    CommandPool* owner = pools.find(handleOf(pool));
    if (CommandBuffer* const* known = owner ? owner->buffers.find(handleOf(buffer)) : nullptr) {
        discard(*known);
        owner->buffers.erase(handleOf(buffer));
        buffers.erase(handleOf(buffer));
        ++bufferGeneration;
    }
}

void Device::removePool(VkCommandPool pool) {
    const Lock lock(objectMutex);
    if (CommandPool* known = pools.find(handleOf(pool))) {
        known->buffers.forEach([&](std::uint64_t buffer, CommandBuffer* state) {
            discard(state);
            buffers.erase(buffer);
        });
        known->buffers.clear();
        pools.erase(handleOf(pool));
        ++bufferGeneration;
    }
}

void Device::close() {
    pools.forEach([](std::uint64_t, CommandPool& pool) {
        pool.buffers.forEach([](std::uint64_t, CommandBuffer* state) { discard(state); });
        pool.buffers.clear();
    });
    ++bufferGeneration;
    pools.clear();
    buffers.clear();
    modules.clear();
    pipelines.clear();
    shaderObjects.clear();

    const Lock lock(mutex);
    timeline.finish();
    for (Queue* queue : timeline.queues()) {
        for (CommandBuffer* bracket : queue->brackets)
            destroy(bracket);
        next.call<Call::DestroyCommandPool>(handle, queue->bracketPool, nullptr);
    }
    timeline.close();
    queries.close();
}

} // namespace reckon::vulkan
