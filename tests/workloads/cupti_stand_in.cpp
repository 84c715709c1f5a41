// Stands in for CUPTI, the CUDA driver and a GPU. It delivers the newest record layouts of the real headers, out of
// order and only when flushed, and calls back as the runtime and the driver do.
#include <cupti_activity.h>
#include <cupti_version.h>
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <set>
#include <vector>

namespace {

#if CUPTI_API_VERSION >= 130000
using Kernel = CUpti_ActivityKernel10;
using Copy = CUpti_ActivityMemcpy6;
#else
using Kernel = CUpti_ActivityKernel8;
using Copy = CUpti_ActivityMemcpy5;
#endif

union Record {
    CUpti_Activity header;
    Kernel kernel;
    Copy copy;
    CUpti_ActivityMemset4 fill;
    CUpti_ActivityMemcpyPtoP4 peerCopy;
};

struct State {
    std::recursive_mutex mutex;
    CUpti_CallbackFunc callback = nullptr;
    std::set<CUpti_CallbackDomain> domains;
    std::set<CUpti_ActivityKind> kinds;
    CUpti_TimestampCallbackFunc clock = nullptr;
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc complete = nullptr;
    std::vector<Record> pending;
    std::size_t dropped = 0;
    std::uint32_t correlation = 0;
} state;

template <typename Change>
CUptiResult locked(Change change) {
    const std::scoped_lock lock(state.mutex);
    change();
    return CUPTI_SUCCESS;
}

template <typename Body>
void call(CUpti_CallbackDomain domain, const char* name, Body body) {
    CUpti_CallbackData data{.callbackSite = CUPTI_API_ENTER, .functionName = name, .correlationId = state.correlation};
    if (state.domains.contains(domain))
        state.callback(nullptr, domain, 1, &data);
    body();
    data.callbackSite = CUPTI_API_EXIT;
    if (state.domains.contains(domain))
        state.callback(nullptr, domain, 1, &data);
}

template <typename Body>
void runtimeCall(const char* name, const char* driverName, Body body) {
    ++state.correlation;
    call(CUPTI_CB_DOMAIN_RUNTIME_API, name, [&] { call(CUPTI_CB_DOMAIN_DRIVER_API, driverName, body); });
}

// A length of 0 is work that never finishes.
template <typename Part>
void run(Part Record::* member, Part part, std::uint32_t stream, std::uint64_t length) {
    if (!state.kinds.contains(part.kind))
        return;
    part.start = length != 0 ? state.clock() : 0;
    part.end = part.start + length;
    part.streamId = stream;
    part.correlationId = state.correlation;
    Record record{};
    record.*member = part;
    state.pending.push_back(record);
}

void launch(const char* name, std::uint32_t stream, std::uint64_t length) {
    const Kernel kernel{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                        .registersPerThread = 32,
                        .gridX = 64,
                        .gridY = 2,
                        .gridZ = 1,
                        .blockX = 128,
                        .blockY = 1,
                        .blockZ = 1,
                        .staticSharedMemory = 16,
                        .dynamicSharedMemory = 32,
                        .name = name};
    run(&Record::kernel, kernel, stream, length);
}

void waitFor(std::uint64_t length) {
    for (const std::uint64_t end = state.clock ? state.clock() + length : 0; state.clock && state.clock() < end;) {}
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUptiResult cuptiGetVersion(uint32_t* version) {
    const char* chosen = std::getenv("STAND_IN_VERSION");
    *version = chosen ? static_cast<uint32_t>(std::atoi(chosen)) : CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** text) {
    *text = "CUPTI_ERROR_UNKNOWN";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback, void* /*user*/) {
    if (state.callback || std::getenv("STAND_IN_IS_TAKEN"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    *handle = reinterpret_cast<CUpti_SubscriberHandle>(&state);
    return locked([&] { state.callback = callback; });
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*handle*/) {
    return locked([] {
        state.callback = nullptr;
        state.domains.clear();
    });
}

CUptiResult cuptiEnableDomain(uint32_t /*enable*/, CUpti_SubscriberHandle /*handle*/, CUpti_CallbackDomain domain) {
    return locked([&] { state.domains.insert(domain); });
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
    return locked([&] { state.clock = clock; });
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
    return locked([&] {
        state.request = request;
        state.complete = complete;
    });
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    return locked([&] { state.kinds.insert(kind); });
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    return locked([&] { state.kinds.erase(kind); });
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t size, CUpti_Activity** record) {
    uint8_t* next = *record ? reinterpret_cast<uint8_t*>(*record) + sizeof(Record) : buffer;
    *record = reinterpret_cast<CUpti_Activity*>(next);
    return next < buffer + size ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, uint32_t /*stream*/, size_t* dropped) {
    return locked([&] {
        *dropped = state.dropped;
        state.dropped = 0;
    });
}

CUptiResult cuptiActivityFlushAll(uint32_t /*flags*/) {
    return locked([] {
        while (!state.pending.empty()) {
            uint8_t* buffer = nullptr;
            size_t size = 0;
            size_t maxRecords = 0;
            state.request(&buffer, &size, &maxRecords);
            const size_t count = std::min(state.pending.size(), size / sizeof(Record));
            std::reverse_copy(state.pending.data(), state.pending.data() + count, reinterpret_cast<Record*>(buffer));
            state.pending.erase(state.pending.begin(), state.pending.begin() + static_cast<long>(count));
            state.complete(nullptr, 0, buffer, size, count * sizeof(Record));
        }
    });
}

// What the driver does in cuInit.
void standInStart() {
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    if (void* library = path ? dlopen(path, RTLD_NOW) : nullptr)
        reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
}

bool standInIsProfiling() {
    const std::scoped_lock lock(state.mutex);
    return state.kinds.contains(CUPTI_ACTIVITY_KIND_MEMSET);
}

bool standInHasSubscriber() {
    const std::scoped_lock lock(state.mutex);
    return state.callback != nullptr;
}

void standInSlowLookUp() {
    const std::scoped_lock lock(state.mutex);
    runtimeCall("cudaFuncGetAttributes", "cuLibraryLoadData", [] { usleep(1000); });
}

void standInStep() {
    const std::scoped_lock lock(state.mutex);
    runtimeCall("cudaGetDevice", "cuCtxGetDevice", [] {});
    runtimeCall("cudaMemcpy", "cuMemcpyHtoD_v2", [] {
        run(&Record::copy,
            Copy{.kind = CUPTI_ACTIVITY_KIND_MEMCPY, .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, .bytes = 4096}, 7,
            3000);
        waitFor(3000);
    });
    runtimeCall("cudaLaunchKernel", "cuLaunchKernel", [] { launch("_Z5saxpyifPfS_", 7, 20000); });
    runtimeCall("cudaMemsetAsync", "cuMemsetD8Async", [] {
        run(&Record::fill, CUpti_ActivityMemset4{.kind = CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 512}, 13, 1000);
    });
    runtimeCall("cudaMemcpyPeerAsync", "cuMemcpyPeerAsync", [] {
        run(&Record::peerCopy,
            CUpti_ActivityMemcpyPtoP4{.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                      .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                      .bytes = 64,
                                      .deviceId = 1},
            14, 2000);
    });
    // The kernels of a graph share a call and a stream, and may overlap.
    runtimeCall("cudaGraphLaunch", "cuGraphLaunch", [] {
        launch("long_node", 15, 50000);
        launch("short_node", 15, 100);
    });
    runtimeCall("cudaDeviceSynchronize", "cuCtxSynchronize", [] { waitFor(50000); });
}

// Asks for many buffers before it returns any, as under load. Returns how many it was refused.
int standInHoldBuffers() {
    const std::scoped_lock lock(state.mutex);
    std::vector<uint8_t*> held(100);
    size_t size = 0;
    size_t maxRecords = 0;
    for (uint8_t*& buffer : held)
        state.request(&buffer, &size, &maxRecords);
    for (uint8_t* buffer : held)
        state.complete(nullptr, 0, buffer, size, 0);
    return static_cast<int>(std::ranges::count(held, nullptr));
}

// As when a buffer that one tool has lent comes back after another has registered its callbacks.
void standInReturnBuffer(uint8_t* buffer, size_t size) {
    const std::scoped_lock lock(state.mutex);
    state.complete(nullptr, 0, buffer, size, 0);
}

void standInLoseWork() {
    const std::scoped_lock lock(state.mutex);
    state.dropped += 17;
    runtimeCall("cudaLaunchKernel", "cuLaunchKernel", [] { launch("unfinished", 7, 0); });
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
