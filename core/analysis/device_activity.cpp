#include "core/analysis/device_activity.h"

#include "core/analysis/innermost_spans.h"
#include "core/analysis/labels.h"
#include "core/model/driving_thread.h"

#include <map>

namespace reckon {
namespace {

SourceId sourceOf(const Profile& profile, TrackId track) {
    return profile.processes[profile.trackInfos[track].process].source;
}

std::vector<bool> sourcesWithDeviceWindows(const Profile& profile) {
    std::vector<bool> wanted(profile.sources.size());
    for (const Run& run : profile.runs) {
        for (const AccountPlan& plan : run.accounts) {
            if (plan.domain == Domain::Device && plan.basis == AccountBasis::Window)
                wanted[run.source] = true;
        }
    }
    return wanted;
}

// For each device track, the link that ends at each of its spans.
std::vector<std::vector<const Link*>> launchesByWork(const Profile& profile) {
    std::vector<std::vector<const Link*>> launches(profile.tracks.size());
    for (const Link& link : profile.links) {
        if (link.to.span == noId || profile.trackInfos[link.from.track].domain != Domain::Host
            || profile.trackInfos[link.to.track].domain != Domain::Device)
            continue;
        launches[link.to.track].resize(profile.tracks[link.to.track].spans.size());
        launches[link.to.track][link.to.span] = &link;
    }
    return launches;
}

// A launch call hands its work over as it returns. Any other span may go on for long after that.
Nanos handOverTime(const Profile& profile, const LinkEnd& launch) {
    const SpanColumns& host = profile.tracks[launch.track].spans;
    return launch.span != noId && host.kind[launch.span] == SpanKind::RuntimeCall ? host.end(launch.span) : launch.time;
}

void addWork(const Profile& profile, TrackId track, const std::vector<const Link*>& launches, Device& device) {
    const SpanColumns& spans = profile.tracks[track].spans;
    for (std::uint32_t span = 0; span < spans.size(); ++span) {
        const SpanKind kind = spans.kind[span];
        if (spans.has(span, flag::unmeasured) || kind == SpanKind::Annotation || kind == SpanKind::Wait)
            continue;
        DeviceWork& work = device.work.emplace_back(DeviceWork{.range = {spans.start[span], spans.end(span)},
                                                               .span = {track, span},
                                                               .launched = spans.start[span],
                                                               .isCopy = kind == SpanKind::Copy});
        device.placed &= !spans.has(span, flag::estimated);
        if (const Link* link = launches.empty() ? nullptr : launches[span]) {
            work.launch = {link->from.track, link->from.span};
            work.launched = std::min(work.launched, handOverTime(profile, link->from));
            device.hasLaunches = true;
        }
    }
    if (const ClockId clock = profile.trackInfos[track].clock; clock != noId) {
        const std::optional<ClockMapping>& mapping = profile.calibrations[clock].mapping;
        device.placed &= mapping.has_value();
        if (mapping)
            device.clockError = std::max(device.clockError.value_or(0), mapping->errorBound);
    }
}

void indexWork(Device& device) {
    std::ranges::stable_sort(device.work, {}, [](const DeviceWork& work) { return work.range.start; });
    std::vector<KeyedInterval> intervals;
    intervals.reserve(device.work.size());
    for (const DeviceWork& work : device.work)
        intervals.push_back({work.range.start, work.range.end, work.isCopy ? Device::copyKey : Device::kernelKey});
    device.busy = cutIntoSegments(intervals);
    device.firstLaunched.resize(device.work.size());
    Nanos earliest = maxTime;
    for (std::size_t i = device.work.size(); i-- > 0;)
        device.firstLaunched[i] = earliest = std::min(earliest, device.work[i].launched);
}

HostState stateOfKind(SpanKind kind) {
    switch (kind) {
    case SpanKind::Wait:
        return HostState::Waiting;
    case SpanKind::Compile:
        return HostState::Compiling;
    case SpanKind::RuntimeCall:
    case SpanKind::Copy:
        return HostState::RuntimeCall;
    default:
        return HostState::OwnWork;
    }
}

IdleCause causeOf(HostState state) {
    if (state == HostState::Compiling)
        return IdleCause::HostCompiling;
    return state == HostState::Waiting ? IdleCause::HostWaiting : IdleCause::HostBusy;
}

} // namespace

std::string describeIdleCause(const Profile& profile, IdleCause cause, NameId span) {
    switch (cause) {
    case IdleCause::HostBusy:
        return span == noId ? "host busy in other spans" : "host busy in " + labelOf(profile.names, span);
    case IdleCause::HostOutsideSpans:
        return "host busy outside any span";
    case IdleCause::HostCompiling:
        return "host compiling";
    case IdleCause::HostWaiting:
        return "host waiting";
    case IdleCause::Queued:
        return "launched, not started";
    case IdleCause::Unknown:
        break;
    }
    return "cause unknown";
}

DeviceActivity::DeviceActivity(const Profile& profile)
    : m_states(profile.tracks.size())
    , m_waits(profile.tracks.size()) {
    const std::vector<bool> wanted = sourcesWithDeviceWindows(profile);
    const std::vector<std::vector<const Link*>> launches = launchesByWork(profile);
    std::map<ProcessId, Device> devices;
    for (TrackId track = 0; track < profile.tracks.size(); ++track) {
        const TrackInfo& info = profile.trackInfos[track];
        if (!wanted[sourceOf(profile, track)])
            continue;
        if (info.domain == Domain::Host)
            classify(profile, track);
        else
            addWork(profile, track, launches[track], devices[info.process]);
    }
    for (auto& [process, device] : devices) {
        if (device.work.empty())
            continue;
        device.process = process;
        device.source = profile.processes[process].source;
        indexWork(device);
        findDriver(profile, device);
        m_devices.push_back(std::move(device));
    }
    std::ranges::stable_sort(m_devices, {}, &Device::source);
}

void DeviceActivity::classify(const Profile& profile, TrackId track) {
    const SpanColumns& spans = profile.tracks[track].spans;
    std::vector<HostState>& states = m_states[track];
    states.resize(spans.size());
    for (std::uint32_t span = 0; span < spans.size(); ++span) {
        const HostState outer = spans.parent[span] == noId ? HostState::OwnWork : states[spans.parent[span]];
        states[span] = spans.has(span, flag::unmeasured) ? outer : std::max(outer, stateOfKind(spans.kind[span]));
        if (states[span] == HostState::Waiting && outer != HostState::Waiting)
            m_waits[track].push_back(span);
    }
}

void DeviceActivity::findDriver(const Profile& profile, Device& device) const {
    if (device.hasLaunches) {
        std::map<TrackId, std::size_t> launches;
        for (const DeviceWork& work : device.work) {
            if (work.launch.track != noId && !m_states[work.launch.track].empty())
                ++launches[work.launch.track];
        }
        device.driver = drivingThread(profile, launches);
        return;
    }
    std::map<TrackId, std::pair<std::size_t, std::size_t>> scores;
    for (TrackId track = 0; track < m_states.size(); ++track) {
        const std::vector<HostState>& states = m_states[track];
        if (!states.empty() && sourceOf(profile, track) == device.source)
            scores[track] = {states.size() - std::ranges::count(states, HostState::OwnWork), states.size()};
    }
    if (!scores.empty())
        device.driver = std::ranges::max_element(scores, {}, [](const auto& score) { return score.second; })->first;
}

std::vector<const Device*> DeviceActivity::devicesOf(const Profile& profile, const Run& run) const {
    std::vector<const Device*> found;
    for (const Device& device : std::ranges::equal_range(m_devices, run.source, {}, &Device::source)) {
        const bool drivenByAnother = device.hasLaunches && device.driver != noId && run.process != noId
                                  && run.process != device.process
                                  && run.process != profile.trackInfos[device.driver].process;
        if (!drivenByAnother)
            found.push_back(&device);
    }
    return found;
}

void DeviceActivity::forEachGap(const Device& device, TimeRange window, const std::function<void(TimeRange)>& visit) {
    Nanos now = window.start;
    auto segment = std::ranges::upper_bound(device.busy, window.start, {}, &Segment::end);
    for (; segment != device.busy.end() && segment->start < window.end; ++segment) {
        if (segment->start > now)
            visit({now, segment->start});
        now = segment->end;
    }
    if (now < window.end)
        visit({now, window.end});
}

void DeviceActivity::forEachCause(const Profile& profile, const Device& device, TimeRange gap,
                                  const CauseVisitor& visit) const {
    if (!device.placed || device.driver == noId)
        return visit(gap, IdleCause::Unknown, {});
    const auto next = static_cast<std::size_t>(
        std::ranges::lower_bound(device.work, gap.end, {}, [](const DeviceWork& work) { return work.range.start; })
        - device.work.begin());
    const Nanos queued =
        next < device.work.size() ? std::clamp(device.firstLaunched[next], gap.start, gap.end) : gap.end;
    const TrackId launcher = device.work[std::min(next, device.work.size() - 1)].launch.track;
    const TrackId thread = launcher == noId || m_states[launcher].empty() ? device.driver : launcher;

    forEachInnermost(profile.tracks[thread].spans, {gap.start, queued}, [&](TimeRange piece, std::uint32_t span) {
        visit(piece, span == noId ? IdleCause::HostOutsideSpans : causeOf(stateOf({thread, span})), {thread, span});
    });
    if (queued < gap.end)
        visit({queued, gap.end}, IdleCause::Queued, {});
}

} // namespace reckon
