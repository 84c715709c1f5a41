#include "core/analysis/lanes.h"

#include <algorithm>
#include <queue>

namespace reckon {
namespace {

// Blocks cost 4 bytes a span in all, and a column visits at most 8 spans or 4 blocks.
constexpr std::size_t spansPerBlock = 8;
constexpr std::size_t blocksPerBlock = 4;

template <typename T>
using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

// Lanes come in stacks, each a top lane with those of its spans' descendants. The first stack takes the roots; the
// others take whatever finds its proper lane occupied.
class LanePacker {
public:
    struct Slot {
        Nanos busyUntil = std::numeric_limits<Nanos>::min();
        std::uint32_t below = noId;
        std::uint32_t count = 0;
    };

    std::uint32_t place(std::uint32_t parentSlot, Nanos start, Nanos end) {
        std::uint32_t slot = parentSlot == noId ? 0 : slotBelow(parentSlot);
        if (m_slots[slot].busyUntil > start)
            slot = overflowSlot(start, end);
        m_slots[slot].busyUntil = end;
        ++m_slots[slot].count;
        return slot;
    }

    const std::vector<Slot>& slots() const { return m_slots; }
    const std::vector<std::uint32_t>& tops() const { return m_tops; }

private:
    std::uint32_t addSlot() {
        m_slots.emplace_back();
        return static_cast<std::uint32_t>(m_slots.size() - 1);
    }

    std::uint32_t slotBelow(std::uint32_t slot) {
        if (m_slots[slot].below == noId) {
            const std::uint32_t added = addSlot();
            m_slots[slot].below = added;
        }
        return m_slots[slot].below;
    }

    std::uint32_t overflowSlot(Nanos start, Nanos end) {
        for (; !m_busyTops.empty() && m_busyTops.top().first <= start; m_busyTops.pop())
            m_freeTops.push(m_busyTops.top().second);
        if (m_freeTops.empty())
            m_freeTops.push(m_tops.emplace_back(addSlot()));
        const std::uint32_t slot = m_freeTops.top();
        m_freeTops.pop();
        m_busyTops.emplace(end, slot);
        return slot;
    }

    std::vector<Slot> m_slots{1};
    std::vector<std::uint32_t> m_tops{0};
    MinHeap<std::pair<Nanos, std::uint32_t>> m_busyTops;
    MinHeap<std::uint32_t> m_freeTops;
};

} // namespace

// Descends the blocks until one is no wider than a column. The depth is the logarithm of the lane's length.
class Lane::Sampler {
public:
    Sampler(const Lane& lane, const SpanColumns& columns, TimeRange window, std::span<LaneCell> cells)
        : m_lane(lane)
        , m_starts(columns.start.data())
        , m_durations(columns.duration.data())
        , m_window(window)
        , m_cells(cells.data())
        , m_width(static_cast<double>(cells.size()))
        , m_scale(m_width / static_cast<double>(window.length()))
        , m_columnNanos(window.length() / static_cast<Nanos>(cells.size())) {}

    void visitBlocks(std::size_t level, std::size_t first, std::size_t count) const {
        const std::vector<Block>& blocks = m_lane.m_levels[level];
        const std::size_t last = std::min(first + count, blocks.size());
        for (std::size_t index = first; index < last; ++index) {
            const Block& block = blocks[index];
            if (block.range.start >= m_window.end || block.range.end < m_window.start)
                continue;
            if (block.range.length() <= m_columnNanos)
                offer(block.range, block.longest);
            else if (level > 0)
                visitBlocks(level - 1, index * blocksPerBlock, blocksPerBlock);
            else
                visitSpans(index * spansPerBlock);
        }
    }

    void visitSpans(std::size_t first) const {
        const std::uint32_t* const spans = m_lane.m_spans.data();
        const std::size_t last = std::min(first + spansPerBlock, m_lane.m_spans.size());
        for (std::size_t position = first; position < last; ++position) {
            const std::uint32_t span = spans[position];
            const Nanos start = m_starts[span];
            offer({start, start + m_durations[span]}, LaneCell(m_durations[span], span));
        }
    }

private:
    void offer(TimeRange range, LaneCell cell) const {
        if (range.start >= m_window.end || (range.end <= m_window.start && range.start < m_window.start))
            return;
        const double left = std::clamp(static_cast<double>(range.start - m_window.start) * m_scale, 0.0, m_width - 1);
        // An end that falls on the edge of a column does not touch it.
        const double right = std::min(static_cast<double>(range.end - m_window.start) * m_scale, m_width) - 1e-9;
        const auto first = static_cast<std::ptrdiff_t>(left);
        const auto last = std::max(first, static_cast<std::ptrdiff_t>(right));
        // Only the outer columns can be shared. Most spans have no others, and then nothing here is mispredicted.
        m_cells[first] = std::max(m_cells[first], cell);
        m_cells[last] = std::max(m_cells[last], cell);
        for (std::ptrdiff_t column = first + 1; column < last; ++column)
            m_cells[column] = std::max(m_cells[column], cell);
    }

