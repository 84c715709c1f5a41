// Runs the built `reckon` as a user would.
#pragma once

#include <string>
#include <vector>

namespace reckon::test {

struct Outcome {
    // -1 if it crashed or did not finish.
    int status = -1;
    std::string out;
    std::string err;
};

Outcome runReckon(const std::vector<std::string>& arguments, const std::string& input = {});

} // namespace reckon::test
