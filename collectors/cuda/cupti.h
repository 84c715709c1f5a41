// CUPTI's functions, found at run time, so that Reckon needs the toolkit only where it is built.
#pragma once

#include <cupti_activity.h>
#include <cupti_version.h>

#include <cstddef>
#include <cstdint>

namespace reckon::cuda {

struct Cupti {
    std::uint32_t version;
    decltype(&cuptiGetVersion) getVersion;
    decltype(&cuptiGetResultString) getResultString;
    decltype(&cuptiSubscribe) subscribe;
    decltype(&cuptiUnsubscribe) unsubscribe;
    decltype(&cuptiEnableDomain) enableDomain;
    decltype(&cuptiActivityRegisterTimestampCallback) registerClock;
    decltype(&cuptiActivityRegisterCallbacks) registerBuffers;
    decltype(&cuptiActivityEnable) enable;
    decltype(&cuptiActivityDisable) disable;
    decltype(&cuptiActivityGetNextRecord) nextRecord;
    decltype(&cuptiActivityGetNumDroppedRecords) droppedRecords;
    decltype(&cuptiActivityFlushAll) flush;
};

// Usable once loadCupti() has succeeded.
extern Cupti cupti;

// Null, or why there is no CUPTI to use. For one thread at a time.
const char* loadCupti();

} // namespace reckon::cuda
