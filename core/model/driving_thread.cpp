#include "core/model/driving_thread.h"

#include <algorithm>

namespace reckon {
namespace {

Nanos waitingTime(const SpanColumns& spans) {
    Nanos time = 0;
    for (std::size_t span = 0; span < spans.size(); ++span)
        time = saturatingAdd(time, spans.kind[span] == SpanKind::Wait ? spans.self[span] : 0);
    return time;
}

} // namespace

TrackId drivingThread(const Profile& profile, const std::map<TrackId, std::size_t>& launches) {
    std::size_t most = 0;
    for (const auto& [track, count] : launches)
        most = std::max(most, count);
    TrackId driver = noId;
    std::pair<Nanos, std::size_t> best;
    for (const auto& [track, count] : launches) {
        if (count * 4 < most)
            continue;
        if (const std::pair score(waitingTime(profile.tracks[track].spans), count); score > best) {
            driver = track;
            best = score;
        }
    }
    return driver;
}

} // namespace reckon
