// Joins the importers to a recording, for the runtimes that have a profiler of their own.
#pragma once

#include "collectors/recorder/session_catalog.h"

namespace reckon {

class RuntimeProfilers {
public:
    // Takes the session's messages, and watches the process `root` and its descendants.
    RuntimeProfilers(SessionCatalog& session, int root);
    ~RuntimeProfilers();

    // Call each after the recording's own.
    void poll();
    void finish();

private:
    struct State;

    std::unique_ptr<State> m_state;
};

} // namespace reckon
