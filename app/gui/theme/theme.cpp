#include "app/gui/theme/theme.h"

#include <QPalette>

#include <cmath>

namespace reckon {
namespace {

// Paul Tol's "light" scheme, made for labelled cells and to stay distinct under colour blindness.
constexpr std::array<QRgb, 8> hues = {0x77aadd, 0xee8866, 0xeedd88, 0xffaabb, 0x99ddff, 0x44bb99, 0xbbcc33, 0xaaaa00};

// Further colours differ in lightness only, which every kind of colour vision sees.
QColor shade(std::size_t index) {
    const QColor hue(hues[index % hues.size()]);
    const std::size_t step = index / hues.size();
    return mix(hue, Qt::white, 0.05 + 0.17 * static_cast<double>(step));
}

} // namespace

std::uint8_t nameColorIndex(std::string_view name) {
    std::uint32_t hash = 2166136261U; // FNV-1a
    for (const char byte : name)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    return static_cast<std::uint8_t>((hash ^ (hash >> 15)) % nameColorCount);
}

QColor mix(const QColor& from, const QColor& to, double share) {
    const auto channel = [share](int a, int b) { return static_cast<int>(std::lround(a + (b - a) * share)); };
    return {channel(from.red(), to.red()), channel(from.green(), to.green()), channel(from.blue(), to.blue())};
}

Theme::Theme(const QPalette& palette)
    : background(palette.color(QPalette::Active, QPalette::Base))
    , text(palette.color(QPalette::Active, QPalette::Text))
    , textOnFill(0x14, 0x16, 0x1a) {
    dark = background.lightness() < text.lightness();
    band = mix(background, text, 0.06);
    grid = mix(background, text, 0.16);
    mutedText = mix(background, text, 0.66);
    accent = dark ? QColor(0x5aa9f5) : QColor(0x1667c0);
    neutral = dark ? QColor(0x94989e) : QColor(0xd3d6da);
    warning = dark ? QColor(0xf0b840) : QColor(0x976200);
    error = dark ? QColor(0xff7d6b) : QColor(0xc22f14);
    slower = error;
    faster = accent;
    for (std::size_t index = 0; index < nameColorCount; ++index)
        nameColors[index] = dark ? mix(shade(index), background, 0.14) : shade(index);
}

} // namespace reckon
