// The things that records refer to by id: sources, processes, clocks, tracks, scopes, runs, counters and metrics.
// Captures store these enums by value and these fields in order, so both only ever grow at the end.
#pragma once

#include "core/clock/clock_mapping.h"
#include "core/model/name_table.h"

#include <optional>

namespace reckon {

// One producer's output in one file.
struct Source {
    std::string path;
    std::string format;
    // Shown with the source. A comparison warns when the sides differ in "device" or "mode".
    std::vector<Property> properties;
};

// Groups tracks on the timeline: an operating-system process, or a device.
struct Process {
    SourceId source = noId;
    // As the source wrote it; a pid need not be a number.
    std::string pid;
    std::string name;
    std::int64_t sortIndex = 0;
};

// A clock other than the common axis. Times on its tracks are raw ticks, which the builder converts and places.
struct Clock {
    std::string name;
    // 0: unknown, so that durations take the rate fitted to the pairs.
    double nanosPerTick = 1;
    // Where the counter wraps; 0 for one that does not. Readings must arrive within half a period of each other.
    std::int64_t periodTicks = 0;
};

enum class Nesting : std::uint8_t {
    // A span's parent is the innermost span that contains it.
    ByTime,
    // The source states each span's level: a parent also has a lower level and the same run.
    ByLevel,
};

struct TrackInfo {
    ProcessId process = noId;
    // The scope of the spans that belong to no run.
    ScopeId scope = noId;
    Domain domain = Domain::Host;
    std::string name;
    std::int64_t sortIndex = 0;
    Nesting nesting = Nesting::ByTime;
    // noId: times are nanoseconds on the common axis.
    ClockId clock = noId;
    // Why positions on this track are not measurements, for the timeline to show; usually empty.
    std::string placementNote;
    // It only repeats what other tracks hold. The builder flags its spans as unmeasured, and captures store those
    // flags.
    bool drawnOnly = false;
};

// A scope apart, since a span around a profiler's whole session would lead every ranking of the program's own spans.
inline constexpr std::string_view bookkeepingScope = "profiler bookkeeping";

struct Scope {
    std::string name;
    // Pairs scopes in a comparison when names are unstable. Empty: the name.
    std::string identity;
};

enum class AccountBasis : std::uint8_t {
    // Measured is the span or tally flagged as the envelope, and the parts are its direct children.
    Envelope,
    // Measured is the run's start to its end, and the parts are what ran in between.
    Window,
    // Measured is the sum of the root tallies, and the parts are self times by category.
    Tallies,
};

// How one domain of a run is reconciled.
struct AccountPlan {
    Domain domain = Domain::Host;
    AccountBasis basis = AccountBasis::Envelope;
    // The wall time that the source itself reported.
    std::optional<Nanos> baseline;
    // Replaces what the basis would give; whatever the parts leave of it is unattributed.
    std::optional<Nanos> measured;
};

enum class Membership : std::uint8_t {
    // Spans name this run themselves.
    Stated,
    // Takes the runless spans that start in its window, from its process or, without one, from its source.
    // Device work follows the launch that it is linked to. Without an end it lasts until the next such run.
    // The builder gives it Window accounts for the domains that have no plan.
    ByTime,
    // Made by the builder for a source with no runs, to hold all of its spans.
    WholeSource,
};

// One iteration, or one report that sums several.
struct Run {
    SourceId source = noId;
    ScopeId scope = noId;
    ProcessId process = noId;
    std::string label;
    // The parent's step, where several processes run it together.
    std::optional<std::int64_t> step;
    // As the host marked it. RunSummary::window also covers the device work that it launched.
    std::optional<Nanos> start;
    std::optional<Nanos> end;
    // Iterations summed in this run, and how many of them its times cover. Times are divided by the second,
    // counters by the first.
    std::int64_t iterations = 1;
    std::int64_t timedIterations = 1;
    // Set where times come from sampling.
    std::optional<std::int64_t> samples;
    bool complete = true;
    // Evidence of warm-up that only the importer has; analysis adds what it can see for itself.
    std::string warmupReason;
    Membership membership = Membership::Stated;
    std::vector<AccountPlan> accounts;
    std::vector<Property> properties;
    // Which launch of the program this was, in a capture that holds several.
    std::uint32_t repetition = 0;
};

struct CounterInfo {
    ProcessId process = noId;
    std::string name;
    ClockId clock = noId;
};

enum class MetricRule : std::uint8_t {
    Sum,
    // The sum over the number of iterations.
    PerRun,
    Maximum,
    // The sum of values over the sum of weights.
    Ratio,
    // As Ratio, but the instances of a name in one run all carry the same weight, which counts once.
    SharedRatio,
};

struct Metric {
    // The key in JSON and the CSV header; never changes once released.
    std::string key;
    std::string label;
    // "B" is shown with SI prefixes and "ns" as a time; anything else follows the number.
    std::string unit;
    MetricRule rule = MetricRule::Sum;
    std::string description;
    // Shown without being asked for.
    bool primary = false;
    // Already covers the subtree, so it must not be added up a tree again.
    bool cumulative = false;

    bool additive() const { return !cumulative && (rule == MetricRule::Sum || rule == MetricRule::PerRun); }
};

struct Catalog {
    NameTable names;
    std::vector<Source> sources;
    std::vector<Process> processes;
    std::vector<Clock> clocks;
    std::vector<TrackInfo> trackInfos;
    std::vector<Scope> scopes;
    std::vector<Run> runs;
    std::vector<CounterInfo> counterInfos;
    std::vector<Metric> metrics;

    // "name (pid)", or whichever of the two is known.
    std::string processLabel(ProcessId process) const;
    SourceId sourceOf(TrackId track) const { return processes[trackInfos[track].process].source; }
};

} // namespace reckon
