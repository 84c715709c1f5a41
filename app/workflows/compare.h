// From the arguments of `reckon compare` to two loaded sides, for the command line and the app alike.
#pragma once

#include "app/workflows/load.h"
#include "core/analysis/compare/sides.h"
#include "core/analysis/table.h"

namespace reckon {

struct SideRequest {
    // Each is one repetition.
    std::vector<Input> inputs;
    std::optional<RunRange> runs;
};

struct CompareRequest {
    // An input that both sides name is read once. Where that is the only input and neither side chooses runs, it
    // must hold exactly two runs, and the first is the base.
    Both<SideRequest> sides;
    // Empty: all scopes.
    std::string scope;
    bool keepWarmup = false;
    TableOptions table;
    LoadOptions load;
};

// The words after `reckon compare`, as `reckon-gui --compare` receives them. Options that only concern the
// command's output are accepted and ignored.
Result<CompareRequest> parseCompareArguments(const std::vector<std::string>& words);

// Pass the result and `request.table` to compare().
Result<ComparisonSides> loadSides(const CompareRequest& request);

// A side from a profile that is open already, such as the contents before a reload. Warm-up is set apart.
ComparisonSide sideOf(std::string label, SharedProfile profile, Selection selection = {.skipWarmup = true});

} // namespace reckon
