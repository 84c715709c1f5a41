#include "tests/bench/log_speed.h"
#include "tests/support/paths.h"

namespace reckon::bench {
namespace {

// The last graph of a real log, as one token after another.
void checkTokens(Bench& bench, const std::string& what, const std::string& sample) {
    const std::string log = test::readFile(test::dataPath("ggml/" + sample));
    const std::size_t previous = log.rfind("Total time", log.rfind("Vulkan Timings"));
    const std::string graph = log.substr(log.find('\n', previous) + 1);
    checkLogSpeed(bench, what, [&graph](std::size_t) { return graph; });
}

void ggmlLogs(Bench& bench) {
    checkTokens(bench, "ggml timings", "dense_plain.log");
    checkTokens(bench, "ggml timings with the sync listing", "dense_fa_concurrent_sync.log");
}

RECKON_BENCH("ggml", ggmlLogs)

} // namespace
} // namespace reckon::bench
