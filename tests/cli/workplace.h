// A directory in which tests type commands as a user would.
#pragma once

#include "tests/support/paths.h"
#include "tests/support/registry.h"
#include "tests/support/sandbox.h"

#include <QDir>

#define VERIFY_EXIT(outcome, expected)                                                                                 \
    do {                                                                                                               \
        const reckon::test::Outcome& ended = (outcome);                                                                \
        QVERIFY2(ended.status == (expected), ended.err.c_str());                                                       \
    } while (false)

namespace reckon::test {

inline bool holds(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// `count` graphs as ggml's Vulkan logger prints them, each with one operation of that name.
inline std::string graphs(const std::string& name, int count, int firstMicroseconds = 100) {
    std::string log;
    for (int graph = 0; graph < count; ++graph) {
        const std::string time = std::to_string(firstMicroseconds + graph);
        log += "----------------\nVulkan Timings:\n" + name + ": 1 x " + time + " us\nTotal time: " + time + " us.\n";
    }
    return log;
}

inline std::int64_t callsOf(const SharedProfile& profile, std::string_view name) {
    return rowOf(profile, name).count.value();
}

class Workplace : public Sandbox {
public:
    // The words that run a bash script here, with the built `reckon` on its PATH.
    Words script(const std::string& text) const {
        return {"bash", "-c", R"(cd "$0" && umask 022 && PATH=$1:$PATH && )" + text, path(""), programPath("")};
    }
    Outcome run(const std::string& text) const { return Child(script(text)).finish(); }

    void write(const std::string& name, const std::string& bytes) const {
        QFileInfo(QString::fromStdString(path(name))).dir().mkpath(".");
        writeFile(path(name), bytes);
    }
    std::string read(const std::string& name) const { return readFile(path(name)); }
    // Hidden ones too, joined with blanks.
    QString files() const {
        return QDir(QString::fromStdString(path(""))).entryList(QDir::Files | QDir::Hidden).join(' ');
    }

    // Throws if they do not load.
    SharedProfile load(const Words& names) const {
        std::vector<Input> inputs;
        for (const std::string& name : names)
            inputs.push_back({path(name)});
        return loadProfile(inputs).orThrow();
    }
};

} // namespace reckon::test
