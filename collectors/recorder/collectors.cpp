#include "collectors/recorder/collectors.h"

#include "collectors/wire/rendezvous.h"

#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace reckon {
namespace {

constexpr const char* preloadVariable = "LD_PRELOAD";

// Replaces any library of the same name, so that one recorder inside another does not load it twice.
void joinList(const std::string& variable, const std::filesystem::path& library) {
    const char* before = std::getenv(variable.c_str());
    std::istringstream entries(before ? before : "");
    std::string list;
    for (std::string entry; std::getline(entries, entry, ':');) {
        if (!entry.empty() && std::filesystem::path(entry).filename() != library.filename())
            list += entry + ':';
    }
    // Python runs only the first sitecustomize that it finds. Ours runs the next.
    if (variable == "PYTHONPATH" && !list.empty())
        list = library.string() + ':' + list.substr(0, list.size() - 1);
    else
        list += library.string();
    setenv(variable.c_str(), list.c_str(), 1);
}

std::string obstacleTo(const InstalledCollector& collector) {
    const bool preloaded = collector.variable == preloadVariable;
    const char* method = std::getenv("RECKON_UR_METHOD");
    if (collector.id == wire::Collector::UnifiedRuntime && method && std::string_view(method) == "off")
        return "turned off by RECKON_UR_METHOD";
    if (collector.joinsList && collector.path.find_first_of(preloaded ? ": " : ":") != std::string::npos)
        return collector.variable + " cannot hold the path " + collector.path + "; move the installation";
    return {};
}

// The loader finds a layer through its manifest. Ours goes first, so that the user's layers see what it adds.
void enableVulkanLayer(const std::filesystem::path& library) {
    const std::filesystem::path manifest = library.parent_path() / "reckon-vulkan.json";
    joinList("VK_ADD_LAYER_PATH", manifest);
    // Where this one is set, the loader ignores the other.
    if (std::getenv("VK_LAYER_PATH"))
        joinList("VK_LAYER_PATH", manifest);
    const std::string name = "VK_LAYER_RECKON_timing";
    const char* before = std::getenv("VK_INSTANCE_LAYERS");
    if (const std::string others = before ? before : ""; others.find(name) == std::string::npos)
        setenv("VK_INSTANCE_LAYERS", (others.empty() ? name : name + ':' + others).c_str(), 1);
    // Without it, ggml names no pipeline and marks no graph.
    setenv("GGML_VK_DEBUG_MARKERS", "1", 0);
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
        {wire::Collector::UnifiedRuntime, preloadVariable, libraries / "reckon/libreckon-ur_preload.so",
         "SYCL and Unified Runtime commands, profiling tags, builds and waits; so far run on a CPU device only", true},
        {wire::Collector::Vulkan, "VK_ADD_LAYER_PATH", libraries / "reckon/libreckon-vulkan.so",
         "Vulkan dispatches, copies, render passes, submits, waits and pipeline builds; has run on lavapipe and an "
         "NVIDIA H100",
         true},
        {wire::Collector::Cuda, "CUDA_INJECTION64_PATH", libraries / "reckon/libreckon-cuda.so",
         "CUDA kernels, copies and API calls through CUPTI; has run on an NVIDIA H100 with CUDA 13.0"},
        {wire::Collector::Halide, preloadVariable, libraries / "reckon/libreckon-halide.so",
         "Halide's profiler and trace events, for JIT and ahead-of-time pipelines", true},
        {wire::Collector::Taichi, "PYTHONPATH", libraries / "reckon/reckon-python",
         "Taichi's kernel calls, compilation, tasks and scoped profiler", true},
    };
    for (InstalledCollector& collector : collectors) {
        collector.present = fs::exists(collector.path, unknown);
        collector.obstacle = obstacleTo(collector);
    }
    return collectors;
}

void prepareEnvironment(const std::string& mode) {
    setenv(wire::modeVariable, mode.c_str(), 1);
    setenv(preparedVariable, "1", 1);
    // AddressSanitizer otherwise refuses to run after a preloaded library, even one that replaces nothing of libc.
    joinList("ASAN_OPTIONS", "verify_asan_link_order=0");
    for (const InstalledCollector& collector : installedCollectors()) {
        if (!collector.present || collector.variable.empty() || !collector.obstacle.empty())
            continue;
        if (collector.id == wire::Collector::Vulkan)
            enableVulkanLayer(collector.path);
        else if (collector.joinsList)
            joinList(collector.variable, collector.path);
        else
            setenv(collector.variable.c_str(), collector.path.c_str(), 1);
    }
}

} // namespace reckon
