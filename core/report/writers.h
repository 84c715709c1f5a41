// One function per report format; report.cpp lists them.
#pragma once

#include "core/report/report.h"

namespace reckon {

void writeTextReport(const Slice& slice, const ReportOptions& options, std::ostream& out);
void writeJsonReport(const Slice& slice, const ReportOptions& options, std::ostream& out);
void writeCsvReport(const Slice& slice, const ReportOptions& options, std::ostream& out);
void writeMarkdownReport(const Slice& slice, const ReportOptions& options, std::ostream& out);
void writeHtmlReport(const Slice& slice, const ReportOptions& options, std::ostream& out);

} // namespace reckon
