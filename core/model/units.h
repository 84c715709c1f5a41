// Numbers as people read them. The same in every locale, so that the app, the terminal and the exports agree.
#pragma once

#include "core/model/catalog.h"

namespace reckon {

// Three significant digits in the unit that suits: "812 ns", "3.69 ms", "98.7 s".
std::string formatDuration(double nanos);
// With a leading "+" or "-", and "0 ns" for none.
std::string formatDurationChange(double nanos);
// A missing value is "-", never zero.
std::string formatDuration(std::optional<double> nanos);
std::string formatDuration(std::optional<Nanos> nanos);
inline std::string formatDuration(Nanos nanos) {
    return formatDuration(static_cast<double>(nanos));
}

// "1,234,567".
std::string formatCount(std::int64_t count);
// "1 run", "3 runs".
std::string formatCount(std::int64_t count, std::string_view noun);
// 0.073 is "7.3%".
std::string formatShare(double share);
// "262 kB", "83.6 M", "1.06".
std::string formatMetric(const Metric& metric, long double value, bool upperBound = false);

} // namespace reckon
