#include "app/workflows/follow.h"

#include "collectors/recorder/descriptor.h"
#include "core/capture/capture_reader.h"
#include "core/capture/capture_window.h"
#include "core/model/units.h"
#include "importers/registry/registry.h"
#include "importers/text/text_reader.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

namespace reckon {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t pieceBytes = std::size_t{1} << 20;
// Enough to tell a capture from anything else.
constexpr std::size_t headBytes = 16;

std::string readAt(const Descriptor& file, std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    const ssize_t got = pread(file.get(), bytes.data(), size, static_cast<off_t>(offset));
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    return bytes;
}

// The window on one file.
struct Tail {
    std::string name;
    Descriptor file;
    ino_t inode = 0;
    std::uint64_t size = 0;
    std::optional<CaptureWindow> capture;
    std::optional<Error> error;

    bool update(const std::string& path, const FollowOptions& options, const std::function<bool()>& keepGoing);
    void read(ProfileBuilder& builder, TextReader& text, std::size_t logBytes) const;
};

bool Tail::update(const std::string& path, const FollowOptions& options, const std::function<bool()>& keepGoing) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const auto newSize = static_cast<std::uint64_t>(status.st_size);
    const bool anew = !file || status.st_ino != inode || newSize < size;
    if (anew)
        *this = {.name = name, .file = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)), .inode = status.st_ino};
    if (!file) {
        error = systemFailure(name, "cannot open").error();
        return true;
    }
    if (newSize == size || error)
        return anew;

    if (!capture && size < headBytes && isCapture(readAt(file, 0, headBytes))) {
        capture.emplace(options.captureSpans);
        size = 0;
    }
    if (!capture)
        size = newSize;
    try {
        while (size < newSize && (!keepGoing || keepGoing())) {
            const std::string piece = readAt(file, size, std::min<std::uint64_t>(pieceBytes, newSize - size));
            if (piece.empty())
                break;
            capture->feed(piece);
            size += piece.size();
        }
    } catch (const Failure& failure) {
        error = Error{name, {}, failure.error().cause};
    }
    return true;
}

void Tail::read(ProfileBuilder& builder, TextReader& text, std::size_t logBytes) const {
    if (error)
        throw Failure(*error);
    if (capture) {
        capture->replay(builder);
        return;
    }
    const std::uint64_t start = size - std::min<std::uint64_t>(size, logBytes);
    const std::string bytes = readAt(file, start, size - start);
    const std::size_t lineStart = start == 0 ? 0 : bytes.find('\n') + 1;
    const auto source = unpacked(openMemory(std::string_view(bytes).substr(lineStart)));
    const std::string_view first = source->read();
    if (!isCapture(first)) {
        text.read(name, first, *source);
        return;
    }
    // A capture that someone compressed, which can be read only from its start.
    CaptureReader reader(builder, name);
    for (std::string_view piece = first; !piece.empty(); piece = source->read())
        reader.feed(piece);
    reader.finish();
}

} // namespace

struct Follower::State {
    std::vector<FollowedFile> inputs;
    FollowOptions options;
    std::map<std::string, Tail> tails;

    // The files of a directory are looked for each time, since a runtime may add one for each process it starts.
    std::vector<FollowedFile> files() const {
        std::vector<FollowedFile> found;
        for (const FollowedFile& input : inputs) {
            std::error_code error;
            if (!fs::is_directory(input.path, error)) {
                found.push_back(input);
                continue;
            }
            for (fs::recursive_directory_iterator entry(input.path, error), end; entry != end; entry.increment(error)) {
                std::error_code brokenLink;
                if (entry->path().filename().string().starts_with('.'))
                    entry.disable_recursion_pending();
                else if (entry->is_regular_file(brokenLink))
                    found.push_back({entry->path()});
            }
        }
        return found;
    }

    std::size_t bytesPerLog() const { return options.logBytes / std::max<std::size_t>(tails.size(), 1); }
};

Follower::Follower(std::vector<FollowedFile> inputs, FollowOptions options)
    : m_state(new State{std::move(inputs), std::move(options)}) {}

Follower::~Follower() = default;

bool Follower::update(const std::function<bool()>& keepGoing) {
    bool changed = false;
    for (const FollowedFile& file : m_state->files()) {
        Tail& tail = m_state->tails[file.path];
        tail.name = file.name.empty() ? file.path : file.name;
        changed = tail.update(file.path, m_state->options, keepGoing) || changed;
    }
    return changed;
}

Result<SharedProfile> Follower::build(bool last) const {
    try {
        ProfileBuilder builder(m_state->options.build);
        TextReader text(builder, allFormats());
        for (const auto& [path, tail] : m_state->tails) {
            if (tail.size > 0 || tail.error)
                tail.read(builder, text, m_state->bytesPerLog());
            if (last && tail.capture && !tail.capture->hasEnded()) {
                builder.warn({.code = "truncated",
                              .message = tail.name + ": the capture is cut short, or still being written."});
            }
        }
        const std::vector<TextReader::EmptyFile> empty = text.finish();
        if (const std::string label = windowLabel(); !label.empty()) {
            builder.warn({.code = "partial-window",
                          .concern = Concern::Note,
                          .message = fmt::format("Every number here covers only {}.", label)});
        }
        Profile profile = builder.finish();
        for (Warning& warning : profile.warnings) {
            if (!last && warning.code == "missing-end") {
                warning.concern = Concern::Note;
                warning.message = "Spans that have not ended yet are counted up to the newest record.";
            }
        }
        if (profile.hasTimesOrCounts())
            return analyze(std::move(profile));
        const auto known = std::ranges::find(empty, true, &TextReader::EmptyFile::recognized);
        if (empty.empty())
            return Error{.cause = "no times or counts have arrived"};
        return (known != empty.end() ? *known : empty.front()).error;
    } catch (const Failure& failure) {
        return failure.error();
    } catch (const std::bad_alloc&) {
        return Error{.cause = "there is not enough memory to follow this"};
    }
}

std::string Follower::windowLabel() const {
    for (const auto& [path, tail] : m_state->tails) {
        if (tail.capture && tail.capture->isPartial())
            return "about the newest " + formatCount(static_cast<std::int64_t>(m_state->options.captureSpans), "span");
        if (!tail.capture && tail.size > m_state->bytesPerLog())
            return fmt::format("the last {} of each log", formatMetric({.unit = "B"}, m_state->bytesPerLog()));
    }
    return {};
}

bool Follower::hasEnded() const {
    return !m_state->tails.empty() && std::ranges::all_of(m_state->tails, [](const auto& entry) {
        return entry.second.capture && entry.second.capture->hasEnded();
    });
}

} // namespace reckon
