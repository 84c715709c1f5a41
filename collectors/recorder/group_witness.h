// Tells a signal that was sent to the whole process group from one that was sent to the recorder alone. The kernel
// does not say which it was, so a small idle process in the same group is asked whether it got the signal too.
#pragma once

#include "collectors/recorder/descriptor.h"

namespace reckon {

class GroupWitness {
public:
    GroupWitness();
    ~GroupWitness();

    // Call it once for each signal that this process has taken. False if the witness could not be started.
    bool alsoReceived(int signal) const;

private:
    bool ask(int signal) const;

    Descriptor m_channel;
    int m_pid = -1;
};

} // namespace reckon
