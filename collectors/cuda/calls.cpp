#include "collectors/cuda/calls.h"

#include "collectors/client/collector_api.h"
#include "collectors/device/mutex.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace reckon::cuda {
namespace {

using namespace std::string_view_literals;

// Frameworks make several of these around every launch, and they do no work.
constexpr std::array lookUps{"cudaGetDevice"sv,         "cudaGetLastError"sv, "cudaPeekAtLastError"sv,
                             "cudaStreamIsCapturing"sv, "cuCtxGetCurrent"sv,  "cuCtxGetDevice"sv,
                             "cuDeviceGetAttribute"sv,  "cuGetProcAddress"sv};

struct Thread {
    std::uint64_t session = 0;
    // The runtime's calls make the driver's, and only the outermost gets a span.
    int depth = 0;
    bool inSpan = false;
};

constinit thread_local Thread thread;
constinit device::Mutex mutex;
// Correlation numbers count up, so each call replaces the oldest. The pages cost nothing until they are used.
constinit std::array<Call, std::size_t{1} << 18> recentCalls;

reckon_kind kindOf(std::string_view name) {
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (has("Synchronize") || (has("Memcpy") && !has("Async") && !has("Graph")))
        return RECKON_KIND_WAIT;
    if (has("ModuleLoad") || has("LibraryLoad") || has("cuLink") || has("GraphInstantiate"))
        return RECKON_KIND_COMPILE;
    return RECKON_KIND_RUNTIME_CALL;
}

void enter(const CUpti_CallbackData& data) {
    const std::string_view name = data.functionName ? data.functionName : "CUDA call";
    if (thread.depth++ == 0) {
        // Under SYCL, the Unified Runtime collector has the call and its work already.
        thread.inSpan = !client::insideCollector() && std::ranges::count(lookUps, name) == 0;
        if (thread.inSpan)
            client::beginSpan({wire::Collector::Cuda, name.data(), kindOf(name), {}}, 0);
    }
    if (!thread.inSpan && !client::insideCollector())
        return;
    const Call call{data.correlationId, thread.session, reckon_now(), reckon_launch_here(), !thread.inSpan};
    const device::Lock lock(mutex);
    recentCalls[call.correlation % recentCalls.size()] = call;
}

} // namespace

void onCall(void* /*unused*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* data) {
    // Callbacks start and stop in the middle of calls.
    if (const std::uint64_t session = reckon_session(); thread.session != session)
        thread = {.session = session};
    if (thread.session == 0)
        return;
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    if (call.callbackSite == CUPTI_API_ENTER)
        enter(call);
    else if (thread.depth > 0 && --thread.depth == 0 && thread.inSpan)
        client::endSpan(0);
}

std::optional<Call> findCall(std::uint32_t correlation) {
    const std::uint64_t session = reckon_session();
    const device::Lock lock(mutex);
    const Call& call = recentCalls[correlation % recentCalls.size()];
    return call.correlation == correlation && call.session == session ? std::optional(call) : std::nullopt;
}

} // namespace reckon::cuda
