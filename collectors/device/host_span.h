// The span around one call into a runtime, and the arguments of spans.
#pragma once

#include "collectors/client/collector_api.h"

#include <array>
#include <charconv>

namespace reckon::device {

// Does nothing while nobody records. It lives within one call, so it nests with the program's own spans.
class [[nodiscard]] HostSpan {
public:
    HostSpan(wire::Collector collector, const char* name, reckon_kind kind, std::span<const reckon_arg> arguments = {})
        : m_session(reckon_session()) {
        if (m_session != 0)
            client::beginSpan({collector, name, kind, arguments}, 0);
    }
    ~HostSpan() {
        if (m_session != 0)
            client::endSpan(0);
    }
    HostSpan(const HostSpan&) = delete;
    HostSpan& operator=(const HostSpan&) = delete;

    // 0 if the span is not recorded.
    std::uint64_t session() const { return m_session; }

private:
    std::uint64_t m_session;
};

// Keys and texts are not copied. What is beyond the capacity is left out.
class Arguments {
public:
    Arguments& integer(const char* key, std::int64_t value) { return add({key, RECKON_TYPE_INT, value}); }
    Arguments& text(const char* key, const char* value) { return add({key, RECKON_TYPE_TEXT, 0, 0, value}); }
    std::span<const reckon_arg> view() const { return {m_list.data(), m_size}; }

private:
    Arguments& add(const reckon_arg& argument) {
        if (m_size < m_list.size())
            m_list[m_size++] = argument;
        return *this;
    }

    std::array<reckon_arg, 12> m_list;
    std::size_t m_size = 0;
};

using SizeText = std::array<char, 64>;

// "1024x768"
inline const char* formatSize(const std::array<std::uint64_t, 3>& size, SizeText& text) {
    char* end = text.data();
    for (std::size_t axis = 0; axis < size.size() && size[axis] != 0; ++axis) {
        if (axis > 0)
            *end++ = 'x';
        end = std::to_chars(end, end + 20, size[axis]).ptr;
    }
    *end = '\0';
    return text.data();
}

} // namespace reckon::device
