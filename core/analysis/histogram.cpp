#include "core/analysis/histogram.h"

#include <algorithm>
#include <cmath>

namespace reckon {
namespace {

constexpr double fewestBins = 12;
constexpr double mostBins = 48;
constexpr double logarithmicFromRatio = 20;

// Edges are whole nanoseconds, as the durations are: fractional ones would show a comb that is not in the data.
std::vector<HistogramBin> emptyBins(double low, double high, std::size_t calls, bool logarithmic) {
    const double count = std::clamp(std::ceil(2 * std::sqrt(static_cast<double>(calls))), fewestBins, mostBins);
    const double step = std::ceil((high - low) / count);
    const double factor = std::pow(high / std::max(low, 1.0), 1 / count);
    std::vector<HistogramBin> bins;
    double edge = low;
    do {
        const double next = logarithmic ? std::max(std::ceil(edge * factor), edge + 1) : edge + step;
        bins.push_back({.low = edge, .high = next});
        edge = next;
    } while (edge < high && bins.back().low < edge);
    return bins;
}

} // namespace

Histogram buildHistogram(const Profile& profile, const std::vector<SpanRef>& calls) {
    if (calls.empty())
        return {};
    const auto durationOf = [&](SpanRef call) { return profile.tracks[call.track].spans.duration[call.index]; };
    const auto [shortest, longest] = std::ranges::minmax(calls, {}, durationOf);
    const auto low = static_cast<double>(durationOf(shortest));
    const double high = static_cast<double>(durationOf(longest)) + 1;

    Histogram histogram;
    histogram.logarithmic = high > logarithmicFromRatio * std::max(low, mostBins);
    histogram.bins = emptyBins(low, high, calls.size(), histogram.logarithmic);
    for (const SpanRef call : calls) {
        const auto duration = static_cast<double>(durationOf(call));
        HistogramBin& bin = *std::prev(std::ranges::upper_bound(histogram.bins, duration, {}, &HistogramBin::low));
        if (bin.count++ == 0 || durationOf(call) > durationOf(bin.longest))
            bin.longest = call;
    }
    return histogram;
}

} // namespace reckon
