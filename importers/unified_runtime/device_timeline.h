// Sends a process's device commands to the sink: spans on queues, tags and the regions between them, and the
// counts and metrics of their rows.
#pragma once

#include "importers/unified_runtime/device_log.h"

namespace reckon::ur {

struct DeviceSummary {
    // On the common axis; nothing if no command has times.
    std::optional<TimeRange> extent;
    // Some work has no usable times, so the gaps between the rest need not be idle.
    bool hasUntimedWork = false;
    std::vector<Warning> warnings;
};

DeviceSummary emitDevices(ProfileSink& sink, DeviceLog& log, RunId run);

} // namespace reckon::ur
