#include "core/report/grid.h"

#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace reckon {

namespace {

void dropEmptyColumns(auto& table, auto textOf) {
    for (std::size_t column = table.columns.size(); column-- > 1;) {
        const auto isEmpty = [&](const auto& row) { return textOf(row[column]).empty() || textOf(row[column]) == "-"; };
        if (!std::ranges::all_of(table.rows, isEmpty))
            continue;
        table.columns.erase(table.columns.begin() + static_cast<std::ptrdiff_t>(column));
        for (auto& row : table.rows)
            row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
    }
}

} // namespace

void dropEmptyColumns(Grid& grid) {
    dropEmptyColumns(grid, std::mem_fn(&Cell::text));
}

void dropEmptyColumns(TextTable& table) {
    dropEmptyColumns(table, std::identity());
}

TextTable Grid::asText() const {
    TextTable table{.columns = columns};
    for (const std::vector<Cell>& row : rows) {
        std::vector<std::string>& texts = table.rows.emplace_back();
        std::ranges::transform(row, std::back_inserter(texts), &Cell::text);
    }
    return table;
}

std::string accountTitle(std::string_view scope, Domain domain, std::string_view device) {
    return fmt::format("{} time of {}{}{}", domain == Domain::Host ? "Host" : "Device", scope,
                       device.empty() ? "" : " on ", device);
}

TextColumn nameColumn(std::string title, int expendable) {
    return {std::move(title), false, expendable};
}

Cell nameCell(std::string label, const std::string& name) {
    std::string detail = label == name ? std::string() : name;
    return {.text = std::move(label), .style = "w", .detail = std::move(detail)};
}

Cell durationCell(std::optional<double> nanos) {
    return {formatDuration(nanos), nanos};
}

Cell durationCell(std::optional<Nanos> nanos) {
    return {formatDuration(nanos), nanos};
}

Cell countCell(std::optional<std::int64_t> count) {
    return {count ? formatCount(*count) : "-", count};
}

Cell shareCell(std::optional<double> share) {
    return {share ? formatShare(*share) : "-", share};
}

Cell metricCell(const Metric& metric, std::optional<long double> value, bool upperBound) {
    return {value ? formatMetric(metric, *value, upperBound) : "-", value};
}

} // namespace reckon
