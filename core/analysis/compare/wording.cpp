#include "core/analysis/compare/wording.h"

#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace reckon {
namespace {

constexpr std::size_t mostDrivers = 3;
constexpr double smallestDriverShare = 0.05;
constexpr std::size_t longestHeadlineLabel = 60;
constexpr std::size_t mostScopesNamed = 4;

std::string factorText(double factor) {
    return factor < 100 ? fmt::format("{:#.3g}", factor) : fmt::format("{:.0f}", factor);
}

// "5 runs a side", or "5 and 7 runs".
std::string perSide(std::int64_t base, std::int64_t next, std::string_view noun) {
    if (base == next)
        return formatCount(base, noun) + " a side";
    return fmt::format("{} and {} {}s", formatCount(base), formatCount(next), noun);
}

// "2.16 times slower", "7.3% faster".
std::string direction(const Estimate& estimate) {
    const double base = *estimate.time(Side::Base);
    const double next = *estimate.time(Side::New);
    const std::string_view word = next > base ? "slower" : "faster";
    const auto [less, more] = std::minmax(base, next);
    if (less <= 0)
        return std::string(word);
    if (more / less >= 1.5)
        return fmt::format("{} times {}", factorText(more / less), word);
    return fmt::format("{} {}", formatShare((more - less) / base), word);
}

// Its units are reports that each add up several runs.
bool sumsRuns(const ScopeChange& scope) {
    return scope.paired() && scope.unit == Unit::Run && std::ranges::any_of(bothSides, [&](Side side) {
               return scope.sides[side].timedIterations > std::ssize(scope.sides[side].runs);
           });
}

std::string shortLabel(const Change& change) {
    return shortened(change.label, longestHeadlineLabel);
}

// The names that moved most in the total's direction.
std::string drivers(const Comparison& comparison) {
    const double total = *comparison.overall.change();
    std::vector<std::string> names;
    for (const Change& change : comparison.changes) {
        const bool drives = change.estimate.change().value_or(0) / total >= smallestDriverShare;
        if (!drives || change.estimate.verdict == Verdict::Same || !comparison.scopes[change.scope].paired())
            continue;
        if (std::ranges::count(names, shortLabel(change)) == 0)
            names.push_back(shortLabel(change));
        if (names.size() == mostDrivers)
            break;
    }
    return names.empty() ? "" : ", through " + joinNames(names, mostDrivers);
}

// A scope with a verdict where the total has none, or else a name that a flat total would hide.
std::string exception(const Comparison& comparison) {
    const auto differs = [](const Estimate& estimate) {
        return estimate.verdict == Verdict::Slower || estimate.verdict == Verdict::Faster;
    };
    for (const ScopeChange& scope : comparison.scopes) {
        if (differs(scope.estimate))
            return fmt::format(", but {} is {}", shortened(scope.name, longestHeadlineLabel),
                               direction(scope.estimate));
    }
    for (const Change& change : comparison.changes) {
        if (differs(change.estimate) && comparison.overall.verdict == Verdict::Same)
            return fmt::format(", but {} is {}", shortLabel(change), direction(change.estimate));
    }
    return {};
}

std::string sampleCounts(const Comparison& comparison) {
    Both<std::int64_t> samples;
    for (const ScopeChange& scope : comparison.scopes) {
        if (!scope.paired())
            continue;
        for (const Side side : bothSides) {
            if (!scope.sides[side].samples)
                return {};
            samples[side] += *scope.sides[side].samples;
        }
    }
    return ", from " + perSide(samples.base, samples.next, "sample");
}

std::string overlapHeadline(const Comparison& comparison) {
    const OverlapStudy& largest = *std::ranges::max_element(comparison.overlap, {}, &OverlapStudy::isolatedTotal);
    if (comparison.overlap.size() == 1)
        return largest.conclusion;
    std::string text = largest.conclusion;
    text.front() = static_cast<char>(text.front() - 'A' + 'a');
    return fmt::format("In {}, {}", shortened(comparison.scopes[largest.scope].name, longestHeadlineLabel), text);
}

} // namespace

std::string formatRatio(std::optional<double> ratio) {
    if (!ratio)
        return "-";
    if (*ratio >= 1e6)
        return "over 1,000,000x";
    if (*ratio >= 2)
        return factorText(*ratio) + "x";
    return std::abs(*ratio - 1) < 0.0005 ? "0.0%" : fmt::format("{:+.1f}%", (*ratio - 1) * 100);
}

std::string formatInterval(const Estimate& estimate) {
    if (!estimate.ratioLow)
        return "-";
    if (*estimate.ratioLow < 0.01 && *estimate.ratioHigh > 100)
        return "too wide to tell";
    return fmt::format("{} to {}", formatRatio(estimate.ratioLow), formatRatio(estimate.ratioHigh));
}

std::string formatCalls(std::optional<double> callsPerRun) {
    if (!callsPerRun)
        return "-";
    if (*callsPerRun >= 100 || std::abs(*callsPerRun - std::round(*callsPerRun)) < 1e-9)
        return formatCount(std::llround(std::min(*callsPerRun, 9e18)));
    return fmt::format("{:.3g}", *callsPerRun);
}

