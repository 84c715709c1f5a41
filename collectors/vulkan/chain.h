// Looks into the pNext chain of a Vulkan structure.
#pragma once

#include <vulkan/vulkan.h>

namespace reckon::vulkan {

template <typename Wanted = VkBaseInStructure>
const Wanted* findInChain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link && link->sType != type)
        link = link->pNext;
    return reinterpret_cast<const Wanted*>(link);
}

} // namespace reckon::vulkan
