#include "collectors/cuda/cupti.h"

#include <dlfcn.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>

namespace reckon::cuda {
namespace {

constexpr std::array libraryNames{"libcupti.so.13", "libcupti.so.12", "libcupti.so.11.8"};
// A later major release may move the fields of a record.
constexpr std::uint32_t firstUnknownVersion = 140000;

void* openLibrary() {
    if (const char* chosen = secure_getenv("RECKON_CUPTI"))
        return dlopen(chosen, RTLD_NOW);
    // The program's own copy comes first, since two in one process would fight over the driver.
    for (const int flags : {RTLD_NOW | RTLD_NOLOAD, RTLD_NOW}) {
        for (const char* name : libraryNames) {
            if (void* library = dlopen(name, flags))
                return library;
        }
    }
    const char* home = secure_getenv("CUDA_HOME");
    for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"}) {
        std::array<char, PATH_MAX> path{};
        std::snprintf(path.data(), path.size(), "%s/%s/libcupti.so", home ? home : "/usr/local/cuda", folder);
        if (void* library = dlopen(path.data(), RTLD_NOW))
            return library;
    }
    return nullptr;
}

} // namespace

Cupti cupti;

const char* loadCupti() {
    void* library = openLibrary();
    if (!library)
        return "libcupti was not found; install the CUDA toolkit, or set RECKON_CUPTI to the library's path";
    const auto find = [&]<typename Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(library, name));
        return function != nullptr;
    };
    const bool complete = find(cupti.getVersion, "cuptiGetVersion")
                       && find(cupti.getResultString, "cuptiGetResultString") && find(cupti.subscribe, "cuptiSubscribe")
                       && find(cupti.unsubscribe, "cuptiUnsubscribe") && find(cupti.enableDomain, "cuptiEnableDomain")
                       && find(cupti.registerClock, "cuptiActivityRegisterTimestampCallback")
                       && find(cupti.registerBuffers, "cuptiActivityRegisterCallbacks")
                       && find(cupti.enable, "cuptiActivityEnable") && find(cupti.disable, "cuptiActivityDisable")
                       && find(cupti.nextRecord, "cuptiActivityGetNextRecord")
                       && find(cupti.droppedRecords, "cuptiActivityGetNumDroppedRecords")
                       && find(cupti.flush, "cuptiActivityFlushAll");
    if (!complete)
        return "this libcupti lacks functions that came with CUDA 11.6";
    if (cupti.getVersion(&cupti.version) != CUPTI_SUCCESS || cupti.version >= firstUnknownVersion)
        return "this libcupti is newer than that of CUDA 13, whose records are the last that Reckon knows";
    return nullptr;
}

} // namespace reckon::cuda
