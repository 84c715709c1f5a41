// A table whose cells keep the number behind their text, so that a page can sort what a terminal only prints.
#pragma once

#include "core/model/catalog.h"
#include "core/report/text_table.h"

namespace reckon {

struct Cell {
    std::string text;
    std::optional<double> number;
    // A class of the page's style sheet.
    std::string_view style;
    // The whole name, where the text is a short label.
    std::string detail;
};

struct Grid {
    std::vector<TextColumn> columns;
    std::vector<std::vector<Cell>> rows;
    // Rows beyond those above.
    std::size_t leftOut = 0;

    TextTable asText() const;
};

// Columns that hold nothing but "-" and empty cells would only be noise.
void dropEmptyColumns(Grid& grid);
void dropEmptyColumns(TextTable& table);

// "Device time of generation".
std::string accountTitle(std::string_view scope, Domain domain, std::string_view device);

TextColumn nameColumn(std::string title, int expendable = 0);

Cell nameCell(std::string label, const std::string& name);
Cell durationCell(std::optional<double> nanos);
Cell durationCell(std::optional<Nanos> nanos);
Cell countCell(std::optional<std::int64_t> count);
Cell shareCell(std::optional<double> share);
Cell metricCell(const Metric& metric, std::optional<long double> value, bool upperBound);

} // namespace reckon
