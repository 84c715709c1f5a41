// The speed and memory targets that every log importer has to meet.
#pragma once

#include "tests/bench/bench.h"

#include <cstddef>

namespace reckon::bench {

// Writes a log of 200 MB from `piece(0)`, `piece(1)` and so on, each one or more whole records, and sets
// `reckon report --format csv` on it against the same on the synthetic JSON trace. It then checks that padding the
// same records with foreign lines adds no memory.
void checkLogSpeed(Bench& bench, const std::string& what, const std::function<std::string(std::size_t)>& piece);

} // namespace reckon::bench
