// Where tests find their inputs and the built programs.
#pragma once

#include <string>

namespace reckon::test {

// Under tests/data.
std::string dataPath(const std::string& relative);
// Under the top of the checkout.
std::string sourcePath(const std::string& relative);
// In the build's bin folder.
std::string programPath(const std::string& name);

std::string readFile(const std::string& path);
void writeFile(const std::string& path, const std::string& bytes);

} // namespace reckon::test
