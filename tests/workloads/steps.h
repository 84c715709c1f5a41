// What the device workloads share: steps that are named on the command line or on standard input, and that each answer
// with one line; and the two timings of the benchmarks.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace steps {

using Steps = std::map<std::string, std::function<std::string()>>;

// Otherwise they run on a driver in software, which is the same everywhere.
inline bool wantsGpu() {
    return std::getenv("RECKON_TEST_GPU") != nullptr;
}

// For the benchmarks' floor: the program asks its driver for the times of every launch, and never reads them.
inline bool timesItself() {
    return std::getenv("RECKON_TEST_OWN_TIMING") != nullptr;
}

inline int run(const Steps& steps, int argc, char** argv) {
    const auto take = [&](const std::string& name) {
        std::puts(steps.at(name)().c_str());
        std::fflush(stdout);
    };
    for (int index = 1; index < argc; ++index)
        take(argv[index]);
    for (char name[64]; argc == 1 && std::scanf("%63s", name) == 1;)
        take(name);
    return 0;
}

inline std::string checksum(const std::vector<std::uint32_t>& values) {
    std::uint64_t sum = 0;
    for (const std::uint32_t value : values)
        sum = sum * 1'000'003 + value;
    return std::to_string(sum);
}

inline std::int64_t now(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

// Nanoseconds for each launch, waits included, when the program waits after every `batch` launches.
inline std::string timeLaunches(clockid_t clock, int launches, int batch, const std::function<void()>& launch,
                                const std::function<void()>& wait) {
    const std::int64_t start = now(clock);
    for (int done = 1; done <= launches; ++done) {
        launch();
        if (done % batch == 0)
            wait();
    }
    return std::to_string((now(clock) - start) / launches);
}

// A host that runs ahead: it queues twenty steps and waits once. launch(size) queues one, and "run-ahead-double" makes
// each twice as large. Both answer with the nanoseconds of a step.
inline void addRunAhead(Steps& steps, const std::function<void(std::uint32_t)>& launch,
                        const std::function<void()>& wait) {
    constexpr int count = 20;
    for (const std::uint32_t size : {1U, 2U}) {
        steps[size == 1 ? "run-ahead" : "run-ahead-double"] = [=] {
            return timeLaunches(CLOCK_MONOTONIC, count, count, [&] { launch(size); }, wait);
        };
    }
}

// launch(rounds) starts one work item that loops so often. "calibrate" answers with the rounds of a millisecond, and
// "rounds" takes them from standard input, so that several processes can do the same work.
inline void addTimings(Steps& steps, const std::function<void(std::uint32_t)>& launch,
                       const std::function<void()>& wait) {
    static std::uint32_t rounds = 1'000'000;
    const auto empty = [=] { launch(0); };
    const auto busy = [=] { launch(rounds); };
    steps["time-batched"] = [=] { return timeLaunches(CLOCK_THREAD_CPUTIME_ID, 1000, 100, empty, wait); };
    steps["time-single"] = [=] { return timeLaunches(CLOCK_THREAD_CPUTIME_ID, 500, 1, empty, wait); };
    steps["time-busy"] = [=] { return timeLaunches(CLOCK_MONOTONIC, 50, 10, busy, wait); };
    steps["calibrate"] = [=] {
        const double nanoseconds = std::stod(timeLaunches(CLOCK_MONOTONIC, 50, 50, busy, wait));
        return std::to_string(static_cast<std::uint32_t>(rounds * 1e6 / nanoseconds));
    };
    steps["rounds"] = [] { return std::to_string(std::scanf("%u", &rounds)); };
}

} // namespace steps
