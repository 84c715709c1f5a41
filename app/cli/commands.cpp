#include "app/cli/commands.h"

namespace reckon {

std::vector<std::unique_ptr<Command>> makeCommands() {
    std::vector<std::unique_ptr<Command>> commands;
    commands.push_back(makeViewCommand());
    commands.push_back(makeReportCommand());
    commands.push_back(makeConvertCommand());
    commands.push_back(makeCompareCommand());
    commands.push_back(makeAbCommand());
    commands.push_back(makeRecordCommand());
    commands.push_back(makeRunCommand());
    commands.push_back(makePsCommand());
    commands.push_back(makeAttachCommand());
    commands.push_back(makeDoctorCommand());
    return commands;
}

} // namespace reckon
