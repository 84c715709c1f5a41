#include "importers/registry/registry.h"

namespace reckon {

std::span<const Format> allFormats() {
    // Documents that only look like a Chrome trace must come before it.
    static const std::vector<Format> formats{};
    return formats;
}

} // namespace reckon
