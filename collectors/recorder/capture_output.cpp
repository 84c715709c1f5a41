#include "collectors/recorder/capture_output.h"

#include "collectors/wire/clocks.h"
#include "core/model/units.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <filesystem>

namespace reckon {
namespace {

// The promise is 100 ms, and the recorder does not look at the clock all the time.
constexpr Nanos flushInterval = 80'000'000;
// Chunks are cut here and never by the writer, so that it is known which spans each one holds.
constexpr std::size_t ringBytesPerChunk = std::size_t{1} << 20;
constexpr std::size_t neverFull = std::size_t{1} << 30;

} // namespace

int writeAll(int file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(file, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (errno == EAGAIN) {
            pollfd writable{.fd = file, .events = POLLOUT};
            poll(&writable, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

CaptureOutput::CaptureOutput(std::string path)
    : m_path(std::move(path)) {
    openFile();
    m_writer.emplace([this](std::string_view bytes) { store(bytes); }, neverFull);
    flush();
    if (m_error != 0) {
        unlink(m_temporaryPath.c_str());
        throw systemFailure(m_path, "cannot write the capture", m_error);
    }
}

CaptureOutput::~CaptureOutput() {
    if (!m_temporaryPath.empty())
        unlink(m_temporaryPath.c_str());
}

void CaptureOutput::openFile() {
    namespace fs = std::filesystem;
    std::error_code unknown;
    if (m_path == "-") {
        if (isatty(STDOUT_FILENO))
            throw Failure("standard output is a terminal; pipe the capture somewhere, or name a file with -o");
        m_file = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    } else if (fs::exists(m_path, unknown) && !fs::is_regular_file(m_path, unknown)) {
        m_file = Descriptor(open(m_path.c_str(), O_WRONLY | O_CLOEXEC));
    } else {
        const fs::path resolved = fs::weakly_canonical(m_path, unknown);
        m_targetPath = unknown ? m_path : resolved.string();
        m_temporaryPath = fmt::format("{}.{}.part", m_targetPath, getpid());
        m_file = Descriptor(open(m_temporaryPath.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    }
    if (!m_file)
        throw systemFailure(m_path, "cannot write the capture");
}

void CaptureOutput::commit() {
    if (!m_temporaryPath.empty() && rename(m_temporaryPath.c_str(), m_targetPath.c_str()) != 0)
        m_error = errno;
    else
        m_temporaryPath.clear();
}

void CaptureOutput::store(std::string_view bytes) {
    if (m_error != 0)
        return;
    m_error = writeAll(m_file.get(), bytes);
    if (m_error == 0) {
        m_storedBytes += bytes.size();
    } else if (!m_targetPath.empty() && ftruncate(m_file.get(), static_cast<off_t>(m_bytesAtLastFlush)) == 0) {
        m_storedBytes = m_bytesAtLastFlush;
        lseek(m_file.get(), 0, SEEK_END);
    }
}

void CaptureOutput::addedBytes(std::size_t bytes) {
    m_pendingBytes += bytes;
    if (m_pendingBytes >= ringBytesPerChunk)
        flush();
}

void CaptureOutput::flushIfDue() {
    if (wire::monotonicNanos() - m_lastFlush >= flushInterval)
        flush();
}

void CaptureOutput::flush() {
    m_writer->flush();
    if (m_error != 0)
        m_lostSpans += m_pendingSpans;
    m_bytesAtLastFlush = m_storedBytes;
    m_pendingSpans = 0;
    m_pendingBytes = 0;
    m_lastFlush = wire::monotonicNanos();
}

void CaptureOutput::finish() {
    flush();
    const int earlier = m_error;
    if (earlier != 0 && !m_targetPath.empty()) {
        // Cutting off the chunk that did not fit has usually left room to say so.
        m_error = 0;
        m_writer->warn({.code = "lost-records",
                        .message = fmt::format("The last {} could not be stored: {}.", formatCount(m_lostSpans, "span"),
                                               std::strerror(earlier))});
    }
    m_writer->finish();
    m_error = earlier != 0 ? earlier : m_error;
}

} // namespace reckon
