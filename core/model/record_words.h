// The words that stand for a record's kind and flags in an exported trace. They never change once released.
#pragma once

#include <array>
#include <string_view>

namespace reckon {

// By SpanKind.
inline constexpr auto kindWords =
    std::to_array<std::string_view>({"work", "kernel", "copy", "annotation", "runtime", "wait", "compile"});
// In place of a kind, for a tally that is drawn as a span.
inline constexpr std::string_view tallyWord = "synthetic";
// By the bit of the flag, from the lowest.
inline constexpr auto flagWords =
    std::to_array<std::string_view>({"unfinished", "estimated", "envelope", "unmeasured", "concurrent"});

} // namespace reckon
