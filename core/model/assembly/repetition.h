// Finds the loop in a thread's spans. Private to the builder.
#pragma once

#include "core/model/profile.h"

namespace reckon::assembly {

struct Repetition {
    // One for each turn of the loop, end to end.
    std::vector<TimeRange> turns;
    // The names of a typical turn's outermost spans, such as "upload, 8 × launch, finish".
    std::string pattern;
};

// The outermost sequence of sibling spans that repeats at least five times, mostly unchanged, and that holds most of
// the thread's spans. One span without children is such a sequence only if `isStep` is set for its name.
std::optional<Repetition> findRepetition(const SpanColumns& spans, const NameTable& names,
                                         const std::vector<bool>& isStep);

} // namespace reckon::assembly
