#include "importers/halide/text_cells.h"

#include "importers/text/decimal.h"
#include "importers/text/scan.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace reckon::halide {
namespace {

// What the last digit of `number` is worth, when its units are worth ten to the `shift`; at least 1.
std::int64_t stepOf(std::string_view number, int shift) {
    const std::size_t point = number.find('.');
    const std::size_t decimals = point == std::string_view::npos ? 0 : number.size() - point - 1;
    std::int64_t step = 1;
    for (auto digit = decimals; digit < static_cast<std::size_t>(shift); ++digit)
        step *= 10;
    return step;
}

Nanos toNanos(double time) {
    return time < static_cast<double>(maxTime) ? static_cast<Nanos>(time) : maxTime;
}

bool takeLegacyField(std::string_view& text, LegacyRow& row) {
    struct Field {
        std::string_view key;
        std::optional<double> LegacyRow::* value;
    };
    static constexpr auto fields = std::to_array<Field>({{"threads:", &LegacyRow::threads},
                                                         {"peak:", &LegacyRow::peak},
                                                         {"num:", &LegacyRow::allocations},
                                                         {"avg:", &LegacyRow::average},
                                                         {"stack:", &LegacyRow::stack},
                                                         {"heap:", &LegacyRow::peak},
                                                         {"allocs:", &LegacyRow::allocations}});
    std::string_view rest = trimLeft(text);
    const auto field = std::ranges::find_if(fields, [&rest](const Field& one) { return consume(rest, one.key); });
    if (field == fields.end())
        return false;
    const std::optional<double> value = parseDouble(takeNumber(rest));
    // In a report flattened to one line, "avg: 1.500ms" is the row of a Func called avg.
    if (!value || rest.starts_with("ms"))
        return false;
    row.*field->value = value;
    text = rest;
    return true;
}

} // namespace

bool takeToken(std::string_view& text, std::string_view token) {
    std::string_view rest = trimLeft(text);
    if (!consume(rest, token))
        return false;
    text = rest;
    return true;
}

std::string_view takeNumber(std::string_view& text) {
    const std::string_view start = trimLeft(text);
    std::string_view rest = start;
    consume(rest, "-");
    if (takeWhile(rest, isDigit).empty())
        return {};
    if (consume(rest, "."))
        takeWhile(rest, isDigit);
    text = rest;
    return start.substr(0, start.size() - rest.size());
}

std::optional<Quantity> takeQuantity(std::string_view& text) {
    std::string_view rest = text;
    const bool upperBound = takeToken(rest, "<");
    std::optional<double> value = parseDouble(takeNumber(rest));
    if (!value)
        return std::nullopt;
    constexpr std::string_view prefixes = "KMGTPE";
    if (const std::size_t power = rest.empty() ? prefixes.size() : prefixes.find(rest[0]); power < prefixes.size()) {
        *value *= std::pow(1000.0, static_cast<double>(power + 1));
        rest.remove_prefix(1);
    }
    text = rest;
    return Quantity{*value, upperBound};
}

TimeRange PrintedTime::bounds(std::int64_t timedRuns, Nanos total) const {
    const auto runs = static_cast<double>(timedRuns);
    const double thousandth = static_cast<double>(total) / 1000;
    const TimeRange byTime{toNanos(static_cast<double>(perRun) * runs),
                           toNanos(static_cast<double>(perRun + step) * runs)};
    const TimeRange byShare{toNanos(static_cast<double>(share) * thousandth),
                            toNanos(static_cast<double>(share + shareStep) * thousandth)};
    const TimeRange both{std::max(byTime.start, byShare.start), std::min(byTime.end, byShare.end)};
    return both.start < both.end ? both : byTime;
}

std::optional<PrintedTime> takeTime(std::string_view& text) {
    std::string_view rest = text;
    const std::string_view time = takeNumber(rest);
    const int shift = takeToken(rest, "ms") ? 6 : 9;
    if (time.empty() || (shift == 9 && !takeToken(rest, "s")) || !takeToken(rest, "("))
        return std::nullopt;
    const std::string_view percent = takeNumber(rest);
    if (!takeToken(rest, "%)"))
        return std::nullopt;
    const auto perRun = parseScaled(time, shift);
    const auto share = parseScaled(percent, 1);
    if (!perRun || !share || *perRun < 0 || *perRun > maxTime || *share < 0 || *share > maxTime)
        return std::nullopt;
    text = rest;
    return PrintedTime{*perRun, stepOf(time, shift), *share, stepOf(percent, 1)};
}

std::optional<LegacyRow> takeLegacyRow(std::string_view& text) {
    for (std::size_t colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
        std::string_view rest = text.substr(colon + 1);
        const std::optional<PrintedTime> time = takeTime(rest);
        if (!time)
            continue;
        LegacyRow row{.name = trim(text.substr(0, colon)), .time = *time};
        // A name with a field in it is the remains of one row and the start of another.
        if (row.name.empty() || contains(row.name, ": "))
            return std::nullopt;
        while (takeLegacyField(rest, row)) {}
        text = rest;
        return row;
    }
    return std::nullopt;
}

bool isCutLegacyRow(std::string_view text) {
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos)
        return false;
    text.remove_prefix(colon + 1);
    if (takeNumber(text).empty())
        return text.empty();
    for (const std::string_view token : {"m", "s", "("}) {
        if (!takeToken(text, token))
            return text.empty();
    }
    return !contains(text, "%)");
}

std::optional<std::string_view> takeCell(std::string_view& cells) {
    const std::size_t bar = cells.find(tableBar);
    if (bar == std::string_view::npos)
        return std::nullopt;
    const std::string_view cell = trim(cells.substr(0, bar));
    cells.remove_prefix(bar + tableBar.size());
    return cell;
}

std::optional<TableRow> parseTableRow(std::string_view text) {
    TableRow row;
    while (takeToken(text, tableBar))
        ++row.bars;
    if (takeToken(text, "├"))
        row.branch = TableRow::Branch::Middle;
    else if (takeToken(text, "└"))
        row.branch = TableRow::Branch::Last;

    const std::size_t bar = text.find(tableBar);
    if (bar == std::string_view::npos)
        return std::nullopt;
    row.name = trim(text.substr(0, bar));
    row.fillsCell = bar == 0 || !isBlank(text[bar - 1]);
    text.remove_prefix(bar + tableBar.size());
    row.time = takeTime(text);
    if (!row.time && !takeToken(text, "(allocation)"))
        return std::nullopt;
    if (takeToken(text, tableBar))
        row.cells = text;
    return row;
}

} // namespace reckon::halide
