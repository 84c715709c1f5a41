// Builds the text of one record: its NUL-terminated fields. What does not fit is cut off.
#pragma once

#include "collectors/wire/records.h"

#include <reckon/reckon.h>

#include <charconv>
#include <cstring>
#include <span>

namespace reckon::client {

class RecordText {
public:
    RecordText& clear() {
        m_size = 0;
        return *this;
    }

    RecordText& field(const char* text) {
        if (m_size == m_bytes.size())
            return *this;
        if (text) {
            const std::size_t length = strnlen(text, m_bytes.size() - m_size - 1);
            std::memcpy(m_bytes.data() + m_size, text, length);
            m_size += length;
        }
        m_bytes[m_size++] = '\0';
        return *this;
    }

    RecordText& arguments(std::span<const reckon_arg> list) {
        for (const reckon_arg& argument : list)
            add(argument);
        return *this;
    }

    std::string_view view() const { return {m_bytes.data(), m_size}; }

private:
    void add(const reckon_arg& argument);

    std::size_t m_size = 0;
    std::array<char, wire::maxTextBytes> m_bytes;
};

inline void RecordText::add(const reckon_arg& argument) {
    // A number is written whole or not at all.
    constexpr std::size_t valueRoom = 32;
    const std::size_t keyLength = argument.key ? strnlen(argument.key, m_bytes.size()) : 0;
    if (m_size + 2 + keyLength + valueRoom > m_bytes.size())
        return;
    if (argument.type == RECKON_TYPE_TEXT) {
        m_bytes[m_size++] = static_cast<char>(wire::ArgumentType::Text);
        field(argument.key).field(argument.text);
        return;
    }
    const bool whole = argument.type == RECKON_TYPE_INT;
    m_bytes[m_size++] = static_cast<char>(whole ? wire::ArgumentType::Integer : wire::ArgumentType::Number);
    std::int64_t bits = argument.integer;
    if (!whole)
        std::memcpy(&bits, &argument.number, sizeof bits);
    std::array<char, valueRoom> digits{};
    std::to_chars(digits.data(), digits.data() + digits.size() - 1, bits);
    field(argument.key).field(digits.data());
}

} // namespace reckon::client
