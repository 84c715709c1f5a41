#include "core/analysis/warnings.h"

#include "core/analysis/rules/rules.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace reckon {

std::vector<Warning> collectWarnings(const Slice& slice) {
    const std::optional<ScopeId> scope = slice.selection().scope;
    std::vector<Warning> warnings;
    std::set<std::pair<ScopeId, std::string>> given;
    // An importer may derive what the source has said about the same row, even in another file.
    std::set<std::tuple<ScopeId, std::string_view, std::string_view>> said;
    for (const Warning& warning : slice.profile().warnings) {
        if (warning.origin == Origin::Source)
            said.emplace(warning.scope, warning.code, warning.target);
    }
    for (const Warning& warning : slice.profile().warnings) {
        if (warning.origin == Origin::Analysis && !said.emplace(warning.scope, warning.code, warning.target).second)
            continue;
        if (scope && warning.scope != noId && warning.scope != *scope)
            continue;
        if (slice.selection().runs && warning.run != noId && !slice.includesRun(warning.run))
            continue;
        warnings.push_back(warning);
        given.emplace(warning.scope, warning.code);
    }

    std::vector<Warning> derived;
    for (const rules::Rule rule :
         {rules::baselineDelta, rules::unattributedTime, rules::fewSamples, rules::fewTimedRuns, rules::launchPatterns,
          rules::steadyCompilation, rules::warmupDominates, rules::outlierRuns, rules::drift})
        rule(slice, derived);
    for (Warning& warning : derived) {
        warning.origin = Origin::Analysis;
        // What the source has said itself needs no repeating.
        if (!given.contains({warning.scope, warning.code}))
            warnings.push_back(std::move(warning));
    }

    std::ranges::stable_sort(warnings, [](const Warning& a, const Warning& b) {
        return std::tie(a.concern, b.atStake) < std::tie(b.concern, a.atStake);
    });
    return warnings;
}

} // namespace reckon
