// A real loop that queues twenty steps and waits once, set against the program's own clock.
#include "tests/collectors/recorded.h"

using namespace reckon;
using namespace reckon::test;

class RunAheadTest : public QObject {
    Q_OBJECT

private slots:
    void aRunTakesWhatTheProgramMeasured_data() {
        QTest::addColumn<QString>("program");
        QTest::addColumn<QString>("loop");
        for (const char* program : {"opencl_steps", "vulkan_steps"}) {
            for (const char* loop : {"run-ahead", "run-ahead-double"})
                QTest::addRow("%s %s", program, loop) << program << loop;
        }
    }

    void aRunTakesWhatTheProgramMeasured() {
        QFETCH(QString, program);
        QFETCH(QString, loop);
        const Sandbox box;
        const Outcome outcome = box.record({workloadPath(program.toStdString()), loop.toStdString()});
        VERIFY_STATUS(outcome, 0);
        const ScopeSummary scope = Slice(box.capture()).scopes().front();
        QCOMPARE(scope.timedIterations, 20);
        const double ratio = scope.meanWall.value() / std::stod(outcome.out);
        QVERIFY2(std::abs(ratio - 1) < 0.05, std::to_string(ratio).c_str());
    }
};

RECKON_TEST(RunAheadTest)
#include "run_ahead_test.moc"
