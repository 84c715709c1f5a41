// Damages a log line by line, as tests of importers need it.
#pragma once

#include <string>
#include <string_view>

namespace reckon::test {

// Without the lines that contain `part`.
inline std::string withoutLines(std::string_view text, std::string_view part) {
    std::string kept;
    while (!text.empty()) {
        const std::size_t end = text.find('\n');
        const std::string_view line = text.substr(0, end == std::string_view::npos ? end : end + 1);
        if (line.find(part) == std::string_view::npos)
            kept += line;
        text.remove_prefix(line.size());
    }
    return kept;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

} // namespace reckon::test
