// Simulates a program whose host runs ahead of its devices, and writes its trace as PyTorch's profiler would.
// Times are microseconds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace reckon::test {

// Changes that should alter no figure.
struct TraceStyle {
    std::int64_t shift = 0;
    // 0 keeps the events in the order in which they ended.
    unsigned shuffleSeed = 0;
    std::string deviceName = "GPU";
    bool idleThread = false;
};

class AsyncProgram {
public:
    struct Queue {
        int device = 0;
        int stream = 7;

        auto operator<=>(const Queue&) const = default;
    };
    static constexpr Queue mainQueue{0, 7};
    static constexpr std::int64_t callLength = 5;

    // A launch blocks while its queue holds this many unfinished launches.
    std::size_t queueDepth = 1000;
    // The one that the next calls are made on. Threads take turns, so they share the clock.
    int thread = 1;
    std::int64_t now = 1'000'000;
    // The next launches run, but the trace has no record of their work.
    bool losesRecords = false;

    void span(const std::string& name, const std::function<void()>& body, const std::string& category = "cpu_op");
    void steps(int count, const std::function<void(int)>& body);
    void work(const std::string& name, std::int64_t length);
    void call(const std::string& name, std::int64_t length = callLength);

    void launch(const std::string& kernel, std::int64_t length, Queue queue = mainQueue);
    void launchGraph(const std::vector<std::int64_t>& lengths, Queue queue = mainQueue);
    // What `queue` gets next starts only when the main queue has done what it holds now.
    void follow(Queue queue) { m_free[queue] = std::max(m_free[queue], m_free[mainQueue]); }
    // Work that was launched before the trace began.
    void backlog(const std::string& kernel, std::int64_t length);
    void copy(const std::string& call, std::int64_t length, bool blocks);
    // A call that returns once all queues are empty.
    void drain(const std::string& call = "cudaDeviceSynchronize");
    void poll(std::int64_t pause);

    // When the work that has been launched so far will have ended.
    std::int64_t deviceEnd() const;
    std::string trace(const TraceStyle& style = {}) const;

private:
    struct Event {
        std::string name;
        std::string category;
        int process = 0;
        int thread = 0;
        std::int64_t start = 0;
        std::int64_t length = 0;
        int correlation = 0;
    };

    void enqueue(const std::string& call, Queue queue, const std::function<void()>& addWork);
    void run(const std::string& name, const std::string& category, std::int64_t length, Queue queue);

    std::vector<Event> m_events;
    // When each launch in a queue ends.
    std::map<Queue, std::deque<std::int64_t>> m_queues;
    std::map<Queue, std::int64_t> m_free;
    int m_correlation = 0;
};

} // namespace reckon::test
