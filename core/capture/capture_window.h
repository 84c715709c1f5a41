// Keeps the newest part of a capture that is still being written, so that following one takes bounded memory.
// Chunks stand alone, so the window is simply the last of them, still packed.
#pragma once

#include "core/capture/framing.h"
#include "core/model/profile_sink.h"

#include <deque>
#include <map>

namespace reckon {

class CaptureWindow {
public:
    // Holds the fewest chunks that have `records` spans, instants, samples and runs between them.
    explicit CaptureWindow(std::size_t records)
        : m_wantedRecords(records) {}

    // Throws Failure for a newer format version.
    void feed(std::string_view bytes);
    // Runs that reach back beyond the window are cut to it and marked incomplete.
    void replay(ProfileSink& sink) const;

    bool isPartial() const { return m_droppedUntil.has_value(); }
    // The writer has completed the capture.
    bool hasEnded() const { return m_ended; }

private:
    struct Chunk {
        capture::ChunkHeader header;
        std::string packed;
        std::size_t records = 0;
        // The latest time that it holds on the common axis.
        Nanos latest = -maxTime;
    };

    std::size_t consume(std::string_view bytes);
    void add(const capture::ChunkHeader& header, std::string_view packed);
    void dropOldest();

    std::size_t m_wantedRecords;
    std::string m_pending;
    std::uint32_t m_nextSequence = 0;
    std::int64_t m_lostChunks = 0;
    std::int64_t m_unknownChunks = 0;
    bool m_ended = false;

    std::deque<Chunk> m_chunks;
    std::size_t m_records = 0;
    std::size_t m_unpackedBytes = 0;

    // From dropped chunks, what still bears on the rest: whole records, ready to be played.
    std::optional<Nanos> m_droppedUntil;
    std::map<std::uint64_t, std::string> m_clocks;
    std::map<std::uint64_t, std::deque<std::string>> m_clockPairs;
    std::deque<std::string> m_warnings;
};

} // namespace reckon
