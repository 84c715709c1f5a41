// What the commands say on standard error, and how wide standard output is.
#pragma once

#include <cstdint>
#include <string>

namespace reckon {

// "reckon: message", with control characters made visible.
void printError(std::string_view message);

bool isTerminal(int descriptor);

// That of the terminal, or else $COLUMNS, or else 120.
std::size_t outputWidth();

// Shows how far a slow step has come, on a terminal only, and wipes the line when it goes out of scope.
class ProgressLine {
public:
    ProgressLine();
    ~ProgressLine();
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;

    // `all` is 0 where it is not known.
    void show(std::uint64_t bytes, std::uint64_t all);

private:
    bool m_enabled;
    bool m_shown = false;
    std::int64_t m_dueMillis;
};

} // namespace reckon
