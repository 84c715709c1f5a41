#include "importers/chrome/flows.h"

#include <algorithm>
#include <tuple>

namespace reckon::chrome {

void Flows::add(std::string_view key, FlowPhase phase, const TrackId& track, Nanos time, bool fromSpan) {
    m_sink.reserveMemory(sizeof(Point) + key.size());
    m_points.push_back({&track, time, m_keys.intern(key), phase, fromSpan});
}

void Flows::finish() {
    std::erase_if(m_points, [](const Point& point) { return *point.track == noId; });
    std::ranges::sort(m_points, {}, [](const Point& point) {
        return std::tuple(point.key, !point.fromSpan, point.time, point.phase, *point.track);
    });
    for (auto first = m_points.cbegin(); first != m_points.cend();) {
        const auto last = std::find_if(first, m_points.cend(), [&](const Point& p) { return p.key != first->key; });
        const auto flowEvents = std::find_if(first, last, [](const Point& point) { return !point.fromSpan; });
        const auto has = [&](FlowPhase phase) {
            return std::any_of(first, flowEvents, [phase](const Point& point) { return point.phase == phase; });
        };
        if (has(FlowPhase::Start) && has(FlowPhase::Finish))
            linkPoints(first, flowEvents);
        else
            linkPoints(flowEvents, last);
        first = last;
    }
}

// An id may be used again, so each point continues from the latest start before it. Clocks that disagree can put
// device work before its launch; it then takes the first start.
void Flows::linkPoints(const Iterator& first, const Iterator& last) {
    auto from = std::find_if(first, last, [](const Point& point) { return point.phase == FlowPhase::Start; });
    if (from == last)
        return;
    for (auto point = first; point != last; ++point) {
        if (point->phase != FlowPhase::Start && (point->track != from->track || point->time != from->time))
            m_sink.link({{*from->track, from->time}, {*point->track, point->time}});
        if (point->phase != FlowPhase::Finish)
            from = point;
    }
}

} // namespace reckon::chrome
