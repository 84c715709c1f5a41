#include "app/cli/commands.h"
#include "app/cli/common_options.h"
#include "app/workflows/selection_options.h"
#include "core/report/report.h"

namespace reckon {
namespace {

class ReportCommand final : public Command {
public:
    CommandHelp help() const override {
        return {"report", "Print where the time went, or export it",
                "reckon report profile.json\n"
                "reckon report host.log device-logs/ --runs 2..10\n"
                "./app 2>&1 | reckon report - --filter 'blur|sharpen'\n"
                "reckon report trace.json.gz --run-span frame -o frames.csv"};
    }

    void declare(OptionList& options) override {
        options.list("INPUT", m_inputs, "INPUT", "Captures, logs, JSON files or directories; - is standard input");
        m_output.declare(options, reportFormats());
        m_selection.declare(options);
        options.flag("--full-tree", m_fullTree, "Keep every node of a large call tree");
        m_load.declare(options);
    }

    int run() override {
        const ReportFormat& format = m_output.choose(reportFormats());
        m_output.checkAgainst(m_inputs);
        m_selection.check();
        const SharedProfile profile = m_load.load(m_inputs);
        checkGroupingField(*profile, m_selection.table.groupBy);
        const Slice slice(profile, m_selection.select(*profile, format.forPeople));
        m_output.write(
            [&](std::ostream& out) { format.write(slice, {m_selection.table, m_fullTree, m_output.width()}, out); });
        if (!format.forPeople)
            printDataWarnings(*profile);
        // The process ends next, and freeing a long log's millions of tallies would only delay that.
        [[maybe_unused]] static const auto* const volatile kept = new SharedProfile(profile);
        return exit_status::success;
    }

private:
    std::vector<std::string> m_inputs;
    OutputArguments m_output;
    SelectionArguments m_selection;
    LoadArguments m_load;
    bool m_fullTree = false;
};

} // namespace

std::unique_ptr<Command> makeReportCommand() {
    return std::make_unique<ReportCommand>();
}

} // namespace reckon
