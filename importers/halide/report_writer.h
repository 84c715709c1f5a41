// The step that all dialects share: each report becomes one run with a snapshot of tallies.
#pragma once

#include "importers/halide/advice.h"
#include "importers/halide/pipeline_totals.h"

#include <deque>
#include <map>

namespace reckon::halide {

ScopeId scopeOf(ProfileSink& sink, std::string_view pipeline);

struct HeldReport {
    Report report;
    // See ReportWriter::claimJsonTwin().
    RunId twin = noId;
    // The twin stays, and gets only the warnings that it lacks. Otherwise the report replaces it.
    bool keepsTwin = false;
};

class ReportWriter {
public:
    // Takes note of the Halide reports that the sink already has, so that none is counted twice.
    explicit ReportWriter(ProfileSink& sink);

    // Adds a run, or writes over the run `replaced`.
    void write(Report report, RunId replaced = noId);
    // The same for each report in turn, shared with another core. It leaves them empty.
    void writeAll(std::deque<HeldReport>& reports);

    // The run that the JSON file of this same text report gave, or noId. It is found only once, and the warnings
    // that came with it are not given again.
    RunId claimJsonTwin(const Report& report);

    // Gives the warnings, Halide's and the derived ones, each once for all reports of its pipeline.
    void finish();

private:
    // Scope, runs, samples and total time.
    using Fingerprint = std::tuple<ScopeId, std::int64_t, std::int64_t, Nanos>;
    using RunIndex = std::multimap<Fingerprint, RunId>;
    // Scope, code and Func.
    using WarningKey = std::tuple<ScopeId, std::string, std::string>;

    // Where a report's rows go; nowhere if they are there already.
    struct Target {
        RunId run = noId;
        PipelineTotals* totals = nullptr;
    };

    // The steps of write(). The second leaves the sink alone, so it can run beside the others on another thread.
    Target addRun(Report& report, RunId replaced);
    void digestMeasures(Report& report, Target target) const;
    void addRows(Report report, Target target);

    void supplement(const Report& report, RunId twin);
    void remember(RunId id);
    RunIndex::const_iterator findSame(const RunIndex& index, const Report& report);
    void noteDialect(const Report& report);
    void completeCutNames(Report& report, const std::vector<ClassifiedAdvice>& advice);
    TallySnapshot snapshotOf(Report& report, RunId run);
    void noteLimits(const Report& report, RunId run);
    void noteDuplicate(RunId kept, SourceId other, std::string_view outcome);
    void keep(Warning warning, RunId run, const std::string& func);

    ProfileSink& m_sink;
    MetricMapper m_metrics;
    RunIndex m_jsonRuns;
    RunIndex m_textRuns;
    std::vector<NameId> m_categories;
    std::vector<bool> m_described;
    std::map<ScopeId, PipelineTotals> m_pipelines;
    std::vector<Warning> m_warnings;
    // An index into m_warnings, or noId for one that a JSON file gave.
    std::map<WarningKey, std::uint32_t> m_warningIndex;
};

} // namespace reckon::halide
