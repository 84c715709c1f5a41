// What the layer cannot time as it should, and the warnings that say so.
#pragma once

namespace reckon::vulkan {

enum class Problem {
    None,
    RecordedEarlier,
    SimultaneousUse,
    SplitPass,
    OutOfRoom,
    NoTimestamps,
    NotWrapped,
    Unfinished,
};

// Once for each recording.
void warn(Problem problem);

} // namespace reckon::vulkan
