#include "collectors/halide/hooks.h"

#include "collectors/client/collector_api.h"
#include "collectors/wire/clocks.h"
#include "collectors/wire/elf_symbols.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/auxv.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace reckon::halide {
namespace {

struct Client {
    decltype(&reckon_session) session = nullptr;
    decltype(&reckon_collector_begin) begin = nullptr;
    decltype(&reckon_end) end = nullptr;
    decltype(&reckon_collector_message) message = nullptr;

    bool recording() const { return message && session() != 0; }
};

Client client;
bool writesTraceFile = false;

void loadClient() {
    writesTraceFile = std::getenv("HL_TRACE_FILE") != nullptr;
    void* library = dlopen("libreckon.so.1", RTLD_NOW | RTLD_NOLOAD);
    if (Dl_info self{}; !library && dladdr(&client, &self) != 0 && std::strchr(self.dli_fname, '/')) {
        std::array<char, PATH_MAX> path{};
        const auto folder = static_cast<int>(std::strrchr(self.dli_fname, '/') - self.dli_fname);
        std::snprintf(path.data(), path.size(), "%.*s/../libreckon.so.1", folder, self.dli_fname);
        library = dlopen(path.data(), RTLD_NOW);
    }
    if (!library)
        return;
    const auto find = [library]<typename Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(library, name));
    };
    find(client.session, "reckon_session");
    find(client.begin, "reckon_collector_begin");
    find(client.end, "reckon_end");
    find(client.message, "reckon_collector_message");
    if (client.message)
        client.message("halide-found", 0, "");
}

void needClient() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, loadClient);
}

struct ThreadState {
    // Negative where Halide does not let the starts of calls be seen.
    std::int64_t jitCallStart = -1;
    bool inReport = false;
    std::uint32_t traceEvents = 0;
    std::int32_t lastTraceId = 0;
    std::uint32_t openSpans = 0;
};

constinit thread_local ThreadState thread;
std::atomic<bool> hidesJitReports;
std::atomic<PrintHandler> compiledPrint;

// A report comes in several pieces: its header, then rows, which are all indented, coloured or rules.
// Returns whether to print the piece.
bool takeText(const char* text, bool isJit) {
    const bool isHeader = std::strstr(text, " total time: ") && std::strstr(text, " samples: ");
    thread.inReport = isHeader || (thread.inReport && (*text == ' ' || *text == '-' || *text == '\033'));
    if (thread.inReport && client.message)
        client.message("halide-report", isJit ? thread.jitCallStart : 0, text);
    return !(thread.inReport && isJit && hidesJitReports);
}

enum class TraceCode : std::uint8_t { Produce = 4, EndProduce = 5, BeginPipeline = 8, EndPipeline = 9 };

// Of the event's code: 0 until the first event has shown it, and negative for a layout that is not known.
std::atomic<int> codeOffset;

std::int32_t fieldOf(const void* event, int offset) {
    std::int32_t value = 0;
    std::memcpy(&value, static_cast<const char*>(event) + offset, sizeof value);
    return value;
}

// No event states its version, but the first one always begins a pipeline.
int findCodeOffset(const void* event) {
    int offset = codeOffset.load(std::memory_order_relaxed);
    if (offset != 0)
        return offset;
    offset = -1;
    for (const int candidate : {40, 36}) {
        if (fieldOf(event, candidate) == static_cast<int>(TraceCode::BeginPipeline))
            offset = candidate;
    }
    codeOffset.store(offset, std::memory_order_relaxed);
    if (offset < 0 && client.message)
        client.message("halide-unknown-trace", 0, "");
    return offset;
}

void recordEvent(const void* event, TraceCode code) {
    if (code == TraceCode::Produce || code == TraceCode::BeginPipeline) {
        client.begin(static_cast<int>(wire::Collector::Halide), *static_cast<const char* const*>(event),
                     code == TraceCode::Produce ? RECKON_KIND_WORK : RECKON_KIND_ANNOTATION);
        ++thread.openSpans;
    } else if ((code == TraceCode::EndProduce || code == TraceCode::EndPipeline) && thread.openSpans > 0) {
        client.end();
        --thread.openSpans;
    }
}

