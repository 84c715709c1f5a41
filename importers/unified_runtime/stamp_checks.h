// Finds the ways in which device timestamps are known to mislead, repairs what can be repaired, and explains each.
#pragma once

#include "importers/unified_runtime/device_log.h"

namespace reckon::ur {

struct StampFindings {
    std::vector<Warning> warnings;
    // Why positions on the device's tracks are not measurements, if they are not.
    std::string placementNote;
};

// Unwraps the device's stamps, marks the commands whose times cannot be true, and sets the queue waits.
StampFindings checkStamps(DeviceLog& log, Device& device, const NameTable& names);

} // namespace reckon::ur
