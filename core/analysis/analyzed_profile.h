// A profile with the results that hold whatever is selected: each run's accounts, wall time and warm-up.
#pragma once

#include "core/analysis/account.h"

#include <array>
#include <memory>

namespace reckon {

struct RunSummary {
    std::vector<Account> accounts;
    // Of one iteration, from the first account.
    std::optional<double> wall;
    // Empty for a run in steady state.
    std::string warmupReason;
    // Whether the run has any spans or tallies in each domain.
    std::array<bool, 2> recorded{};

    bool hasRecords(Domain domain) const { return recorded[static_cast<std::size_t>(domain)]; }
    bool warmup() const { return !warmupReason.empty(); }
};

struct AnalyzedProfile : Profile {
    // Parallel to runs.
    std::vector<RunSummary> summaries;
};

using SharedProfile = std::shared_ptr<const AnalyzedProfile>;

SharedProfile analyze(Profile profile);

} // namespace reckon
