#include "app/gui/widgets/grid.h"

#include "core/model/units.h"

#include <QString>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reckon {
namespace {

std::size_t slotOf(Item item) {
    return item == noId ? 0 : std::size_t{item} + 1;
}

std::string exactText(std::optional<long double> number) {
    if (!number)
        return {};
    return *number == std::floor(*number) ? fmt::format("{:.0f}", *number)
                                          : fmt::format("{}", static_cast<double>(*number));
}

template <typename KeyOf>
void sortByKey(std::vector<Item>& items, Qt::SortOrder order, KeyOf keyOf) {
    std::vector<std::pair<typename std::invoke_result_t<KeyOf, Item>::value_type, Item>> known;
    std::vector<Item> unknown;
    for (const Item item : items) {
        if (auto key = keyOf(item))
            known.emplace_back(std::move(*key), item);
        else
            unknown.push_back(item);
    }
    std::ranges::stable_sort(known, [order](const auto& a, const auto& b) {
        return order == Qt::AscendingOrder ? a.first < b.first : b.first < a.first;
    });
    std::ranges::copy(unknown, std::ranges::transform(known, items.begin(), [](auto& k) { return k.second; }).out);
}

} // namespace

GridColumn textColumn(std::string title, std::function<GridCell(Item)> cell) {
    return {.title = std::move(title), .cell = std::move(cell)};
}

GridColumn numberColumn(std::string title, NumberOf number, std::function<std::string(double)> format) {
    const auto cell = [number, format = std::move(format)](Item item) {
        const std::optional<long double> value = number(item);
        return value ? GridCell{format(static_cast<double>(*value))} : GridCell{.text = "-", .tone = Tone::Muted};
    };
    return {.title = std::move(title), .cell = cell, .number = std::move(number), .alignRight = true};
}

GridColumn timeColumn(std::string title, NumberOf nanos) {
    GridColumn column = numberColumn(std::move(title), std::move(nanos), [](double n) { return formatDuration(n); });
    column.unit = "ns";
    return column;
}

GridColumn countColumn(std::string title, NumberOf count) {
    return numberColumn(std::move(title), std::move(count), [](double value) {
        return value >= 100 || value == std::floor(value) ? formatCount(std::llround(value))
                                                          : fmt::format("{:.3g}", value);
    });
}

GridColumn shareColumn(std::string title, NumberOf share) {
    return numberColumn(std::move(title), std::move(share), formatShare);
}

GridColumn stretched(GridColumn column) {
    column.stretches = true;
    return column;
}

GridColumn withBars(GridColumn column, std::size_t items) {
    long double largest = 0;
    for (Item item = 0; item < items; ++item)
        largest = std::max(largest, column.number(item).value_or(0));
    column.cell = [plain = column.cell, number = column.number, largest](Item item) {
        GridCell cell = plain(item);
        if (const std::optional<long double> value = number(item); value && largest > 0)
            cell.bar = static_cast<double>(std::max(*value, 0.0L) / largest);
        return cell;
    };
    return column;
}

Outline::Outline(std::size_t items)
    : m_parents(items, noId) {
    std::vector<Item> all(items);
    std::iota(all.begin(), all.end(), 0);
    arrange(all);
}

Outline::Outline(const std::vector<Item>& shown, std::vector<Item> parents)
    : m_parents(std::move(parents)) {
    arrange(shown);
}

void Outline::arrange(const std::vector<Item>& shown) {
    m_positions.assign(items(), noId);
    m_firstChild.assign(items() + 2, 0);
    for (const Item item : shown)
        m_positions[item] = m_firstChild[slotOf(m_parents[item]) + 1]++;
    std::partial_sum(m_firstChild.begin(), m_firstChild.end(), m_firstChild.begin());
    m_children.resize(shown.size());
    for (const Item item : shown)
        m_children[m_firstChild[slotOf(m_parents[item])] + m_positions[item]] = item;
}

std::span<const Item> Outline::children(Item item) const {
    const std::size_t slot = slotOf(item);
    return std::span(m_children).subspan(m_firstChild[slot], m_firstChild[slot + 1] - m_firstChild[slot]);
}

std::size_t Outline::depth(Item item) const {
    std::size_t depth = 0;
    for (; m_parents[item] != noId; item = m_parents[item])
        ++depth;
    return depth;
}

void sortItems(std::vector<Item>& items, const GridColumn& column, Qt::SortOrder order) {
    if (column.number) {
        sortByKey(items, order, column.number);
        return;
    }
    sortByKey(items, order,
              [&](Item item) { return std::optional(QString::fromStdString(column.cell(item).text).toCaseFolded()); });
}

std::string gridText(const GridContent& grid, const std::vector<Item>& items, CopyFormat format) {
    const bool exact = format == CopyFormat::Tsv;
    TextTable table;
    if (grid.outline.nested())
        table.columns.push_back({"Depth"});
    for (const GridColumn& column : grid.columns) {
        const bool withUnit = exact && !column.unit.empty();
        table.columns.push_back({column.title + (withUnit ? " (" + column.unit + ")" : ""), bool(column.number)});
    }
    for (const Item item : items) {
        std::vector<std::string>& cells = table.rows.emplace_back();
        if (grid.outline.nested())
            cells.push_back(std::to_string(grid.outline.depth(item)));
        for (const GridColumn& column : grid.columns)
            cells.push_back(exact && column.number ? exactText(column.number(item)) : column.cell(item).text);
    }
    return exact ? table.asTsv() : table.asMarkdown();
}

} // namespace reckon
