// The entry point that the CUDA driver calls. CUPTI is loaded and switched on only while someone records, so a dormant
// program can still use a profiler of its own.
#include "collectors/cuda/activity.h"
#include "collectors/cuda/calls.h"
#include "collectors/device/mutex.h"
#include "collectors/device/poller.h"

#include <cxxabi.h>
#include <unistd.h>

#include <cstdio>

namespace reckon::cuda {
namespace {

constinit device::Mutex mutex;
constinit int injectedProcess = 0;
constinit bool exiting = false;
constinit std::uint64_t followedSession = 0;
// Set while CUPTI is ours.
constinit CUpti_SubscriberHandle subscriber = nullptr;

void giveUp(const char* reason) {
    std::array<char, 256> message{};
    std::snprintf(message.data(), message.size(), "CUDA was not recorded: %s.", reason);
    reckon_warn("not-recorded", message.data());
}

const char* reasonFor(CUptiResult result) {
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return "another tool, such as Nsight, cuda-gdb or the program's own profiler, is using CUPTI";
    const char* name = nullptr;
    return cupti.getResultString(result, &name) == CUPTI_SUCCESS && name ? name : "CUPTI failed";
}

void flush(std::uint32_t flags) {
    cupti.flush(flags);
    reportDrops();
}

void stop() {
    for (const CUpti_ActivityKind kind : activityKinds)
        cupti.disable(kind);
    flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cupti.unsubscribe(subscriber);
    subscriber = nullptr;
}

// Calls come before work, so that all work has its launch.
CUptiResult switchOn() {
    CUptiResult result = cupti.registerClock([] { return static_cast<std::uint64_t>(reckon_now()); });
    if (result == CUPTI_SUCCESS)
        result = cupti.registerBuffers(lendBuffer, readBuffer);
    for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API})
        result = result == CUPTI_SUCCESS ? cupti.enableDomain(1, subscriber, domain) : result;
    for (const CUpti_ActivityKind kind : activityKinds)
        result = result == CUPTI_SUCCESS ? cupti.enable(kind) : result;
    return result;
}

void start() {
    if (const char* obstacle = loadCupti()) {
        giveUp(obstacle);
    } else if (const CUptiResult refusal = cupti.subscribe(&subscriber, onCall, nullptr); refusal != CUPTI_SUCCESS) {
        subscriber = nullptr;
        giveUp(reasonFor(refusal));
    } else if (const CUptiResult failure = switchOn(); failure != CUPTI_SUCCESS) {
        stop();
        giveUp(reasonFor(failure));
    }
}

void flushAtExit(void* /*unused*/) {
    if (injectedProcess != getpid())
        return;
    const device::Lock lock(mutex);
    if (subscriber && !exiting)
        flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    exiting = true;
}

bool followSession(void* /*unused*/) {
    const device::Lock lock(mutex);
    if (exiting)
        return false;
    if (const std::uint64_t session = reckon_session(); session != followedSession) {
        followedSession = session;
        if (subscriber)
            stop();
        if (session != 0) {
            start();
            // Registered after CUPTI is loaded, so that it runs before CUPTI's own handlers.
            abi::__cxa_atexit(flushAtExit, nullptr, nullptr);
        }
    } else if (subscriber) {
        flush(0);
    }
    // A dormant collector gets no calls, so only this thread can notice an attach.
    return true;
}

constinit device::Poller poller(followSession, nullptr, 25'000'000);

} // namespace
} // namespace reckon::cuda

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" RECKON_API int InitializeInjection() {
    using namespace reckon::cuda;
    injectedProcess = getpid();
    followSession(nullptr);
    poller.wake();
    return 1;
}

// For `reckon doctor`.
extern "C" RECKON_API const char* reckon_collector_obstacle() {
    return reckon::cuda::loadCupti();
}
