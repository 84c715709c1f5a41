// Packs and re-encodes text as the tools that save it do.
#pragma once

#include <string>

namespace reckon::test {

std::string gzipped(const std::string& bytes);
std::string zstdPacked(const std::string& bytes);
std::string asUtf16(const std::string& utf8, bool bigEndian, bool withMark);

} // namespace reckon::test
