// A report for people as headings, sentences and tables, ready for a terminal or for Markdown.
#pragma once

#include "core/report/report.h"
#include "core/report/text_table.h"

namespace reckon {

// All text is raw: each rendering escapes it for its own medium.
struct OutlineBlock {
    enum class Kind : std::uint8_t { Heading, Subheading, Paragraph, Bullet, Table };

    Kind kind = Kind::Paragraph;
    std::string text;
    TextTable table;
};

std::vector<OutlineBlock> outlineOf(const Slice& slice, const ReportOptions& options);

void writeForTerminal(const std::vector<OutlineBlock>& outline, std::size_t width, std::ostream& out);
void writeAsMarkdown(const std::vector<OutlineBlock>& outline, std::ostream& out);

} // namespace reckon