    const Lane& m_lane;
    const Nanos* m_starts;
    const Nanos* m_durations;
    TimeRange m_window;
    LaneCell* m_cells;
    double m_width;
    double m_scale;
    Nanos m_columnNanos;
};

Lane::Lane(const SpanColumns& columns, std::vector<std::uint32_t> spans, bool startsOverflow)
    : m_spans(std::move(spans))
    , m_startsOverflow(startsOverflow) {
    const auto summarize = [](std::size_t count, std::size_t fanOut, const auto& blockAt) {
        std::vector<Block> blocks((count + fanOut - 1) / fanOut);
        for (std::size_t index = 0; index < count; ++index) {
            const Block part = blockAt(index);
            Block& whole = blocks[index / fanOut];
            if (index % fanOut == 0)
                whole.range.start = part.range.start;
            whole.range.end = part.range.end;
            whole.longest = std::max(whole.longest, part.longest);
        }
        return blocks;
    };
    if (m_spans.size() <= spansPerBlock)
        return;
    m_levels.push_back(summarize(m_spans.size(), spansPerBlock, [&](std::size_t position) {
        const std::uint32_t span = m_spans[position];
        return Block{{columns.start[span], columns.end(span)}, LaneCell(columns.duration[span], span)};
    }));
    while (m_levels.back().size() > blocksPerBlock) {
        const std::vector<Block>& finer = m_levels.back();
        m_levels.push_back(summarize(finer.size(), blocksPerBlock, [&](std::size_t index) { return finer[index]; }));
    }
}

void Lane::sample(const SpanColumns& columns, TimeRange window, std::span<LaneCell> cells) const {
    if (cells.empty() || window.length() <= 0)
        return;
    const Sampler sampler(*this, columns, window, cells);
    if (m_levels.empty())
        sampler.visitSpans(0);
    else
        sampler.visitBlocks(m_levels.size() - 1, 0, blocksPerBlock);
}

std::uint32_t Lane::nearest(const SpanColumns& columns, Nanos time) const {
    if (m_spans.empty())
        return noId;
    const auto after =
        std::ranges::upper_bound(m_spans, time, {}, [&](std::uint32_t span) { return columns.start[span]; });
    if (after == m_spans.begin())
        return *after;
    const std::uint32_t before = *(after - 1);
    return after == m_spans.end() || time - columns.end(before) <= columns.start[*after] - time ? before : *after;
}

std::size_t Lane::memoryBytes() const {
    std::size_t bytes = sizeof(Lane) + m_spans.capacity() * sizeof(std::uint32_t);
    for (const std::vector<Block>& level : m_levels)
        bytes += sizeof(std::vector<Block>) + level.capacity() * sizeof(Block);
    return bytes;
}

std::vector<Lane> assignLanes(const SpanColumns& columns) {
    if (columns.size() == 0)
        return {};
    LanePacker packer;
    std::vector<std::uint32_t> slotOf(columns.size());
    for (std::size_t span = 0; span < columns.size(); ++span) {
        const std::uint32_t parent = columns.parent[span];
        slotOf[span] = packer.place(parent == noId ? noId : slotOf[parent], columns.start[span], columns.end(span));
    }

    std::vector<std::vector<std::uint32_t>> members(packer.slots().size());
    for (std::size_t slot = 0; slot < members.size(); ++slot)
        members[slot].reserve(packer.slots()[slot].count);
    for (std::uint32_t span = 0; span < columns.size(); ++span)
        members[slotOf[span]].push_back(span);

    std::vector<Lane> lanes;
    lanes.reserve(members.size());
    for (const std::uint32_t top : packer.tops()) {
        for (std::uint32_t slot = top; slot != noId; slot = packer.slots()[slot].below)
            lanes.emplace_back(columns, std::move(members[slot]), slot == top && top != 0);
    }
    return lanes;
}

std::uint32_t findLane(const std::vector<Lane>& lanes, std::uint32_t span) {
    const auto found =
        std::ranges::find_if(lanes, [&](const Lane& lane) { return std::ranges::binary_search(lane.spans(), span); });
    return found == lanes.end() ? noId : static_cast<std::uint32_t>(found - lanes.begin());
}

} // namespace reckon
