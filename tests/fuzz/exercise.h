// What a fuzz target does with one input. The tests replay each finding through the same code.
#pragma once

#include <string_view>

namespace reckon::fuzz {

// `target` is "capture", "text" for the front end with every format, or a folder of importers. Whatever loads is
// analysed, reported and saved. Bad input is no failure; a broken invariant throws std::logic_error.
void exercise(std::string_view target, std::string_view bytes);

} // namespace reckon::fuzz
