// Decides whether a comparison shows a regression that should fail a build.
#pragma once

#include "core/analysis/compare/comparison.h"

namespace reckon {

struct Gate {
    // 0.05 allows a slowdown of 5%.
    double threshold = 0;
    // Nothing where the sides have no time in common to decide on.
    std::optional<bool> failed;
    std::string reason;
};

// Fails when the total, or a scope or name with at least 1% of it, is slower by more than the threshold. A total
// without a verdict goes by its plain ratio.
Gate checkGate(const Comparison& comparison, double threshold);

// "passed", "failed" or "undecided".
std::string_view gateOutcome(const Gate& gate);

} // namespace reckon
