// Uses libreckon in the way that its first argument names. Scenarios that a test has to steer read a line from
// standard input for each step, and print one when they have taken it.
#include <reckon/reckon.h>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <latch>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

void spans(long count) {
    for (long i = 0; i < count; ++i) {
        RECKON_SCOPE("work");
    }
}

// One inside the other. Most take the library's quick path, and the marks and the other spans take room behind its
// back.
void deepSpans(long count) {
    for (long i = 0; i < count; ++i) {
        if (i % 1000 == 999)
            reckon_begin("deep");
        else
            RECKON_BEGIN("deep");
        if (i % 5 == 0 && i < 1000)
            reckon_mark("mark");
    }
    for (long i = 0; i < count; ++i)
        RECKON_END();
}

void say(const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
}

// Empty at the end of the input.
std::string hear() {
    std::string line;
    for (int letter = 0; (letter = std::getchar()) != EOF && letter != '\n';)
        line += static_cast<char>(letter);
    return line;
}

void spin(std::int64_t nanos) {
    for (const std::int64_t until = reckon_now() + nanos; reckon_now() < until;) {}
}

void basics() {
    reckon_thread_name("driver");
    for (int frame = 0; frame < 3; ++frame) {
        RECKON_RUN("frame");
        RECKON_SCOPE("render");
        reckon_arg_int("frame", frame);
        reckon_arg_double("load", 0.5);
        reckon_arg_text("pass", "a \"b\"");
        for (const char* name : {"left", "right"}) {
            RECKON_SCOPE(name);
        }
        reckon_begin_kind("bad\xFFname", RECKON_KIND_WAIT);
        RECKON_END();
        RECKON_COUNTER("queue", frame * 2);
        reckon_mark("vsync");
        reckon_baseline(RECKON_DOMAIN_HOST, 1000 + frame);
    }
    reckon_run_end();
    const std::uint64_t range = reckon_range_begin("request");
    std::thread([range] { reckon_range_end(range); }).join();
    RECKON_END();
    reckon_warn("slow-path", "Took the slow path.");
    reckon_warn("slow-path", "Took the slow path.");
}

// Prints the monotonic clock just outside and just inside each end of one span.
void timed() {
    spans(1);
    const std::int64_t before = reckon_now();
    RECKON_BEGIN("timed");
    const std::int64_t begun = reckon_now();
    spin(20'000'000);
    const std::int64_t ending = reckon_now();
    RECKON_END();
    std::printf("%ld %ld %ld %ld\n", before, begun, ending, reckon_now());
}

