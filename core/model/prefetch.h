// For passes over many small allocations, where the processor cannot guess what comes next.
#pragma once

#include <span>

namespace reckon {

// Unless these are inlined, the compiler drops them for having no effect.
[[gnu::always_inline]] inline void prefetchAll(const auto& values) {
    constexpr std::size_t cacheLine = 64;
    const auto bytes = std::as_bytes(std::span(values));
    for (std::size_t at = 0; at < bytes.size(); at += cacheLine)
        __builtin_prefetch(&bytes[at]);
}

// Asks for the metrics of the next rows, and for the rows after them, which lead to the metrics after that.
[[gnu::always_inline]] inline void prefetchRows(const auto& next, const auto& afterNext) {
    prefetchAll(afterNext);
    for (const auto& row : next)
        prefetchAll(row.metrics);
}

} // namespace reckon
