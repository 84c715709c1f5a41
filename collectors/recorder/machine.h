// What a capture says about the machine that it was recorded on.
#pragma once

#include "core/model/name_table.h"

namespace reckon {

// "machine", "system", "cpu" and, where it has any, "gpus".
std::vector<Property> describeMachine();

} // namespace reckon
