// Sets the metrics of one name or scope side by side. They pair by key, so the sides may differ in format.
#pragma once

#include "core/analysis/compare/comparison.h"

namespace reckon {

// For a change whose rows are set. `iterations` is parallel to each side's inputs and covers the change's scope.
std::vector<MetricChange> metricChanges(const Comparison& comparison, const Change& change,
                                        const Both<std::vector<std::int64_t>>& iterations);

// Those on the tallies that stand for a whole run.
std::vector<MetricChange> metricChanges(const Comparison& comparison, const ScopeChange& scope,
                                        const Both<std::vector<std::int64_t>>& iterations);

// The iterations that each input's rows of this scope cover.
Both<std::vector<std::int64_t>> iterationsOf(const ComparisonSides& sides, const ScopeChange& scope);

} // namespace reckon
