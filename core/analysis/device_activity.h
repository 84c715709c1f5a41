// What each device did and when, who launched it, and why the device was idle in between. Accounts, idle gaps, the
// critical path and the launch warnings all read this one description.
#pragma once

#include "core/analysis/segments.h"
#include "core/model/profile.h"

#include <functional>

namespace reckon {

// What a host thread is doing. A span inside a wait, a compilation or a runtime call is part of it.
enum class HostState : std::uint8_t { OwnWork, RuntimeCall, Compiling, Waiting };

enum class IdleCause : std::uint8_t {
    // In a span of its own or a runtime call, which the cause names.
    HostBusy,
    HostOutsideSpans,
    HostCompiling,
    HostWaiting,
    // Work had been launched and had not started.
    Queued,
    // The input has no host times, or device positions are estimates.
    Unknown,
};

// "host busy in load_batch", "launched, not started".
std::string describeIdleCause(const Profile& profile, IdleCause cause, NameId span);

struct DeviceWork {
    TimeRange range;
    SpanRef span;
    // The host span that launched it; its track is noId where that is not known.
    SpanRef launch;
    // When the host had handed it over. Without a launch: its start.
    Nanos launched = 0;
    bool isCopy = false;
};

struct Device {
    static constexpr std::uint32_t kernelKey = 0;
    static constexpr std::uint32_t copyKey = 1;

    SourceId source = noId;
    ProcessId process = noId;
    // The host thread that launched most of its work or, without links, that made most runtime calls; or noId.
    TrackId driver = noId;
    bool hasLaunches = false;
    // False if its positions cannot be set against the host's.
    bool placed = true;
    std::optional<Nanos> clockError;
    // In order of start.
    std::vector<DeviceWork> work;
    std::vector<Segment> busy;
    // For each work item, the earliest time at which it or any later one had been launched.
    std::vector<Nanos> firstLaunched;
};

class DeviceActivity {
public:
    // Covers the sources whose runs have device accounts over a window of time.
    explicit DeviceActivity(const Profile& profile);

    const std::vector<Device>& devices() const { return m_devices; }
    // Those of the run's source, less any that another process drives.
    std::vector<const Device*> devicesOf(const Profile& profile, const Run& run) const;
    HostState stateOf(SpanRef span) const { return m_states[span.track][span.index]; }
    // A host track's outermost waits, in order.
    const std::vector<std::uint32_t>& waitsOf(TrackId track) const { return m_waits[track]; }

    // The stretches of `window` in which the device ran nothing.
    static void forEachGap(const Device& device, TimeRange window, const std::function<void(TimeRange)>& visit);
    // Pieces that tile a gap, each with its cause and the host's innermost span. The thread that counts is the one
    // that launches the next work.
    using CauseVisitor = std::function<void(TimeRange, IdleCause, SpanRef)>;
    void forEachCause(const Profile& profile, const Device& device, TimeRange gap, const CauseVisitor& visit) const;

private:
    void classify(const Profile& profile, TrackId track);
    void findDriver(const Profile& profile, Device& device) const;

    std::vector<Device> m_devices;
    std::vector<std::vector<HostState>> m_states;
    std::vector<std::vector<std::uint32_t>> m_waits;
};

} // namespace reckon
