// Runs that the builder found in the repeating structure of a source that marks none.
#pragma once

#include "core/model/catalog.h"

namespace reckon {

// The property that marks such a run.
inline constexpr std::string_view foundRunProperty = "found from";
inline constexpr std::string_view foundRunsCode = "found-runs";

// What repeats, as text; empty for any other run.
inline std::string_view foundPattern(const Run& run) {
    return findProperty(run.properties, foundRunProperty);
}

// That of the profile's first found run.
inline std::string_view foundPattern(const Catalog& catalog) {
    for (const Run& run : catalog.runs) {
        if (!foundPattern(run).empty())
            return foundPattern(run);
    }
    return {};
}

} // namespace reckon
