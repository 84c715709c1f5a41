// The trace that the benchmarks share: nested complete events on 16 threads of 2 processes, 13 levels deep, with
// 2,000 names and arguments on three in four, children before their parents. About 151 bytes an event.
#pragma once

#include "tests/bench/bench.h"

#include <cstddef>

namespace reckon::bench {

// The path of that trace as Chrome JSON, written on first use.
std::string syntheticTrace(Bench& bench, std::size_t events, bool withArguments = true);

} // namespace reckon::bench
