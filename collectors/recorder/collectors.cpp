#include "collectors/recorder/collectors.h"

#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace reckon {
namespace {

// Replaces any library of the same name, so that one recorder inside another does not load it twice.
void joinList(const std::string& variable, const std::filesystem::path& library) {
    const char* before = std::getenv(variable.c_str());
    std::istringstream entries(before ? before : "");
    std::string list;
    for (std::string entry; std::getline(entries, entry, ':');) {
        if (!entry.empty() && std::filesystem::path(entry).filename() != library.filename())
            list += entry + ':';
    }
    setenv(variable.c_str(), (list + library.string()).c_str(), 1);
}

} // namespace

std::vector<InstalledCollector> installedCollectors() {
    namespace fs = std::filesystem;
    std::error_code unknown;
    const fs::path libraries = fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path() / "lib";
    std::vector<InstalledCollector> collectors{
        {wire::Collector::Api, "", libraries / "libreckon.so.1",
         "spans, counters, runs and device work that a program reports through <reckon/reckon.h>"},
        {wire::Collector::Nvtx, "NVTX_INJECTION64_PATH", libraries / "reckon/libreckon-nvtx.so",
         "NVTX ranges and marks, with no rebuild and no GPU"},
        {wire::Collector::OpenCl, "OPENCL_LAYERS", libraries / "reckon/libreckon-opencl.so",
         "OpenCL kernels, copies, maps, builds and waits, where the ICD loader supports layers", true},
    };
    for (InstalledCollector& collector : collectors)
        collector.present = fs::exists(collector.path, unknown);
    return collectors;
}

void prepareEnvironment() {
    setenv(preparedVariable, "1", 1);
    for (const InstalledCollector& collector : installedCollectors()) {
        if (!collector.present || collector.variable.empty())
            continue;
        if (collector.joinsList)
            joinList(collector.variable, collector.path);
        else
            setenv(collector.variable.c_str(), collector.path.c_str(), 1);
    }
}

} // namespace reckon
