#include "core/analysis/compare/gate.h"

#include "core/analysis/compare/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace reckon {
namespace {

constexpr double smallestShare = 0.01;
constexpr std::size_t mostNamed = 5;

bool isBeyond(double ratio, double threshold) {
    // A slowdown of exactly the threshold passes, whatever its last bit.
    return ratio > (1 + threshold) * (1 + 1e-12);
}

bool regressed(const Estimate& estimate, double threshold) {
    // What is slower and has no ratio took no time before.
    return estimate.verdict == Verdict::Slower && (!estimate.ratio || isBeyond(*estimate.ratio, threshold));
}

bool matters(const Estimate& part, const Estimate& total) {
    return std::ranges::any_of(bothSides, [&](Side side) {
        return part.time(side).value_or(0) >= smallestShare * total.time(side).value_or(0);
    });
}

std::vector<std::string> regressions(const Comparison& comparison, double threshold) {
    std::vector<std::string> found;
    const auto check = [&](std::string_view name, const Estimate& estimate) {
        if (regressed(estimate, threshold) && matters(estimate, comparison.overall))
            found.push_back(fmt::format("{} ({})", name, formatRatio(estimate.ratio)));
    };
    check("the total", comparison.overall);
    if (std::ranges::count_if(comparison.scopes, &ScopeChange::paired) > 1) {
        for (const ScopeChange& scope : comparison.scopes)
            check(scope.name, scope.estimate);
    }
    for (const Change& change : comparison.changes)
        check(change.label, change.estimate);
    return found;
}

} // namespace

Gate checkGate(const Comparison& comparison, double threshold) {
    const std::string limit = fmt::format("{:g}%", threshold * 100);
    if (const std::vector<std::string> found = regressions(comparison, threshold); !found.empty())
        return {threshold, true, fmt::format("Slower by more than {}: {}.", limit, joinNames(found, mostNamed))};
    if (comparison.overall.verdict != Verdict::Unknown) {
        return {
            threshold, false,
            fmt::format("Neither the total nor a name with 1% of it is shown to be slower by more than {}.", limit)};
    }
    const std::optional<double> ratio = comparison.overall.plainRatio();
    if (!ratio)
        return {threshold, std::nullopt, "The sides have no times in common to hold against the limit."};
    const bool failed = isBeyond(*ratio, threshold);
    return {threshold, failed,
            fmt::format("The verdict is unknown, so this goes by the total's plain ratio, {:.3f}, which is {} the "
                        "limit of {}.",
                        *ratio, failed ? "beyond" : "within", limit)};
}

std::string_view gateOutcome(const Gate& gate) {
    if (!gate.failed)
        return "undecided";
    return *gate.failed ? "failed" : "passed";
}

} // namespace reckon
