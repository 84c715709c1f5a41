#include "collectors/device/device_timeline.h"

#include "collectors/device/host_span.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

namespace reckon::device {
namespace {

constexpr std::int64_t millisecond = 1'000'000;
constexpr std::int64_t smallestJump = 1000 * millisecond;
// Keeps the differences of stamps and host times from overflowing.
constexpr std::uint64_t largestStamp = std::uint64_t{3} << 60;

std::int64_t workItems(const Work& work) {
    std::uint64_t items = 1;
    for (const std::uint64_t size : work.globalSize)
        items *= std::max<std::uint64_t>(size, 1);
    return static_cast<std::int64_t>(items);
}

void addStamps(Arguments& arguments, const Stamps& stamps) {
    const auto add = [&](const char* key, std::uint64_t value) {
        if (value != 0)
            arguments.integer(key, static_cast<std::int64_t>(value));
    };
    if (const std::uint64_t since = stamps.queued != 0 ? stamps.queued : stamps.submit; since && since <= stamps.start)
        arguments.integer("queue_wait_ns", static_cast<std::int64_t>(stamps.start - since));
    add("queued_ns", stamps.queued);
    add("submit_ns", stamps.submit);
    add("start_ns", stamps.start);
    add("end_ns", stamps.end);
    add("complete_ns", stamps.complete);
}

reckon_kind kindOf(Shape shape) {
    if (shape == Shape::Kernel)
        return RECKON_KIND_KERNEL;
    return shape == Shape::Copy ? RECKON_KIND_COPY : RECKON_KIND_WORK;
}

} // namespace

bool DeviceTimeline::Sighting::contradicts(const Sighting& other, std::int64_t tolerance) const {
    const auto passed = static_cast<std::int64_t>(other.ticks - ticks);
    tolerance += std::abs(other.notAfter - notBefore) / 100;
    return passed < other.notBefore - notAfter - tolerance || passed > other.notAfter - notBefore + tolerance;
}

void DeviceTimeline::beginEpoch() {
    m_clock.publish();
    // Tracks that refer to it are replaced before they are used again.
    reckon_device_destroy(m_device);
    m_device = reckon_device_create(m_facts.name.data(), 1, 64);
    m_clock = DeviceClock(m_device);
    ++m_epoch;
}

void DeviceTimeline::calibrate(const Command& command, const Stamps& stamps, const Sighting& start) {
    const bool sameRecording = std::exchange(m_session, command.session) == command.session;
    m_warnedOfCoarseness = m_warnedOfCoarseness && sameRecording;
    if (!m_device) {
        beginEpoch();
    } else if (sameRecording && m_latest.contradicts(start, smallestJump)) {
        reckon_warn("clock-wrap", "A device's clock jumped, as when its counter wraps. Its later work is shown as that "
                                  "of a further device with the same name.");
        beginEpoch();
    }
    m_latest = start;

    m_facts.readsClock = m_facts.readsClock && m_clock.sample([&]() -> std::optional<std::uint64_t> {
        const std::int64_t before = reckon_now();
        const std::optional<std::uint64_t> ticks = m_runtime.readClock(m_handle);
        // Some drivers read another counter here than the one that stamps commands.
        const bool fits =
            ticks && *ticks <= largestStamp && !start.contradicts({*ticks, before, reckon_now()}, millisecond);
        return fits ? ticks : std::nullopt;
    });
    if (m_facts.readsClock)
        return;
    const auto length = static_cast<std::int64_t>(stamps.end - stamps.start);
    m_clock.bound(start.notBefore, stamps.start, stamps.end, start.notAfter + length);
    if (m_facts.queuedDuringCall && stamps.queued != 0 && stamps.queued <= stamps.start) {
        const Sighting queued{stamps.queued, command.callStart, command.callEnd};
        if (!queued.contradicts(start, 0))
            m_clock.bracket(queued.ticks, queued.notBefore, queued.notAfter);
    }
}

QueueTracks& DeviceTimeline::tracksOf(Queue& queue) const {
    if (queue.tracks.epoch != m_epoch) {
        queue.tracks.lanes.destroyTracks();
        reckon_track_destroy(queue.tracks.regions);
        queue.tracks = {.epoch = m_epoch};
    }
    return queue.tracks;
}

reckon_track* DeviceTimeline::createTrack(const Queue& queue, const char* suffix) const {
    std::array<char, 96> name{};
    std::snprintf(name.data(), name.size(), "queue %d%s%s", queue.number, queue.outOfOrder ? " (out of order)" : "",
                  suffix);
    return m_device ? client::createTrack(m_runtime.collector, m_device, name.data()) : nullptr;
}

void DeviceTimeline::reportRegion(const Command& tag, std::uint64_t time) const {
    QueueTracks& tracks = tracksOf(*tag.queue);
    const QueueTracks::Tag last = tracks.lastTag;
    const bool follows = last.session == tag.session && last.queueSerial == tag.queueSerial;
    tracks.lastTag = {tag.session, tag.queueSerial, time, follows ? last.number + 1 : 1};
    if (!follows || time < last.time)
        return;
    if (!tracks.regions)
        tracks.regions = createTrack(*tag.queue, ": between tags");
    Arguments arguments;
    arguments.integer("from_tag", last.number).integer("to_tag", last.number + 1);
    const reckon_span region{.name = "between tags",
                             .start = last.time,
                             .end = time,
                             .kind = RECKON_KIND_ANNOTATION,
                             .args = arguments.view().data(),
                             .arg_count = arguments.view().size()};
    reckon_track_span(tracks.regions, &region, sizeof region);
}

DeviceTimeline::Outcome DeviceTimeline::report(const Command& command, const Stamps& stamps,
                                               std::int64_t seenComplete) {
    const Work& work = command.work;
    const bool instant = work.shape == Shape::Marker || work.shape == Shape::Tag;
    Stamps placed = stamps;
    if (instant)
        placed.start = stamps.end;
    if (placed.start == 0 || placed.end < placed.start || placed.end > largestStamp)
        return Outcome::ImpossibleTimes;
    const auto length = static_cast<std::int64_t>(placed.end - placed.start);
    const auto step = static_cast<std::int64_t>(m_facts.floatStamps ? placed.end >> 23 : 0);
    if (length > 2 * (seenComplete - command.callStart + step) + millisecond)
        return Outcome::ImpossibleTimes;
    calibrate(command, placed, {placed.start, command.callStart - step, seenComplete + step - length});

    Arguments arguments;
    SizeText global;
    SizeText local;
    if (work.bytes)
        arguments.integer("bytes", static_cast<std::int64_t>(*work.bytes));
    if (work.globalSize[0] != 0)
        arguments.integer("work_items", workItems(work)).text("global_size", formatSize(work.globalSize, global));
    if (work.localSize[0] != 0)
        arguments.text("local_size", formatSize(work.localSize, local));
    addStamps(arguments, stamps);
    if (step > 0)
        arguments.integer("clock_step_ns", step);

    Lanes& lanes = tracksOf(*command.queue).lanes;
    const auto createLane = [&](const char* suffix) { return createTrack(*command.queue, suffix); };
    if (instant) {
        client::markTrack(lanes.firstTrack(createLane), command.name(), stamps.end, arguments.view());
        if (work.shape == Shape::Tag)
            reportRegion(command, stamps.end);
        return Outcome::Reported;
    }
    if (length == 0 && work.shape == Shape::Kernel && step > 0 && !std::exchange(m_warnedOfCoarseness, true)) {
        reckon_warn("coarse-clock",
                    "Some kernels last 0, because this device's times grow coarser as the process ages. "
                    "Record a younger process.");
    }
    const reckon_track* track = lanes.place(stamps.start, stamps.end, createLane);
    if (!track)
        return Outcome::NoLane;
    const reckon_span span{.name = command.name(),
                           .start = stamps.start,
                           .end = stamps.end,
                           .kind = kindOf(work.shape),
                           .launch = command.launch,
                           .args = arguments.view().data(),
                           .arg_count = arguments.view().size()};
    reckon_track_span(track, &span, sizeof span);
    return Outcome::Reported;
}

} // namespace reckon::device
