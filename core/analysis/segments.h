// Cuts overlapping intervals into stretches that do not overlap, which is what lets an account add up exactly.
#pragma once

#include "core/model/ids.h"

#include <span>
#include <vector>

namespace reckon {

struct KeyedInterval {
    Nanos start = 0;
    Nanos end = 0;
    std::uint32_t key = 0;
};

struct Segment {
    static constexpr std::uint32_t severalKeys = noId;

    Nanos start = 0;
    Nanos end = 0;
    // The key of all the intervals that cover it, or severalKeys.
    std::uint32_t key = 0;
    // How many intervals cover it.
    std::uint32_t depth = 0;
};

// In order of time. Stretches that nothing covers are left out.
std::vector<Segment> cutIntoSegments(std::span<KeyedInterval> intervals);

} // namespace reckon
