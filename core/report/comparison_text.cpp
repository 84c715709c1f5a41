// A comparison for a terminal, and in Markdown for a pull request. Both say the same.
#include "core/analysis/compare/wording.h"
#include "core/model/units.h"
#include "core/report/comparison_grids.h"
#include "core/report/comparison_report.h"
#include "core/report/outline.h"

#include <fmt/format.h>

#include <algorithm>

namespace reckon {
namespace {

constexpr std::size_t mostRows = 25;
constexpr std::size_t mostOverlapRows = 12;
constexpr std::size_t mostSections = 8;

using Kind = OutlineBlock::Kind;

struct Writer {
    std::vector<OutlineBlock> blocks;

    void add(Kind kind, std::string text) { blocks.push_back({kind, std::move(text), {}}); }
    void heading(std::string text) { add(Kind::Subheading, std::move(text)); }
    void item(std::string text) { add(Kind::Bullet, std::move(text)); }
    void paragraph(std::string text) { add(Kind::Paragraph, std::move(text)); }

    void table(std::string title, const Grid& grid) {
        if (grid.rows.empty())
            return;
        heading(std::move(title));
        blocks.push_back({Kind::Table, {}, grid.asText()});
        if (grid.leftOut > 0)
            paragraph(formatCount(static_cast<std::int64_t>(grid.leftOut), "more row") + " in --format json and html.");
    }
};

void writeWarnings(Writer& writer, std::string title, const std::vector<ComparisonWarning>& warnings, bool withSide) {
    if (warnings.empty())
        return;
    writer.heading(std::move(title));
    for (const ComparisonWarning& entry : std::span(warnings).first(std::min(warnings.size(), mostRows))) {
        const std::string place = warningPlace(entry, withSide);
        writer.item(
            fmt::format("{} [{}{}{}]", entry.warning.message, entry.warning.code, place.empty() ? "" : ": ", place));
    }
    if (warnings.size() > mostRows)
        writer.item(fmt::format("{} more in --format json.", warnings.size() - mostRows));
}

void writeSummary(Writer& writer, const Comparison& comparison, const std::optional<Gate>& gate) {
    writer.add(Kind::Heading, comparison.headline);
    if (gate)
        writer.item(describeGate(*gate));
    writer.item(fmt::format("Base: {}: {}", comparison.sides.base.label, describeSide(comparison, Side::Base)));
    writer.item(fmt::format("New: {}: {}", comparison.sides.next.label, describeSide(comparison, Side::New)));
    for (std::string& line : describeTotals(comparison))
        writer.item(std::move(line));
    writer.item("Basis: " + comparison.basis);
    if (std::string counters = counterSummary(comparison); !counters.empty())
        writer.item(std::move(counters));
}

void writeOverlap(Writer& writer, const Comparison& comparison, const OverlapStudy& study) {
    writer.table("Overlap in " + comparison.scopes[study.scope].name, overlapTotalsGrid(study));
    writer.paragraph(study.conclusion);
    writer.table("Groups against their members' isolated times", overlapGroupGrid(study, mostOverlapRows));
    writer.table("Worth tuning, or hidden by overlap", overlapOpGrid(study, mostOverlapRows));
    writer.table("Controls, which ran alone on both sides", overlapControlGrid(study, mostOverlapRows));
}

void writeChanges(Writer& writer, const Comparison& comparison) {
    writer.table("Self time per run, by time gained or lost", changeGrid(comparison, mostRows));
    if (comparison.changes.empty())
        writer.item(comparison.options.filter.empty() ? "No names were recorded, so only totals are compared."
                                                      : "No name matches the filter.");
    for (const Verdict verdict : {Verdict::Added, Verdict::Removed}) {
        if (std::string names = namesWith(comparison, verdict); !names.empty())
            writer.paragraph(std::move(names));
    }
}

void writeAccounts(Writer& writer, const Comparison& comparison) {
    std::size_t count = 0;
    for (const AccountChange& account : comparison.accounts) {
        // Without parts it would only repeat the total.
        if (!account.parts.empty() && ++count <= mostSections)
            writer.table(accountTitle(comparison, account) + ", per run", accountGrid(account));
    }
    if (count > mostSections)
        writer.paragraph(fmt::format("{} more accounts in --format json.", count - mostSections));
}

std::vector<OutlineBlock> outlineOf(const Comparison& comparison, const ComparisonReportOptions& options) {
    Writer writer;
    writeSummary(writer, comparison, options.gate);
    writeWarnings(writer, "Before you rely on this", comparison.warnings, true);
    if (comparison.scopes.size() > 1 || comparison.holdsOnlyBenchmarks())
        writer.table("Total per run", scopeGrid(comparison));
    for (std::size_t index = 0; index < std::min(comparison.overlap.size(), mostSections); ++index)
        writeOverlap(writer, comparison, comparison.overlap[index]);
    if (!comparison.holdsOnlyBenchmarks())
        writeChanges(writer, comparison);
    writer.table("Metrics that moved", metricGrid(comparison, mostRows));
    writeAccounts(writer, comparison);
    writeWarnings(writer, "New warnings", comparison.newWarnings, false);
    writeWarnings(writer, "Fixed warnings", comparison.fixedWarnings, false);
    return std::move(writer.blocks);
}

} // namespace

void writeComparisonText(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out) {
    writeForTerminal(outlineOf(comparison, options), options.width, out);
}

void writeComparisonMarkdown(const Comparison& comparison, const ComparisonReportOptions& options, std::ostream& out) {
    writeAsMarkdown(outlineOf(comparison, options), out);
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
