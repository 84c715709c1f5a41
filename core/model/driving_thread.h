// Which of the threads that launch device work runs the program's loop.
#pragma once

#include "core/model/profile.h"

#include <map>

namespace reckon {

// Of those with a fair part of the launches, the one that waits longest: a helper such as PyTorch's autograd thread
// may launch more, but leaves the waiting to the loop. noId if there are none.
TrackId drivingThread(const Profile& profile, const std::map<TrackId, std::size_t>& launches);

} // namespace reckon
