// Writes a comparison in any of its report formats.
#pragma once

#include "core/analysis/compare/gate.h"

#include <iosfwd>

namespace reckon {

struct ComparisonReportOptions {
    // Its outcome becomes part of the report.
    std::optional<Gate> gate;
    // Columns of the terminal, for text.
    std::size_t width = 120;
};

struct ComparisonFormat {
    std::string_view name;
    std::vector<std::string_view> extensions;
    void (*write)(const Comparison&, const ComparisonReportOptions&, std::ostream&) = nullptr;
};

// The first is the default.
const std::vector<ComparisonFormat>& comparisonFormats();

void writeComparisonText(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out);
void writeComparisonJson(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out);
void writeComparisonCsv(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out);
void writeComparisonMarkdown(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out);
void writeComparisonHtml(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out);

} // namespace reckon
