#include "tests/support/paths.h"

#include <fstream>
#include <sstream>
#include <stdexcept>

namespace reckon::test {

std::string dataPath(const std::string& relative) {
    return sourcePath("tests/data/" + relative);
}

std::string sourcePath(const std::string& relative) {
    return RECKON_SOURCE_DIR "/" + relative;
}

std::string programPath(const std::string& name) {
    return RECKON_BIN_DIR "/" + name;
}

std::string readFile(const std::string& path) {
    const std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("cannot read " + path);
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return bytes.str();
}

void writeFile(const std::string& path, const std::string& bytes) {
    std::ofstream file(path, std::ios::binary);
    if (!(file << bytes))
        throw std::runtime_error("cannot write " + path);
}

} // namespace reckon::test
