// Runs the benchmarks named on the command line, or all, and fails if any figure misses its target.
#include "tests/bench/bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include <unistd.h>

namespace reckon::bench {
namespace {

namespace fs = std::filesystem;

std::map<std::string, void (*)(Bench&)>& benchmarks() {
    static std::map<std::string, void (*)(Bench&)> registered;
    return registered;
}

class PrintingBench final : public Bench {
public:
    PrintingBench() { fs::create_directory(m_folder); }

    ~PrintingBench() override {
        std::error_code ignored;
        fs::remove_all(m_folder, ignored);
    }

    void atMost(const std::string& what, double value, double target) override {
        judge(what, value, value <= target, fmt::format("at most {:.3g}", target));
    }

    void atLeast(const std::string& what, double value, double target) override {
        judge(what, value, value >= target, fmt::format("at least {}", target));
    }

    void note(const std::string& what, double value) override { print(what, value, ""); }
    std::string scratch(const std::string& name) override { return m_folder / name; }

    int misses = 0;

private:
    void judge(const std::string& what, double value, bool met, const std::string& target) {
        misses += met ? 0 : 1;
        print(what, value, fmt::format("  {} ({})", met ? "ok" : "MISSED", target));
    }

    static void print(const std::string& what, double value, const std::string& verdict) {
        fmt::print("  {:<76} {:>10.{}f}{}\n", what, value, std::abs(value) < 100 ? 3 : 0, verdict);
        std::fflush(stdout);
    }

    fs::path m_folder = fs::temp_directory_path() / fmt::format("reckon-bench-{}", getpid());
};

int run(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        if (benchmarks().contains(name))
            continue;
        fmt::print(stderr, "there is no benchmark \"{}\"; there are:\n", name);
        for (const auto& [known, function] : benchmarks())
            fmt::print(stderr, "  {}\n", known);
        return 2;
    }
    PrintingBench bench;
    for (const auto& [name, function] : benchmarks()) {
        if (!names.empty() && std::ranges::find(names, name) == names.end())
            continue;
        fmt::print("{}\n", name);
        std::fflush(stdout);
        try {
            function(bench);
        } catch (const std::exception& error) {
            fmt::print("  FAILED: {}\n", error.what());
            ++bench.misses;
        }
    }
    return bench.misses == 0 ? 0 : 1;
}

} // namespace

bool registerBenchmark(const char* name, void (*run)(Bench&)) {
    return benchmarks().emplace(name, run).second;
}

} // namespace reckon::bench

int main(int argc, char** argv) {
    return reckon::bench::run({argv + 1, argv + argc});
}
