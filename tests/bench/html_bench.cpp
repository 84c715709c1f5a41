// The size of the HTML pages for ten million spans, and what comparing costs beside reporting.
#include "tests/bench/bench.h"
#include "tests/bench/synthetic_trace.h"
#include "tests/support/paths.h"

#include <filesystem>

namespace reckon::bench {
namespace {

void writePages(Bench& bench) {
    const std::string reckon = test::programPath("reckon");
    const std::string trace = syntheticTrace(bench, 10'000'000, false);
    const std::string page = bench.scratch("page.html");
    const auto megabytes = [&page] { return static_cast<double>(std::filesystem::file_size(page)) / 1e6; };

    const Cost report = costOfProgram({reckon, "report", trace, "-o", page});
    bench.atMost("page of ten million spans, MB", megabytes(), 5);
    const Cost comparison = costOfProgram({reckon, "compare", syntheticTrace(bench, 1'000'000), trace, "-o", page});
    bench.atMost("page comparing them with a million, MB", megabytes(), 5);
    bench.note("page of ten million spans, CPU seconds", report.cpuSeconds);
    bench.note("comparison page over that, CPU", comparison.cpuSeconds / report.cpuSeconds);
}

RECKON_BENCH("html", writePages)

} // namespace
} // namespace reckon::bench