// Returns whether the event was recorded.
bool takeEvent(const void* event) {
    // A prime, so that the timed events are of every kind that a loop repeats. Reckon's reader knows it too.
    constexpr std::uint32_t eventsPerTiming = 61;
    const int offset = findCodeOffset(event);
    if (offset < 0 || !client.recording())
        return false;
    const bool timed = ++thread.traceEvents % eventsPerTiming == 0;
    const std::int64_t start = timed ? wire::monotonicNanos() : 0;
    recordEvent(event, static_cast<TraceCode>(fieldOf(event, offset)));
    if (timed)
        client.message("halide-trace-cost", wire::monotonicNanos() - start, "");
    return true;
}

// A handler has no room for data, so each one that is wrapped needs a function of its own.
constexpr std::size_t slotCount = 4;
std::array<std::atomic<PrintHandler>, slotCount> printHandlers;
std::array<std::atomic<TraceHandler>, slotCount> traceHandlers;
std::atomic<TraceHandler> halidesOwnTrace;

template <std::size_t slot>
void print(void* context, const char* text) {
    const PrintHandler original = printHandlers[slot].load();
    if (takeText(text, original != compiledPrint.load()))
        original(context, text);
}

template <std::size_t slot>
std::int32_t trace(void* context, const void* event) {
    const TraceHandler original = traceHandlers[slot].load(std::memory_order_relaxed);
    if (!takeEvent(event) || writesTraceFile || original != halidesOwnTrace.load(std::memory_order_relaxed))
        return original(context, event);
    return thread.lastTraceId = thread.lastTraceId % INT32_MAX + 1;
}

template <typename Handler>
void wrap(Handler& handler, std::array<std::atomic<Handler>, slotCount>& originals,
          const std::array<Handler, slotCount>& wrappers) {
    needClient();
    for (std::size_t slot = 0; handler && slot < slotCount; ++slot) {
        Handler known = nullptr;
        if (handler == wrappers[slot] || originals[slot].compare_exchange_strong(known, handler) || known == handler) {
            handler = wrappers[slot];
            return;
        }
    }
}

// The runtime of a pipeline compiled ahead of time is part of the program, or of a library that it is linked with.
// Its variables are used because a linker drops the functions that set them when nothing calls those.
[[gnu::constructor]] void wrapCompiledRuntime() {
    const int savedErrno = errno;
    const wire::ElfSymbols symbols("/proc/self/exe");
    const auto find = [&symbols](const char* name) {
        Dl_info program{};
        const std::uint64_t offset = symbols.offsetOf(name);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (offset != 0 && dladdr(reinterpret_cast<void*>(getauxval(AT_PHDR)), &program) != 0)
            return static_cast<void*>(static_cast<char*>(program.dli_fbase) + offset);
        return dlsym(RTLD_DEFAULT, name);
    };
    // Started as `ld.so PROGRAM`, the file is the loader, which has neither.
    if (void* printVariable = find("_ZN6Halide7Runtime8Internal12custom_printE")) {
        compiledPrint = *static_cast<PrintHandler*>(printVariable);
        wrapPrint(*static_cast<PrintHandler*>(printVariable));
        if (void* traceVariable = find("_ZN6Halide7Runtime8Internal19halide_custom_traceE"))
            wrapTrace(*static_cast<TraceHandler*>(traceVariable), true);
    }
    dlerror();
    errno = savedErrno;
}

} // namespace

void wrapPrint(PrintHandler& handler) {
    wrap(handler, printHandlers, {print<0>, print<1>, print<2>, print<3>});
}

void wrapTrace(TraceHandler& handler, bool isHalidesOwn) {
    if (isHalidesOwn)
        halidesOwnTrace = handler;
    wrap(handler, traceHandlers, {trace<0>, trace<1>, trace<2>, trace<3>});
}

bool replacesTracing() {
    needClient();
    return client.recording() && !writesTraceFile;
}

void hideJitReports(bool hide) {
    hidesJitReports = hide;
}

void beginJitCall() {
    thread.jitCallStart = wire::monotonicNanos();
    thread.inReport = false;
}

} // namespace reckon::halide
