#include "core/analysis/critical_path.h"

#include "core/analysis/device_activity.h"
#include "core/analysis/innermost_spans.h"

#include <map>

namespace reckon {
namespace {

using WorkList = std::vector<const DeviceWork*>;

WorkList inOrderOfEnd(const std::vector<const Device*>& devices) {
    WorkList list;
    for (const Device* device : devices) {
        for (const DeviceWork& work : device->work)
            list.push_back(&work);
    }
    std::ranges::stable_sort(list, {}, [](const DeviceWork* work) { return work->range.end; });
    return list;
}

// Walks back from the end of a run, always to whatever finished last before the current step could begin.
class PathWalker {
public:
    PathWalker(const AnalyzedProfile& profile, const WorkList& work, TimeRange window, Nanos clockError)
        : m_profile(profile)
        , m_work(work)
        , m_window(window)
        , m_clockError(clockError)
        , m_now(window.end)
        , m_unvisited(work.size()) {}

    std::vector<PathLeg> walk(TrackId thread) {
        m_thread = thread;
        // A trace that ends with device work was ended by it.
        const DeviceWork* work = latestEndingBy(m_now);
        if (work == nullptr || work->range.end < m_now)
            work = followHost();
        while (work != nullptr && m_now > m_window.start) {
            retreatTo(work->range.start, PathLeg::Kind::Device, work->span);
            work = predecessorOf(*work);
        }
        std::ranges::reverse(m_legs);
        return std::move(m_legs);
    }

private:
    void retreatTo(Nanos time, PathLeg::Kind kind, SpanRef where) {
        time = std::max(time, m_window.start);
        if (time >= m_now)
            return;
        m_legs.push_back({{time, m_now}, where, kind});
        m_now = time;
    }

    std::size_t countEndingBy(Nanos time) const {
        const auto unvisited = std::span(m_work).first(m_unvisited);
        return static_cast<std::size_t>(
            std::ranges::upper_bound(unvisited, time, {}, [](const DeviceWork* work) { return work->range.end; })
            - unvisited.begin());
    }

    // Work is visited at most once and in order, so that the walk ends whatever the timestamps say.
    const DeviceWork* visit(std::size_t count) {
        m_unvisited = count - 1;
        return m_work[m_unvisited];
    }

    const DeviceWork* latestEndingBy(Nanos time) {
        const std::size_t count = countEndingBy(time);
        return count == 0 || m_work[count - 1]->range.end < time ? nullptr : visit(count);
    }

    // Follows the thread back to a wait that device work ended, and returns that work.
    const DeviceWork* followHost() {
        const SpanColumns& spans = m_profile.tracks[m_thread].spans;
        const std::vector<std::uint32_t>& waits = m_profile.activity->waitsOf(m_thread);
        auto wait =
            std::ranges::lower_bound(waits, m_now, {}, [&spans](std::uint32_t span) { return spans.start[span]; });
        while (wait != waits.begin() && spans.end(*--wait) > m_window.start) {
            const Nanos released = std::min(spans.end(*wait), m_now);
            const std::size_t count = countEndingBy(saturatingAdd(released, m_clockError));
            if (count == 0 || m_work[count - 1]->range.end <= spans.start[*wait]
                || m_work[count - 1]->launched > released)
                continue;
            retreatTo(std::min(m_work[count - 1]->range.end, released), PathLeg::Kind::Host, {m_thread});
            return visit(count);
        }
        retreatTo(m_window.start, PathLeg::Kind::Host, {m_thread});
        return nullptr;
    }

    const DeviceWork* predecessorOf(const DeviceWork& work) {
        // On one queue, the work ahead may still be finishing as this one starts.
        const bool overlapsOwnQueue = m_unvisited > 0 && m_work[m_unvisited - 1]->span.track == work.span.track
                                   && m_work[m_unvisited - 1]->range.start < work.range.start;
        const std::size_t count = overlapsOwnQueue ? m_unvisited : countEndingBy(work.range.start);
        if (count > 0 && m_work[count - 1]->range.end >= work.launched) {
            retreatTo(m_work[count - 1]->range.end, PathLeg::Kind::Queued, work.span);
            return visit(count);
        }
        retreatTo(work.launched, PathLeg::Kind::Queued, work.span);
        if (work.launch.track != noId)
            m_thread = work.launch.track;
        return followHost();
    }

    const AnalyzedProfile& m_profile;
    const WorkList& m_work;
    TimeRange m_window;
    Nanos m_clockError;
    Nanos m_now;
    std::size_t m_unvisited;
    TrackId m_thread = noId;
    std::vector<PathLeg> m_legs;
};

} // namespace

void traceCriticalPaths(AnalyzedProfile& profile) {
    std::map<std::vector<const Device*>, WorkList> workOf;
    for (RunId id = 0; id < profile.runs.size(); ++id) {
        const Run& run = profile.runs[id];
        const std::vector<const Device*> devices = profile.activity->devicesOf(profile, run);
        const auto traceable = [](const Device* device) { return device->placed && device->driver != noId; };
        if (!run.start || !run.end || devices.empty() || !std::ranges::all_of(devices, traceable))
            continue;
        const auto [work, isNew] = workOf.try_emplace(devices);
        if (isNew)
            work->second = inOrderOfEnd(devices);
        Nanos clockError = 0;
        for (const Device* device : devices)
            clockError = std::max(clockError, device->clockError.value_or(0));
        profile.summaries[id].criticalPath =
            PathWalker(profile, work->second, {*run.start, *run.end}, clockError).walk(devices.front()->driver);
    }
    if (!workOf.empty() && criticalMetric(profile) == noId) {
        profile.metrics.push_back({.key = std::string(criticalMetricKey),
                                   .label = "Critical path",
                                   .unit = "ns",
                                   .rule = MetricRule::PerRun,
                                   .description = "Self time per run that the run's wall time depends on",
                                   .primary = true});
    }
}

MetricId criticalMetric(const Profile& profile) {
    const auto found = std::ranges::find(profile.metrics, criticalMetricKey, &Metric::key);
    return found == profile.metrics.end() ? noId : static_cast<MetricId>(found - profile.metrics.begin());
}

std::vector<std::vector<CriticalTime>> criticalTimes(const Slice& slice) {
    const AnalyzedProfile& profile = slice.profile();
    std::vector<std::vector<CriticalTime>> times(profile.tracks.size());
    const auto add = [&](TrackId track, std::uint32_t span, TimeRange range) {
        if (span != noId && slice.includesSpan(track, span))
            times[track].push_back({span, range.length()});
    };
    for (const RunId run : slice.runs()) {
        if (!slice.includesTallies(run))
            continue;
        for (const PathLeg& leg : profile.summaries[run].criticalPath) {
            const TrackId track = leg.where.track;
            if (leg.kind == PathLeg::Kind::Device) {
                add(track, leg.where.index, leg.range);
            } else if (leg.kind == PathLeg::Kind::Host) {
                forEachInnermost(profile.tracks[track].spans, leg.range,
                                 [&](TimeRange piece, std::uint32_t span) { add(track, span, piece); });
            }
        }
    }
    return times;
}

} // namespace reckon
