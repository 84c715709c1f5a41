#include "collectors/vulkan/queries.h"

#include <optional>

namespace reckon::vulkan {
namespace {

constexpr std::uint32_t blocksPerSlab = 128;
constexpr std::uint32_t queriesPerSlab = blocksPerSlab * QueryBlock::size;
constexpr std::size_t maxSlabs = 64;

std::optional<std::uint32_t> mappableType(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t allowed) {
    constexpr VkMemoryPropertyFlags needed = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    for (const VkMemoryPropertyFlags wanted : {needed | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, needed}) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
                return type;
        }
    }
    return std::nullopt;
}

} // namespace

void QueryStore::open(VkDevice device, const NextLayer& next, const VkPhysicalDeviceMemoryProperties& memory) {
    m_device = device;
    m_next = &next;
    m_memory = memory;
}

void QueryStore::close() {
    while (!m_slabs.empty())
        discard(m_slabs.pop());
    m_free.clear();
}

QueryBlock QueryStore::take() {
    if (m_free.empty())
        grow();
    return m_free.empty() ? QueryBlock{} : m_free.pop();
}

void QueryStore::giveBack(QueryBlock block) {
    block.used = 0;
    m_free.push(block);
}

void QueryStore::grow() {
    if (m_slabs.size() == maxSlabs || !m_slabs.reserve(maxSlabs)
        || !m_free.reserve((m_slabs.size() + 1) * blocksPerSlab))
        return;
    Slab slab;
    Timestamp* results = fill(slab);
    if (!results) {
        discard(slab);
        return;
    }
    m_slabs.push(slab);
    for (std::uint32_t first = 0; first < queriesPerSlab; first += QueryBlock::size)
        m_free.push({slab.pool, slab.buffer, results + first, first});
}

// A call that fails leaves its output undefined, so each handle is kept only once it is known to be one.
Timestamp* QueryStore::fill(Slab& slab) const {
    Slab made;
    const VkQueryPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = queriesPerSlab};
    if (m_next->call<Call::CreateQueryPool>(m_device, &pool, nullptr, &made.pool) != VK_SUCCESS)
        return nullptr;
    slab.pool = made.pool;

    const VkBufferCreateInfo buffer{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = queriesPerSlab * sizeof(Timestamp),
                                    .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (m_next->call<Call::CreateBuffer>(m_device, &buffer, nullptr, &made.buffer) != VK_SUCCESS)
        return nullptr;
    slab.buffer = made.buffer;

    VkMemoryRequirements needs{};
    m_next->call<Call::GetBufferMemoryRequirements>(m_device, slab.buffer, &needs);
    const std::optional<std::uint32_t> type = mappableType(m_memory, needs.memoryTypeBits);
    const VkMemoryAllocateInfo memory{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = needs.size,
                                      .memoryTypeIndex = type.value_or(0)};
    if (!type || m_next->call<Call::AllocateMemory>(m_device, &memory, nullptr, &made.memory) != VK_SUCCESS)
        return nullptr;
    slab.memory = made.memory;

    void* mapped = nullptr;
    if (m_next->call<Call::BindBufferMemory>(m_device, slab.buffer, slab.memory, 0U) != VK_SUCCESS
        || m_next->call<Call::MapMemory>(m_device, slab.memory, 0U, VK_WHOLE_SIZE, 0U, &mapped) != VK_SUCCESS)
        return nullptr;
    return static_cast<Timestamp*>(mapped);
}

void QueryStore::discard(const Slab& slab) const {
    m_next->call<Call::DestroyQueryPool>(m_device, slab.pool, nullptr);
    m_next->call<Call::DestroyBuffer>(m_device, slab.buffer, nullptr);
    m_next->call<Call::FreeMemory>(m_device, slab.memory, nullptr);
}

} // namespace reckon::vulkan
