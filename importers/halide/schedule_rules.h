// Finds in the counters what Halide's own warnings would say, for the versions and the Funcs that have none.
#pragma once

#include "importers/halide/pipeline_totals.h"

namespace reckon::halide {

// The warnings have no scope yet. Some may repeat one of Halide's, which collectWarnings() then prefers.
std::vector<Warning> judgeSchedule(const NameTable& names, const PipelineTotals& pipeline);

} // namespace reckon::halide
