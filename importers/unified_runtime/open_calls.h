// sycl-trace writes a call's name when it begins and the rest when it returns, so with several threads the
// arguments have to be matched to one of the names that are waiting.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace reckon::ur {

class OpenCalls {
public:
    void open(std::string_view function);
    bool empty() const { return m_open.empty(); }
    // Removes and returns the waiting function that fits these arguments best.
    std::string close(std::string_view arguments);

private:
    int fit(const std::string& function, std::string_view arguments, std::size_t signature) const;

    std::vector<std::string> m_open;
    // A hash of each function's argument names, learnt while it was the only one waiting.
    std::unordered_map<std::string, std::size_t> m_signatures;
};

} // namespace reckon::ur
