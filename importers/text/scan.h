// Small pieces for taking a line apart without copying it.
#pragma once

#include <cstdint>
#include <string_view>

namespace reckon {

constexpr bool isBlank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

constexpr std::string_view trimLeft(std::string_view text) {
    while (!text.empty() && isBlank(text.front()))
        text.remove_prefix(1);
    return text;
}

constexpr std::string_view trimRight(std::string_view text) {
    while (!text.empty() && isBlank(text.back()))
        text.remove_suffix(1);
    return text;
}

constexpr std::string_view trim(std::string_view text) {
    return trimLeft(trimRight(text));
}

// For what every line of a log passes through. Unlike the members of string_view, these compare a fixed length, which
// for a literal takes no call.
[[gnu::always_inline]] constexpr bool startsWith(std::string_view text, std::string_view prefix) {
    return text.size() >= prefix.size()
        && std::char_traits<char>::compare(text.data(), prefix.data(), prefix.size()) == 0;
}

[[gnu::always_inline]] constexpr bool endsWith(std::string_view text, std::string_view suffix) {
    return text.size() >= suffix.size() && startsWith({text.end() - suffix.size(), suffix.size()}, suffix);
}

// Removes `prefix` from `text` if it is there.
[[gnu::always_inline]] constexpr bool consume(std::string_view& text, std::string_view prefix) {
    if (!startsWith(text, prefix))
        return false;
    text.remove_prefix(prefix.size());
    return true;
}

constexpr bool consumeSuffix(std::string_view& text, std::string_view suffix) {
    if (!endsWith(text, suffix))
        return false;
    text.remove_suffix(suffix.size());
    return true;
}

// Removes and returns the leading characters that satisfy `belongs`.
template <typename Predicate>
constexpr std::string_view takeWhile(std::string_view& text, Predicate belongs) {
    std::size_t length = 0;
    while (length < text.size() && belongs(text[length]))
        ++length;
    const std::string_view taken = text.substr(0, length);
    text.remove_prefix(length);
    return taken;
}

// Appends the leading digits of `text` to `value`, which wraps if there are too many.
constexpr std::string_view takeDigits(std::string_view& text, std::uint64_t& value) {
    return takeWhile(text, [&value](char c) {
        if (!isDigit(c))
            return false;
        value = value * 10 + static_cast<unsigned>(c - '0');
        return true;
    });
}

// Removes and returns the next run of non-blank characters; empty at the end.
constexpr std::string_view takeWord(std::string_view& text) {
    text = trimLeft(text);
    return takeWhile(text, [](char c) { return !isBlank(c); });
}

} // namespace reckon
