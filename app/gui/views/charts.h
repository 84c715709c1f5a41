// Turns histograms, trends and accounts into charts.
#pragma once

#include "app/gui/profile/session.h"
#include "app/gui/widgets/plot.h"
#include "core/analysis/account_series.h"
#include "core/analysis/histogram.h"
#include "core/analysis/trend.h"

namespace reckon {

Fill fillOf(const AccountLine& line);
// "Host", or "Device" with its name.
std::string accountTitle(const AccountSeries& series);

// The row behind a part of an account. A part that stands for a kind of work has none.
std::optional<RowKey> rowOfPart(const Results& results, ScopeId scope, Domain domain, std::string_view part);

// A target for each bin that holds calls, in order.
Chart histogramChart(const Histogram& histogram, const Fill& fill);
// A target for each point. Warm-up that is left out does not set the scale: it is drawn at the top edge.
Chart trendChart(const Trend& trend, const SharedResults& results);
// A target for each of `runs`.
Chart accountChart(const AccountSeries& series, const std::vector<RunAccount>& runs, const SharedResults& results);

} // namespace reckon
