#include "tests/bench/synthetic_trace.h"

#include <fmt/os.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <random>

namespace reckon::bench {
namespace {

constexpr unsigned nameCount = 2000;
constexpr int threadCount = 16;
constexpr int deepestLevel = 12;
constexpr std::array categories{"render", "io", "physics", "script", "net", "gc", "ui", "audio"};
constexpr std::array owners{"Compositor", "World", "MeshStore", "Collider", "Interpreter",
                            "Channel",    "Arena", "Widget",    "Sampler",  "WorkQueue"};
constexpr std::array verbs{"refresh", "paint", "read", "tick", "schedule", "drain", "compact", "resolve"};

class TraceWriter {
public:
    TraceWriter(const std::string& path, std::size_t events, bool withArguments)
        : m_file(fmt::output_file(path, fmt::buffer_size = 1 << 20))
        , m_remaining(events)
        , m_withArguments(withArguments) {}

    void write() {
        m_file.print("{{\"traceEvents\":[");
        std::array<std::int64_t, threadCount> clocks{};
        for (int thread = 0; thread < threadCount; ++thread) {
            clocks[thread] = 86'400'000'000'000 + std::int64_t{777} * thread;
            m_file.print(R"({}{{"name":"thread_name","ph":"M",{},"args":{{"name":"worker {}"}}}})",
                         thread == 0 ? "\n" : ",\n", idsOf(thread), thread);
        }
        for (int thread = 0; m_remaining > 0; thread = (thread + 1) % threadCount) {
            m_ids = idsOf(thread);
            m_now = clocks[thread];
            call(below(12), 0);
            clocks[thread] = m_now + pause(200'000, 1);
        }
        m_file.print("\n]}}\n");
    }

private:
    static std::string idsOf(int thread) {
        return fmt::format(R"("pid":{},"tid":{})", 4100 + thread / 8, 4200 + thread);
    }

    unsigned below(unsigned limit) { return static_cast<unsigned>(m_random() % limit); }
    double fraction() { return std::uniform_real_distribution<>()(m_random); }
    std::int64_t pause(double median, double spread) {
        return std::llround(median * std::exp(spread * m_normal(m_random)));
    }

    unsigned fanOut(int level) {
        if (level < 2)
            return 2 + below(5);
        return level < deepestLevel && fraction() < 0.36 ? 1 + below(4) : 0;
    }

    // Mostly the same callees each time, and otherwise any name, with the first ones far likelier.
    unsigned callee(unsigned caller, unsigned position) {
        return fraction() < 0.8 ? (caller * 7 + position + 1) % nameCount
                                : static_cast<unsigned>(std::pow(nameCount, fraction())) - 1;
    }

    std::string argumentsOf(unsigned name) {
        switch (m_withArguments ? name % 4 : 0) {
        case 0:
            return {};
        case 1:
            return fmt::format(R"("count":{})", below(500));
        case 2:
            return fmt::format(R"("file":"assets/level{}/mesh_{}.bin","bytes":{})", below(8), below(400),
                               below(1'000'000));
        default:
            return fmt::format(R"("id":{},"ok":true,"detail":{{"queue":"{}","load":{:.2f}}})", below(100'000),
                               categories[below(8)], fraction());
        }
    }

    void call(unsigned name, int level) {
        --m_remaining;
        const std::int64_t start = m_now;
        m_now += pause(300, 0.8);
        for (unsigned position = 0, calls = fanOut(level); position < calls && m_remaining > 0; ++position) {
            call(callee(name, position), level + 1);
            m_now += pause(200, 1);
        }
        m_now += pause(1500, 1.3);
        const std::int64_t length = m_now - start;
        m_file.print(",\n"
                     R"({{"name":"{}::{}Stage{}","cat":"{}","ph":"X","ts":{}.{:03},"dur":{}.{:03},{},"args":{{{}}}}})",
                     owners[name % 10], verbs[name / 10 % 8], name / 80, categories[name % 8], start / 1000,
                     start % 1000, length / 1000, length % 1000, m_ids, argumentsOf(name));
    }

    fmt::ostream m_file;
    std::size_t m_remaining;
    bool m_withArguments;
    std::mt19937_64 m_random{1};
    std::normal_distribution<> m_normal;
    std::string m_ids;
    std::int64_t m_now = 0;
};

} // namespace

std::string syntheticTrace(Bench& bench, std::size_t events, bool withArguments) {
    std::string path = bench.scratch(fmt::format("trace-{}{}.json", events, withArguments ? "" : "-bare"));
    if (!std::filesystem::exists(path))
        TraceWriter(path, events, withArguments).write();
    return path;
}

} // namespace reckon::bench
