#include "core/analysis/compare/headline.h"

#include "core/analysis/compare/side_names.h"
#include "core/analysis/compare/trial.h"
#include "core/analysis/compare/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace reckon {
namespace {

constexpr std::size_t longestSideName = 40;
constexpr std::size_t mostDrivers = 3;
// Shares of the change. A name has more than all of it where others moved the opposite way.
constexpr double farMore = 1.5;
constexpr double nearlyAll = 0.85;
constexpr double most = 0.5;
constexpr double smallestDriverShare = 0.1;
// Of its scope, for a name to be worth a mention against a level total.
constexpr double smallestShare = 0.01;

std::string withInterval(std::string text, const Estimate& estimate) {
    const std::string interval = describeInterval(estimate);
    return interval.empty() ? text : fmt::format("{} ({})", text, interval);
}

std::string changeWithInterval(const Estimate& estimate) {
    return withInterval(describeChange(estimate), estimate);
}

// "Against old, new".
std::string subjectOf(const ComparisonSides& sides) {
    const auto [base, next] = distinctNames({sides.base.label, sides.next.label});
    if (base == next || std::max(base.size(), next.size()) > longestSideName || base.empty() || next.empty())
        return "The new side";
    return fmt::format("Against {}, {}", base, next);
}

// A name's part in a change.
struct Driver {
    const Change* change = nullptr;
    double share = 0;
    // What its figures per run were multiplied by.
    Both<double> runs;
};

std::string whatMoved(const Driver& driver) {
    const Change& change = *driver.change;
    if (change.estimate.verdict == Verdict::Added)
        return ", which is new";
    if (change.estimate.verdict == Verdict::Removed)
        return ", which is gone";
    if (!(change.count.base > 0) || !(change.count.next > 0) || !(change.estimate.ratio > 0))
        return {};
    const double runs = driver.runs.next / driver.runs.base;
    const double count = runs * *change.count.next / *change.count.base;
    const double time = runs * *change.estimate.ratio;
    const std::string_view often = count > 1 ? "more often" : "less often";
    const std::string_view costs = time > count ? "more" : "less";
    if (std::abs(count - 1) < 0.005)
        return fmt::format(", which is called as often and costs {}", costs);
    const Cause cause = causeOf(count, time);
    if (cause == Cause::Count)
        return fmt::format(", which is called {}", often);
    if (cause == Cause::Cost)
        return fmt::format(", which costs {} a call", costs);
    return fmt::format(", which is called {} and costs {} a call", often, costs);
}

// The names that account for a change in one scope or, without `only`, in the total. Largest first.
std::vector<Driver> driversOf(const Comparison& comparison, const ScopeChange* only, double total) {
    // The total of a trial is of a whole launch, which holds the runs of every scope.
    const bool perLaunch = comparison.trial && !only;
    std::vector<Driver> drivers;
    for (const Change& change : comparison.changes) {
        const ScopeChange& scope = comparison.scopes[change.scope];
        const Estimate& estimate = change.estimate;
        const bool belongs = only ? &scope == only : scope.inTotal || (perLaunch && scope.paired());
        const bool isWhole = scope.kind == ScopeKind::Benchmark && (only || comparison.scopesInTotal == 1);
        if (!belongs || isWhole || !estimate.change() || isRecordingCost(comparison, scope, estimate))
            continue;
        const Both<double> runs{perLaunch ? scope.sides.base.runsPerLaunch() : 1,
                                perLaunch ? scope.sides.next.runsPerLaunch() : 1};
        const double lost =
            estimate.time(Side::New).value_or(0) * runs.next - estimate.time(Side::Base).value_or(0) * runs.base;
        const bool mayBeChance = estimate.likely && estimate.likely->low * runs.next <= runs.base
                              && estimate.likely->high * runs.next >= runs.base;
        if (lost / total >= smallestDriverShare && !mayBeChance)
            drivers.push_back({&change, lost / total, runs});
    }
    std::ranges::stable_sort(drivers, std::greater{}, &Driver::share);
    return drivers;
}

// ", with 26 runs of frame in place of 20", if that is most of the change in a launch.
std::string moreOrFewerRuns(const Comparison& comparison, double total) {
    for (const ScopeChange& scope : comparison.scopes) {
        const Both<double> runs{scope.sides.base.runsPerLaunch(), scope.sides.next.runsPerLaunch()};
        if (scope.paired() && (runs.next - runs.base) * scope.estimate.time(Side::Base).value_or(0) / total >= most)
            return fmt::format(", with {} runs of {} in place of {}", formatCalls(runs.next),
                               shortened(scope.name, longestLabel), formatCalls(runs.base));
    }
    return {};
}

std::string_view extentOf(double share) {
    if (share > farMore)
        return "through";
    if (share >= nearlyAll)
        return "nearly all in";
    return share >= most ? "mostly in" : "partly in";
}

// ", nearly all in blur_y, which is called as often and costs more"; empty if no name stands out.
std::string whereOf(const Comparison& comparison, const ScopeChange* only, const Estimate& estimate) {
    double total = *estimate.change();
    if (comparison.trial && !only) {
        // Names have wall times, also where CPU time carries the verdict.
        total = (estimate.ratio.value_or(1) - 1) * *comparison.overall.time(Side::Base);
        if (std::string runs = moreOrFewerRuns(comparison, total); !runs.empty())
            return runs;
    }
    const std::vector<Driver> drivers = driversOf(comparison, only, total);
    std::vector<std::string> names;
    double share = 0;
    for (const Driver& driver : drivers) {
        if (names.size() == mostDrivers || share >= nearlyAll)
            break;
        const std::string name = shortened(driver.change->label, longestLabel);
        // A host call and the kernel that it waits for may share a name, and the same time.
        if (std::ranges::count(names, name) > 0)
            continue;
        names.push_back(name);
        share += driver.share;
    }
    if (names.empty())
        return {};
    return fmt::format(", {} {}{}", extentOf(share), joinNames(names, mostDrivers),
                       names.size() == 1 ? whatMoved(drivers.front()) : "");
}

double sizeOf(const Estimate& estimate) {
    return estimate.ratio > 0 ? std::abs(std::log(*estimate.ratio)) : std::numeric_limits<double>::infinity();
}

bool comparesSeveralBenchmarks(const Comparison& comparison) {
    return comparison.scopesInTotal > 1 && comparison.holdsOnlyBenchmarks();
}

// The scope whose verdict the total hides most: the total has none, points the other way, or moved far less. A sum
// of benchmarks hides all but the longest.
const ScopeChange* hiddenScope(const Comparison& comparison) {
    const bool benchmarks = comparesSeveralBenchmarks(comparison);
    const Estimate& total = comparison.deciding();
    const auto rank = [](const Estimate& estimate) {
        return std::pair(estimate.verdict == Verdict::Slower, sizeOf(estimate));
    };
    const ScopeChange* found = nullptr;
    for (const ScopeChange& scope : comparison.scopes) {
        const Estimate& estimate = scope.estimate;
        if (!comparison.judgesApart(scope) || !estimate.differs() || isRecordingCost(comparison, scope, estimate))
            continue;
        const bool hidden = benchmarks || estimate.verdict != total.verdict || sizeOf(estimate) > 2 * sizeOf(total);
        if (hidden && (!found || rank(estimate) > rank(found->estimate)))
            found = &scope;
    }
    return found;
}

// ", but load is 30% slower", for the largest name with a verdict.
std::string hiddenName(const Comparison& comparison) {
    for (const Change& change : comparison.changes) {
        const ScopeChange& scope = comparison.scopes[change.scope];
        if (change.estimate.differs() && !isRecordingCost(comparison, scope, change.estimate)
            && std::abs(*change.estimate.change()) >= smallestShare * scope.estimate.time(Side::Base).value_or(0))
            return fmt::format(", but {} is {}", shortened(change.label, longestLabel),
                               changeWithInterval(change.estimate));
    }
    return {};
}

// What else there is to say, after the scope that leads the sentence.
std::string restOf(const Comparison& comparison, std::string_view clock) {
    if (comparesSeveralBenchmarks(comparison)) {
        const auto count = [&](Verdict verdict) {
            return std::ranges::count(comparison.scopes, verdict,
                                      [](const auto& scope) { return scope.estimate.verdict; });
        };
        return fmt::format("of {} benchmarks, {} got slower and {} faster", comparison.scopesInTotal,
                           count(Verdict::Slower), count(Verdict::Faster));
    }
    const Estimate& total = comparison.deciding();
    return fmt::format("{} {}", comparison.trial ? "a whole launch" : "the total",
                       total.differs() ? fmt::format("is {}{}", changeWithInterval(total), clock)
                                       : "shows no clear change");
}

std::string overlapHeadline(const Comparison& comparison) {
    const OverlapStudy& largest = *std::ranges::max_element(comparison.overlap, {}, &OverlapStudy::isolatedTotal);
    if (comparison.overlap.size() == 1)
        return largest.conclusion;
    std::string text = largest.conclusion;
    text.front() = static_cast<char>(text.front() - 'A' + 'a');
    return fmt::format("In {}, {}", shortened(comparison.scopes[largest.scope].name, longestLabel), text);
}

// "measures 3.1% slower (-2.0% to +8.4%), which may be noise".
std::string unproven(const Comparison& comparison) {
    const Estimate& total = comparison.deciding();
    const bool level = std::abs(*total.change()) <= 0.0005 * *total.time(Side::Base);
    const std::string measured = withInterval(level ? "the same" : describeChange(total), total);
    if (total.evidence == Evidence::Test) {
        const std::string name = hiddenName(comparison);
        return name.empty() ? fmt::format("measures {}, which is no clear change", measured)
                            : fmt::format("measures {} in all, which is no clear change{}", measured, name);
    }
    const std::string where = level ? "" : whereOf(comparison, nullptr, total);
    return fmt::format("measures {}{}; {} a side {} too few for a verdict", measured, where,
                       launchCount(total.launches()), total.launches() == 1 ? "is" : "are");
}

} // namespace

