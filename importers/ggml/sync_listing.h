// The sync logger lists a graph's nodes and barriers in order, without times. Matched with the rows of the graph's
// block, that gives an order of steps in which each lasts its row's mean.
#pragma once

#include "importers/ggml/timing_log.h"

namespace reckon::ggml {

// The index of a line "INDEX OP TENSOR", or -1 for another line.
std::int64_t nodeIndex(std::string_view line);

// A concurrent group, or in plain mode one op or fusion.
struct Step {
    // Its nodes' ops, and their tensors' names.
    std::string ops;
    std::string tensors;
    // The block's rows that it may belong to: several where only shapes tell them apart, none if it was not timed.
    std::vector<std::size_t> rows;
    bool afterBarrier = false;
};

// `listing` holds the logger's lines, each ended by a newline.
std::vector<Step> matchListing(std::string_view listing, const Block& block, const RowNames& names, bool concurrent);

} // namespace reckon::ggml
