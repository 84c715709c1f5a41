#include "core/analysis/compare/estimate.h"

#include "core/analysis/statistics.h"

#include <boost/math/distributions/students_t.hpp>

namespace reckon {
namespace {

constexpr double outlierMads = 5;
// However quiet the rest, a value within 10% of the median stays.
constexpr double smallestOutlier = 1.1;
// Fewer runs than this cannot show whether neighbours drift together.
constexpr std::size_t fewestForDrift = 20;

bool hasLogs(const Series& series) {
    return series.absentUnits == 0 && series.observed.size() >= fewestUnits
        && std::ranges::all_of(series.observed, [](const Observation& value) { return value.time > 0; });
}

// Returns the median of the logs, and adds each one's distance from it to `distances`.
double poolDistances(const Series& series, std::vector<double>& distances) {
    std::vector<double> logs;
    for (const Observation& value : series.observed)
        logs.push_back(std::log(value.time));
    const double median = medianOf(std::span(logs));
    // The middle one of an odd number is the median itself, and its distance of zero says nothing.
    if (logs.size() % 2 == 1)
        logs.erase(logs.begin() + static_cast<std::ptrdiff_t>(logs.size() / 2));
    for (const double value : logs)
        distances.push_back(value - median);
    return median;
}

void findOutliers(const Both<Series>& series, Both<Level>& levels) {
    Both<std::optional<double>> medians;
    std::vector<double> distances;
    for (const Side side : bothSides) {
        if (hasLogs(series[side]))
            medians[side] = poolDistances(series[side], distances);
    }
    if (distances.empty())
        return;
    // The MAD of a few values is often far too small, and cutting sound values away would fake precision.
    const double doubt = 1 + std::pow(8 / static_cast<double>(distances.size()), 2);
    const double reach = std::max(outlierMads * doubt * scaledMad(distances, 0), std::log(smallestOutlier));
    for (const Side side : bothSides) {
        if (!medians[side])
            continue;
        Level trimmed{.keptFrom = std::exp(*medians[side] - reach), .keptTo = std::exp(*medians[side] + reach)};
        const std::vector<Observation>& values = series[side].observed;
        trimmed.setAside = static_cast<std::size_t>(
            std::ranges::count_if(values, [&](const Observation& value) { return !trimmed.keeps(value.time); }));
        // More than a third are not outliers, but how the program behaves.
        if (trimmed.setAside * 3 <= values.size() && values.size() - trimmed.setAside >= fewestUnits)
            levels[side] = trimmed;
    }
}

double weightedMean(std::span<const Observation> values, double absentWeight) {
    double sum = 0;
    double weight = absentWeight;
    for (const Observation& value : values) {
        sum += value.time * value.weight;
        weight += value.weight;
    }
    return sum / weight;
}

// The step of the clock, up to a microsecond, as far as the values betray it.
double resolutionOf(std::span<const Observation> values) {
    double step = 1000;
    for (const Observation& value : values) {
        while (step > 1 && std::fmod(value.time, step) != 0)
            step /= 10;
    }
    return step;
}

struct Scatter {
    double variance = 0;
    // Between each value and the next.
    double correlation = 0;
};

Scatter scatterOfLogs(std::span<const Observation> values) {
    double mean = 0;
    for (const Observation& value : values)
        mean += std::log(value.time) / static_cast<double>(values.size());
    double squares = 0;
    double products = 0;
    double previous = 0;
    for (const Observation& value : values) {
        const double distance = std::log(value.time) - mean;
        squares += distance * distance;
        products += distance * previous;
        previous = distance;
    }
    return {squares / static_cast<double>(values.size() - 1), squares > 0 ? products / squares : 0};
}

// Runs that follow their neighbours say less than their number suggests. A correlation estimated from `count` of
// them comes out low, so it is raised by its bias and by half its standard error.
double independentShare(double correlation, double count) {
    const double error = std::sqrt(std::max(1 - correlation * correlation, 0.0) / count);
    const double raised = std::clamp(correlation + (1 + 3 * correlation) / count + error / 2, 0.0, 1.0);
    return (1 - raised) / (1 + raised);
}

void findError(const Series& series, std::span<const Observation> kept, Level& level) {
    const double mean = *level.mean;
    const auto absent = static_cast<double>(series.absentUnits);
    const double count = static_cast<double>(kept.size()) + absent;
    double squares = absent * mean * mean;
    double weights = series.absentWeight;
    double squaredWeights = absent > 0 ? weights * weights / absent : 0;
    for (const Observation& value : kept) {
        squares += (value.time - mean) * (value.time - mean);
        weights += value.weight;
        squaredWeights += value.weight * value.weight;
    }
    // Equal readings of a coarse clock are not proof of equal times.
    const double step = resolutionOf(kept);
    double variance = std::max(squares / (count - 1), step * step / 4);
    double independent = weights * weights / squaredWeights;
    if (hasLogs(series)) {
        const Scatter logs = scatterOfLogs(kept);
        variance = std::max(variance, logs.variance * mean * mean);
        if (series.consecutive && kept.size() >= fewestForDrift)
            independent *= independentShare(logs.correlation, count);
    }
    independent = std::max(independent, 2.0);
    level.standardError = std::sqrt(variance / independent);
    level.freedom = independent - 1;
}

void findLevel(const Series& series, Level& level) {
    level.units = series.observed.size() + series.absentUnits;
    if (level.units == 0)
        return;
    std::vector<Observation> kept;
    std::ranges::copy_if(series.observed, std::back_inserter(kept),
                         [&](const Observation& value) { return level.keeps(value.time); });
    level.plainMean = weightedMean(series.observed, series.absentWeight);
    level.mean = weightedMean(kept, series.absentWeight);
    if (level.units >= fewestUnits)
        findError(series, kept, level);
}

std::optional<double> quotient(std::optional<double> next, std::optional<double> base) {
    return next && base && *base > 0 ? std::optional(*next / *base) : std::nullopt;
}

// Welch's test: how far the difference of two means with these errors can stray by chance.
double marginOf(const Both<Level>& levels, const Both<double>& errors, double risk) {
    using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
    const Both<double> variances{errors.base * errors.base, errors.next * errors.next};
    const double variance = variances.base + variances.next;
    const double baseShare = variances.base / variance;
    const double freedom =
        1 / (baseShare * baseShare / levels.base.freedom + (1 - baseShare) * (1 - baseShare) / levels.next.freedom);
    const boost::math::students_t_distribution<double, Policy> distribution(freedom);
    return quantile(complement(distribution, risk / 2)) * std::sqrt(variance);
}

} // namespace

std::string_view verdictName(Verdict verdict) {
    constexpr std::array<std::string_view, 6> names{"slower", "faster", "same", "added", "removed", "unknown"};
    return names[static_cast<std::size_t>(verdict)];
}

std::optional<double> Estimate::change() const {
    const std::optional<double> base = verdict == Verdict::Added ? 0.0 : levels.base.mean;
    const std::optional<double> next = verdict == Verdict::Removed ? 0.0 : levels.next.mean;
    return base && next ? std::optional(*next - *base) : std::nullopt;
}

std::optional<double> Estimate::plainRatio() const {
    return quotient(levels.next.plainMean, levels.base.plainMean);
}

Estimate estimateLevels(const Both<Series>& series) {
    Estimate estimate;
    findOutliers(series, estimate.levels);
    for (const Side side : bothSides)
        findLevel(series[side], estimate.levels[side]);
    estimate.ratio = quotient(estimate.levels.next.mean, estimate.levels.base.mean);
    return estimate;
}

Estimate sumOfEstimates(std::span<const Estimate> terms) {
    if (terms.empty())
        return {};
    Estimate sum{.levels = terms.front().levels};
    for (const Estimate& term : terms.subspan(1)) {
        for (const Side side : bothSides) {
            Level& level = sum.levels[side];
            const Level& added = term.levels[side];
            level = {.mean = *level.mean + *added.mean,
                     .plainMean = *level.plainMean + *added.plainMean,
                     .units = std::min(level.units, added.units),
                     .setAside = level.setAside + added.setAside,
                     .standardError = level.standardError + added.standardError,
                     .freedom = std::min(level.freedom, added.freedom)};
        }
    }
    sum.ratio = quotient(sum.levels.next.mean, sum.levels.base.mean);
    return sum;
}

bool hasEnoughUnits(const Estimate& estimate) {
    return std::min(estimate.levels.base.units, estimate.levels.next.units) >= fewestUnits;
}

void judge(Estimate& estimate, double risk) {
    if (!hasEnoughUnits(estimate))
        return;
    const Level& base = estimate.levels.base;
    const Level& next = estimate.levels.next;
    bool differs = false;
    if (*base.mean > 0 && *next.mean > 0) {
        const Both<double> errors{base.standardError / *base.mean, next.standardError / *next.mean};
        // The cap keeps the ends finite; an interval that wide says "anything" either way.
        const double factor = std::exp(std::min(marginOf(estimate.levels, errors, risk), 50.0));
        estimate.ratioLow = *estimate.ratio / factor;
        estimate.ratioHigh = *estimate.ratio * factor;
        differs = *estimate.ratioLow > 1 || *estimate.ratioHigh < 1;
    } else {
        // No time at all has no logarithm, and the ratio no interval.
        const Both<double> errors{base.standardError, next.standardError};
        differs = std::abs(*next.mean - *base.mean) > marginOf(estimate.levels, errors, risk);
    }
    if (differs)
        estimate.verdict = *next.mean > *base.mean ? Verdict::Slower : Verdict::Faster;
    else
        estimate.verdict = Verdict::Same;
}

} // namespace reckon
