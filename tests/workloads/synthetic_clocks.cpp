// Reports work on made-up devices, whose clocks are known functions of the host's. Each span is named after the host
// time at which it truly began.
#include "collectors/device/command_tracker.h"

#include <unistd.h>

#include <cstdio>
#include <deque>
#include <string>

using namespace reckon::device;

namespace {

constexpr std::int64_t millisecond = 1'000'000;
constexpr std::int64_t length = 20'000;
constexpr int launches = 100;

const std::int64_t origin = reckon_now();

struct Counter {
    // What the device says of itself, and the truth.
    double statedPeriod;
    double period;
    unsigned bits;

    // It wraps a tenth of a second into the run.
    std::uint64_t at(std::int64_t host) const {
        const auto ticks = static_cast<std::int64_t>(static_cast<double>(host - origin - 100 * millisecond) / period);
        return bits == 64 ? static_cast<std::uint64_t>(ticks) + 1'700'000'000'000'000'000
                          : static_cast<std::uint64_t>(ticks) % (std::uint64_t{1} << bits);
    }
};

// `calibrate` is given the start of work that has just ended.
template <typename Calibrate>
void runKernels(const reckon_device* device, const Counter& counter, Calibrate calibrate) {
    const reckon_track* track = reckon_track_create(device, "queue");
    for (int count = 0; count < launches; ++count) {
        usleep(2000);
        const std::int64_t start = reckon_now() - 2 * length;
        calibrate(start, count);
        const std::string name = std::to_string(start);
        const reckon_span span{.name = name.c_str(), .start = counter.at(start), .end = counter.at(start + length)};
        reckon_track_span(track, &span, sizeof span);
    }
}

// Pairs that err by as much as they admit to. Older ones, a minute of them, reach back over many cycles.
void withPairs(const Counter& counter) {
    const reckon_device* device = reckon_device_create("device", counter.statedPeriod, counter.bits);
    const auto pair = [&](std::int64_t host, int count) {
        reckon_clock_pair(device, counter.at(host), host + count % 5 * 400 - 800, 900);
    };
    for (int second = 60; second > 0; --second)
        pair(origin - second * 1000 * millisecond, second);
    runKernels(device, counter, pair);
}

// The work starts 3 to 9 microseconds after its submission. The first is seen to be complete only much later.
void withBounds(const Counter& counter) {
    const reckon_device* device = reckon_device_create("device", counter.statedPeriod, counter.bits);
    DeviceClock clock(device, counter.statedPeriod, counter.bits);
    runKernels(device, counter, [&](std::int64_t start, int count) {
        const std::int64_t seen = start + length + (count == 0 ? millisecond : 2000 + count % 3 * 4000);
        clock.bound(start - 3000 - count % 7 * 1000, counter.at(start), counter.at(start + length), seen);
        clock.publishIfDue();
    });
    clock.publish();
}

// A runtime with events, whose clock is 150 parts in a million fast and restarts when it is told to.
struct Event {
    Progress progress;
    Stamps stamps;
};

std::atomic<std::int64_t> restart = origin - 200'000 * millisecond;
std::atomic<int> eventsHeld;
std::atomic<bool> stillRunning;

std::uint64_t deviceTime(std::int64_t host) {
    return static_cast<std::uint64_t>(static_cast<double>(host - restart) * 1.00015);
}

constexpr EventRuntime runtime{
    .collector = reckon::wire::Collector::Api,
    .retain = [](void*) { ++eventsHeld; },
    .release = [](void*) { --eventsHeld; },
    .progressOf = [](void* event) { return stillRunning ? Progress::Pending : static_cast<Event*>(event)->progress; },
    .stampsOf = [](void* event) { return std::optional(static_cast<Event*>(event)->stamps); },
    .nameOf = [](void* kernel, std::span<char> name) -> std::size_t {
        return std::snprintf(name.data(), name.size(), "%lld", *static_cast<long long*>(kernel)) + 1;
    },
    .describeQueue = [](void* queue) { return QueueFacts{queue}; },
    .describeDevice = [](void*) { return DeviceFacts{{"device"}}; },
    .readClock = [](void*) { return std::optional(deviceTime(reckon_now())); }};
constinit CommandTracker tracker(runtime);

// endOf(start) gives the host time at which the command ends.
template <typename EndOf>
void submitUntil(Progress progress, EndOf endOf) {
    static auto& events = *new std::deque<Event>;
    void* event = nullptr;
    Submission submission(tracker, "launch", progress != Progress::Pending, &event);
    long long start = reckon_now();
    event = &events.emplace_back(Event{progress, {.start = deviceTime(start), .end = deviceTime(endOf(start))}});
    submission.accepted(&tracker, {.shape = Shape::Kernel, .kernel = &start});
}

void submit(Progress progress, std::int64_t nanoseconds) {
    submitUntil(progress, [=](std::int64_t start) { return start + nanoseconds; });
}

// All commands run at once, and each ends `step` nanoseconds after the one before it.
void withOverlap(int commands, std::int64_t step) {
    const std::int64_t firstEnd = reckon_now() + 500 * millisecond;
    stillRunning = true;
    for (int count = 0; count < commands; ++count)
        submitUntil(Progress::Complete, [=](std::int64_t) { return firstEnd + count * step; });
    usleep(510'000);
    stillRunning = false;
    tracker.collect();
}

void withRestart() {
    for (int count = 0; count < launches; ++count) {
        if (count == launches / 2)
            restart = reckon_now();
        usleep(2000);
        submit(Progress::Complete, 0);
    }
}

// Prints how many events are held after a flood of commands that never finish, and after the runtime's end.
void withTrouble() {
    submit(Progress::Failed, 0);
    submit(Progress::Complete, -5);
    submit(Progress::Complete, 223'000 * millisecond);
    for (int count = 0; count < 300'000; ++count)
        submit(Progress::Pending, 0);
    std::printf("%d ", eventsHeld.load());
    tracker.abandon({});
    std::printf("%d", eventsHeld.load());
}

} // namespace

// synthetic_clocks pairs|bounds STATED_PERIOD PERIOD BITS, or overlap COMMANDS STEP, or restart|trouble
int main(int argc, char** argv) {
    const std::string mode = argv[1];
    if (argc == 5) {
        const Counter counter{std::stod(argv[2]), std::stod(argv[3]), static_cast<unsigned>(std::stoi(argv[4]))};
        (mode == "pairs" ? withPairs : withBounds)(counter);
    } else if (mode == "overlap") {
        withOverlap(std::stoi(argv[2]), std::stoi(argv[3]));
    } else {
        (mode == "restart" ? withRestart : withTrouble)();
    }
}
