// Turns a loop that asks a runtime "is it done yet?" into one wait. However often the program asks, the capture gets
// one span for each change of the answer.
#pragma once

#include "collectors/wire/records.h"

#include <cstdint>

namespace reckon::device {

// Call it after each such question, while someone records. `answer` is what the runtime said of `object`: whether it is
// done, or a counter's value. Returns whether that answer is new to this thread's loop.
bool notePoll(wire::Collector collector, const char* call, std::uint64_t object, std::uint64_t answer);

} // namespace reckon::device
