// The harness behind ./dev bench. Every speed is a ratio against a floor measured in the same run, since absolute
// times move by half on a shared machine.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace reckon::bench {

struct Cost {
    double cpuSeconds = 0;
    double wallSeconds = 0;
    // These two are of a child process only.
    double peakBytes = 0;
    double userSeconds = 0;
};

class Bench {
public:
    virtual ~Bench() = default;

    // Print a figure. One that misses its target makes ./dev bench fail, after all have run.
    virtual void atMost(const std::string& what, double value, double target) = 0;
    virtual void atLeast(const std::string& what, double value, double target) = 0;
    virtual void note(const std::string& what, double value) = 0;

    // A path in a scratch folder that all benchmarks of one run share, and that is removed afterwards.
    virtual std::string scratch(const std::string& name) = 0;
};

// CPU time is that of the whole process.
Cost costOf(const std::function<void()>& work);
// Runs a program with its standard output discarded. Throws if it fails.
Cost costOfProgram(const std::vector<std::string>& command);
// Of `reckon report --format csv`.
Cost costOfReport(const std::string& path);
// Runs `work` in a forked child, so that its peak memory is its own.
Cost costInChild(const std::function<void()>& work);
// Runs the candidates in turn, `rounds` times over, and gives the median of each field for each of them.
std::vector<Cost> interleaved(int rounds, const std::vector<std::function<Cost()>>& candidates);

bool registerBenchmark(const char* name, void (*run)(Bench&));

} // namespace reckon::bench

// `./dev bench NAME` runs this one alone.
#define RECKON_BENCH(name, function) static const bool function##Registered = registerBenchmark(name, function);