// A device whose counter ticks every 10 ns and wraps every 168 ms, with more than one period between its kernels.
void device() {
    const auto ticksAt = [](std::int64_t host) { return static_cast<std::uint64_t>(host / 10 + 12'345) & 0xFF'FFFF; };
    reckon_device* chip = reckon_device_create("chip", 10, 24);
    reckon_track* queue = reckon_track_create(chip, "queue 0");
    for (int step = 0; step < 3; ++step) {
        const std::int64_t now = reckon_now() / 10 * 10;
        reckon_clock_pair(chip, ticksAt(now), now, 10);
        RECKON_RUN("step");
        RECKON_SCOPE("launch");
        const reckon_arg groups{.key = "groups", .type = RECKON_TYPE_INT, .integer = 64};
        const reckon_span kernel{.name = "kernel",
                                 .start = ticksAt(now + 1000),
                                 .end = ticksAt(now + 6000),
                                 .kind = RECKON_KIND_KERNEL,
                                 .launch = reckon_launch_here(),
                                 .args = &groups,
                                 .arg_count = 1};
        reckon_track_span(queue, &kernel, sizeof kernel);
        reckon_track_mark(queue, "tag", ticksAt(now));
        std::printf("%ld\n", now + 1000);
        usleep(200'000);
    }
    reckon_track_destroy(queue);
    reckon_device_destroy(chip);
}

void die(int signal, long count) {
    const rlimit noCore{0, 0};
    setrlimit(RLIMIT_CORE, &noCore);
    RECKON_SCOPE("doomed");
    spans(count);
    raise(signal);
}

void threadsAtOnce(long count) {
    std::latch allStarted(count);
    std::vector<std::jthread> threads;
    for (long index = 0; index < count; ++index) {
        threads.emplace_back([&allStarted, index] {
            reckon_thread_name(("worker " + std::to_string(index)).c_str());
            allStarted.arrive_and_wait();
            spans(1000);
        });
    }
}

template <typename Work>
void inChild(Work work) {
    if (const pid_t child = fork(); child != 0) {
        waitpid(child, nullptr, 0);
        return;
    }
    work();
    _exit(0);
}

// 1 span here, 10 in a forked child, 100 after an exec, and 1,000 after an exec with next to no environment.
void family(const char* program) {
    RECKON_SCOPE("parent");
    spans(1);
    inChild([] { spans(10); });
    inChild([program] { execl(program, program, "spans", "100", nullptr); });
    inChild([program] {
        unsetenv("RECKON_SESSION");
        execl(program, program, "spans", "1000", nullptr);
    });
}

// Fills parts of the recorder's memory with noise, then goes on recording.
void scribble(long seed) {
    spans(100);
    std::mt19937_64 random(seed);
    std::FILE* maps = std::fopen("/proc/self/maps", "r");
    for (char line[512]; std::fgets(line, sizeof line, maps);) {
        std::uint64_t* first = nullptr;
        std::uint64_t* last = nullptr;
        if (!std::strstr(line, "reckon-session") || std::sscanf(line, "%p-%p", &first, &last) != 2)
            continue;
        // Odd seeds leave the cursors and the tables alone and hit only the ring, which is mapped at an offset.
        if (seed % 2 == 1 && std::strstr(line, " 00000000 "))
            continue;
        for (int round = 0; round < 200; ++round) {
            spans(20);
            for (int hit = 0; hit < 50; ++hit) {
                std::uint64_t& word = first[random() % std::min<std::size_t>(last - first, 60 * round + 400)];
                word = seed % 4 < 2 ? random() : word ^ std::uint64_t{1} << random() % 64;
            }
        }
    }
    std::fclose(maps);
    spans(100);
}

// Takes "spans N", "nested N" (N inside one), "deep N", "run", "kernel", "fork", "state", and "sync", which waits for a
// recorder and then for a whole lap of the busy thread.
void steered(bool busy) {
    std::atomic<long> laps = 0;
    const std::jthread worker([&](const std::stop_token& stop) {
        reckon_thread_name("busy worker");
        for (; busy && !stop.stop_requested(); ++laps) {
            RECKON_SCOPE("lap");
            spans(5);
            usleep(200);
        }
    });
    const reckon_device* chip = reckon_device_create("chip", 1, 64);
    const reckon_track* queue = reckon_track_create(chip, "queue 0");
    say("ready");
    for (std::string line; !(line = hear()).empty();) {
        const long count = std::atol(line.c_str() + std::min(line.size(), line.find(' ')));
        if (line.starts_with("spans")) {
            spans(count);
        } else if (line.starts_with("nested")) {
            RECKON_SCOPE("outer");
            spans(count);
        } else if (line.starts_with("deep")) {
            deepSpans(count);
        } else if (line == "run") {
            RECKON_RUN("step");
        } else if (line == "kernel") {
            const reckon_span kernel{.name = "kernel", .start = 100, .end = 200};
            reckon_clock_pair(chip, 200, reckon_now(), 0);
            reckon_track_span(queue, &kernel, sizeof kernel);
        } else if (line == "fork") {
            inChild([] { spans(7); });
        } else if (line == "sync") {
            while (reckon_session() == 0)
                usleep(200);
            for (const long until = laps + 2; busy && laps < until;)
                usleep(200);
        }
        say(line == "state" ? (reckon_session() != 0 ? "awake" : "dormant") : "done");
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::string scenario = argc > 1 ? argv[1] : "";
    const long count = argc > 2 ? std::atol(argv[2]) : 0;
    if (scenario == "spans") {
        errno = EDOM;
        spans(count);
        return errno == EDOM ? 0 : 1;
    }
    if (scenario == "basics") {
        basics();
    } else if (scenario == "timed") {
        timed();
    } else if (scenario == "device") {
        device();
    } else if (scenario == "kill" || scenario == "crash") {
        die(scenario == "kill" ? SIGKILL : SIGSEGV, count);
    } else if (scenario == "threads") {
        threadsAtOnce(count);
    } else if (scenario == "short-threads") {
        for (long index = 0; index < count; ++index)
            std::thread(spans, 3).join();
    } else if (scenario == "family") {
        family(argv[0]);
    } else if (scenario == "scribble") {
        scribble(count);
    } else if (scenario == "steered" || scenario == "busy") {
        steered(scenario == "busy");
    } else {
        return 64;
    }
    return 0;
}
