#include "app/cli/commands.h"
#include "app/cli/common_options.h"

#include <filesystem>

namespace reckon {
namespace {

// The options are declared for the help and for their errors; reckon-gui reads them for itself.
class ViewCommand final : public Command {
public:
    CommandHelp help() const override {
        return {"view", "Open inputs in the desktop app (the default command)",
                "reckon view profile.json\n"
                "reckon host.log device-logs/\n"
                "reckon view --follow run.log\n"
                "reckon view --demo"};
    }

    void declare(OptionList& options) override {
        options.list("INPUT", m_inputs, "INPUT", "Captures, logs, JSON files or directories; - is standard input");
        options.flag("--follow", m_follow, "Keep reading the inputs as they grow; a pipe is always followed");
        options.flag("--demo", m_demo, "Open the bundled demo");
        options.option("--max-memory", m_maxMemory, "SIZE", "Refuse input that needs more; default: half of RAM");
    }

    int run() override {
        if (m_follow && m_inputs.empty())
            throw Failure("--follow needs an INPUT");
        for (const std::string& input : m_inputs) {
            std::error_code error;
            if (input != "-" && !std::filesystem::exists(std::filesystem::status(input, error)))
                throw Failure(Error{input, {}, "cannot be opened: " + error.message()});
        }
        execGui(arguments);
    }

private:
    std::vector<std::string> m_inputs;
    std::string m_maxMemory;
    bool m_follow = false;
    bool m_demo = false;
};

} // namespace

std::unique_ptr<Command> makeViewCommand() {
    return std::make_unique<ViewCommand>();
}

} // namespace reckon
