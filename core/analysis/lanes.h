// Spreads a track's spans over lanes in which none overlap, and finds what each pixel column of a lane shows in a
// time that follows the number of columns, not of spans.
#pragma once

#include "core/model/profile.h"

#include <bit>
#include <span>

namespace reckon {

// The longest span that touches a column. Its duration and index share one word, which orders them.
class LaneCell {
public:
    LaneCell() = default;
    LaneCell(Nanos duration, std::uint32_t span)
        : m_key((std::uint64_t{std::bit_cast<std::uint32_t>(static_cast<float>(duration))} + 1) << 32 | span) {}

    bool empty() const { return m_key == 0; }
    std::uint32_t span() const { return static_cast<std::uint32_t>(m_key); }
    void keepLonger(LaneCell other) { m_key = m_key < other.m_key ? other.m_key : m_key; }
    bool operator==(const LaneCell&) const = default;

private:
    std::uint64_t m_key = 0;
};

// Every function that takes columns needs those that the lane was made from.
class Lane {
public:
    Lane(const SpanColumns& columns, std::vector<std::uint32_t> spans, bool startsOverflow = false);

    // Indices into the columns, in order of time.
    const std::vector<std::uint32_t>& spans() const { return m_spans; }
    // The top lane of a group that holds spans which overlap a sibling, with their descendants below them.
    bool startsOverflow() const { return m_startsOverflow; }

    // Adds this lane to `cells`, which divide `window` evenly. A column stays empty only if no span touches it. Where
    // spans are narrower than a column, the longest may show one column from its place.
    void sample(const SpanColumns& columns, TimeRange window, std::span<LaneCell> cells) const;
    // The span that contains `time`, or else the closest; noId in an empty lane.
    std::uint32_t nearest(const SpanColumns& columns, Nanos time) const;
    std::size_t memoryBytes() const;

private:
    class Sampler;

    // Sums up consecutive spans or, on higher levels, consecutive blocks.
    struct Block {
        TimeRange range;
        LaneCell longest;
        // Positions in the lane, or on the level below.
        std::uint32_t first = 0;
        std::uint32_t last = 0;
    };

    std::vector<std::uint32_t> m_spans;
    // The finest first; none for a lane of a few spans.
    std::vector<std::vector<Block>> m_levels;
    bool m_startsOverflow = false;
};

// From top to bottom. A child is directly below its parent, unless it overlaps a sibling. Reads only start, duration
// and parent.
std::vector<Lane> assignLanes(const SpanColumns& columns);

// The lane that holds a span, or noId.
std::uint32_t findLane(const std::vector<Lane>& lanes, std::uint32_t span);

} // namespace reckon