std::string joinNames(const std::vector<std::string>& names, std::size_t most) {
    if (names.size() > most)
        return fmt::format("{} and {} more", fmt::join(std::span(names).first(most), ", "), names.size() - most);
    if (names.size() < 2)
        return names.empty() ? "" : names.front();
    return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string shortened(std::string_view text, std::size_t bytes) {
    if (text.size() <= bytes)
        return std::string(text);
    while (bytes > 0 && (static_cast<unsigned char>(text[bytes]) & 0xc0) == 0x80)
        --bytes;
    return std::string(text.substr(0, bytes)) + "...";
}

std::string_view unitName(Unit unit) {
    return unit == Unit::Repetition ? "repetition" : "run";
}

std::string_view causeName(Cause cause) {
    constexpr std::array<std::string_view, 4> names{"", "count", "cost", "both"};
    return names[static_cast<std::size_t>(cause)];
}

std::string describeCause(const Change& change) {
    std::vector<std::string> parts;
    if (change.cause == Cause::Count || change.cause == Cause::CountAndCost)
        parts.push_back(fmt::format("calls {} to {}", formatCalls(change.count.base), formatCalls(change.count.next)));
    if (change.cause == Cause::Cost || change.cause == Cause::CountAndCost) {
        parts.push_back(fmt::format("per call {} to {}", formatDuration(change.costPerCall(Side::Base)),
                                    formatDuration(change.costPerCall(Side::New))));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string_view adviceName(OpAdvice advice) {
    constexpr std::array<std::string_view, 4> names{"tune", "hidden", "untimed", "unknown"};
    return names[static_cast<std::size_t>(advice)];
}

std::string describeRuns(const ScopeSide& side) {
    if (!side.present())
        return "no runs";
    std::string text;
    if (side.repetitions > 1)
        text = formatCount(static_cast<std::int64_t>(side.repetitions), "repetition") + ", ";
    text += formatCount(side.iterations, "run");
    if (side.timedIterations != side.iterations)
        text += fmt::format(" ({} timed)", formatCount(side.timedIterations));
    if (side.samples)
        text += ", " + formatCount(*side.samples, "sample");
    if (side.warmupRuns > 0)
        text += fmt::format(", {} set apart", formatCount(static_cast<std::int64_t>(side.warmupRuns), "warm-up run"));
    return text;
}

std::string basisOf(const ScopeChange& scope) {
    if (!scope.paired())
        return fmt::format("only the {} side has this scope", scope.sides.base.present() ? "base" : "new");
    for (const Side side : bothSides) {
        if (!scope.estimate.time(side))
            return fmt::format("the {} side has no timed run", sideName(side));
    }
    const Both<std::int64_t> units{static_cast<std::int64_t>(scope.estimate.levels.base.units),
                                   static_cast<std::int64_t>(scope.estimate.levels.next.units)};
    const bool summed = sumsRuns(scope);
    if (scope.unit == Unit::Repetition)
        return perSide(units.base, units.next, "repetition");
    const std::string counted = perSide(units.base, units.next, summed ? "report" : "run");
    if (hasEnoughUnits(scope.estimate))
        return counted + "; runs of one process miss the noise between processes";
    return fmt::format(
        "too few to tell a change from noise: {}{}, where a verdict needs {} runs or repetitions on each", counted,
        summed ? " and no single runs" : "", fewestUnits);
}

std::string overallBasisOf(const Comparison& comparison) {
    std::vector<const ScopeChange*> paired;
    for (const ScopeChange& scope : comparison.scopes) {
        if (scope.paired())
            paired.push_back(&scope);
    }
    if (paired.empty())
        return "the sides have no scope in common";
    if (std::ranges::all_of(paired, [&](const ScopeChange* scope) { return scope->basis == paired.front()->basis; }))
        return paired.front()->basis;
    std::vector<std::string> parts;
    for (const ScopeChange* scope : paired)
        parts.push_back(fmt::format("{} ({})", shortened(scope->name, longestHeadlineLabel), scope->basis));
    return joinNames(parts, mostScopesNamed);
}

std::string headlineOf(const Comparison& comparison) {
    if (!comparison.overlap.empty())
        return overlapHeadline(comparison);
    const Estimate& overall = comparison.overall;
    if (!overall.change())
        return fmt::format("There are no times to compare: {}.", comparison.basis);
    const bool several = std::ranges::count_if(comparison.scopes, &ScopeChange::paired) > 1;
    const std::string times =
        fmt::format("{} to {} {}", formatDuration(overall.time(Side::Base)), formatDuration(overall.time(Side::New)),
                    several ? "for a run of each scope" : "a run");
    if (overall.verdict == Verdict::Same)
        return fmt::format("No change shown in the total ({}){}.", times, exception(comparison));
    if (overall.verdict != Verdict::Unknown)
        return fmt::format("New is {} ({}){}.", direction(overall), times, drivers(comparison));
    const bool level = std::abs(*overall.change()) <= 0.0005 * *overall.time(Side::Base);
    return fmt::format("New measures {} ({}{}){}; too few {} for a verdict{}{}.",
                       level ? "the same" : direction(overall), times, sampleCounts(comparison),
                       level ? "" : drivers(comparison),
                       std::ranges::any_of(comparison.scopes, sumsRuns) ? "repetitions" : "runs",
                       several ? " on the total" : "", exception(comparison));
}

} // namespace reckon
