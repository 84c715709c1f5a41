#include "importers/registry/registry.h"

#include "importers/benchmarks/benchmarks.h"
#include "importers/chrome/chrome_format.h"
#include "importers/ggml/ggml_format.h"
#include "importers/halide/halide.h"
#include "importers/simpler/simpler.h"
#include "importers/taichi/taichi.h"
#include "importers/unified_runtime/unified_runtime_formats.h"

namespace reckon {

std::span<const Format> allFormats() {
    // Documents that only look like a Chrome trace must come before it.
    static const std::vector<Format> formats{
        // clang-format off
        halideJsonFormat(),
        halideTextFormat(),
        simplerFormat,
        taichiLogFormat,
        taichiTimelineFormat,
        ur::logFormat(),
        ur::jsonFormat(),
        benchmarks::googleBenchmarkFormat(),
        benchmarks::hyperfineFormat(),
        benchmarks::llamaBenchFormat(),
        chrome::format(),
        ggml::vulkanLogFormat(),
        benchmarks::llamaBenchLinesFormat(),
        // clang-format on
    };
    return formats;
}

} // namespace reckon
