#include "app/cli/commands.h"
#include "app/cli/common_options.h"
#include "app/cli/terminal.h"
#include "app/workflows/compare.h"
#include "core/report/comparison_report.h"
#include "importers/text/decimal.h"
#include "importers/text/scan.h"

#include <fmt/format.h>

#include <cmath>

namespace reckon {
namespace {

// Without its sign, 0.05 or 1.05 could as well be a ratio.
double parseThreshold(std::string_view text) {
    std::string_view number = text;
    const bool percent = consumeSuffix(number, "%") || parseUnsigned(number);
    const std::optional<double> value = parseDouble(trim(number));
    if (!percent || !value || !std::isfinite(*value) || *value < 0)
        throw Failure(fmt::format("--fail-above: \"{}\" is not a percentage; write, for example, 5%", text));
    return *value / 100;
}

class CompareCommand final : public Command {
public:
    CommandHelp help() const override {
        return {"compare", "Did my change help? Set two profiles against each other",
                "reckon compare before.json after.json\n"
                "reckon compare --base main-*.log --new branch-*.log --fail-above 5%\n"
                "reckon compare pasted.txt --base-runs 1 --new-runs 2 -o change.html\n"
                "reckon compare plain.log concurrent.log --gui"};
    }

    void declare(OptionList& options) override {
        options.list("INPUT", m_arguments.inputs, "INPUT", "BASE and NEW, or one input that holds both");
        options.list("--base", m_arguments.sideInputs.base, "INPUT", "The base's repetitions, one INPUT each");
        options.list("--new", m_arguments.sideInputs.next, "INPUT", "The new side's repetitions");
        options.option("--base-runs", m_arguments.sideRuns.base, "A..B", "The base's runs, in place of --runs");
        options.option("--new-runs", m_arguments.sideRuns.next, "A..B", "The new side's runs, in place of --runs");
        options.option("--fail-above", m_failAbove, "5%",
                       "Exit with 1 if the total, or a name with 1% of it, is slower by more than this");
        options.flag("--gui", m_gui, "Open the comparison in the desktop app");
        m_output.declare(options, comparisonFormats());
        m_selection.declare(options);
        m_load.declare(options);
    }

    int run() override {
        const ComparisonFormat& format = m_output.choose(comparisonFormats());
        const std::optional<double> threshold =
            m_failAbove.empty() ? std::nullopt : std::optional(parseThreshold(m_failAbove));
        CompareRequest request = checkedRequest();
        if (m_gui)
            openApp();
        const Comparison comparison = compare(load(request), request.table);

        ComparisonReportOptions options{.width = m_output.width()};
        if (threshold)
            options.gate = checkGate(comparison, *threshold);
        m_output.write([&](std::ostream& out) { format.write(comparison, options, out); });
        if (format.name == "csv") {
            for (const ComparisonWarning& entry : comparison.warnings) {
                if (entry.warning.concern == Concern::Data)
                    printError("warning: " + entry.warning.message);
            }
        }
        return options.gate ? statusOf(*options.gate, format) : exit_status::success;
    }

private:
    CompareRequest checkedRequest() {
        m_selection.check();
        for (const auto* paths : {&m_arguments.inputs, &m_arguments.sideInputs.base, &m_arguments.sideInputs.next})
            m_output.checkAgainst(*paths);
        m_arguments.runs = m_selection.runs;
        m_arguments.scope = m_selection.scope;
        m_arguments.keepWarmup = m_selection.keepWarmup;
        m_arguments.table = m_selection.table;
        m_arguments.build = m_load.buildOptions();
        return compareRequestOf(m_arguments).orThrow();
    }

    [[noreturn]] void openApp() const {
        // A build that relied on the gate would pass without it.
        if (!m_failAbove.empty() || !m_output.format.empty() || m_output.path != "-")
            throw Failure("--gui writes no report, so it does not go with --format, -o or --fail-above");
        std::vector<std::string> words{"--compare"};
        words.insert(words.end(), arguments.begin(), arguments.end());
        execGui(std::move(words));
    }

    static ComparisonSides load(CompareRequest& request) {
        ProgressLine line;
        request.load.progress = [&line](const LoadProgress& progress) {
            line.show(progress.bytesRead, progress.bytesInAll);
            return true;
        };
        return loadSides(request).orThrow();
    }

    int statusOf(const Gate& gate, const ComparisonFormat& format) const {
        if (!gate.failed)
            throw Failure("--fail-above: " + gate.reason);
        // A build's log should say why it stopped, wherever the report went.
        if (*gate.failed || format.name != "text" || m_output.path != "-")
            printError(fmt::format("gate {}. {}", gateOutcome(gate), gate.reason));
        return *gate.failed ? exit_status::regression : exit_status::success;
    }

    CompareArguments m_arguments;
    std::string m_failAbove;
    bool m_gui = false;
    OutputArguments m_output;
    SelectionArguments m_selection;
    LoadArguments m_load;
};

} // namespace

std::unique_ptr<Command> makeCompareCommand() {
    return std::make_unique<CompareCommand>();
}

} // namespace reckon
