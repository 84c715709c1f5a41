// What `compare` and `ab` share: the gate, the report and the exit status. Its functions throw Failure.
#pragma once

#include "app/cli/common_options.h"
#include "core/analysis/compare/comparison.h"

namespace reckon {

// --fail-above, --gui, --format and -o.
struct ComparisonArguments {
    std::string failAbove;
    bool gui = false;
    OutputArguments output;

    void declare(OptionList& options);
    // Finds the mistakes that need no input, so that nobody waits to hear of them.
    void check() const;
    bool gated() const { return !failAbove.empty(); }
    // That of the gate, or the default.
    double threshold() const;
    // Writes the report, and returns the exit status.
    int report(const Comparison& comparison) const;
};

} // namespace reckon
