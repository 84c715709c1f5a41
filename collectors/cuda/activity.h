// Turns the buffers of CUPTI's activity API into spans on the tracks of CUDA streams.
#pragma once

#include "collectors/cuda/cupti.h"

#include <array>

namespace reckon::cuda {

// CUPTI_ACTIVITY_KIND_KERNEL would make the GPU run one kernel at a time.
inline constexpr std::array activityKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                          CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

inline constexpr std::size_t bufferBytes = std::size_t{1} << 20;

// The buffer holds at most bufferBytes.
void reportRecords(std::uint8_t* buffer, std::size_t size);

void noteLaunch();
// Whether a kernel has been launched since the last record arrived, and since this was last asked.
bool takeUnansweredLaunches();

// Warns if CUPTI has dropped records since it was last asked.
void reportDrops();

} // namespace reckon::cuda
