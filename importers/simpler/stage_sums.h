// Reads the stage sums of SIMPLER_CHIP_TIMING=1: up to three lines per run, each subdividing a stage of the next.
#pragma once

#include "importers/simpler/record.h"

#include <array>
#include <map>

namespace reckon::simpler {

// From the outermost to the innermost.
enum class Probe : std::uint8_t { Chip, CApi, Runner };

class StageSumReader {
public:
    explicit StageSumReader(ImportContext& context)
        : m_context(context) {}

    // The record starts after "dev=".
    void line(Probe probe, const Record& record);
    // In the current file.
    bool sawRecords() const { return m_source != noId; }
    void endFile();

private:
    struct Stage {
        Nanos length = 0;
        NameId name = noId;
    };
    struct Sum {
        Nanos total = 0;
        // Its stages in m_stages.
        std::size_t first = 0;
        std::size_t count = 0;
    };
    struct Lines {
        ProcessId process = noId;
        std::int64_t number = 0;
        std::array<std::optional<Sum>, 3> sums;
    };
    struct Device {
        ProcessId process = noId;
        std::unordered_map<std::int64_t, std::size_t> runs;
    };

    std::optional<Sum> readStages(std::string_view text);
    RunId send(const Lines& lines, bool complete);

    ImportContext& m_context;
    SourceId m_source = noId;
    std::vector<Stage> m_stages;
    std::vector<Lines> m_runs;
    std::map<std::int64_t, Device> m_devices;
};

} // namespace reckon::simpler
