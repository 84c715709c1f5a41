#include "core/analysis/rules/launch_pattern.h"

#include "core/model/found_runs.h"

#include <algorithm>

namespace reckon::rules {
namespace {

// A longer gap between two tiny kernels has another cause than launching.
constexpr Nanos longestLaunchGap = 10 * tinyKernel;

class Counts {
public:
    void add(NameId name) { ++m_counts[name]; }
    NameId commonest() const {
        const auto most = std::ranges::max_element(m_counts, {}, [](const auto& entry) { return entry.second; });
        return most == m_counts.end() ? noId : most->first;
    }

private:
    std::map<NameId, std::int64_t> m_counts;
};

bool isTiny(const DeviceWork& work) {
    return !work.isCopy && work.range.length() < tinyKernel;
}

class PatternMeter {
public:
    PatternMeter(const AnalyzedProfile& profile, const Device& device)
        : m_profile(profile)
        , m_activity(*profile.activity)
        , m_device(device) {}

    // A program may well need its result at the end of a run that it marked. Where the runs were only found, that
    // wait is the very thing that repeats.
    void addRun(TimeRange window, bool waitMayEndRun) {
        m_pattern.wall += window.length();
        forEachSegmentIn(m_device.busy, window, [this](std::uint32_t key, Nanos length) {
            Nanos& alone = key == Device::copyKey ? m_pattern.copiesAlone : m_pattern.kernelsAlone;
            (key == Segment::severalKeys ? m_pattern.overlap : alone) += length;
        });
        const auto startOf = [](const DeviceWork& work) { return work.range.start; };
        const auto first = std::ranges::lower_bound(m_device.work, window.start, {}, startOf);
        for (auto work = first; work != m_device.work.end() && work->range.start < window.end; ++work) {
            addWork(*work);
            if (work != m_device.work.begin())
                addPair(*std::prev(work), *work, work != first || !waitMayEndRun);
        }
        DeviceActivity::forEachGap(m_device, window, [&](TimeRange gap) {
            const auto next = std::ranges::lower_bound(m_device.work, gap.end, {}, startOf);
            if (next == m_device.work.begin() || next == m_device.work.end() || !isLaunchGap(*std::prev(next), *next))
                addStarvation(gap);
        });
    }

    LaunchPattern finish(ScopeId scope) {
        m_pattern.scope = scope;
        m_pattern.commonestTiny = m_tinyNames.commonest();
        m_pattern.commonestWait = m_waitNames.commonest();
        if (m_pattern.tinyKernels > 0)
            m_pattern.tinyOverhead += m_pattern.tinyKernels * m_shortestKernel;
        return std::move(m_pattern);
    }

private:
    static bool isLaunchGap(const DeviceWork& before, const DeviceWork& after) {
        return isTiny(before) && isTiny(after) && after.range.start - before.range.end < longestLaunchGap;
    }

    NameId nameOf(SpanRef span) const { return m_profile.tracks[span.track].spans.name[span.index]; }

    bool isOwnWork(IdleCause cause, SpanRef host) const {
        return cause == IdleCause::HostOutsideSpans
            || (cause == IdleCause::HostBusy && m_activity.stateOf(host) == HostState::OwnWork);
    }

    void addWork(const DeviceWork& work) {
        ++m_pattern.launches;
        if (!isTiny(work))
            return;
        ++m_pattern.tinyKernels;
        m_tinyNames.add(nameOf(work.span));
        m_shortestKernel = std::min(m_shortestKernel, work.range.length());
    }

    // The wait, if any, in which the host saw `before` finish ahead of launching `after`.
    SpanRef waitBetween(const DeviceWork& before, const DeviceWork& after) const {
        const TrackId thread = after.launch.track;
        if (thread == noId || before.launch.track != thread || after.launched < before.range.end)
            return {};
        const SpanColumns& spans = m_profile.tracks[thread].spans;
        const std::vector<std::uint32_t>& waits = m_activity.waitsOf(thread);
        const auto wait = std::ranges::upper_bound(waits, before.launched, {},
                                                   [&spans](std::uint32_t span) { return spans.end(span); });
        return wait != waits.end() && spans.end(*wait) <= after.launched ? SpanRef{thread, *wait} : SpanRef();
    }

    void addPair(const DeviceWork& before, const DeviceWork& after, bool countsWaits) {
        const TimeRange gap{before.range.end, std::max(before.range.end, after.range.start)};
        m_pattern.alternations += before.isCopy && !after.isCopy ? 1 : 0;
        if (isLaunchGap(before, after))
            m_pattern.tinyOverhead += gap.length();
        const SpanRef wait = countsWaits ? waitBetween(before, after) : SpanRef();
        if (wait.track == noId)
            return;
        ++m_pattern.awaitedLaunches;
        m_waitNames.add(nameOf(wait));
        Nanos hostWork = 0;
        Nanos latency = 0;
        m_activity.forEachCause(m_profile, m_device, gap, [&](TimeRange piece, IdleCause cause, SpanRef host) {
            if (cause != IdleCause::HostCompiling)
                (isOwnWork(cause, host) ? hostWork : latency) += piece.length();
        });
        // Running ahead hides the host's work only for as long as the device has some.
        m_pattern.awaitedIdle += latency + std::min(hostWork, before.range.length());
    }

    void addStarvation(TimeRange gap) {
        m_activity.forEachCause(m_profile, m_device, gap, [this](TimeRange piece, IdleCause cause, SpanRef host) {
            if (!isOwnWork(cause, host))
                return;
            m_pattern.starvation.add(m_profile, piece, cause, host);
            m_pattern.starved += piece.length();
        });
    }

    const AnalyzedProfile& m_profile;
    const DeviceActivity& m_activity;
    const Device& m_device;
    LaunchPattern m_pattern;
    Counts m_tinyNames;
    Counts m_waitNames;
    Nanos m_shortestKernel = tinyKernel;
};

} // namespace

std::vector<LaunchPattern> measureLaunchPatterns(const Slice& slice) {
    const AnalyzedProfile& profile = slice.profile();
    std::map<std::pair<ScopeId, const Device*>, PatternMeter> meters;
    for (const RunId id : slice.runs()) {
        const Run& run = profile.runs[id];
        if (profile.summaries[id].warmup() && !slice.selection().runs)
            continue;
        for (const Device* device : profile.activity->devicesOf(profile, run)) {
            if (device->placed)
                meters.try_emplace({run.scope, device}, profile, *device)
                    .first->second.addRun(workingWindow(slice, *device, id), foundPattern(run).empty());
        }
    }
    std::vector<LaunchPattern> patterns;
    patterns.reserve(meters.size());
    for (auto& [owner, meter] : meters)
        patterns.push_back(meter.finish(owner.first));
    return patterns;
}

} // namespace reckon::rules
