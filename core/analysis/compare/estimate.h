// Is the new side's mean different from the base's, and by how much? docs/compare.md describes the method.
#pragma once

#include "core/analysis/compare/sides.h"

#include <span>

namespace reckon {

enum class Verdict : std::uint8_t { Slower, Faster, Same, Added, Removed, Unknown };

std::string_view verdictName(Verdict verdict);

// Fewer units than this on either side give no verdict.
inline constexpr std::size_t fewestUnits = 3;

// One side's time per run.
struct Level {
    // Of the units that were kept. Nothing where the side has no such time.
    std::optional<double> mean;
    // With the outliers.
    std::optional<double> plainMean;
    std::size_t units = 0;
    std::size_t setAside = 0;
    // Values outside these were set aside.
    double keptFrom = 0;
    double keptTo = std::numeric_limits<double>::infinity();
    // Of the mean, in nanoseconds, and its degrees of freedom.
    double standardError = 0;
    double freedom = 0;

    bool keeps(double time) const { return time >= keptFrom && time <= keptTo; }
};

struct Estimate {
    Both<Level> levels;
    // New mean over base mean, and its interval, which excludes 1 exactly when the verdict is slower or faster.
    std::optional<double> ratio;
    std::optional<double> ratioLow;
    std::optional<double> ratioHigh;
    Verdict verdict = Verdict::Unknown;

    std::optional<double> time(Side side) const { return levels[side].mean; }
    // Time lost (positive) or gained per run. All of an added or removed name's time counts.
    std::optional<double> change() const;
    // With the outliers.
    std::optional<double> plainRatio() const;
};

struct Observation {
    double time = 0;
    // How many iterations it is the mean of.
    double weight = 1;
};

// What one side's units measured.
struct Series {
    // In the order in which they ran.
    std::vector<Observation> observed;
    // Units in which the name did not occur took no time for it. They are only counted, so that rare names in a
    // long capture stay cheap.
    std::size_t absentUnits = 0;
    double absentWeight = 0;
    // Runs that followed each other in one process, and so may drift together.
    bool consecutive = false;
};

// Sets outliers aside and gives both levels and their ratio, as yet without a verdict.
Estimate estimateLevels(const Both<Series>& series);

// The same for a sum. Its terms may err together, so their errors add up.
Estimate sumOfEstimates(std::span<const Estimate> terms);

bool hasEnoughUnits(const Estimate& estimate);

// Adds interval and verdict, where there are enough units. `risk` is the chance of calling equal sides different.
void judge(Estimate& estimate, double risk);

} // namespace reckon
