#include "app/workflows/load.h"

#include "core/capture/capture_reader.h"
#include "core/capture/capture_writer.h"
#include "core/model/found_runs.h"
#include "importers/registry/registry.h"
#include "importers/text/text_reader.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace reckon {
namespace {

namespace fs = std::filesystem;

struct File {
    Input input;
    // Found in a directory rather than asked for, so it may well be something else.
    bool incidental = false;
    std::uint64_t size = 0;
};

struct Cancelled {};

std::vector<fs::path> filesUnder(const std::string& directory) {
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(directory, error), end; !error && entry != end;
         entry.increment(error)) {
        std::error_code brokenLink;
        if (entry->path().filename().string().starts_with('.'))
            entry.disable_recursion_pending();
        else if (entry->is_regular_file(brokenLink))
            paths.push_back(entry->path());
    }
    if (error)
        throw Failure(Error{directory, {}, "cannot list this directory: " + error.message()});
    if (paths.empty())
        throw Failure(Error{directory, {}, "this directory holds no files"});
    std::ranges::sort(paths);
    return paths;
}

// A file that is named twice, or named and also found in a directory, is read once.
std::vector<File> listFiles(const std::vector<Input>& inputs) {
    std::vector<File> files;
    std::set<fs::path> seen;
    const auto add = [&](const fs::path& path, bool incidental) {
        std::error_code error;
        const fs::path canonical = fs::canonical(path, error);
        const std::uint64_t size = fs::is_regular_file(path, error) ? fs::file_size(path, error) : 0;
        if (seen.insert(canonical.empty() ? path : canonical).second)
            files.push_back({{path.string(), nullptr}, incidental, error ? 0 : size});
    };
    for (const Input& input : inputs) {
        std::error_code error;
        if (input.bytes) {
            files.push_back({input, false, input.bytes->size()});
        } else if (input.path != "-" && fs::is_directory(input.path, error)) {
            for (const fs::path& path : filesUnder(input.path))
                add(path, true);
        } else {
            add(input.path, false);
        }
    }
    return files;
}

class Loader {
public:
    Loader(std::vector<File> files, const LoadOptions& options)
        : m_files(std::move(files))
        , m_options(options)
        , m_builder(options.build)
        , m_text(m_builder, allFormats()) {
        for (const File& file : m_files)
            m_progress.bytesInAll += file.size;
    }

    Profile load(const std::string& title) {
        for (const File& file : m_files)
            read(file);
        const std::vector<TextReader::EmptyFile> empty = m_text.finish();
        for (const TextReader::EmptyFile& file : empty) {
            const bool expected = !file.recognized && m_incidental.contains(file.error.path);
            m_builder.warn({.code = "nothing-read",
                            .concern = expected ? Concern::Note : Concern::Data,
                            .message = expected ? file.error.path + ": skipped, since it holds no profile"
                                                : file.error.message()});
        }
        reportProgress(0);
        Profile profile = m_builder.finish();
        if (!profile.hasTimesOrCounts())
            throw Failure(whyEmpty(empty, profile, title));
        return profile;
    }

private:
    void reportProgress(std::uint64_t bytes) {
        m_progress.bytesRead += bytes;
        if (m_progress.bytesRead > m_progress.bytesInAll)
            m_progress.bytesInAll = 0;
        if (m_options.progress && !m_options.progress(m_progress))
            throw Cancelled();
    }

    void read(const File& file) {
        const Input& input = file.input;
        const std::string name = input.path == "-" ? "standard input" : input.path;
        const auto source = unpacked(input.bytes ? openMemory(*input.bytes)
                                                 : openFile(input.path, [this](auto bytes) { reportProgress(bytes); }));
        if (file.incidental)
            m_incidental.insert(name);
        const std::string_view first = source->read();
        if (!isCapture(first)) {
            m_text.read(name, first, *source);
            return;
        }
        CaptureReader capture(m_builder, name);
        for (std::string_view piece = first; !piece.empty(); piece = source->read())
            capture.feed(piece);
        capture.finish();
    }

    static Error whyEmpty(const std::vector<TextReader::EmptyFile>& empty, const Profile& profile,
                          const std::string& title) {
        if (const auto known = std::ranges::find(empty, true, &TextReader::EmptyFile::recognized); known != empty.end())
            return known->error;
        if (empty.size() == 1)
            return empty.front().error;
        if (!empty.empty())
            return {title, {}, "no file holds a profile; for example, " + empty.front().error.message()};
        const std::string cause = "it holds neither times nor counts";
        return {title, {}, profile.warnings.empty() ? cause : cause + ". " + profile.warnings.front().message};
    }

    std::vector<File> m_files;
    const LoadOptions& m_options;
    ProfileBuilder m_builder;
    TextReader m_text;
    LoadProgress m_progress;
    std::set<std::string> m_incidental;
};

} // namespace

Result<SharedProfile> loadProfile(const std::vector<Input>& inputs, const LoadOptions& options) {
    std::string title;
    for (const Input& input : inputs)
        title += (title.empty() ? "" : ", ") + (input.path == "-" ? "standard input" : input.path);
    try {
        Profile profile = Loader(listFiles(inputs), options).load(title);
        return analyze(std::move(profile));
    } catch (const Failure& failure) {
        Error error = failure.error();
        if (error.path.empty())
            error.path = title;
        return error;
    } catch (const Cancelled&) {
        return Error{title, {}, "loading was cancelled"};
    } catch (const std::bad_alloc&) {
        return Error{title, {}, "there is not enough memory to open this"};
    }
}

Result<SharedProfile> withoutFoundRuns(const SharedProfile& profile, LoadOptions options) {
    if (foundPattern(*profile).empty())
        return profile;
    std::string capture;
    writeCapture(*profile, [&capture](std::string_view bytes) { capture += bytes; });
    options.build.findRuns = false;
    return loadProfile({Input::fromBytes(profile->sources.front().path, std::move(capture))}, options);
}

} // namespace reckon
