// A profile with the results that hold whatever is selected: each run's accounts, wall time and warm-up.
#pragma once

#include "core/analysis/account.h"

#include <array>
#include <memory>

namespace reckon {

// One step of a critical path; see critical_path.h.
struct PathLeg {
    enum class Kind : std::uint8_t { Host, Queued, Device };

    TimeRange range;
    // A host thread, with no index; or the device work that ran or was queued.
    SpanRef where;
    Kind kind = Kind::Host;
};

struct RunSummary {
    std::vector<Account> accounts;
    // Of one iteration, from the first account.
    std::optional<double> wall;
    // Empty for a run in steady state.
    std::string warmupReason;
    // Tiles the run from start to end. Empty without device work that is placed against the host.
    std::vector<PathLeg> criticalPath;
    // Whether the run has any spans or tallies in each domain.
    std::array<bool, 2> recorded{};

    bool hasRecords(Domain domain) const { return recorded[static_cast<std::size_t>(domain)]; }
    bool warmup() const { return !warmupReason.empty(); }
};

struct AnalyzedProfile : Profile {
    // Parallel to runs.
    std::vector<RunSummary> summaries;
    std::shared_ptr<const DeviceActivity> activity;
};

using SharedProfile = std::shared_ptr<const AnalyzedProfile>;

SharedProfile analyze(Profile profile);

} // namespace reckon
