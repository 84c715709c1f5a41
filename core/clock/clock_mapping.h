// Places a device's clock on the common axis, with a bound on how wrong that placement can be.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace reckon {

// One moment read on both clocks. The axis reading is right to within `error` either way.
struct ClockPair {
    std::int64_t own = 0;
    std::int64_t axis = 0;
    std::int64_t error = 0;
};

// axis = axisOrigin + (own - ownOrigin) * rate. The origins keep epoch-sized times out of floating point.
struct ClockMapping {
    std::int64_t ownOrigin = 0;
    std::int64_t axisOrigin = 0;
    double rate = 1;
    // Holds between the first pair and the last.
    std::int64_t errorBound = 0;

    std::int64_t toAxis(std::int64_t own) const;
    // Undoes toAxis() for any value that it can give.
    std::int64_t toOwn(std::int64_t axis) const;
    bool isIdentity() const { return rate == 1 && ownOrigin == axisOrigin; }
};

// Weighted least squares, or nothing without pairs. The rate stays `nominalRate` unless the pairs are far enough
// apart, for their errors, to show another.
std::optional<ClockMapping> fitClock(std::span<const ClockPair> pairs, double nominalRate = 1);

// The value that a counter wrapping at `period` had when it read `reading`: the candidate nearest to `expected`.
std::int64_t unwrapNear(std::int64_t reading, std::int64_t period, std::int64_t expected);

} // namespace reckon
