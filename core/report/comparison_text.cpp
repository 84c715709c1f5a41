// A comparison for a terminal, and in Markdown for a pull request. Both say the same.
#include "core/analysis/compare/wording.h"
#include "core/model/units.h"
#include "core/report/comparison_grids.h"
#include "core/report/comparison_report.h"
#include "core/report/escape.h"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

namespace reckon {
namespace {

constexpr std::size_t mostRows = 25;
constexpr std::size_t mostOverlapRows = 12;
constexpr std::size_t mostSections = 8;

class Writer {
public:
    Writer(std::ostream& out, std::size_t width, bool markdown)
        : m_out(out)
        , m_width(width)
        , m_markdown(markdown) {}

    void headline(std::string_view text) {
        m_out << (m_markdown ? "**" + markdownText(text) + "**\n" : wrapText("", printable(text), m_width)) << '\n';
    }

    void heading(std::string_view text) { m_out << (m_markdown ? "\n### " + markdownText(text) + "\n\n" : "\n" + printable(text) + "\n"); }

    void fact(std::string_view name, std::string_view text) {
        if (m_markdown)
            m_out << "- " << name << ": " << markdownText(text) << '\n';
        else
            m_out << wrapText(fmt::format("{:<9}", name), printable(text), m_width);
    }

    void item(std::string_view text) {
        m_out << (m_markdown ? "- " + markdownText(text) + "\n" : wrapText("  - ", printable(text), m_width));
    }

    void paragraph(std::string_view text) {
        m_out << (m_markdown ? markdownText(text) + "\n\n" : wrapText("  ", printable(text), m_width));
    }

    void table(const Grid& grid) {
        if (grid.rows.empty())
            return;
        m_out << (m_markdown ? grid.asText().asMarkdown() + "\n" : grid.asText().forTerminal(m_width, 2));
        if (grid.leftOut > 0)
            paragraph(fmt::format("{} more in the JSON and HTML reports.", formatCount(static_cast<std::int64_t>(grid.leftOut))));
    }

    void gap() { m_out << (m_markdown ? "" : "\n"); }

private:
    std::ostream& m_out;
    std::size_t m_width;
    bool m_markdown;
};

void writeWarnings(Writer& writer, std::string_view title, const std::vector<ComparisonWarning>& warnings, bool withSide) {
    if (warnings.empty())
        return;
    writer.heading(title);
    for (const ComparisonWarning& entry : std::span(warnings).first(std::min(warnings.size(), mostRows))) {
        const std::string place = warningPlace(entry, withSide);
        writer.item(fmt::format("{} [{}{}{}]", entry.warning.message, entry.warning.code, place.empty() ? "" : ": ", place));
    }
    if (warnings.size() > mostRows)
        writer.item(fmt::format("{} more in the JSON report.", warnings.size() - mostRows));
}

void writeSummary(Writer& writer, const Comparison& comparison, const std::optional<Gate>& gate) {
    writer.headline(comparison.headline);
    writer.fact("Base", fmt::format("{} ({})", comparison.sides.base.label, describeSide(comparison, Side::Base)));
    writer.fact("New", fmt::format("{} ({})", comparison.sides.next.label, describeSide(comparison, Side::New)));
    const Estimate& overall = comparison.overall;
    writer.fact("Verdict", fmt::format("{}{}{}", verdictName(overall.verdict),
                                       overall.ratio ? fmt::format(", ratio {:.3f}", *overall.ratio) : "",
                                       overall.ratioLow ? " (" + formatInterval(overall) + ")" : ""));
    writer.fact("Basis", comparison.basis);
    if (gate)
        writer.fact("Gate", fmt::format("{}. {}", gateOutcome(*gate), gate->reason));
}

void writeOverlap(Writer& writer, const Comparison& comparison, const OverlapStudy& study) {
    writer.heading("Overlap in " + comparison.scopes[study.scope].name);
    writer.paragraph(study.conclusion);
    for (const Grid& grid : {overlapTotalsGrid(study), overlapGroupGrid(study, mostOverlapRows),
                             overlapOpGrid(study, mostOverlapRows), overlapControlGrid(study, mostOverlapRows)}) {
        if (!grid.rows.empty())
            writer.gap();
        writer.table(grid);
    }
}

void write(Writer writer, const Comparison& comparison, const ComparisonReportOptions& options) {
    writeSummary(writer, comparison, options.gate);
    writeWarnings(writer, "Before you trust this", comparison.warnings, true);
    if (comparison.scopes.size() > 1) {
        writer.heading("Wall time per run");
        writer.table(scopeGrid(comparison));
    }
    for (std::size_t index = 0; index < std::min(comparison.overlap.size(), mostSections); ++index)
        writeOverlap(writer, comparison, comparison.overlap[index]);

    writer.heading("Self time per run, by time gained or lost");
    writer.table(changeGrid(comparison, mostRows));
    if (comparison.changes.empty())
        writer.paragraph(comparison.options.filter.empty() ? "The runs hold no names." : "No name matches the filter.");
    for (const Verdict verdict : {Verdict::Added, Verdict::Removed}) {
        if (const std::string names = namesWith(comparison, verdict); !names.empty())
            writer.paragraph(fmt::format("{}: {}.", verdict == Verdict::Added ? "Added" : "Removed", names));
    }
    if (const Grid metrics = metricGrid(comparison, mostRows); !metrics.rows.empty()) {
        writer.heading("Metrics that moved");
        writer.table(metrics);
    }
    for (std::size_t index = 0; index < std::min(comparison.accounts.size(), mostSections); ++index) {
        writer.heading(accountTitle(comparison, comparison.accounts[index]) + ", per run");
        writer.table(accountGrid(comparison.accounts[index]));
    }
    if (comparison.accounts.size() > mostSections)
        writer.paragraph(fmt::format("{} more accounts in the JSON report.", comparison.accounts.size() - mostSections));
    writeWarnings(writer, "Fixed warnings", comparison.fixedWarnings, false);
    writeWarnings(writer, "New warnings", comparison.newWarnings, false);
}

} // namespace

void writeComparisonText(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out) {
    write(Writer(out, options.width, false), comparison, options);
}

void writeComparisonMarkdown(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out) {
    write(Writer(out, options.width, true), comparison, options);
}

const std::vector<ComparisonFormat>& comparisonFormats() {
    static const std::vector<ComparisonFormat> formats{
        {"text", {".txt"}, writeComparisonText},
        {"json", {".json"}, writeComparisonJson},
        {"csv", {".csv"}, writeComparisonCsv},
        {"markdown", {".md", ".markdown"}, writeComparisonMarkdown},
        {"html", {".html", ".htm"}, writeComparisonHtml},
    };
    return formats;
}

} // namespace reckon
