// The programs behind the recording benchmark.
//
//     cost FILE        writes the nanoseconds of two clock reads and of one span to FILE
//     mixed N          N nested spans from 256 call sites around sorting, hashing and formatting
//     steady N RATE    N spans at RATE a second
#include <reckon/reckon.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

std::uint64_t readClock() {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return static_cast<std::uint64_t>(reckon_now());
#endif
}

double threadNanos() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

constexpr int spansPerRound = 100'000;
thread_local volatile std::uint64_t kept;

[[gnu::noinline]] void twoReads() {
    for (int i = 0; i < spansPerRound; ++i) {
        kept = readClock();
        kept = readClock();
    }
}

[[gnu::noinline]] void emptySpans() {
    for (int i = 0; i < spansPerRound; ++i) {
        RECKON_SCOPE("empty");
    }
}

// Medians of interleaved rounds. Spans at this rate would outrun any reader, so each round waits for the ring to empty.
void cost(const char* path) {
    constexpr std::size_t rounds = 41;
    std::array<std::array<double, rounds>, 2> nanos{};
    for (std::size_t round = 0; round < rounds; ++round) {
        for (const std::size_t variant : {0, 1}) {
            const double start = threadNanos();
            (variant == 0 ? twoReads : emptySpans)();
            nanos[variant][round] = (threadNanos() - start) / spansPerRound;
        }
        usleep(50'000);
    }
    std::FILE* file = std::fopen(path, "w");
    for (auto& values : nanos) {
        std::ranges::sort(values);
        std::fprintf(file, "%f\n", values[rounds / 2]);
    }
    std::fclose(file);
}

// A call tree that mostly repeats itself, as a real program's does, with leaves of up to a few microseconds.
class MixedWork {
public:
    explicit MixedWork(long spans)
        : m_left(spans) {
        for (std::size_t site = 0; site < m_names.size(); ++site)
            m_names[site] = "Engine::step" + std::to_string(site);
        while (m_left > 0)
            visit(0, 0);
    }

private:
    void compute(std::size_t site) {
        const std::size_t size = 8 * (1 + site % 13) + m_random() % 32;
        if (site % 3 == 0) {
            m_keys.resize(size);
            std::ranges::generate(m_keys, std::ref(m_random));
            std::ranges::sort(m_keys);
        } else if (site % 3 == 1) {
            for (std::size_t i = 0; i < size / 4; ++i)
                ++m_histogram[m_random() % 100'000];
        } else {
            for (std::size_t i = 0; i <= size / 16; ++i)
                kept = std::to_string(static_cast<double>(m_random()) / 10).size();
        }
    }

    std::size_t childCount(std::size_t site, int depth) {
        if (depth < 2)
            return 4 + site % 4;
        if (depth >= 8 || site % 5 >= 2)
            return 0;
        return 1 + site % 3 + (m_random() % 8 == 0 ? 1 : 0);
    }

    void visit(std::size_t site, int depth) {
        --m_left;
        RECKON_SCOPE(m_names[site].c_str());
        const std::size_t children = childCount(site, depth);
        for (std::size_t child = 0; child < children && m_left > 0; ++child) {
            if (child % 2 == 1)
                compute(site + 1);
            const bool detour = m_random() % 10 == 0;
            visit((detour ? m_random() : 7 * site + child + 1) % m_names.size(), depth + 1);
        }
        if (children == 0 || site % 2 == 1)
            compute(site);
    }

    long m_left;
    std::array<std::string, 256> m_names;
    std::mt19937 m_random{7};
    std::vector<unsigned> m_keys;
    std::unordered_map<unsigned, unsigned> m_histogram;
};

void steady(long spans, long perSecond) {
    constexpr long batch = 100;
    const long batchNanos = batch * 1'000'000'000 / perSecond;
    std::int64_t due = reckon_now();
    for (long done = 0; done < spans; done += batch) {
        for (long i = 0; i < batch; ++i) {
            RECKON_SCOPE("tick");
        }
        // Short delays are made up for. After a long one it does not rush, which would test a higher rate.
        due = std::max(due + batchNanos, reckon_now() - 1'000'000);
        while (reckon_now() < due) {}
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::string what = argc > 2 ? argv[1] : "";
    if (what == "cost")
        cost(argv[2]);
    else if (what == "mixed")
        const MixedWork work(std::atol(argv[2]));
    else if (what == "steady" && argc > 3)
        steady(std::atol(argv[2]), std::atol(argv[3]));
    else
        return 64;
    return 0;
}
