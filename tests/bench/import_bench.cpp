// Opening a large Chrome trace, against the least that any reader of the whole file has to do.
#include "tests/bench/bench.h"
#include "tests/bench/synthetic_trace.h"
#include "tests/support/paths.h"

#include <simdjson.h>

#include <filesystem>
#include <unordered_map>

namespace reckon::bench {
namespace {

constexpr std::size_t million = 1'000'000;
constexpr int rounds = 5;

// One simdjson pass over the file in memory, keeping each event's name, times and thread.
void readWholeFile(const std::string& path, std::size_t spans) {
    struct Kept {
        std::size_t name = 0;
        double start = 0;
        double duration = 0;
        std::uint64_t process = 0;
        std::uint64_t thread = 0;
    };
    std::vector<Kept> kept;
    std::unordered_map<std::string_view, std::size_t> nameIds;

    const simdjson::padded_string json = simdjson::padded_string::load(path);
    simdjson::ondemand::parser parser;
    simdjson::ondemand::document document = parser.iterate(json);
    for (simdjson::ondemand::object event : document["traceEvents"]) {
        Kept& entry = kept.emplace_back();
        for (simdjson::ondemand::field member : event) {
            const auto key = member.key();
            auto& value = member.value();
            if (key == "name")
                entry.name = nameIds.try_emplace(value.get_string(), nameIds.size()).first->second;
            else if (key == "ts")
                entry.start = value.get_double();
            else if (key == "dur")
                entry.duration = value.get_double();
            else if (key == "pid")
                entry.process = value.get_uint64();
            else if (key == "tid")
                entry.thread = value.get_uint64();
        }
    }
    if (kept.size() < spans)
        throw std::runtime_error("the floor did not read every event of " + path);
}

Cost costOfReport(const std::string& path) {
    return costOfProgram({test::programPath("reckon"), "report", path, "--format", "csv"});
}

void importTrace(Bench& bench) {
    const std::string large = syntheticTrace(bench, million);
    const std::string small = syntheticTrace(bench, million / 10);
    const std::vector<Cost> costs =
        interleaved(rounds, {[&] { return costInChild([&] { readWholeFile(large, million); }); },
                             [&] { return costOfReport(large); }, [&] { return costOfReport(small); }});
    const Cost& floor = costs[0];
    const Cost& report = costs[1];
    const auto fileBytes = static_cast<double>(std::filesystem::file_size(large));

    bench.note("CSV report of a million events, CPU seconds", report.cpuSeconds);
    bench.note("whole-file simdjson pass, CPU seconds", floor.cpuSeconds);
    bench.atMost("report over simdjson pass, CPU", report.cpuSeconds / floor.cpuSeconds, 2);
    bench.atMost("report's peak memory over the file's size", report.peakBytes / fileBytes, 0.75);
    bench.atMost("ten times the events, CPU", report.cpuSeconds / costs[2].cpuSeconds, 12);
}

RECKON_BENCH("import", importTrace)

} // namespace
} // namespace reckon::bench
