// Finds runs where a source marks none. Private to the builder; links must be resolved first.
#pragma once

#include "core/model/profile.h"

namespace reckon::assembly {

// Makes a run of each turn of the main thread's loop, for each source that has no runs or only one around everything.
void findRuns(Profile& profile);

// Undoes that for a capture that was saved with found runs.
void dropFoundRuns(Profile& profile);

} // namespace reckon::assembly
