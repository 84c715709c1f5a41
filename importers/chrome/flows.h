// Joins the ends of arrows, which may come in any order: flow events, and launches tied to device work by a
// correlation id.
#pragma once

#include "core/model/profile_sink.h"

#include <deque>

namespace reckon::chrome {

// In the order that they take when their times are equal.
enum class FlowPhase : std::uint8_t { Start, Step, Finish };

class Flows {
public:
    explicit Flows(ProfileSink& sink)
        : m_sink(sink) {}

    // `track` is read in finish(), since a flow event may come before the first span of its thread.
    // Points that come from spans are exact, so they replace the flow events with the same key.
    void add(std::string_view key, FlowPhase phase, const TrackId& track, Nanos time, bool fromSpan);
    void finish();

private:
    struct Point {
        const TrackId* track = nullptr;
        Nanos time = 0;
        NameId key = noId;
        FlowPhase phase = FlowPhase::Start;
        bool fromSpan = false;
    };
    using Iterator = std::deque<Point>::const_iterator;

    void linkPoints(const Iterator& first, const Iterator& last);

    ProfileSink& m_sink;
    NameTable m_keys;
    std::deque<Point> m_points;
};

} // namespace reckon::chrome
