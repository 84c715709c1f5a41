#include "core/analysis/lanes.h"

#include <algorithm>
#include <queue>

namespace reckon {
namespace {

// Blocks come to about 6 bytes a span, and at worst 11.
constexpr std::uint32_t fewestParts = 4;
constexpr std::uint32_t mostSpansPerBlock = 10;
constexpr std::uint32_t mostBlocksPerBlock = 6;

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

// Descends the blocks until one touches no more than two columns. The depth is the logarithm of the lane's length.
class Lane::Sampler {
public:
    Sampler(const Lane& lane, const SpanColumns& columns, TimeRange window, std::span<LaneCell> cells)
        : m_lane(lane)
        , m_starts(columns.start.data())
        , m_durations(columns.duration.data())
        , m_window(window)
        , m_cells(cells.data())
        , m_lastColumn(std::ssize(cells) - 1)
        , m_scale(static_cast<double>(cells.size()) / static_cast<double>(window.length())) {}

    void visitBlocks(std::size_t level, std::span<const Block> blocks) const {
        for (const Block& block : blocks) {
            if (block.range.start >= m_window.end || block.range.end < m_window.start)
                continue;
            const bool inside = block.range.start >= m_window.start && block.range.end <= m_window.end;
            if (const auto [first, last] = inside ? columnsOf(block.range) : Columns{0, 2}; last - first < 2)
                offer({first, last}, block.longest);
            else if (level > 0)
                visitBlocks(level - 1,
                            std::span(m_lane.m_levels[level - 1]).subspan(block.first, block.last - block.first));
            else
                visitSpans(block.first, block.last);
        }
    }

    void visitSpans(std::size_t first, std::size_t last) const {
        // A copy, whose fields the compiler can see that no store to a cell changes.
        const Sampler local = *this;
        const std::uint32_t* const spans = m_lane.m_spans.data();
        for (std::size_t position = first; position < last; ++position) {
            const std::uint32_t span = spans[position];
            const Nanos start = local.m_starts[span];
            const Nanos end = start + local.m_durations[span];
            const auto [from, to] = local.m_window;
            if (start < to && (end > from || start >= from))
                local.offer(local.columnsOf({std::max(start, from), std::min(end, to)}), LaneCell(end - start, span));
        }
    }

private:
    using Columns = std::pair<std::ptrdiff_t, std::ptrdiff_t>;

    // For a range within the window. An end that falls on the edge of a column does not touch it.
    Columns columnsOf(TimeRange range) const {
        const auto first = static_cast<std::ptrdiff_t>(static_cast<double>(range.start - m_window.start) * m_scale);
        const auto last = static_cast<std::ptrdiff_t>(static_cast<double>(range.end - m_window.start) * m_scale - 1e-9);
        return {std::min(first, m_lastColumn), std::min(std::max(first, last), m_lastColumn)};
    }

    void offer(Columns columns, LaneCell cell) const {
        const auto [first, last] = columns;
        // Most spans have no inner columns, and then nothing here is mispredicted.
        m_cells[first].keepLonger(cell);
        m_cells[last].keepLonger(cell);
        for (std::ptrdiff_t column = first + 1; column < last; ++column)
            m_cells[column].keepLonger(cell);
    }

    const Lane& m_lane;
    const Nanos* m_starts;
    const Nanos* m_durations;
    TimeRange m_window;
    LaneCell* m_cells;
    std::ptrdiff_t m_lastColumn;
    double m_scale;
};

Lane::Lane(const SpanColumns& columns, std::vector<std::uint32_t> spans, bool startsOverflow)
    : m_spans(std::move(spans))
    , m_startsOverflow(startsOverflow) {
    // Spans come in bursts. A block ends at the widest gap within reach, since one that bridges a gap must be opened
    // at every zoom that shows the gap.
    const auto summarize = [](std::size_t size, std::uint32_t mostParts, const auto& partAt) {
        const auto count = static_cast<std::uint32_t>(size);
        const auto gapBefore = [&](std::uint32_t index) {
            return partAt(index).range.start - partAt(index - 1).range.end;
        };
        std::vector<Block> blocks;
        for (std::uint32_t first = 0, last = 0; first < count; first = last) {
            const bool rest = count - first <= mostParts;
            last = rest ? count : first + mostParts;
            Nanos widest = rest ? 0 : gapBefore(last);
            for (std::uint32_t cut = last - 1; !rest && cut >= first + fewestParts; --cut) {
                const Nanos gap = gapBefore(cut);
                last = gap > widest ? cut : last;
                widest = std::max(widest, gap);
            }
            Block whole{{partAt(first).range.start, partAt(last - 1).range.end}, {}, first, last};
            for (std::uint32_t index = first; index < last; ++index)
                whole.longest.keepLonger(partAt(index).longest);
            blocks.push_back(whole);
        }
        blocks.shrink_to_fit();
        return blocks;
    };
    if (m_spans.size() <= mostSpansPerBlock)
        return;
    m_levels.push_back(summarize(m_spans.size(), mostSpansPerBlock, [&](std::size_t position) {
        const std::uint32_t span = m_spans[position];
        return Block{{columns.start[span], columns.end(span)}, LaneCell(columns.duration[span], span)};
    }));
    while (m_levels.back().size() > mostBlocksPerBlock) {
        const std::vector<Block>& finer = m_levels.back();
        m_levels.push_back(
            summarize(finer.size(), mostBlocksPerBlock, [&](std::size_t index) { return finer[index]; }));
    }
}

void Lane::sample(const SpanColumns& columns, TimeRange window, std::span<LaneCell> cells) const {
    if (cells.empty() || window.length() <= 0)
        return;
    const Sampler sampler(*this, columns, window, cells);
    if (m_levels.empty())
        sampler.visitSpans(0, m_spans.size());
    else
        sampler.visitBlocks(m_levels.size() - 1, m_levels.back());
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
