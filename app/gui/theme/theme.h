// The colours that every view draws with. They follow a widget's palette, so light and dark need no other code.
#pragma once

#include <QColor>

#include <array>
#include <string_view>

class QPalette;

namespace reckon {

inline constexpr std::size_t nameColorCount = 24;

// Depends on the text alone, so a name keeps its colour in every view, profile and session.
std::uint8_t nameColorIndex(std::string_view name);

// `share` of the way from one colour to the other.
QColor mix(const QColor& from, const QColor& to, double share);

struct Theme {
    explicit Theme(const QPalette& palette);

    QColor colorOf(std::string_view name) const { return nameColors[nameColorIndex(name)]; }

    bool dark = false;
    QColor background;
    // Headings and rulers.
    QColor band;
    QColor grid;
    QColor text;
    QColor mutedText;
    QColor accent;
    // Fills what has no name: idle or unattributed time, structure.
    QColor neutral;
    // These four are readable as text on the background.
    QColor warning;
    QColor error;
    QColor slower;
    QColor faster;
    // Reads on `neutral` and on every name colour.
    QColor textOnFill;
    std::array<QColor, nameColorCount> nameColors;
};

} // namespace reckon
