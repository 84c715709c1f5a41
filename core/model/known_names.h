// What the names of runtime calls and kernels say about them. Imports and recordings share this one table.
#pragma once

#include "core/model/name_table.h"

namespace reckon {

enum class CallRole : std::uint8_t {
    Other,
    // Starts a kernel, so the device should have a record of it.
    Launch,
    // Exists only to wait.
    Synchronize,
    // A copy that usually returns only when it is done.
    BlockingCopy,
    // Cannot return until earlier work is done, if that work uses the same memory or image.
    MayDrain,
    // Adds something other than a kernel to a queue, so a full queue holds it up.
    Enqueue,
    // Asks whether work is done.
    Poll,
    // Between these two, launches are stored in a graph and do not run.
    BeginCapture,
    EndCapture,
};

CallRole roleOfCall(std::string_view name);

// Remembers the role of each name, for walks over many spans.
class CallRoles {
public:
    explicit CallRoles(const NameTable& names)
        : m_names(names)
        , m_roles(names.size(), unknown) {}

    CallRole operator[](NameId name) {
        if (m_roles[name] == unknown)
            m_roles[name] = static_cast<std::uint8_t>(roleOfCall(m_names[name]));
        return static_cast<CallRole>(m_roles[name]);
    }

private:
    static constexpr std::uint8_t unknown = 255;

    const NameTable& m_names;
    std::vector<std::uint8_t> m_roles;
};

// A kernel of a collective library, which moves data between devices.
bool isCommunicationKernel(std::string_view name);

// Whether a span or a tally says by its name that a thread slept, or that it waited for another thread.
bool namesSleep(std::string_view name);
bool namesBlockedThread(std::string_view name);

} // namespace reckon
