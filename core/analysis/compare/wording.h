// A comparison's figures in words, the same in the app and in every report.
#pragma once

#include "core/analysis/compare/comparison.h"

namespace reckon {

// "+7.3%" or "-62.0%", and "2.16x" from twice as much; "-" for none.
std::string formatRatio(std::optional<double> ratio);
// "+5.1% to +9.6%"; "-" without one.
std::string formatInterval(const Estimate& estimate);
// "12", or "0.33" for a name that not every run calls.
std::string formatCalls(std::optional<double> callsPerRun);
// "a, b and c", or "a, b and 3 more".
std::string joinNames(const std::vector<std::string>& names, std::size_t most);
// At most so many bytes of whole characters, and "..." if there were more.
std::string shortened(std::string_view text, std::size_t bytes);

// "repetition" or "run".
std::string_view unitName(Unit unit);
// "count", "cost", "both", or empty.
std::string_view causeName(Cause cause);
// "calls 10 to 20", "per call 604 us to 3.92 ms", both of them, or empty.
std::string describeCause(const Change& change);
// "tune", "hidden", "untimed" or "unknown".
std::string_view adviceName(OpAdvice advice);

// "60 runs (57 timed), 182 samples" or "5 repetitions, 500 runs, 5 warm-up runs set apart".
std::string describeRuns(const ScopeSide& side);

// For compare(), which stores their results.
std::string basisOf(const ScopeChange& scope);
std::string overallBasisOf(const Comparison& comparison);
std::string headlineOf(const Comparison& comparison);

} // namespace reckon
