#include "app/workflows/save.h"

#include "core/capture/capture_writer.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>

#include <fcntl.h>
#include <unistd.h>

namespace reckon {
namespace {

namespace fs = std::filesystem;
using Writer = std::function<void(std::ostream&)>;

[[noreturn]] void failWithErrno() {
    throw Failure(std::string("cannot write: ") + std::strerror(errno));
}

void writeStream(std::ostream& out, const Writer& write) {
    if (!out)
        failWithErrno();
    write(out);
    if (!out.flush())
        failWithErrno();
}

// A new file beside its target, since only a rename within one file system is atomic.
class Draft {
public:
    explicit Draft(const fs::path& target)
        : m_path(target.parent_path() / (".reckon-" + std::to_string(std::random_device()()) + ".part"))
        , m_descriptor(::open(m_path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
        if (m_descriptor < 0)
            failWithErrno();
    }

    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    ~Draft() {
        ::close(m_descriptor);
        ::unlink(m_path.c_str());
    }

    const fs::path& path() const { return m_path; }

    void replace(const fs::path& target) const {
        std::error_code absent;
        if (const fs::file_status old = fs::status(target, absent); !absent)
            fs::permissions(m_path, old.permissions(), absent);
        if (::fsync(m_descriptor) != 0 || ::rename(m_path.c_str(), target.c_str()) != 0)
            failWithErrno();
    }

private:
    fs::path m_path;
    int m_descriptor;
};

void writeFile(const fs::path& path, const Writer& write) {
    std::error_code error;
    // A device or a pipe cannot be replaced, and holds nothing that could be harmed.
    if (fs::exists(path, error) && !fs::is_regular_file(path, error)) {
        std::ofstream out(path, std::ios::binary);
        return writeStream(out, write);
    }
    const fs::path target = fs::exists(path, error) ? fs::canonical(path, error) : path;
    const Draft draft(target);
    std::ofstream out(draft.path(), std::ios::binary);
    writeStream(out, write);
    draft.replace(target);
}

} // namespace

std::optional<Error> saveFile(const std::string& path, const Writer& write) {
    try {
        if (path == "-")
            writeStream(std::cout, write);
        else
            writeFile(path, write);
        return std::nullopt;
    } catch (const Failure& failure) {
        Error error = failure.error();
        if (error.path.empty())
            error.path = path == "-" ? "standard output" : path;
        return error;
    }
}

std::optional<Error> saveCapture(const Profile& profile, const std::string& path) {
    return saveFile(path, [&profile](std::ostream& out) {
        writeCapture(profile, [&out](std::string_view bytes) {
            if (!out.write(bytes.data(), std::ssize(bytes)))
                failWithErrno();
        });
    });
}

} // namespace reckon
