// The range of a run's times and counts, within which sums and differences of them cannot overflow.
#pragma once

#include "core/model/catalog.h"

namespace reckon {

// Makes unknown whatever lies outside it, and says whether anything did.
bool dropImpossibleValues(Run& run);

} // namespace reckon
