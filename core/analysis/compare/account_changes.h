// Sets the two sides' accounts against each other, part by part.
#pragma once

#include "core/analysis/compare/comparison.h"

namespace reckon {

// For the paired scopes, ordered by scope and domain.
std::vector<AccountChange> accountChanges(const Comparison& comparison);

} // namespace reckon
