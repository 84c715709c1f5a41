// The files of resources/report, which the build embeds.
#pragma once

#include <string_view>

namespace reckon::html {

extern const std::string_view pageTemplate;
extern const std::string_view pageStyle;
extern const std::string_view pageScript;

} // namespace reckon::html
