#include "core/analysis/compare/comparison.h"

#include "core/analysis/compare/account_changes.h"
#include "core/analysis/compare/cautions.h"
#include "core/analysis/compare/matching.h"
#include "core/analysis/compare/metric_changes.h"
#include "core/analysis/compare/overlap_study.h"
#include "core/analysis/compare/unit_list.h"
#include "core/analysis/compare/wording.h"
#include "core/analysis/row_filter.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace reckon {
namespace {

// The chance of a false verdict between equal sides, shared among the names and among the totals.
constexpr double riskForNames = 0.015;
constexpr double riskForTotals = 0.01;

void describeSide(const ComparisonSide& side, ScopeSide& scope) {
    std::set<std::pair<std::uint32_t, std::uint32_t>> repetitions;
    std::vector<std::pair<double, std::size_t>> walls;
    for (std::size_t index = 0; index < scope.runs.size(); ++index) {
        const RunRef ref = scope.runs[index];
        const AnalyzedProfile& profile = side.inputs[ref.input].profile();
        const Run& run = profile.runs[ref.run];
        repetitions.emplace(ref.input, run.repetition);
        scope.iterations = saturatingAdd(scope.iterations, run.iterations);
        scope.timedIterations = saturatingAdd(scope.timedIterations, run.timedIterations);
        if (run.samples)
            scope.samples = saturatingAdd(scope.samples.value_or(0), *run.samples);
        walls.emplace_back(profile.summaries[ref.run].wall.value_or(0), index);
    }
    scope.repetitions = repetitions.size();
    if (walls.empty())
        return;
    const auto middle = walls.begin() + static_cast<std::ptrdiff_t>((walls.size() - 1) / 2);
    std::ranges::nth_element(walls, middle);
    scope.typicalRun = scope.runs[middle->second];
}

struct TotalReadings {
    UnitList units;
    UnitList::Readings readings;
};

std::vector<RowRef> timedRows(const Comparison& comparison, const ScopeChange& scope, Side side, Domain domain) {
    std::vector<RowRef> refs;
    for (std::uint32_t input = 0; input < comparison.tables[side].size(); ++input) {
        const std::vector<Row>& rows = comparison.tables[side][input].rows;
        for (const Row& row :
             std::ranges::equal_range(rows, std::pair(scope.sides[side].ids[input], domain), {},
                                      [](const Row& one) { return std::pair(one.scope, one.domain); })) {
            if (row.selfPerRun)
                refs.push_back({input, static_cast<std::uint32_t>(&row - rows.data())});
        }
    }
    return refs;
}

TotalReadings readTotal(const Comparison& comparison, const ScopeChange& scope, Side side) {
    const ComparisonSide& inputs = comparison.sides[side];
    const std::optional<Domain> domain = scope.summedDomain;
    TotalReadings total{domain ? UnitList::ofDomain(inputs, scope.sides[side], scope.unit, *domain)
                               : UnitList::ofWallTime(inputs, scope.sides[side], scope.unit)};
    total.readings = domain ? total.units.read(comparison.tables[side], timedRows(comparison, scope, side, *domain))
                            : total.units.wallTimes();
    return total;
}

Estimate estimateTotal(const Comparison& comparison, const ScopeChange& scope) {
    Both<Series> series;
    for (const Side side : bothSides) {
        const auto [units, readings] = readTotal(comparison, scope, side);
        series[side] = units.seriesOf(readings);
    }
    return estimateLevels(series);
}

bool countMoved(const Change& change) {
    const auto [base, next] = change.count;
    return base && next && std::abs(*next - *base) > 0.005 * std::max(*base, *next);
}

// Some dialects list an entry that holds nothing and others leave it out, which is no change.
bool isHollow(const Change& change) {
    const Side side = change.rows.next.empty() ? Side::Base : Side::New;
    return change.rows[otherSide(side)].empty() && change.estimate.time(side) == 0 && !(change.count[side] > 0)
        && std::ranges::none_of(change.metrics, [side](const MetricChange& metric) { return metric.value[side] > 0; });
}

Cause causeOf(const Change& change) {
    if (!(change.count.base > 0) || !(change.count.next > 0))
        return Cause::None;
    const std::optional<double> ratio = change.estimate.ratio;
    if (!countMoved(change))
        return change.estimate.verdict == Verdict::Same || change.estimate.change().value_or(0) == 0 ? Cause::None
                                                                                                     : Cause::Cost;
    if (!(ratio > 0))
        return Cause::Count;
    const double count = std::log(*change.count.next / *change.count.base);
    const double cost = std::log(*ratio) - count;
    // Where the time shows no change, a count that wanders with it is noise too; one that halves is news.
    if (change.estimate.verdict == Verdict::Same
        && std::abs(count) < std::log(change.estimate.ratioHigh.value_or(*ratio) / *ratio))
        return Cause::None;
    if (std::abs(cost) * 4 < std::abs(count))
        return Cause::Count;
    return std::abs(count) * 4 < std::abs(cost) ? Cause::Cost : Cause::CountAndCost;
}

class Comparer {
public:
    Comparer(ComparisonSides sides, const TableOptions& options)
        : m_filter(options.filter) {
        m_result.sides = std::move(sides);
        m_result.options = options;
    }

