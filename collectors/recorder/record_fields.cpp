#include "collectors/recorder/record_fields.h"

#include "collectors/wire/records.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace reckon {
namespace {

// Of the character that `text` starts with; 0 if it is malformed, overlong, a surrogate or beyond Unicode.
std::size_t characterBytes(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0)
        return 1;
    if (length == 1 || length > 4 || length > text.size())
        return 0;
    char32_t code = lead & (0x7FU >> length);
    for (const char next : text.substr(1, length - 1)) {
        if ((next & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (next & 0x3F);
    }
    constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
    return code >= smallest[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

} // namespace

std::string_view validUtf8(std::string_view text, std::string& storage) {
    if (std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; }))
        return text;
    storage.clear();
    while (!text.empty()) {
        const std::size_t length = characterBytes(text);
        storage += length > 0 ? text.substr(0, length) : "\xEF\xBF\xBD";
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return storage;
}

std::string validUtf8(std::string_view text) {
    std::string storage;
    return std::string(validUtf8(text, storage));
}

std::string_view RecordFields::next() {
    const std::string_view field = m_rest.substr(0, m_rest.find('\0'));
    m_rest.remove_prefix(std::min(field.size() + 1, m_rest.size()));
    return validUtf8(field, m_repaired);
}

void RecordFields::readArguments(ArgumentWriter& arguments) {
    while (!atEnd()) {
        const auto type = static_cast<wire::ArgumentType>(m_rest.front());
        m_rest.remove_prefix(1);
        const std::string key(next());
        const std::string_view value = next();
        std::int64_t bits = 0;
        std::from_chars(value.data(), value.data() + value.size(), bits);
        if (type == wire::ArgumentType::Integer)
            arguments.integer(key, bits);
        else if (type == wire::ArgumentType::Number)
            arguments.number(key, std::bit_cast<double>(bits));
        else
            arguments.text(key, value);
    }
}

} // namespace reckon
