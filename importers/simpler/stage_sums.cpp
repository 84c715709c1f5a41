#include "importers/simpler/stage_sums.h"

#include "importers/text/decimal.h"

#include <fmt/core.h>

#include <algorithm>

namespace reckon::simpler {

namespace {

// Indexed by probe: the row that its total goes by, and the stage of the probe outside it that it subdivides.
constexpr std::array<std::string_view, 3> probeNames{"chip_timing", "c_api_timing", "runner_timing"};
constexpr std::array<std::string_view, 3> subdividedStages{"", "run_from_blob", "runner_run"};
constexpr auto cApi = static_cast<std::size_t>(Probe::CApi);

} // namespace

void StageSumReader::line(Probe probe, const Record& record) {
    std::string_view text = record.text;
    const auto deviceNumber = parseInteger(takeWhile(text, [](char c) { return c != ']'; }));
    consume(text, "]");
    const Field counter = takeField(text);
    const auto number = counter.key == "run" || counter.key == "task" ? parseInteger(counter.value) : std::nullopt;
    const std::size_t stagesBefore = m_stages.size();
    const auto sum = deviceNumber && number ? readStages(text) : std::nullopt;
    if (!sum) {
        m_stages.resize(stagesBefore);
        if (record.mayBeCut || !contains(record.text, "total="))
            m_context.damaged("truncated", record.line.place(), "a line of stage sums is cut short");
        else
            m_context.damaged("unreadable-record", record.line.place(), "a line of stage sums has a bad value");
        return;
    }
    ProfileSink& sink = m_context.sink();
    sink.reserveMemory(sizeof(Sum) + sum->count * sizeof(Stage));
    if (m_source == noId)
        m_source = sourceWithDialect(m_context, "stage sums");

    // A counter that comes again belongs to a later launch of the program.
    Device& device = m_devices[*deviceNumber];
    const auto known = device.runs.find(*number);
    if (device.process == noId
        || (known != device.runs.end() && m_runs[known->second].sums[static_cast<std::size_t>(probe)]))
        device = {sink.addProcess({.source = m_source, .name = fmt::format("dev={}", *deviceNumber)})};
    const auto [entry, isNew] = device.runs.try_emplace(*number, m_runs.size());
    if (isNew)
        m_runs.push_back({device.process, *number});
    m_runs[entry->second].sums[static_cast<std::size_t>(probe)] = sum;
}

std::optional<StageSumReader::Sum> StageSumReader::readStages(std::string_view text) {
    const std::size_t first = m_stages.size();
    while (true) {
        const Field field = takeField(text);
        const std::size_t unit = field.value.find("ms");
        const auto length = parseScaled(field.value.substr(0, unit), 6);
        if (field.key.empty() || unit == std::string_view::npos || !(length >= 0 && length < maxTime))
            return std::nullopt;
        if (field.key == "total")
            return Sum{*length, first, m_stages.size() - first};
        m_stages.push_back({*length, m_context.sink().name(field.key)});
    }
}

RunId StageSumReader::send(const Lines& lines, bool complete) {
    ProfileSink& sink = m_context.sink();
    // The C API's stages are those of the other dialects' roots, so its line gives the account.
    const std::size_t envelope = lines.sums[cApi] ? cApi : lines.sums[0] ? 0 : 2;
    TallySnapshot snapshot;
    std::size_t size = 0;
    for (const std::optional<Sum>& sum : lines.sums)
        size += sum ? sum->count + 1 : 0;
    std::vector<Tally>& tallies = snapshot.tallies;
    tallies.reserve(size);
    const auto add = [&](NameId name, std::uint32_t parent, Nanos length, std::uint8_t flags) {
        tallies.push_back({.name = name,
                           .parent = parent,
                           .flags = flags,
                           .count = 1,
                           .total = length,
                           .min = length,
                           .max = length});
        return static_cast<std::uint32_t>(tallies.size() - 1);
    };
    for (std::size_t probe = 0; probe < lines.sums.size(); ++probe) {
        const std::optional<Sum>& sum = lines.sums[probe];
        if (!sum)
            continue;
        const auto stage =
            std::ranges::find(tallies, sink.name(subdividedStages[lines.sums[cApi] ? probe : cApi]), &Tally::name);
        const std::uint32_t parent =
            stage != tallies.end() ? static_cast<std::uint32_t>(stage - tallies.begin()) : noId;
        const std::uint32_t total =
            add(sink.name(probeNames[probe]), parent, sum->total, probe == envelope ? flag::envelope : 0);
        for (std::size_t index = sum->first; index < sum->first + sum->count; ++index)
            add(m_stages[index].name, total, m_stages[index].length, 0);
    }
    const RunId run = sink.addRun(
        {.source = m_source,
         .scope = sink.scope("stage sums"),
         .process = lines.process,
         .label = fmt::format("{} run={}", sink.catalog().processes[lines.process].name, lines.number),
         .complete = complete,
         .accounts = {{.domain = Domain::Host, .baseline = lines.sums[envelope]->total}, {.domain = Domain::Device}}});
    snapshot.run = run;
    sink.tallies(std::move(snapshot));
    return run;
}

void StageSumReader::endFile() {
    if (m_runs.empty())
        return;
    const auto probesOf = [](const Lines& lines) {
        return std::ranges::count_if(lines.sums, [](const auto& sum) { return sum.has_value(); });
    };
    std::map<ProcessId, std::ptrdiff_t> mostProbes;
    for (const Lines& lines : m_runs)
        mostProbes[lines.process] = std::max(mostProbes[lines.process], probesOf(lines));
    AffectedRuns partial;
    for (const Lines& lines : m_runs) {
        const bool complete = probesOf(lines) == mostProbes[lines.process];
        const RunId run = send(lines, complete);
        if (!complete)
            partial.add(m_context.sink().catalog(), run);
    }
    partial.warn(
        m_context.sink(), "missing-span",
        "a line of stage sums is missing: the run failed or the log is cut. It is left out of per-run values.");
    m_source = noId;
    m_stages = std::vector<Stage>();
    m_runs = std::vector<Lines>();
    m_devices.clear();
}

} // namespace reckon::simpler
