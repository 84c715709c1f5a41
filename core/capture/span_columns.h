// Codes whole spans as the begin and end edges that a tracer would have seen. The time between neighbouring edges
// is far smaller than a start or a length, which is what makes captures small. Any order and any overlap survives.
#pragma once

#include "core/capture/schema.h"

#include <span>

namespace reckon::capture {

class SpanEncoder {
public:
    // The span's name is its number within the chunk.
    void add(const SpanRecord& span);
    // The block points into this encoder.
    SpanBlock finish(TrackId track);

private:
    void putEdge(std::uint32_t token, std::uint64_t time);
    void endInnermost();

    std::vector<SpanTraits> m_traits;
    std::string m_edges;
    std::string m_deltas;
    std::string m_argumentLengths;
    std::string m_arguments;
    std::vector<Nanos> m_openEnds;
    std::uint64_t m_time = 0;
};

// Replaces `spans` with those of the block, in the order in which they were added. `names` translates the chunk's
// name numbers. Throws Malformed.
void decodeSpans(const SpanBlock& block, std::span<const NameId> names, std::vector<SpanRecord>& spans);

} // namespace reckon::capture
