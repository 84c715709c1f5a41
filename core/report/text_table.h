// A grid of ready-made cells, and its renderings for a terminal, Markdown and the clipboard.
#pragma once

#include <string>
#include <vector>

namespace reckon {

struct TextColumn {
    std::string title;
    // Right-aligned and never shortened. Its cells are Reckon's own, so they are not escaped as formulas.
    bool numeric = true;
    // Where the terminal is too narrow, columns with the highest number go first; 0 always stays.
    int expendable = 0;
};

// Cells hold raw text: each rendering escapes for its own medium.
struct TextTable {
    std::vector<TextColumn> columns;
    std::vector<std::vector<std::string>> rows;

    std::string forTerminal(std::size_t width, std::size_t indent = 0) const;
    std::string asMarkdown() const;
    std::string asTsv() const;
};

// Terminal cells that printable UTF-8 text takes.
std::size_t displayWidth(std::string_view text);

// Breaks printable text at spaces. The first line starts with `lead`, the others with as many spaces.
std::string wrapText(std::string_view lead, std::string_view text, std::size_t width);

} // namespace reckon
