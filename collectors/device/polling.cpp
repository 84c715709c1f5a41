#include "collectors/device/polling.h"

#include "collectors/client/collector_api.h"

#include <algorithm>
#include <array>
#include <ctime>

namespace reckon::device {
namespace {

// A thread that computes for longer between two questions is working, not waiting.
constexpr std::int64_t longestWork = 100'000;
// It may also sleep or lose its core, for up to this long.
constexpr std::int64_t longestPause = 50'000'000;

std::int64_t threadCpuTime() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
}

struct Answer {
    std::uint64_t object = 0;
    std::uint64_t value = 0;
};

struct Loop {
    client::Moment start;
    std::int64_t lastPoll = 0;
    // The thread's CPU time takes a system call to read, so it is not read at every poll.
    std::int64_t cpuTime = 0;
    std::int64_t cpuTimeReadAt = 0;
    std::array<Answer, 16> answers{};
    std::size_t answerCount = 0;

    // Whether the thread has done nothing else since its last poll.
    bool goesOn(const client::Moment& moment) {
        const std::int64_t now = reckon_now();
        bool idle =
            now - lastPoll < longestPause && moment.sessionTag == start.sessionTag && moment.position == start.position;
        if (now - cpuTimeReadAt >= longestWork / 2) {
            const std::int64_t cpu = threadCpuTime();
            const std::int64_t polling = lastPoll - cpuTimeReadAt;
            idle = idle && (now - lastPoll < longestWork || cpu - cpuTime - polling < longestWork);
            cpuTime = cpu;
            cpuTimeReadAt = now;
        }
        lastPoll = now;
        return idle;
    }
};

constinit thread_local Loop loop;

} // namespace

bool notePoll(wire::Collector collector, const char* call, std::uint64_t object, std::uint64_t answer) {
    if (const client::Moment moment = client::here(); !loop.goesOn(moment)) {
        loop.start = moment;
        loop.answerCount = 0;
    }
    const std::span known(loop.answers.data(), loop.answerCount);
    const auto before = std::ranges::find(known, object, &Answer::object);
    if (before == known.end()) {
        if (loop.answerCount < loop.answers.size())
            loop.answers[loop.answerCount++] = {object, answer};
        return true;
    }
    if (before->value == answer)
        return false;
    client::spanSince({collector, call, RECKON_KIND_WAIT}, loop.start);
    return true;
}

} // namespace reckon::device
