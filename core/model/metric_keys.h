// Metrics that mean something to the analysis.
#pragma once

#include <string_view>

namespace reckon {

// The table works this one out. An importer of sampled times asks for it by defining a metric with the key.
inline constexpr std::string_view shareErrorKey = "share_error";

} // namespace reckon
