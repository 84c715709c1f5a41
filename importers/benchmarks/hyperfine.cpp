// hyperfine's JSON. Each time is a launch of its own, in seconds.
#include "importers/benchmarks/benchmarks.h"

#include "core/model/secrets.h"
#include "importers/benchmarks/records.h"
#include "importers/benchmarks/results.h"

#include <fmt/format.h>

namespace reckon::benchmarks {
namespace {

constexpr double nanosPerSecond = 1e9;

Benchmark benchmarkOf(const Record& result, ImportContext& context) {
    Benchmark benchmark{maskCommandLine(result["command"].text)};
    // A scan of another program has other commands, but the same parameters.
    for (const auto& [name, value] : result["parameters"].members)
        benchmark.identity += fmt::format("{}={} ", name, value);
    // The file has only their means over all launches.
    std::vector<Reading> readings;
    const std::optional<double> user = nanosOf(result["user"].number, nanosPerSecond);
    if (const std::optional<double> system = nanosOf(result["system"].number, nanosPerSecond); user && system)
        readings.push_back({rateMetric(context.sink(), "cpu_ns", "CPU time", "ns"), *user + *system});

    const std::vector<std::optional<double>>& times = result["times"].numbers;
    const std::vector<std::optional<double>>& codes = result["exit_codes"].numbers;
    std::size_t failures = 0;
    for (std::uint32_t launch = 0; launch < times.size(); ++launch) {
        Measurement measurement{nanosOf(times[launch], nanosPerSecond), launch};
        if (!measurement.time) {
            context.damaged("unreadable-record", result.place, "one of a command's times is not a time");
            continue;
        }
        measurement.readings = readings;
        if (launch < codes.size() && codes[launch] != 0) {
            // After a signal there is no code.
            measurement.properties = {{"exit status", codes[launch] ? fmt::format("{}", *codes[launch]) : "unknown"}};
            ++failures;
        }
        benchmark.measurements.push_back(std::move(measurement));
    }
    if (failures > 0)
        benchmark.failure = fmt::format("{} of its {} launches did not exit with 0", failures, times.size());
    return benchmark;
}

void read(const std::vector<Record>& records, ImportContext& context) {
    Results results{"hyperfine", "a launch"};
    for (const Record& record : records) {
        if (record["command"].text.empty() || record["times"].numbers.empty())
            context.damaged("unreadable-record", record.place, "a result lacks its command or its times");
        else
            results.benchmarks.push_back(benchmarkOf(record, context));
    }
    writeResults(std::move(results), context);
}

} // namespace

Format hyperfineFormat() {
    return {.title = formatTitle,
            .recognizesDocument =
                [](std::string_view head) {
                    return head.starts_with('{') && hasKey(head, "results") && hasKey(head, "command")
                        && (hasKey(head, "times") || hasKey(head, "exit_codes"));
                },
            .makeDocumentImporter = [](ImportContext& context) { return makeRecordImporter(context, 1, read); }};
}

} // namespace reckon::benchmarks
