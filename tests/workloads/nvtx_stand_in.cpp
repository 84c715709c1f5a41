// Loads an injection library as NVTX does and makes a few calls through it, for machines without NVTX's headers.
// With an argument it only waits for the end of its input.
#include "collectors/nvtx/nvtx_abi.h"

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

using namespace reckon::nvtx;

constexpr unsigned markId = 2;
constexpr unsigned pushId = 9;
constexpr unsigned popId = 11;

std::array<Handler, 16> functions;
std::array<Handler*, 16> slots;

int functionsOf(Module module, Handler*** table, unsigned* lastId) {
    for (unsigned id = 1; id < slots.size(); ++id)
        slots[id] = &functions[id];
    *table = slots.data();
    *lastId = slots.size() - 1;
    return module == Module::Core ? 1 : 0;
}

const void* exportTable(std::uint32_t id) {
    static const CallbackTable table{sizeof(CallbackTable), functionsOf};
    return id == callbackTableId ? &table : nullptr;
}

} // namespace

int main(int argc, char** /*argv*/) {
    if (argc > 1)
        return std::puts("ready") < 0 || std::fflush(stdout) != 0 || std::getchar() != EOF;
    const char* path = std::getenv("NVTX_INJECTION64_PATH");
    void* entry = path ? dlsym(dlopen(path, RTLD_LAZY), "InitializeInjectionNvtx2") : nullptr;
    if (!entry || !reinterpret_cast<int (*)(GetExportTable)>(entry)(exportTable))
        return 1;
    const auto push = reinterpret_cast<int (*)(const char*)>(functions[pushId]);
    const auto pop = reinterpret_cast<int (*)()>(functions[popId]);
    push("epoch");
    push("batch");
    reinterpret_cast<void (*)(const char*)>(functions[markId])("checkpoint");
    pop();
    pop();
    return 0;
}
