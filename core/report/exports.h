// The report formats that carry a profile on to other tools.
#pragma once

#include "core/report/report.h"

namespace reckon {

// One line for each call path, with its self time in nanoseconds: the input of FlameGraph and speedscope.
void writeFoldedStacks(const Slice& slice, const ReportOptions& options, std::ostream& out);

// Trace Event JSON for Perfetto and chrome://tracing.
void writeChromeTrace(const Slice& slice, const ReportOptions& options, std::ostream& out);

// For each NameId, whether the filter of `options` lets it through.
std::vector<bool> filteredNames(const Slice& slice, const TableOptions& options);

} // namespace reckon
