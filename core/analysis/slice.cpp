#include "core/analysis/slice.h"

#include "core/analysis/statistics.h"

#include <map>
#include <tuple>

namespace reckon {
namespace {

void addTo(std::optional<Nanos>& total, std::optional<Nanos> time) {
    if (time)
        total = saturatingAdd(total.value_or(0), *time);
}

bool overlaps(TimeRange range, Nanos start, Nanos end) {
    return start < range.end && (end > range.start || start >= range.start);
}

} // namespace

Slice::Slice(SharedProfile profile, Selection selection)
    : m_profile(std::move(profile))
    , m_selection(selection)
    , m_states(m_profile->runs.size(), RunState::Excluded) {
    selectRuns();
    if (m_selection.skipWarmup && !m_selection.runs)
        skipWarmup();
    markCountedRuns();
    summarizeScopes();
}

bool Slice::includesSpan(TrackId track, std::size_t span) const {
    const SpanColumns& spans = m_profile->tracks[track].spans;
    if (m_selection.time && !overlaps(*m_selection.time, spans.start[span], spans.end(span)))
        return false;
    const RunId run = spans.runOf(span);
    return run == noId ? includesRunlessSpans(m_profile->trackInfos[track].scope) : includesRun(run);
}

bool Slice::includesTallies(RunId run) const {
    return includesRun(run) && coversWholeRun(run);
}

bool Slice::includesRunlessSpans(ScopeId scope) const {
    return !m_selection.runs && !m_selection.repetition && m_selection.scope.value_or(scope) == scope;
}

bool Slice::coversWholeRun(RunId run) const {
    const Run& whole = m_profile->runs[run];
    const std::optional<TimeRange>& time = m_selection.time;
    return !time || (whole.start && whole.end && *whole.start >= time->start && *whole.end <= time->end);
}

void Slice::selectRuns() {
    std::size_t number = 0;
    for (RunId id = 0; id < m_profile->runs.size(); ++id) {
        const Run& run = m_profile->runs[id];
        if (m_selection.scope.value_or(run.scope) != run.scope)
            continue;
        ++number;
        if (m_selection.runs && (number < m_selection.runs->first || number > m_selection.runs->last))
            continue;
        if (m_selection.repetition.value_or(run.repetition) == run.repetition)
            m_runs.push_back(id);
    }
}

void Slice::skipWarmup() {
    std::vector<bool> hasSteadyRun(m_profile->scopes.size());
    for (const RunId run : m_runs) {
        if (!m_profile->summaries[run].warmup())
            hasSteadyRun[m_profile->runs[run].scope] = true;
    }
    const auto skipped = [&](RunId run) {
        return m_profile->summaries[run].warmup() && hasSteadyRun[m_profile->runs[run].scope];
    };
    std::ranges::copy_if(m_runs, std::back_inserter(m_skippedWarmup), skipped);
    std::erase_if(m_runs, skipped);
}

void Slice::markCountedRuns() {
    std::vector<bool> hasCompleteRun(m_profile->scopes.size());
    for (const RunId run : m_runs) {
        if (m_profile->runs[run].complete)
            hasCompleteRun[m_profile->runs[run].scope] = true;
    }
    for (const RunId id : m_runs) {
        const Run& run = m_profile->runs[id];
        const bool counts = coversWholeRun(id) && (run.complete || !hasCompleteRun[run.scope]);
        m_states[id] = counts ? RunState::Counted : RunState::Partial;
    }
    // A run outside the time range keeps its state, since the device work that it launched may lie inside.
    std::erase_if(m_runs, [this](RunId id) {
        const Run& run = m_profile->runs[id];
        return m_selection.time && !(run.start && overlaps(*m_selection.time, *run.start, run.end.value_or(maxTime)));
    });
}

void Slice::summarizeScopes() {
    struct Walls {
        ScopeSummary summary;
        std::vector<double> singles;
        double sum = 0;
        std::int64_t iterations = 0;
    };
    std::map<ScopeId, Walls> scopes;
    for (TrackId track = 0; track < m_profile->tracks.size(); ++track) {
        const SpanColumns& spans = m_profile->tracks[track].spans;
        const ScopeId scope = m_profile->trackInfos[track].scope;
        const bool mayBeRunless = (!spans.run.empty() || spans.commonRun == noId) && includesRunlessSpans(scope);
        for (std::size_t span = 0; mayBeRunless && span < spans.size() && !scopes.contains(scope); ++span) {
            if (spans.runOf(span) == noId && !spans.has(span, flag::unmeasured))
                scopes[scope];
        }
    }
    for (const RunId id : m_runs) {
        const Run& run = m_profile->runs[id];
        Walls& walls = scopes[run.scope];
        walls.summary.iterations = saturatingAdd(walls.summary.iterations, run.iterations);
        if (!countsPerRun(id))
            continue;
        walls.summary.timedIterations = saturatingAdd(walls.summary.timedIterations, run.timedIterations);
        if (const std::optional<double> wall = m_profile->summaries[id].wall) {
            walls.sum += *wall * static_cast<double>(run.timedIterations);
            walls.iterations = saturatingAdd(walls.iterations, run.timedIterations);
            if (run.iterations == 1)
                walls.singles.push_back(*wall);
        }
    }
    for (auto& [scope, walls] : scopes) {
        walls.summary.scope = scope;
        if (walls.iterations > 0)
            walls.summary.meanWall = walls.sum / static_cast<double>(walls.iterations);
        if (!walls.singles.empty() && std::ssize(walls.singles) == walls.iterations)
            walls.summary.medianWall = medianOf(std::span(walls.singles));
        m_scopes.push_back(walls.summary);
    }
    std::ranges::stable_partition(m_scopes, [](const ScopeSummary& scope) { return scope.iterations > 0; });
}

std::vector<AccountTotal> totalAccounts(const Slice& slice) {
    struct Sum {
        AccountTotal total;
        std::map<std::pair<PartKind, std::string>, std::size_t> partIndices;
        bool everyBaselineKnown = true;
    };
    std::map<std::tuple<ScopeId, Domain, std::string>, Sum> sums;
    for (const RunId id : slice.runs()) {
        const Run& run = slice.profile().runs[id];
        for (const Account& account : slice.profile().summaries[id].accounts) {
            if (!account.measured || !slice.countsPerRun(id))
                continue;
            Sum& sum = sums[{run.scope, account.domain, account.device}];
            Account& total = sum.total.account;
            sum.total.timedIterations = saturatingAdd(sum.total.timedIterations, run.timedIterations);
            sum.everyBaselineKnown &= account.baseline.has_value();
            addTo(total.baseline, account.baseline);
            addTo(total.measured, account.measured);
            total.clockError = std::max(total.clockError, account.clockError);
            total.uncovered = std::ranges::max(total.uncovered, account.uncovered, {}, &UncoveredStretch::length);
            total.plainSum = saturatingAdd(total.plainSum, account.plainSum);
            for (const AccountPart& part : account.parts) {
                const auto [entry, isNew] = sum.partIndices.try_emplace({part.kind, part.name}, total.parts.size());
                if (isNew)
                    total.parts.push_back({part.name, std::nullopt, part.kind});
                addTo(total.parts[entry->second].time, part.time);
            }
        }
    }
    std::vector<AccountTotal> totals;
    for (auto& [key, sum] : sums) {
        Account& account = sum.total.account;
        std::tie(sum.total.scope, account.domain, account.device) = key;
        if (!sum.everyBaselineKnown)
            account.baseline.reset();
        std::ranges::stable_partition(account.parts,
                                      [](const AccountPart& part) { return part.kind == PartKind::Named; });
        totals.push_back(std::move(sum.total));
    }
    return totals;
}

} // namespace reckon
