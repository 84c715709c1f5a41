#include "tests/core/async_program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <set>

namespace reckon::test {
namespace {

constexpr int hostProcess = 4100;

} // namespace

void AsyncProgram::span(const std::string& name, const std::function<void()>& body, const std::string& category) {
    const std::int64_t start = now;
    const int own = thread;
    const int correlation = category == "cuda_runtime" ? ++m_correlation : 0;
    body();
    // No two nested spans are equally long, so that their order in the file does not matter.
    ++now;
    m_events.push_back({name, category, hostProcess, own, start, now - start, correlation});
}

void AsyncProgram::steps(int count, const std::function<void(int)>& body) {
    for (int step = 0; step < count; ++step)
        span(fmt::format("ProfilerStep#{}", step + 1), [&] { body(step); }, "user_annotation");
}

void AsyncProgram::work(const std::string& name, std::int64_t length) {
    span(name, [&] { now += length - 1; });
}

void AsyncProgram::call(const std::string& name, std::int64_t length) {
    span(name, [&] { now += length - 1; }, "cuda_runtime");
}

void AsyncProgram::run(const std::string& name, const std::string& category, std::int64_t length, Queue queue) {
    const std::int64_t start = std::max(now + 2, m_free[queue]);
    m_free[queue] = start + length;
    if (!losesRecords)
        m_events.push_back({name, category, queue.device, queue.stream, start, length, m_correlation});
}

void AsyncProgram::enqueue(const std::string& call, Queue queue, const std::function<void()>& addWork) {
    const auto body = [&] {
        std::deque<std::int64_t>& pending = m_queues[queue];
        for (; !pending.empty() && (pending.front() <= now || pending.size() >= queueDepth); pending.pop_front())
            now = std::max(now, pending.front());
        now += callLength - 1;
        addWork();
        pending.push_back(m_free[queue]);
    };
    span(call, body, "cuda_runtime");
}

void AsyncProgram::launch(const std::string& kernel, std::int64_t length, Queue queue) {
    enqueue("cudaLaunchKernel", queue, [&] { run(kernel, "kernel", length, queue); });
}

void AsyncProgram::launchGraph(const std::vector<std::int64_t>& lengths, Queue queue) {
    enqueue("cudaGraphLaunch", queue, [&] {
        for (std::size_t node = 0; node < lengths.size(); ++node)
            run(fmt::format("node{}", node), "kernel", lengths[node], queue);
    });
}

void AsyncProgram::backlog(const std::string& kernel, std::int64_t length) {
    ++m_correlation;
    run(kernel, "kernel", length, mainQueue);
}

void AsyncProgram::copy(const std::string& call, std::int64_t length, bool blocks) {
    enqueue(call, mainQueue, [&] {
        run("Memcpy", "gpu_memcpy", length, mainQueue);
        now = blocks ? m_free[mainQueue] + callLength : now;
    });
}

void AsyncProgram::drain(const std::string& call) {
    this->call(call, std::max(deviceEnd(), now) - now + callLength);
}

void AsyncProgram::poll(std::int64_t pause) {
    for (; now < deviceEnd(); now += pause)
        call("cudaEventQuery", 2);
    call("cudaEventQuery", 2);
}

std::int64_t AsyncProgram::deviceEnd() const {
    std::int64_t end = 0;
    for (const auto& [queue, free] : m_free)
        end = std::max(end, free);
    return end;
}

std::string AsyncProgram::trace(const TraceStyle& style) const {
    std::vector<Event> events = m_events;
    if (style.idleThread)
        events.push_back({"worker", "cpu_op", hostProcess, 99, events.front().start, 1});
    std::vector<std::string> lines;
    std::set<int> devices;
    for (const Event& event : events) {
        lines.push_back(fmt::format(
            R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{"correlation":{}}}}})",
            event.category, event.name, event.process, event.thread, event.start + style.shift, event.length,
            event.correlation));
        if (event.process != hostProcess && devices.insert(event.process).second)
            lines.push_back(fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":"{}"}}}})",
                                        event.process, style.deviceName));
    }
    if (style.shuffleSeed != 0)
        std::ranges::shuffle(lines, std::mt19937(style.shuffleSeed));
    return fmt::format("[{}]", fmt::join(lines, ",\n"));
}

} // namespace reckon::test
