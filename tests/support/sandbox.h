// Real processes for the recording tests, with a directory and a rendezvous of their own, so that they find only
// each other. Every wait is for a condition, and throws once it has taken implausibly long.
#pragma once

#include "tests/support/profiles.h"
#include "tests/support/program.h"

#include <QProcess>
#include <QTemporaryDir>

namespace reckon::test {

using Words = std::vector<std::string>;

// Under the build's tests/workloads.
std::string workloadPath(const std::string& name);

// Qt's events are handled meanwhile.
void waitUntil(const std::string& what, const std::function<bool()>& condition);

// Killed if it is still running when this goes.
class Child {
public:
    // `prepare` may change how it is started.
    explicit Child(const Words& command, const std::function<void(QProcess&)>& prepare = {});
    ~Child();

    int pid() const { return m_pid; }
    void signal(int number) const;
    // Sends a line, and returns the next one that it prints.
    std::string ask(const std::string& line);
    std::string readLine();
    // Ends its input and waits for it.
    Outcome finish();
    QProcess& process() { return m_process; }

private:
    QProcess m_process;
    int m_pid = 0;
};

// While it lives, it is the rendezvous of this process and of all that it starts.
class Sandbox {
public:
    Sandbox();
    ~Sandbox();

    std::string path(const std::string& name) const;
    std::string capturePath() const { return path("capture.rkn"); }

    // The words of `reckon record` into capturePath().
    Words recording(const Words& command, const Words& options = {}) const;
    Outcome record(const Words& command, const Words& options = {}) const;
    // Of capturePath(). Throws if it does not load.
    SharedProfile capture() const;
    // As far as capturePath() has been written; 0 if it cannot be read yet.
    std::int64_t spansStored(std::string_view name) const;
    // The files in the rendezvous directory.
    QStringList leftovers() const;

private:
    QTemporaryDir m_directory;
};

// Finished spans of this name, in every scope.
std::int64_t finishedSpans(const Profile& profile, std::string_view name);

} // namespace reckon::test
