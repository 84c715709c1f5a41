// Finds the sides that did not end well. A program that crashed early is quick, and that must not pass for a gain.
#pragma once

#include "core/analysis/compare/comparison.h"

namespace reckon {

// Fills Comparison::failures and sets ScopeChange::failed, once the scopes are measured.
void findFailures(Comparison& comparison);

} // namespace reckon
