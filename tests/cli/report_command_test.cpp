#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/registry.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>

using namespace reckon::test;

namespace {

// Four frames, of which the first is slow.
const std::string frames = R"([{"ph":"X","name":"frame","pid":1,"tid":1,"ts":0,"dur":900},)"
                           R"({"ph":"X","name":"draw","pid":1,"tid":1,"ts":0,"dur":800,"args":{"pass":"shadow"}},)"
                           R"({"ph":"X","name":"frame","pid":1,"tid":1,"ts":1000,"dur":100},)"
                           R"({"ph":"X","name":"draw","pid":1,"tid":1,"ts":1000,"dur":90,"args":{"pass":"main"}},)"
                           R"({"ph":"X","name":"frame","pid":1,"tid":1,"ts":2000,"dur":100},)"
                           R"({"ph":"X","name":"frame","pid":1,"tid":1,"ts":3000,"dur":100}])";

QJsonObject reportOf(std::vector<std::string> options, const std::string& input = frames) {
    options.insert(options.begin(), {"report", "-", "--format", "json"});
    return QJsonDocument::fromJson(QByteArray::fromStdString(runReckon(options, input).out)).object();
}

QJsonObject rowNamed(const QJsonObject& report, const QString& name) {
    for (const auto& row : report["rows"].toArray()) {
        if (row.toObject()["name"] == name)
            return row.toObject();
    }
    return {};
}

bool has(const std::string& text, std::string_view part) {
    return text.find(part) != std::string::npos;
}

} // namespace

class ReportCommandTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    std::string path(const char* name) const { return m_folder.filePath(name).toStdString(); }