std::string headlineOf(const Comparison& comparison) {
    if (!comparison.failures.empty())
        return describeFailure(comparison.failures.back());
    if (!comparison.overlap.empty())
        return overlapHeadline(comparison);
    const Estimate& total = comparison.deciding();
    if (!total.change())
        return fmt::format("There are no times to compare: {}.", comparison.basis);

    const std::string subject = subjectOf(comparison.sides);
    const std::string_view clock = &total == &comparison.overall ? "" : " in CPU time";
    if (const ScopeChange* scope = hiddenScope(comparison)) {
        return fmt::format("{} is {} in {}{}; {}.", subject, changeWithInterval(scope->estimate),
                           shortened(scope->name, longestLabel), whereOf(comparison, scope, scope->estimate),
                           restOf(comparison, clock));
    }
    if (total.differs()) {
        const std::string scope = soleScopeOfTotal(comparison);
        return fmt::format("{} is {}{}{}.", subject, changeWithInterval(total),
                           scope.empty() ? std::string(clock) : " in " + scope, whereOf(comparison, nullptr, total));
    }
    if (total.verdict == Verdict::Same) {
        const std::string claim =
            fmt::format("takes the same {}time, within {:g}%", clock.empty() ? "" : "CPU ", comparison.threshold * 100);
        return fmt::format("{} {}{}.", subject, withInterval(claim, total), hiddenName(comparison));
    }
    return fmt::format("{} {}.", subject, unproven(comparison));
}

} // namespace reckon
