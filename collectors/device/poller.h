// A collector's own thread, which reads finished work and clocks so that the program's threads need not.
#pragma once

#include <atomic>

namespace reckon::device {

// Must be a global, or at least never be destroyed.
class Poller {
public:
    // `poll` is called every few milliseconds while someone records, and afterwards for as long as it returns true.
    constexpr Poller(bool (*poll)(void* context), void* context)
        : m_poll(poll)
        , m_context(context) {}

    // Starts the thread unless it runs. Call it after handing work over; it then costs one load.
    void wake() {
        if (!m_running.load())
            start();
    }

private:
    void start();
    static void* run(void* self);

    bool (*m_poll)(void*);
    void* m_context;
    std::atomic<bool> m_running = false;
};

} // namespace reckon::device
