// Captures and reports that earlier releases wrote. Later ones may add keys and entries, but change and drop nothing.
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/registry.h"

#include <nlohmann/json.hpp>

#include <filesystem>

using namespace reckon::test;
using nlohmann::json;

namespace {

// The path of the first thing in `before` that `now` lacks; empty if there is none. Sentences may be reworded.
std::string firstLoss(const json& before, const json& now, const std::string& path) {
    if (before.is_object() && now.is_object()) {
        for (const auto& [key, value] : before.items()) {
            const bool isProse = key == "message" || key == "description" || key == "warmup_reason" || key == "basis"
                              || key == "headline";
            if (!now.contains(key))
                return path + '/' + key;
            if (std::string loss = isProse ? "" : firstLoss(value, now[key], path + '/' + key); !loss.empty())
                return loss;
        }
        return {};
    }
    if (!before.is_array() || !now.is_array())
        return before == now ? "" : path + ": " + before.dump() + " became " + now.dump();
    for (std::size_t index = 0; index < before.size(); ++index) {
        const auto holdsIt = [&](const json& entry) { return firstLoss(before[index], entry, path).empty(); };
        if (path.ends_with("/warnings") && std::ranges::any_of(now, holdsIt))
            continue;
        const std::string place = path + '/' + std::to_string(index);
        if (std::string loss = index < now.size() ? firstLoss(before[index], now[index], place) : place; !loss.empty())
            return loss;
    }
    return {};
}

} // namespace

class CompatibilityTest : public QObject {
    Q_OBJECT

    static void verifyStillGives(const std::string& stored, std::vector<std::string> arguments) {
        arguments.insert(arguments.end(), {"--format", "json"});
        const Outcome outcome = runReckon(arguments);
        QVERIFY2(outcome.status == 0, outcome.err.c_str());
        QCOMPARE(firstLoss(json::parse(readFile(stored)), json::parse(outcome.out), ""), "");
    }

private slots:
    void aCaptureGivesItsReport_data() {
        QTest::addColumn<QString>("capture");
        for (const auto& entry : std::filesystem::recursive_directory_iterator(dataPath("releases"))) {
            if (entry.path().extension() == ".rkn")
                QTest::newRow(entry.path().c_str()) << QString(entry.path().c_str());
        }
    }

    void aCaptureGivesItsReport() {
        QFETCH(QString, capture);
        verifyStillGives(capture.chopped(3).toStdString() + "json", {"report", capture.toStdString()});
    }

    void twoCapturesGiveTheirComparison() {
        const std::string folder = dataPath("releases/format-1/");
        verifyStillGives(folder + "comparison.json",
                         {"compare", folder + "halide_before.rkn", folder + "halide_after.rkn"});
    }
};

RECKON_TEST(CompatibilityTest)
#include "compatibility_test.moc"
