#include "core/analysis/window_accounts.h"

#include "core/analysis/idle_gaps.h"
#include "core/analysis/innermost_spans.h"

namespace reckon {
namespace {

constexpr std::size_t namedHostSpans = 4;

} // namespace

void fillDeviceAccount(Account& account, const Profile& profile, const DeviceActivity& activity, const Device& device,
                       TimeRange window) {
    account.clockError = device.clockError;
    account.parts = {{"kernels", 0}, {"copies", 0}, {"overlap", 0, PartKind::Overlap}};
    account.plainSum = forEachSegmentIn(device.busy, window, [&account](std::uint32_t key, Nanos length) {
        *account.parts[std::min<std::size_t>(key, 2)].time += length;
    });

    IdleTotals idle;
    DeviceActivity::forEachGap(device, window, [&](TimeRange gap) { idle.addGap(profile, activity, device, gap); });
    for (const IdleShare& share : idle.shares(namedHostSpans)) {
        const bool known = share.cause != IdleCause::Unknown;
        account.parts.push_back({known ? "idle: " + describeIdleCause(profile, share.cause, share.span) : "idle",
                                 share.time, PartKind::Idle});
    }
}

void fillDriverAccount(Account& account, const Profile& profile, const DeviceActivity& activity, TrackId thread,
                       TimeRange window) {
    // In the order of HostState.
    account.parts = {{"own work", 0}, {"runtime calls", 0}, {"compiling", 0}, {"waiting for the device", 0}};
    forEachInnermost(profile.tracks[thread].spans, window, [&](TimeRange piece, std::uint32_t span) {
        if (span == noId)
            return;
        *account.parts[static_cast<std::size_t>(activity.stateOf({thread, span}))].time += piece.length();
        account.plainSum += piece.length();
    });
    if (const auto compiling = account.parts.begin() + static_cast<int>(HostState::Compiling); compiling->time == 0)
        account.parts.erase(compiling);
}

} // namespace reckon
