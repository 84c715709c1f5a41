// Turns the buffers of CUPTI's activity API into spans on the tracks of CUDA streams.
#pragma once

#include "collectors/cuda/cupti.h"

#include <array>

namespace reckon::cuda {

// CUPTI_ACTIVITY_KIND_KERNEL would make the GPU run one kernel at a time.
inline constexpr std::array activityKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                          CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI's two buffer callbacks.
void lendBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords);
void readBuffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size, std::size_t validSize);

// Warns if CUPTI has dropped records since it was last asked.
void reportDrops();

} // namespace reckon::cuda
