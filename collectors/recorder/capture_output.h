// Where a recording goes: a file or standard output, a chunk at a time. When a write fails the recording goes on
// without storing, so that the program is not disturbed and what was lost can be counted.
#pragma once

#include "collectors/recorder/descriptor.h"
#include "core/capture/capture_writer.h"

namespace reckon {

// Writes all of `bytes`, waiting for a pipe that is full. Returns an errno value, or 0.
int writeAll(int file, std::string_view bytes);

class CaptureOutput {
public:
    // "-" is standard output. Throws Failure if not even the header can be written.
    explicit CaptureOutput(std::string path);
    ~CaptureOutput();

    // Until this call the bytes go to a temporary file, so that a failure to start leaves an older capture alone.
    void commit();

    CaptureWriter& sink() { return *m_writer; }
    // Call these after giving the sink records, with the size that they had in the ring.
    void addedSpans(std::int64_t count) { m_pendingSpans += count; }
    void addedBytes(std::size_t bytes);
    void flushIfDue();
    void finish();

    const std::string& path() const { return m_path; }
    std::uint64_t storedBytes() const { return m_storedBytes; }
    std::int64_t lostSpans() const { return m_lostSpans; }
    // An errno value, or 0.
    int error() const { return m_error; }

private:
    void openFile();
    void flush();
    void store(std::string_view bytes);

    std::string m_path;
    std::string m_targetPath;
    std::string m_temporaryPath;
    Descriptor m_file;
    std::optional<CaptureWriter> m_writer;

    std::uint64_t m_storedBytes = 0;
    std::uint64_t m_bytesAtLastFlush = 0;
    std::size_t m_pendingBytes = 0;
    std::int64_t m_pendingSpans = 0;
    std::int64_t m_lostSpans = 0;
    Nanos m_lastFlush = 0;
    int m_error = 0;
};

} // namespace reckon