    Comparison run() {
        m_result.scopes = matchScopes(m_result.sides);
        for (const Side side : bothSides) {
            for (std::uint32_t input = 0; input < m_result.sides[side].inputs.size(); ++input)
                readInput(side, input);
        }
        m_result.overlap = studyOverlap(m_result.sides, m_result.scopes);
        m_mixesModes.resize(m_result.scopes.size());
        for (const OverlapStudy& study : m_result.overlap)
            m_mixesModes[study.scope] = true;

        for (ScopeChange& scope : m_result.scopes)
            measureScope(scope);
        judgeTotals();
        for (const auto& [place, rows] : m_places)
            measureNames(place, rows);
        judgeNames();

        m_result.accounts = accountChanges(m_result.sides, m_result.scopes);
        m_result.basis = overallBasisOf(m_result);
        m_result.headline = headlineOf(m_result);
        addWarnings(m_result);
        return std::move(m_result);
    }

private:
    using Place = std::pair<std::size_t, Domain>;

    // The rows of one scope and domain.
    struct Rows {
        Both<CandidateList> candidates;
        // Parallel to the candidates.
        Both<std::vector<std::vector<RowRef>>> refs;
    };

    void readInput(Side side, std::uint32_t input) {
        const Slice& slice = m_result.sides[side].inputs[input];
        const std::vector<std::uint32_t> scopes = scopeIndices(m_result.sides, m_result.scopes, side, input);
        for (const RunId run : slice.skippedWarmup()) {
            if (const std::uint32_t scope = scopes[slice.profile().runs[run].scope]; scope != noId)
                ++m_result.scopes[scope].sides[side].warmupRuns;
        }
        // Filtering comes after matching, or a name would seem added where only its old spelling fails the filter.
        const Table& table =
            m_result.tables[side].emplace_back(buildTable(slice, {.groupBy = m_result.options.groupBy}));
        const auto counts = [&](const RunShare& share) { return share.run != noId && slice.countsPerRun(share.run); };
        for (std::uint32_t index = 0; index < table.rows.size(); ++index) {
            const Row& row = table.rows[index];
            if (scopes[row.scope] == noId || (row.metrics.empty() && std::ranges::none_of(row.byRun, counts)))
                continue;
            Rows& rows = m_places[{scopes[row.scope], row.domain}];
            const std::size_t candidate = rows.candidates[side].add(
                row.nameId == noId ? Candidate{row.name} : candidateOf(slice.profile().names, row.name));
            rows.refs[side].resize(rows.candidates[side].size());
            rows.refs[side][candidate].push_back({input, index});
        }
    }

    void measureScope(ScopeChange& scope) {
        for (const Side side : bothSides)
            describeSide(m_result.sides[side], scope.sides[side]);
        const bool repeated = std::ranges::all_of(bothSides, [&](Side side) {
            return !scope.sides[side].present() || scope.sides[side].repetitions >= fewestUnits;
        });
        scope.unit = repeated ? Unit::Repetition : Unit::Run;
        scope.estimate = estimateTotal(m_result, scope);
        for (const Domain domain : {Domain::Host, Domain::Device}) {
            const auto isTimed = [&](Side side) { return !timedRows(m_result, scope, side, domain).empty(); };
            if (!scope.estimate.change() && std::ranges::all_of(bothSides, isTimed)) {
                scope.summedDomain = domain;
                scope.estimate = estimateTotal(m_result, scope);
            }
        }
        if (!scope.paired())
            scope.estimate.verdict = scope.sides.next.present() ? Verdict::Added : Verdict::Removed;
        scope.basis = basisOf(scope);
        scope.metrics = metricChanges(m_result, scope, iterationsOf(m_result.sides, scope));
    }

    void judgeTotals() {
        std::vector<Estimate> terms;
        for (const ScopeChange& scope : m_result.scopes) {
            if (scope.paired() && scope.estimate.change())
                terms.push_back(scope.estimate);
        }
        const double risk = riskForTotals / static_cast<double>(terms.size() > 1 ? terms.size() + 1 : 1);
        m_result.overall = sumOfEstimates(terms);
        if (m_result.overlap.empty())
            judge(m_result.overall, risk);
        for (std::size_t scope = 0; scope < m_result.scopes.size(); ++scope) {
            if (m_mixesModes[scope])
                m_result.scopes[scope].basis = "the sides were timed in different modes, so their totals are not alike";
            else
                judge(m_result.scopes[scope].estimate, risk);
        }
    }

