#include "app/gui/timeline/time_axis.h"

#include <algorithm>
#include <cmath>

namespace reckon {
namespace {

Nanos rounded(double nanos) {
    return std::llround(std::clamp(nanos, -9e18, 9e18));
}

Nanos floorTo(Nanos time, Nanos step) {
    return time - (time % step + step) % step;
}

} // namespace

std::string formatExactTime(Nanos time) {
    std::string digits = std::to_string(time).substr(time < 0 ? 1 : 0);
    const std::size_t unit = std::min<std::size_t>((digits.size() - 1) / 3, 3);
    digits.insert(digits.size() - unit * 3, ".");
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.back() == '.')
        digits.pop_back();
    constexpr const char* units[] = {" ns", " µs", " ms", " s"};
    return (time < 0 ? "-" : "") + digits + (time == 0 ? "" : units[unit]);
}

void TimeAxis::reset(TimeRange bounds, Nanos origin) {
    // Within these, the difference between any time of a profile and any on screen fits.
    bounds.start = std::clamp(bounds.start, -maxTime, 2 * maxTime - shortestView);
    bounds.end = std::clamp(bounds.end, bounds.start + shortestView, 2 * maxTime);
    m_bounds = m_visible = bounds;
    m_origin = origin;
}

void TimeAxis::setPixels(double left, double width) {
    m_left = left;
    m_width = std::max(width, 1.0);
}

void TimeAxis::show(TimeRange range) {
    const Nanos length = std::clamp(range.length(), shortestView, m_bounds.length());
    const Nanos start = std::clamp(range.start, m_bounds.start, m_bounds.end - length);
    m_visible = {start, start + length};
}

void TimeAxis::place(Nanos anchor, double offset, double length) {
    const Nanos start = std::clamp(saturatingAdd(anchor, rounded(offset)), m_bounds.start, m_bounds.end);
    const Nanos exactLength = std::min(rounded(length), m_bounds.length());
    const Nanos fitted = std::min(start, m_bounds.end - exactLength);
    show({fitted, fitted + exactLength});
}

void TimeAxis::frame(TimeRange range) {
    const auto length = static_cast<double>(range.length());
    const double shown = std::max(length * 1.2, 2.0 * shortestView);
    place(range.start, (length - shown) / 2, shown);
}

void TimeAxis::reveal(TimeRange range) {
    const auto length = static_cast<double>(range.length());
    const auto shown = static_cast<double>(m_visible.length());
    if (length > shown)
        frame(range);
    else if (length > 0 && length / shown * m_width < 4)
        place(range.start, length * -3.5, length * 8);
    else if (range.start < m_visible.start || range.end > m_visible.end)
        centerOn(range.start + range.length() / 2);
}

void TimeAxis::zoom(double factor, double x) {
    const auto before = static_cast<double>(m_visible.length());
    // By a nanosecond at least, or the small steps of a touchpad would round to none.
    const double wanted = factor > 1 ? std::min(before / factor, before - 1) : std::max(before / factor, before + 1);
    const double after = std::clamp(std::round(wanted), double{shortestView}, static_cast<double>(m_bounds.length()));
    place(m_visible.start, (before - after) * std::clamp((x - m_left) / m_width, 0.0, 1.0), after);
}

void TimeAxis::pan(TimeRange from, double pixels) {
    const auto length = static_cast<double>(from.length());
    place(from.start, -pixels / m_width * length, length);
}

void TimeAxis::centerOn(Nanos time) {
    const auto length = static_cast<double>(m_visible.length());
    place(time, -length / 2, length);
}

double TimeAxis::xOf(Nanos time) const {
    const double x = static_cast<double>(time - m_visible.start) / static_cast<double>(m_visible.length()) * m_width;
    return m_left + std::clamp(x, -2 * m_width, 3 * m_width);
}

Nanos TimeAxis::timeAt(double x) const {
    const double share = std::clamp((x - m_left) / m_width, 0.0, 1.0);
    return m_visible.start + std::min(rounded(share * static_cast<double>(m_visible.length())), m_visible.length());
}

RulerTicks TimeAxis::ticks(double spacing) const {
    constexpr Nanos largestPower = 1'000'000'000'000'000'000;
    const double least = static_cast<double>(m_visible.length()) * spacing / m_width;
    Nanos power = 1;
    while (power < largestPower && static_cast<double>(power) * 5 < least)
        power *= 10;
    Nanos step = power;
    for (const Nanos factor : {2, 5}) {
        if (static_cast<double>(step) < least)
            step = power * factor;
    }

    RulerTicks ticks;
    const Nanos first = m_visible.start - m_origin;
    const Nanos last = m_visible.end - m_origin;
    // Keeps labels to about four digits.
    if (power <= largestPower / 10'000 && first >= power * 10'000)
        ticks.base = floorTo(first, power * 1000);
    for (Nanos time = floorTo(first, step);; time += step) {
        if (time >= first)
            ticks.times.push_back(time);
        if (time > last - step)
            return ticks;
    }
}

} // namespace reckon
