#include "collectors/recorder/collectors.h"

#include <cstdlib>
#include <filesystem>

namespace reckon {

std::vector<InstalledCollector> installedCollectors() {
    namespace fs = std::filesystem;
    std::error_code unknown;
    const fs::path libraries = fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path() / "lib";
    std::vector<InstalledCollector> collectors{
        {wire::Collector::Api, "", libraries / "libreckon.so.1",
         "spans, counters, runs and device work that a program reports through <reckon/reckon.h>"},
        {wire::Collector::Nvtx, "NVTX_INJECTION64_PATH", libraries / "reckon/libreckon-nvtx.so",
         "NVTX ranges and marks, with no rebuild and no GPU"},
    };
    for (InstalledCollector& collector : collectors)
        collector.present = fs::exists(collector.path, unknown);
    return collectors;
}

void prepareEnvironment() {
    setenv(preparedVariable, "1", 1);
    for (const InstalledCollector& collector : installedCollectors()) {
        if (collector.present && !collector.variable.empty())
            setenv(collector.variable.c_str(), collector.path.c_str(), 1);
    }
}

} // namespace reckon
