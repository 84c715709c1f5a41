// The attribute and CUPTI columns of a kernel trace, as metrics.
#pragma once

#include "core/model/profile_sink.h"

namespace reckon::taichi {

// Removes and returns the text up to the next "|", trimmed.
std::string_view takeCell(std::string_view& cells);

// The columns after kernel.time. Cells belong to them by position, since a header can occur twice.
class TraceColumns {
public:
    void readHeader(std::string_view cells);
    std::size_t size() const { return m_headers.size(); }

    // Adds to `totals` a number of launches that have the same cells. A cell that is no number adds nothing.
    void add(ProfileSink& sink, std::string_view cells, std::int64_t launches, Nanos time, MetricValues& totals);
    // The cells as printed, for one launch.
    std::string arguments(std::string_view cells) const;

private:
    struct Column {
        MetricId metric = noId;
        MetricRule rule = MetricRule::Sum;
        bool weightedByTime = false;
    };

    Column define(ProfileSink& sink, std::size_t index, std::string_view unit) const;

    std::vector<std::string> m_headers;
    // Defined at their first cell, whose unit says what they hold.
    std::vector<Column> m_columns;
};

} // namespace reckon::taichi