private slots:
    void aNameInBracketsIsOneInput() { QVERIFY(runReckon({"report", "[a,b]"}).err.starts_with("reckon: [a,b]: ")); }

    void aSpanThatNeverEndedHasNoPercentiles() {
        const std::string trace = R"([{"ph":"X","name":"a","ts":0,"dur":5}, {"ph":"B","name":"a","ts":9}])";
        QVERIFY(runReckon({"report", "-", "--format", "json"}, trace).out.find(R"("min_ns": 5000)")
                != std::string::npos);
    }

    void helpAndVersion() {
        QVERIFY(runReckon({"--version"}).out.starts_with("reckon 0."));
        for (const Outcome& help :
             {runReckon({"--help"}), runReckon({"report", "--help"}), runReckon({"convert", "-h"})})
            QVERIFY(help.status == 0 && has(help.out, "Examples:"));
    }

    void jsonHasEveryPromisedKey() {
        const QJsonObject report = reportOf({});
        const auto hasKeys = [](const QJsonValue& object, const QString& keys) {
            return std::ranges::all_of(keys.split(' '),
                                       [&](const QString& key) { return object.toObject().contains(key); });
        };
        QCOMPARE(report["schema"].toInt(), 1);
        QCOMPARE(report["span_count"].toInt(), 6);
        QVERIFY(hasKeys(report["sources"][0], "path format"));
        QVERIFY(hasKeys(report["scopes"][0], "name runs timed_runs"));
        QVERIFY(hasKeys(report["rows"][0], "scope domain name label count sum_ns total_ns self_ns total_per_run_ns "
                                           "self_per_run_ns median_per_run_ns min_ns median_ns p95_ns max_ns metrics"));
        QVERIFY(hasKeys(report["tree"][0], "scope domain name parent count total_ns self_ns metrics"));
        QCOMPARE(report["tree"][1]["parent"].toInt(-1), 0);
        QVERIFY(hasKeys(report["runs"][0], "scope label process step start_ns warmup complete accounts"));
        QVERIFY(
            hasKeys(report["runs"][0]["accounts"][0], "domain baseline_ns measured_ns delta_ns parts unattributed_ns"));
        QVERIFY(report["runs"][0]["accounts"][0]["baseline_ns"].isNull());
    }

    void selectsRunsRowsAndGroups() {
        const auto perRun = [](const std::vector<std::string>& options) {
            return rowNamed(reportOf(options), "frame")["total_per_run_ns"].toDouble();
        };
        QCOMPARE(perRun({"--run-span", "frame"}), 300'000);
        QCOMPARE(perRun({"--run-span", "frame", "--skip-warmup"}), 100'000);
        QCOMPARE(perRun({"--run-span", "frame", "--runs", "1..2"}), 500'000);
        QCOMPARE(reportOf({"--filter", "^dr"})["rows"].toArray().size(), 1);
        QCOMPARE(rowNamed(reportOf({"--group-by", "pass"}), "shadow")["sum_ns"].toInt(), 800'000);
    }

    void textSetsWarmupApartAndFitsTheTerminal() {
        qputenv("COLUMNS", "60");
        const Outcome outcome = runReckon({"report", "-", "--run-span", "frame"}, frames);
        qunsetenv("COLUMNS");
        QVERIFY(has(outcome.out, "100 µs a run") && has(outcome.out, "warm-up") && has(outcome.out, "└ draw"));
        for (const QString& line : QString::fromStdString(outcome.out).split('\n'))
            QVERIFY2(line.size() <= 60, qPrintable(line));
        QVERIFY(has(runReckon({"report", "-", "--run-span", "frame", "--keep-warmup"}, frames).out, "300 µs a run"));
    }

    void aLargeTreeIsPrunedAndSaysSo() {
        std::string trace = "[";
        for (int i = 0; i < 20'010; ++i)
            trace += QString(R"({"ph":"X","dur":1,"name":"n%1","ts":%1},)").arg(i).toStdString();
        const QJsonObject pruned = reportOf({}, trace);
        QCOMPARE(pruned["tree"].toArray().size(), 20'000);
        QCOMPARE(pruned["warnings"].toArray().last().toObject()["code"].toString(), "tree-pruned");
        QCOMPARE(reportOf({"--full-tree"}, trace)["tree"].toArray().size(), 20'010);
    }

    void namesStayText() {
        const std::string trace =
            "[{\"ph\":\"X\",\"name\":\"=cmd|\\u001b]0;owned\\u0007\\u009b2J\",\"ts\":0,\"dur\":1}]";
        for (const char* format : {"text", "csv", "json"}) {
            const std::string out = runReckon({"report", "-", "--format", format}, trace).out;
            QVERIFY(has(out, "=cmd|") && !has(out, "\x1b") && !has(out, "\x07") && !has(out, "\xc2\x9b"));
        }
        QVERIFY(!has(runReckon({"report", "-", "--format", "csv"}, trace).out, ",=cmd"));
    }

    void convertsAndLetsTheExtensionDecide() {
        QCOMPARE(runReckon({"convert", "-", "-o", path("frames.rkn")}, frames).status, 0);
        QCOMPARE(runReckon({"report", path("frames.rkn"), "-o", path("frames.CSV")}).status, 0);
        QCOMPARE(readFile(path("frames.CSV")), runReckon({"report", "-", "--format", "csv"}, frames).out);
        QCOMPARE(reportOf({}, runReckon({"convert", "-", "-o", "-"}, frames).out), reportOf({}));
    }

    void readsADirectoryAndEachFileOnce() {
        QDir(m_folder.path()).mkpath("logs/nested");
        writeFile(path("logs/nested/a.json"), frames);
        writeFile(path("logs/notes.txt"), "nothing of interest\n");
        const Outcome outcome = runReckon({"report", path("logs"), path("logs/nested/a.json"), "--format", "json"});
        QVERIFY(has(outcome.out, "\"span_count\": 6") && has(outcome.out, "notes.txt: skipped"));
    }

    void aFailureHarmsNoFile() {
        writeFile(path("kept.json"), frames);
        QCOMPARE(runReckon({"report", "-", "-o", path("kept.json")}, "not a profile").status, 2);
        QCOMPARE(runReckon({"report", path("kept.json"), "-o", path("kept.json")}).status, 2);
        QCOMPARE(readFile(path("kept.json")), frames);
        QVERIFY(QDir(m_folder.path()).entryList({".reckon*"}, QDir::Files | QDir::Hidden).isEmpty());
    }

    void badUsageNamesTheCause_data() {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("cause");
        QTest::newRow("command") << "reprot" << "neither a command nor a file";
        QTest::newRow("option") << "report - --colour" << "--colour";
        QTest::newRow("no input") << "report" << "no INPUT";
        QTest::newRow("missing file") << "report absent.json" << "absent.json: cannot be opened";
        QTest::newRow("missing file to view") << "absent.json" << "absent.json: cannot be opened";
        QTest::newRow("format") << "report - --format xml" << "\"xml\" is not one of";
        QTest::newRow("extension") << "report - -o out.xlsx" << "names no format";
        QTest::newRow("runs") << "report - --runs 3..1" << "not a range";
        QTest::newRow("too few runs") << "report - --runs 2..3" << "only 1 run";
        QTest::newRow("scope") << "report - --scope other" << "this input has \"trace\"";
        QTest::newRow("filter") << "report - --filter (" << "regular expression";
        QTest::newRow("field") << "report - --group-by pas" << "process, pass";
        QTest::newRow("run span") << "report - --run-span step" << "no span is named \"step\"";
        QTest::newRow("memory") << "report - --max-memory 1K" << "memory budget";
        QTest::newRow("no folder") << "convert - -o absent/x.rkn" << "absent/x.rkn: cannot write";
        QTest::newRow("full disk") << "report - -o /dev/full" << "No space left";
    }

    void badUsageNamesTheCause() {
        QFETCH(const QString, arguments);
        QFETCH(const QString, cause);
        std::vector<std::string> words;
        for (const QString& word : arguments.split(' '))
            words.push_back(word.toStdString());
        const Outcome outcome = runReckon(words, frames);
        QCOMPARE(outcome.status, 2);
        QVERIFY2(has(outcome.err, cause.toStdString()), outcome.err.c_str());
        QCOMPARE(outcome.out, "");
    }
};

RECKON_TEST(ReportCommandTest)
#include "report_command_test.moc"
