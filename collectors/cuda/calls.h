// Host spans for CUDA's API calls. They are written on the calling thread, so they nest in the program's own spans.
#pragma once

#include "collectors/cuda/cupti.h"

#include <reckon/reckon.h>

#include <optional>

namespace reckon::cuda {

struct Call {
    std::uint32_t correlation = 0;
    std::uint64_t session = 0;
    std::int64_t start = 0;
    reckon_launch launch{};
    // Another collector reports this call's work.
    bool foreign = false;
};

// A CUpti_CallbackFunc for the runtime's and the driver's API.
void onCall(void* unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data);

// Nothing if it was made before this recording, or too many calls ago.
std::optional<Call> findCall(std::uint32_t correlation);

} // namespace reckon::cuda