    Change changeOf(const Place& place, const Rows& rows, const Match& match) const {
        Change change{.scope = place.first, .domain = place.second};
        for (const Side side : bothSides) {
            for (const std::size_t candidate : match.members[side]) {
                const std::vector<RowRef>& refs = rows.refs[side][candidate];
                change.names[side].emplace_back(rows.candidates[side][candidate].name);
                change.rows[side].insert(change.rows[side].end(), refs.begin(), refs.end());
            }
        }
        const Side namer = change.rows.next.empty() ? Side::Base : Side::New;
        const Row& first = m_result.row(namer, change.rows[namer].front());
        change.name = first.name;
        change.label = first.label;
        if (change.names[namer].size() > 1)
            change.label += " and " + std::to_string(change.names[namer].size() - 1) + " more";
        // What only differs in a counter or a prefix has the same label, and needs no second look.
        change.looseMatch = match.loose
                         && (change.names.base.size() > 1
                             || m_result.row(Side::Base, change.rows.base.front()).label != change.label);
        return change;
    }

    template <typename Predicate>
    bool anyRow(const Change& change, Side side, Predicate predicate) const {
        return std::ranges::any_of(change.rows[side], [&](RowRef ref) { return predicate(m_result.row(side, ref)); });
    }

    void measure(Change& change, const Both<const UnitList*>& units) const {
        Both<UnitList::Readings> readings;
        Both<Series> series;
        for (const Side side : bothSides) {
            readings[side] = units[side]->read(m_result.tables[side], change.rows[side]);
            if (anyRow(change, side, [](const Row& row) { return row.selfPerRun.has_value(); }))
                series[side] = units[side]->seriesOf(readings[side]);
        }
        change.estimate = estimateLevels(series);
        for (const Side side : bothSides) {
            if (anyRow(change, side, [](const Row& row) { return row.count.has_value(); }))
                change.count[side] = units[side]->countPerRun(readings[side], change.estimate.levels[side]);
            if (change.rows[side].empty())
                change.estimate.verdict = side == Side::Base ? Verdict::Added : Verdict::Removed;
        }
    }

    void measureNames(const Place& place, const Rows& rows) {
        const ScopeChange& scope = m_result.scopes[place.first];
        const UnitList base = UnitList::ofDomain(m_result.sides.base, scope.sides.base, scope.unit, place.second);
        const UnitList next = UnitList::ofDomain(m_result.sides.next, scope.sides.next, scope.unit, place.second);
        const Both<std::vector<std::int64_t>> iterations = iterationsOf(m_result.sides, scope);
        const auto passes = [&](const Row& row) { return m_filter.matches(row.name) || m_filter.matches(row.label); };
        for (const Match& match : matchNames(rows.candidates)) {
            Change change = changeOf(place, rows, match);
            if (!anyRow(change, Side::Base, passes) && !anyRow(change, Side::New, passes))
                continue;
            measure(change, {&base, &next});
            change.metrics = metricChanges(m_result, change, iterations);
            if (!isHollow(change))
                m_result.changes.push_back(std::move(change));
        }
    }

    void judgeNames() {
        // Between modes, a count moves because calls went into groups, which is no change in the program.
        const auto testable = [&](const Change& change) {
            return hasEnoughUnits(change.estimate) && !(m_mixesModes[change.scope] && countMoved(change));
        };
        const auto tests = static_cast<double>(std::ranges::count_if(m_result.changes, testable));
        for (Change& change : m_result.changes) {
            if (testable(change))
                judge(change.estimate, riskForNames / tests);
            change.cause = causeOf(change);
        }
        std::ranges::stable_sort(m_result.changes, std::greater{}, [](const Change& change) {
            return std::pair(std::abs(change.estimate.change().value_or(0)),
                             std::abs(change.count.next.value_or(0) - change.count.base.value_or(0)));
        });
    }

    RowFilter m_filter;
    Comparison m_result;
    std::map<Place, Rows> m_places;
    // By scope: one side is concurrent and the other isolated.
    std::vector<bool> m_mixesModes;
};

} // namespace

std::optional<double> Change::costPerCall(Side side) const {
    const std::optional<double> time = estimate.time(side);
    return time && count[side] > 0 ? std::optional(*time / *count[side]) : std::nullopt;
}

Comparison compare(ComparisonSides sides, const TableOptions& options) {
    return Comparer(std::move(sides), options).run();
}

std::vector<Sample> samplesOf(const Comparison& comparison, const Change& change, Side side) {
    if (!change.estimate.time(side))
        return {};
    const ScopeChange& scope = comparison.scopes[change.scope];
    const UnitList units = UnitList::ofDomain(comparison.sides[side], scope.sides[side], scope.unit, change.domain);
    return units.samplesOf(units.read(comparison.tables[side], change.rows[side]), change.estimate.levels[side]);
}

std::vector<Sample> samplesOf(const Comparison& comparison, const ScopeChange& scope, Side side) {
    const auto [units, readings] = readTotal(comparison, scope, side);
    return units.samplesOf(readings, scope.estimate.levels[side]);
}

} // namespace reckon
