// Replays what the fuzzer has found. Most of these fail only under `./dev test --sanitize`.
#include "tests/fuzz/exercise.h"
#include "tests/support/paths.h"
#include "tests/support/registry.h"

#include <filesystem>

using namespace reckon::test;

class FuzzFindingsTest : public QObject {
    Q_OBJECT

private slots:
    void isHandled_data() {
        QTest::addColumn<QString>("path");
        for (const auto& entry : std::filesystem::recursive_directory_iterator(dataPath("fuzz"))) {
            if (entry.is_regular_file() && entry.path().extension() != ".md")
                QTest::newRow(entry.path().filename().c_str()) << QString(entry.path().c_str());
        }
    }

    void isHandled() {
        QFETCH(QString, path);
        const std::filesystem::path file = path.toStdString();
        QVERIFY_THROWS_NO_EXCEPTION(reckon::fuzz::exercise(file.parent_path().filename().string(), readFile(file)));
    }
};

RECKON_TEST(FuzzFindingsTest)
#include "fuzz_findings_test.moc"
