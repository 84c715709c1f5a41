// Takes the place of four functions of libHalide, to switch the profiler on for JIT code and to see its handlers.
// They are named by their symbols, and no size or number that differs between Halide's versions is assumed.
#include "collectors/halide/hooks.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstring>

#define JIT_TARGET "_ZN6Halide31get_jit_target_from_environmentEv"
#define SET_FEATURE "_ZN6Halide6Target11set_featureENS0_7FeatureEb"
#define WITH_FEATURE "_ZNK6Halide6Target12with_featureENS0_7FeatureE"
#define POPULATE "_ZN6Halide8Internal16JITSharedRuntime21populate_jit_handlersEPNS_14JITUserContextERKNS_11JITHandlersE"

namespace reckon::halide {

// Of unknown size, so it must never be copied. Its destructor has it built in the caller's memory, as the real one is.
struct Target {
    ~Target() {} // NOLINT(modernize-use-equals-default)
};

// The starts of JITHandlers and JITUserContext, which have been the same since Halide 14.
struct Handlers {
    PrintHandler print;
    std::array<void*, 5> others;
    TraceHandler trace;
    // Far more than any version has.
    std::array<void*, 57> rest;
};

struct UserContext {
    void* errorBuffer;
    Handlers handlers;
};

[[gnu::visibility("default")]] Target jitTarget() __asm__(JIT_TARGET);
[[gnu::visibility("default")]] void setFeature(Target* target, int feature, bool value) __asm__(SET_FEATURE);
[[gnu::visibility("default")]] Target withFeature(const Target* target, int feature) __asm__(WITH_FEATURE);
[[gnu::visibility("default")]] void populateHandlers(UserContext* context, const void* handlers) __asm__(POPULATE);

namespace {

std::atomic<bool> programWantsProfile;

bool isInThisLibrary(const void* address) {
    Dl_info theirs{};
    Dl_info ours{};
    return dladdr(address, &theirs) != 0 && dladdr(&programWantsProfile, &ours) != 0
        && theirs.dli_fbase == ours.dli_fbase;
}

// Python loads libHalide where RTLD_NEXT does not look, so every library is asked.
void* findInHalide(const char* symbol) {
    struct Search {
        int skip = 0;
        std::array<char, PATH_MAX> path{};
    };
    const auto takePath = [](dl_phdr_info* library, size_t, void* data) {
        auto& search = *static_cast<Search*>(data);
        return search.skip-- > 0 ? 0 : 1 + std::snprintf(search.path.data(), PATH_MAX, "%s", library->dlpi_name);
    };
    void* found = dlsym(RTLD_NEXT, symbol);
    for (int index = 1; !found; ++index) {
        Search search{index};
        if (dl_iterate_phdr(takePath, &search) == 0)
            break;
        // The library that has the symbol stays open, so that the address stays good.
        if (void* library = dlopen(search.path.data(), RTLD_LAZY | RTLD_NOLOAD)) {
            found = dlsym(library, symbol);
            if (!found || isInThisLibrary(found)) {
                found = nullptr;
                dlclose(library);
            }
        }
    }
    dlerror();
    return found;
}

template <typename Signature>
class HalideFunction {
public:
    constexpr explicit HalideFunction(const char* symbol)
        : m_symbol(symbol) {}

