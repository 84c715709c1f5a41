#include "collectors/recorder/stamp_clock.h"

#include "collectors/wire/clocks.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <utility>

namespace reckon {
namespace {

constexpr std::size_t readingsKept = 1024;
// Another core's counter may be a little ahead of this one's. A stamp that is further ahead is garbage.
constexpr std::int64_t skewTicks = 10'000'000;

} // namespace

std::string cycleCounterObstacle() {
    if (const char* chosen = std::getenv("RECKON_CLOCK"); chosen && std::string_view(chosen) == "monotonic")
        return "RECKON_CLOCK asks for the monotonic clock";
    if (!wire::hasCycleCounter)
        return "only the cycle counter of x86-64 is supported";
    // The kernel offers it only while it finds it steady and in step across all cores.
    std::ifstream offered("/sys/devices/system/clocksource/clocksource0/available_clocksource");
    for (std::string name; offered >> name;) {
        if (name == "tsc")
            return {};
    }
    return "the kernel does not find the cycle counter steady";
}

StampClock::StampClock(bool usesCycleCounter)
    : m_usesCycleCounter(usesCycleCounter) {
    m_first = read();
    m_originTicks = static_cast<std::uint64_t>(std::exchange(m_first.ticks, 0));
    m_readings.push_back(m_first);
}

StampClock::Reading StampClock::read() const {
    if (!m_usesCycleCounter) {
        const Nanos now = wire::monotonicNanos();
        return {now - static_cast<std::int64_t>(m_originTicks), now};
    }
    // The tightest of a few tries, since any one may be interrupted.
    Reading best;
    std::uint64_t bestWidth = ~std::uint64_t{0};
    for (int attempt = 0; attempt < 4; ++attempt) {
        const std::uint64_t before = wire::readTicks(true);
        const Nanos nanos = wire::monotonicNanos();
        if (const std::uint64_t width = wire::readTicks(true) - before; width < bestWidth) {
            bestWidth = width;
            best = {static_cast<std::int64_t>(before + width / 2 - m_originTicks), nanos};
        }
    }
    return best;
}

bool StampClock::selectSegment(std::int64_t ticks) {
    if (ticks < 0)
        return false;
    while (ticks >= m_readings.back().ticks) {
        const Reading now = read();
        if (ticks - now.ticks > skewTicks)
            return false;
        if (now.ticks > ticks && now.nanos >= m_readings.back().nanos)
            m_readings.push_back(now);
    }
    while (m_readings.size() > readingsKept)
        m_readings.pop_front();

    const auto until = std::ranges::upper_bound(m_readings, ticks, {}, &Reading::ticks);
    m_from = until == m_readings.begin() ? m_first : *std::prev(until);
    m_untilTicks = until->ticks;
    m_nanosPerTick =
        static_cast<double>(until->nanos - m_from.nanos) / static_cast<double>(until->ticks - m_from.ticks);
    return true;
}

} // namespace reckon
