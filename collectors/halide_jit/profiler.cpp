#include "collectors/halide_jit/profiler.h"

#include "collectors/halide_jit/library.h"
#include "collectors/wire/clocks.h"

#include <pthread.h>
#include <reckon/reckon.h>

#include <atomic>
#include <mutex>
#include <utility>

namespace reckon::halide {
namespace {

// The start of halide_profiler_state.
struct ProfilerState {
    std::uintptr_t lock;
};

// Functions of the runtime that all JIT code shares.
struct Runtime {
    ProfilerState* (*state)();
    void (*report)(UserContext* context);
    void (*reset)();
    void (*lock)(std::uintptr_t* mutex);
    void (*unlock)(std::uintptr_t* mutex);
};

constinit std::atomic<bool> added;
constinit std::atomic<bool> compiledSinceLookUp;
constinit std::atomic<const char*> unprofiledReason;
constinit thread_local bool halideHasReported;
constinit thread_local bool isInCall;

// Guards all that follows.
constinit std::mutex mutex;
constinit Runtime runtime{};
constinit int runningCalls = 0;
constinit bool callsOverlapped = false;
constinit bool samplerIsLost = false;

class Warning {
public:
    void giveOnce(const char* start, const char* rest = "") {
        if (const std::uint64_t session = reckon_session(); std::exchange(m_givenIn, session) != session)
            reckon_warn("not-profiled", (std::string(start) + rest).c_str());
    }

private:
    std::uint64_t m_givenIn = 0;
};
constinit Warning overlapWarning;
constinit Warning forkWarning;
constinit Warning targetWarning;

// After each compilation, since the program can have Halide make a new runtime.
void lookUpRuntime() {
    const std::vector<JitModule> modules = library.sharedRuntimes(nullptr, library.hostTarget(), false);
    if (modules.empty())
        return;
    const auto find = [&]<typename Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(library.findSymbol(modules.data(), name));
        return function != nullptr;
    };
    Runtime found{};
    if (find(found.state, "halide_profiler_get_state") && find(found.report, "halide_profiler_report")
        && find(found.reset, "halide_profiler_reset") && find(found.lock, "halide_mutex_lock")
        && find(found.unlock, "halide_mutex_unlock"))
        runtime = found;
}

// The report goes to a context of the collector's own, so the program's handlers never see it.
void recordReport() {
    if (callsOverlapped) {
        overlapWarning.giveOnce("Some Halide JIT calls ran at the same time as others, and have no times: Halide has "
                                "one profiler for all of them. Record with one calling thread, or compile ahead of "
                                "time with the `profile` feature.");
    } else if (samplerIsLost) {
        forkWarning.giveOnce("Halide JIT calls in a forked process have no times, because the profiler's thread "
                             "stayed in the parent. Start workers before the first call, or without fork.");
    } else if (!halideHasReported && reckon_session() != 0) {
        UserContext context{.handlers = {.print = [](void*, const char* text) { takeText(text); }}};
        runtime.report(&context);
    }
}

// The sampling thread must not hold its lock at the moment of a fork, or the child would wait for it for ever.
[[gnu::constructor]] void prepareForFork() {
    const auto before = [] {
        mutex.lock();
        if (runtime.state)
            runtime.lock(&runtime.state()->lock);
    };
    const auto inParent = [] {
        if (runtime.state)
            runtime.unlock(&runtime.state()->lock);
        mutex.unlock();
    };
    const auto inChild = [] {
        if (runtime.state) {
            runtime.state()->lock = 0;
            samplerIsLost = true;
        }
        mutex.unlock();
    };
    pthread_atfork(before, inParent, inChild);
}

} // namespace

void noteAddedProfiler() {
    added = true;
    compiledSinceLookUp = true;
}

bool takesOverReset() {
    return added && isInCall;
}

void resetLater() {
    halideHasReported = true;
}

void noteUnprofiled(const char* reason) {
    unprofiledReason = reason;
}

JitCall::JitCall()
    : m_isNested(std::exchange(isInCall, true)) {
    halideHasReported = false;
    const std::scoped_lock lock(mutex);
    if (++runningCalls > 1)
        callsOverlapped = true;
    beginJitCall(wire::monotonicNanos());
}

JitCall::~JitCall() {
    const std::scoped_lock lock(mutex);
    isInCall = false;
    if (const char* reason = unprofiledReason)
        targetWarning.giveOnce("Halide's profiler is off for ", reason);
    if (compiledSinceLookUp.exchange(false))
        lookUpRuntime();
    const bool isLast = --runningCalls == 0;
    if (runtime.state) {
        recordReport();
        if (isLast)
            runtime.reset();
    }
    if (isLast)
        callsOverlapped = false;
    isInCall = m_isNested;
}

} // namespace reckon::halide
