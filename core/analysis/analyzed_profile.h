// A profile with the results that hold whatever is selected: each run's accounts, wall time and warm-up.
#pragma once

#include "core/analysis/account.h"

#include <memory>

namespace reckon {

struct RunSummary {
    std::vector<Account> accounts;
    // Of one iteration, from the first account that knows it.
    std::optional<double> wall;
    // Empty for a run in steady state.
    std::string warmupReason;

    bool warmup() const { return !warmupReason.empty(); }
};

struct AnalyzedProfile : Profile {
    // Parallel to runs.
    std::vector<RunSummary> summaries;
};

using SharedProfile = std::shared_ptr<const AnalyzedProfile>;

SharedProfile analyze(Profile profile);

} // namespace reckon
