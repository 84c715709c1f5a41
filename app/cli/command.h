// What a subcommand of `reckon` implements. CLI11 is slow to compile, so only command_line.cpp includes it.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace reckon {

namespace exit_status {
inline constexpr int success = 0;
inline constexpr int regression = 1;
inline constexpr int badInput = 2;
} // namespace exit_status

// `names` is "-o,--output" for an option or a bare "INPUT" for a positional argument.
class OptionList {
public:
    virtual ~OptionList() = default;

    virtual void flag(const std::string& names, bool& value, const std::string& help) = 0;
    virtual void option(const std::string& names, std::string& value, const std::string& placeholder,
                        const std::string& help) = 0;
    virtual void list(const std::string& names, std::vector<std::string>& values, const std::string& placeholder,
                      const std::string& help) = 0;
};

struct CommandHelp {
    std::string name;
    std::string summary;
    // One command a line.
    std::string examples;
};

class Command {
public:
    virtual ~Command() = default;

    virtual CommandHelp help() const = 0;
    virtual void declare(OptionList& options) = 0;
    // Returns the exit status. A thrown Failure is printed and gives exit_status::badInput.
    virtual int run() = 0;

    // What followed the command's name, for passing on to another program.
    std::vector<std::string> arguments;
};

} // namespace reckon
