// The tracks of one queue. Commands that overlap go to different lanes, since one is not a part of the other.
#pragma once

#include <reckon/reckon.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace reckon::device {

class Lanes {
public:
    // createTrack(suffix) makes a lane's track when it is first needed.
    template <typename CreateTrack>
    reckon_track* place(std::uint64_t start, std::uint64_t end, CreateTrack createTrack) {
        auto lane = std::ranges::find_if(m_lanes, [&](const Lane& each) { return each.busyUntil <= start; });
        if (lane == m_lanes.end())
            lane = std::ranges::min_element(m_lanes, {}, &Lane::busyUntil);
        lane->busyUntil = std::max(lane->busyUntil, end);
        return trackOf(static_cast<std::size_t>(lane - m_lanes.begin()), createTrack);
    }

    template <typename CreateTrack>
    reckon_track* trackOf(std::size_t lane, CreateTrack createTrack) {
        if (!m_lanes[lane].track) {
            std::array<char, 32> suffix{};
            if (lane > 0)
                std::snprintf(suffix.data(), suffix.size(), ", lane %zu", lane + 1);
            m_lanes[lane].track = createTrack(suffix.data());
        }
        return m_lanes[lane].track;
    }

    void destroyTracks() {
        for (const Lane& lane : m_lanes)
            reckon_track_destroy(lane.track);
        m_lanes = {};
    }

private:
    struct Lane {
        reckon_track* track = nullptr;
        std::uint64_t busyUntil = 0;
    };

    std::array<Lane, 64> m_lanes{};
};

} // namespace reckon::device
