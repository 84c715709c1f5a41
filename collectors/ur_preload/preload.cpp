// Preloaded into every recorded process, so it needs libc alone and does next to nothing until the first call to
// Unified Runtime, when it loads the collector. Where there is no shared loader to stand in front of, it asks for XPTI
// instead.
#include "collectors/unified_runtime/functions.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

namespace reckon::ur {
namespace {

constexpr std::int32_t unsupportedFeature = 44;

std::array<std::atomic<void*>, functions.size()> realFunctions;
std::atomic<Intercept> intercept;

using Path = std::array<char, PATH_MAX>;

Dl_info objectAt(const void* address) {
    Dl_info object{};
    dladdr(address, &object);
    return object;
}

Path collectorPath() {
    const char* own = objectAt(&intercept).dli_fname;
    const char* slash = own ? std::strrchr(own, '/') : nullptr;
    Path path{};
    std::snprintf(path.data(), path.size(), "%.*slibreckon-unified_runtime.so",
                  slash ? static_cast<int>(slash + 1 - own) : 0, slash ? own : "");
    return path;
}

// In a library that is loaded, or in what it depends on.
void* findIn(const char* library, const char* name) {
    void* handle = library ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (!handle)
        return nullptr;
    void* function = dlsym(handle, name);
    dlclose(handle);
    return function && objectAt(function).dli_fbase != objectAt(&intercept).dli_fbase ? function : nullptr;
}

// A plugin's loader, as under Python, is not in the global scope, and a wheel may have renamed it.
void* resolve(std::size_t index, const void* caller) {
    const int error = errno;
    const char* name = functions[index].name;
    void* real = dlsym(RTLD_NEXT, name);
    if (!real)
        real = findIn(objectAt(caller).dli_fname, name);
    if (!real)
        real = findIn("libur_loader.so.0", name);
    if (real && !intercept.load()) {
        // Never closed, since its addresses are kept.
        dlopen(objectAt(real).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        if (void* collector = dlopen(collectorPath().data(), RTLD_NOW | RTLD_LOCAL))
            intercept = reinterpret_cast<Intercept>(dlsym(collector, interceptName));
    }
    realFunctions[index] = real;
    errno = error;
    return real;
}

[[gnu::noinline]] std::int32_t forward(std::size_t index, const void* caller, Words words) {
    void* real = realFunctions[index].load();
    if (!real)
        real = resolve(index, caller);
    if (!real)
        return unsupportedFeature;
    const Intercept collector = intercept.load();
    return collector ? collector(index, real, words) : callWith(real, words);
}

consteval std::size_t indexOf(std::string_view name) {
    std::size_t index = 0;
    while (functions[index].name != name)
        ++index;
    return index;
}

bool isLoaded(const char* library) {
    const auto matches = [](dl_phdr_info* object, std::size_t, void* wanted) {
        return std::strstr(object->dlpi_name, static_cast<const char*>(wanted)) ? 1 : 0;
    };
    return dl_iterate_phdr(matches, const_cast<char*>(library)) != 0;
}

void addToList(const char* variable, const char* entry, char separator) {
    const char* before = std::getenv(variable);
    if (!before || *before == '\0') {
        setenv(variable, entry, 1);
    } else if (char* list = nullptr;
               !std::strstr(before, entry) && asprintf(&list, "%s%c%s", before, separator, entry) > 0) {
        setenv(variable, list, 1);
        std::free(list);
    }
}

// XPTI slows every submission, even while nobody records, so it is not turned on for all.
[[gnu::constructor]] void chooseMethod() {
    const char* method = std::getenv("RECKON_UR_METHOD");
    const bool asked = method && std::strcmp(method, "xpti") == 0;
    if (!asked && (!isLoaded("/libsycl") || isLoaded("/libur_loader")))
        return;
    setenv("XPTI_TRACE_ENABLE", "1", 1);
    setenv("XPTI_FRAMEWORK_DISPATCHER", "libxptifw.so", 0);
    addToList("XPTI_SUBSCRIBERS", collectorPath().data(), ',');
    addToList("UR_ENABLE_LAYERS", "UR_LAYER_TRACING", ';');
}

} // namespace

#define STAND_IN(function, role)                                                                                       \
    extern "C" [[gnu::visibility("default")]] std::int32_t function(                                                   \
        Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, Word m,        \
        Word n, Word o, Word p, Word q, Word r, Word s, Word t, Word u, Word v) {                                      \
        return forward(indexOf(#function), __builtin_return_address(0),                                                \
                       {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v});                            \
    }
RECKON_UR_FUNCTIONS(STAND_IN)

} // namespace reckon::ur
