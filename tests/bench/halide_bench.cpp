// Logs of JIT code, which prints a report after every call. No report includes another, so all are kept.
#include "tests/bench/log_speed.h"

#include <fmt/format.h>

namespace reckon::bench {
namespace {

constexpr int funcs = 10;

std::string header(std::size_t call) {
    return fmt::format("output\n total time: {0}.{1:06} ms  samples: {0}  runs: 1  time per run: {0}.{1:06} ms\n", 20,
                       call % 1000);
}

std::string legacyReport(std::size_t call) {
    std::string text =
        header(call) + " average threads used: 3.475260\n" + " heap allocations: 160  peak heap usage: 1585152 bytes\n";
    for (int func = 0; func < funcs; ++func) {
        text += fmt::format("    {:<40}   2.000ms ( 9.9%)   threads: 3.{:03} {}\n", fmt::format("stage_{}:", func),
                            call % 1000, func % 2 == 0 ? " peak: 786432   num: 32        avg: 262144" : " stack: 1024");
    }
    return text;
}

std::string tableReport(std::size_t call) {
    const std::string rule = std::string(104, '-') + '\n';
    std::string text =
        rule + header(call)
        + " average threads used: 3.475260  parallel loops: 1  parallel tasks: 16\n"
          " heap allocations: 160  peak heap usage: 1585K\n"
          "  name                   │ time     percent │ active│  parallel   │ heap │ peak │ avg  │recompute│notes│\n"
          "                         │                  │threads│ loops│ tasks│allocs│  mem │  mem │  ratio  │     │\n";
    for (int func = 0; func < funcs; ++func) {
        text += func % 2 == 0 ? fmt::format("  stage_{:<17}", func) : fmt::format("  └stage_{:<16}", func);
        text +=
            fmt::format("│   2.00ms ( 9.9%) │  3.{:02} │{}│    1.00 │     │\n", call % 100,
                        func % 2 == 0 ? "    1 │   16 │      │      │      " : "      │      │   32 │  786K│  262K");
    }
    return text
         + " Performance warnings:\n"
           "  - Only 20 profiling samples taken. Consider running the pipeline more times in a loop for more\n"
           "    accurate results.\n"
           "  1) stage_1 performs no vector loads or stores. Ensure it is vectorized.\n"
         + rule;
}

void halideLogs(Bench& bench) {
    checkLogSpeed(bench, "Halide 21 reports", legacyReport);
    checkLogSpeed(bench, "Halide 22 tables", tableReport);
}

} // namespace

RECKON_BENCH("halide", halideLogs)

} // namespace reckon::bench
