// An XPTI subscriber that makes a CPU device seem to have urEnqueueTimestampRecordingExp, as GPUs do, so that SYCL
// takes that path. A barrier on the program's profiling queue stands in for the timestamp.
#include <dlfcn.h>

#include <cstdint>
#include <string_view>

namespace {

constexpr std::uint16_t exitPoint = 29;
constexpr std::uint32_t deviceHasTags = 0x2018;

struct TracedCall {
    std::uint32_t id;
    const char* name;
    void* const* arguments;
    std::int32_t* result;
};

template <typename Function>
Function* find(const char* library, const char* name) {
    return reinterpret_cast<Function*>(dlsym(dlopen(library, RTLD_LAZY | RTLD_NOLOAD), name));
}

void onExit(std::uint16_t, void*, void*, std::uint64_t, const void* data) {
    const auto& call = *static_cast<const TracedCall*>(data);
    const auto pointer = [&](int index) { return *static_cast<void**>(call.arguments[index]); };
    const std::string_view name = call.name;
    if (name == "urDeviceGetInfo" && *static_cast<std::uint32_t*>(call.arguments[1]) == deviceHasTags && pointer(3)) {
        *static_cast<bool*>(pointer(3)) = true;
    } else if (name == "urEnqueueTimestampRecordingExp") {
        using Barrier = std::int32_t(void*, std::uint32_t, void*, void*);
        *call.result =
            find<Barrier>("libur_loader.so.0", "urEnqueueEventsWaitWithBarrier")(pointer(0), 0, nullptr, pointer(4));
    }
}

} // namespace

extern "C" void xptiTraceInit(unsigned, unsigned, const char*, const char* stream) {
    if (std::string_view(stream) != "ur.call")
        return;
    const std::uint8_t id = find<std::uint8_t(const char*)>("libxptifw.so", "xptiRegisterStream")(stream);
    find<int(std::uint8_t, std::uint16_t, decltype(&onExit))>("libxptifw.so", "xptiRegisterCallback")(id, exitPoint,
                                                                                                      onExit);
}

extern "C" void xptiTraceFinish(const char*) {}