    Signature* get() {
        if (!m_looked) {
            m_address = findInHalide(m_symbol);
            m_looked = true;
        }
        return reinterpret_cast<Signature*>(m_address.load());
    }

private:
    const char* m_symbol;
    std::atomic<void*> m_address = nullptr;
    std::atomic<bool> m_looked = false;
};

// A std::string, as libstdc++ lays it out, that is only read.
struct BorrowedString {
    const char* text;
    std::size_t size;
    std::array<std::size_t, 2> capacity;
};

constinit HalideFunction<Target()> realJitTarget(JIT_TARGET);
constinit HalideFunction<void(Target*, int, bool)> realSetFeature(SET_FEATURE);
constinit HalideFunction<Target(const Target*, int)> realWithFeature(WITH_FEATURE);
constinit HalideFunction<void(UserContext*, const void*)> realPopulate(POPULATE);
constinit HalideFunction<Handlers(const Handlers&)>
    setDefaultHandlers("_ZN6Halide8Internal16JITSharedRuntime20set_default_handlersERKNS_11JITHandlersE");
constinit HalideFunction<bool(const Target*, int)> hasFeature("_ZNK6Halide6Target11has_featureENS0_7FeatureE");
constinit HalideFunction<int(const BorrowedString&)>
    featureFromName("_ZN6Halide6Target17feature_from_nameERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE");

// Negative if this Halide does not have it.
int featureNamed(const char* name) {
    const auto lookUp = [](const char* text) {
        const std::size_t size = std::strlen(text);
        return featureFromName.get()({text, size, {size, 0}});
    };
    return featureFromName.get() && lookUp(name) != lookUp("?") ? lookUp(name) : -1;
}

// Kept, since setFeature() can be called from within the code that reads Halide's table of names.
std::atomic<int> profileFeature = -1;

void noteProgramsWish() {
    programWantsProfile = true;
    hideJitReports(false);
}

// What Halide does without a handler.
void printPlainly(void* /*context*/, const char* text) {
    [[maybe_unused]] const ssize_t written = write(STDOUT_FILENO, text, std::strlen(text));
}

// Debian's Halide 14 has inlined the function that fills each call's handlers, so the defaults are wrapped as well.
// They can be read only by replacing them, and the program may have set its own since the last time.
void wrapDefaultHandlers() {
    static constinit Handlers handlers{};
    static constinit std::atomic<bool> busy;
    if (busy.exchange(true))
        return;
    const Handlers before = handlers;
    handlers = setDefaultHandlers.get()(before);
    if (!handlers.print)
        handlers.print = printPlainly;
    wrapPrint(handlers.print);
    if (!handlers.trace && replacesTracing()) {
        handlers.trace = [](void*, const void*) { return 1; };
        wrapTrace(handlers.trace, true);
    }
    setDefaultHandlers.get()(handlers);
    busy = false;
}

void addProfile(Target& target) {
    if (!setDefaultHandlers.get() || !realPopulate.get() || !hasFeature.get() || !realSetFeature.get())
        return;
    profileFeature = featureNamed("profile");
    const int byTimer = featureNamed("profile_by_timer");
    if (profileFeature < 0)
        return;
    wrapDefaultHandlers();
    if (hasFeature.get()(&target, profileFeature) || (byTimer >= 0 && hasFeature.get()(&target, byTimer))) {
        noteProgramsWish();
    } else {
        realSetFeature.get()(&target, profileFeature, true);
        hideJitReports(!programWantsProfile);
    }
}

} // namespace

Target jitTarget() {
    Target target = realJitTarget.get()();
    addProfile(target);
    return target;
}

void setFeature(Target* target, int feature, bool value) {
    if (value && feature == profileFeature)
        noteProgramsWish();
    realSetFeature.get()(target, feature, value);
}

Target withFeature(const Target* target, int feature) {
    if (feature == profileFeature)
        noteProgramsWish();
    return realWithFeature.get()(target, feature);
}

void populateHandlers(UserContext* context, const void* handlers) {
    realPopulate.get()(context, handlers);
    wrapPrint(context->handlers.print);
    // Halide's own handler is JIT code, which belongs to no library. Asking is slow, and the answer rarely changes.
    static std::atomic<TraceHandler> lastAsked;
    Dl_info library{};
    const bool isNew = lastAsked.exchange(context->handlers.trace) != context->handlers.trace;
    wrapTrace(context->handlers.trace,
              isNew && dladdr(reinterpret_cast<void*>(context->handlers.trace), &library) == 0);
    beginJitCall();
}

} // namespace reckon::halide
