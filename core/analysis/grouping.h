// Grouping by process, by a parsed field of the names, or by a span argument.
#pragma once

#include "core/model/profile.h"

#include <string>
#include <vector>

namespace reckon {

// What this profile can be grouped by. Argument keys come from a sample of each name's spans.
std::vector<std::string> groupingFields(const Profile& profile);

// A record without a process stands under its source. For a tally, `span` is empty.
std::string groupOf(const Profile& profile, std::string_view field, NameId name, ProcessId process, SourceId source,
                    SpanRef span);

} // namespace reckon
