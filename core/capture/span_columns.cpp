#include "core/capture/span_columns.h"

#include "core/capture/varint.h"

#include <bit>
#include <cstring>

namespace reckon::capture {
namespace {

// Any other token begins a span, whose name is the token less one.
constexpr std::uint32_t endToken = 0;

// The lengths of these numbers follow no pattern, so a loop over their bytes would mispredict at most of them.
inline std::uint64_t takeIrregularVarint(std::string_view& in) {
    std::uint64_t word = ~std::uint64_t{0};
    if (std::endian::native == std::endian::little && in.size() >= sizeof word)
        std::memcpy(&word, in.data(), sizeof word);
    const std::uint64_t lastBytes = ~word & 0x80808080U;
    if (lastBytes == 0) [[unlikely]] {
        std::string_view rest = in;
        word = takeVarint(rest);
        in = rest;
        return word;
    }
    in.remove_prefix(static_cast<std::size_t>(std::countr_zero(lastBytes)) / 8 + 1);
    word &= lastBytes ^ (lastBytes - 1);
    return (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000) | (word >> 3 & 0xfe00000);
}

// Leaves each span's token in `name` and its end in `duration`. Begins and ends alternate unpredictably too, so every
// edge is written as both: whichever is wrong gets overwritten by a later edge.
void pairUpEdges(std::string_view edges, std::string_view deltas, std::size_t names, std::vector<SpanRecord>& spans) {
    // One more than can begin and end. It stands below the outermost spans, and takes the last edge's spare write.
    const std::size_t spare = edges.size() / 2;
    spans.resize(spare + 1);
    SpanRecord* const records = spans.data();
    std::vector<std::uint32_t> open(spare + 2, static_cast<std::uint32_t>(spare));
    std::size_t count = 0;
    std::size_t depth = 1;
    std::uint64_t time = 0;
    while (!edges.empty()) {
        const std::uint64_t token = takeIrregularVarint(edges);
        time += takeIrregularVarint(deltas);
        records[open[depth - 1]].duration = records[count].start = static_cast<Nanos>(time);
        records[count].name = static_cast<NameId>(token);
        open[depth] = static_cast<std::uint32_t>(count);
        const std::size_t begins = token != endToken ? 1 : 0;
        count += begins;
        depth += 2 * begins - 1;
        if (token > names || depth == 0 || count > spare)
            throw Malformed("a span's columns disagree");
    }
    if (depth != 1)
        throw Malformed("a span has no end edge");
    spans.resize(count);
}

} // namespace

// Times are added and subtracted modulo 2^64, so an edge that goes back in time merely takes ten bytes.
void SpanEncoder::putEdge(std::uint32_t token, std::uint64_t time) {
    putVarint(m_edges, token);
    putVarint(m_deltas, time - m_time);
    m_time = time;
}

void SpanEncoder::endInnermost() {
    putEdge(endToken, static_cast<std::uint64_t>(m_openEnds.back()));
    m_openEnds.pop_back();
}

void SpanEncoder::add(const SpanRecord& span) {
    const auto start = static_cast<std::uint64_t>(span.start);
    const auto end = static_cast<Nanos>(start + static_cast<std::uint64_t>(span.duration));
    while (!m_openEnds.empty() && (m_openEnds.back() <= span.start || m_openEnds.back() < end))
        endInnermost();
    putEdge(span.name + 1, start);
    m_openEnds.push_back(end);

    const SpanTraits* last = m_traits.empty() ? nullptr : &m_traits.back();
    if (last == nullptr || last->run != span.run || last->kind != span.kind || last->flags != span.flags
        || last->level != span.level)
        m_traits.push_back({0, span.run, span.kind, span.flags, span.level});
    ++m_traits.back().spans;
    putVarint(m_argumentLengths, span.arguments.size());
    m_arguments += span.arguments;
}

SpanBlock SpanEncoder::finish(TrackId track) {
    while (!m_openEnds.empty())
        endInnermost();
    if (m_arguments.empty())
        m_argumentLengths.clear();
    return {track, std::move(m_traits), m_edges, m_deltas, m_argumentLengths, m_arguments};
}

void decodeSpans(const SpanBlock& block, std::span<const NameId> names, std::vector<SpanRecord>& spans) {
    pairUpEdges(block.edges, block.deltas, names.size(), spans);
    std::string_view lengths = block.argumentLengths;
    std::string_view arguments = block.arguments;
    auto traits = block.traits.begin();
    std::uint32_t withTheseTraits = 0;
    for (SpanRecord& span : spans) {
        for (; traits != block.traits.end() && withTheseTraits == traits->spans; ++traits)
            withTheseTraits = 0;
        if (traits == block.traits.end())
            throw Malformed("a span's columns disagree");
        ++withTheseTraits;
        span.name = names[span.name - 1];
        span.duration =
            static_cast<Nanos>(static_cast<std::uint64_t>(span.duration) - static_cast<std::uint64_t>(span.start));
        span.run = traits->run;
        span.kind = traits->kind;
        span.flags = traits->flags;
        span.level = traits->level;
        span.arguments = lengths.empty() ? std::string_view() : takeExactly(arguments, takeVarint(lengths));
    }
}

} // namespace reckon::capture
