// The CUDA collector against a stand-in for CUPTI and the GPU.
#include "tests/collectors/recorded.h"

using namespace reckon;
using namespace reckon::test;

namespace {

Words onStandIn(const std::string& task, const std::string& variable = "STAND_IN=1") {
    return {"env", "RECKON_CUPTI=" + workloadPath("libcupti_stand_in.so"), variable, workloadPath("cuda_steps"), task};
}

} // namespace

class CudaTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (!QFile::exists(QString::fromStdString(workloadPath("cuda_steps"))))
            QSKIP("CUPTI's headers were not found, so the collector was not built");
    }

    void linksEveryKindOfWorkToItsCall() {
        const Sandbox box;
        const Outcome outcome = box.record(onStandIn("steps"));
        VERIFY_STATUS(outcome, 0);
        const SharedProfile profile = box.capture();
        const std::string shape = "grid=64x2x1 block=128x1x1 registers=32 shared_bytes=48";
        const std::vector<std::tuple<std::string, Nanos, std::string, std::string>> expected{
            {"Memcpy HtoD", 3000, "cudaMemcpy", "bytes=4096"}, {"_Z5saxpyifPfS_", 20000, "cudaLaunchKernel", shape},
            {"Memset", 1000, "cudaMemsetAsync", "bytes=512"},  {"Memcpy PtoP", 2000, "cudaMemcpyPeerAsync", "bytes=64"},
            {"long_node", 50000, "cudaGraphLaunch", shape},    {"short_node", 100, "cudaGraphLaunch", shape}};
        for (const auto& [name, length, call, arguments] : expected) {
            const std::vector<SpanRef> spans = spansNamed(*profile, name);
            QCOMPARE(spans.size(), 50);
            for (const SpanRef span : spans) {
                QCOMPARE(rangeOf(*profile, span).length(), length);
                QCOMPARE(launcherOf(*profile, span), call);
                QCOMPARE(argumentText(*profile, span), arguments);
                QCOMPARE(parentOf(*profile, span), "");
            }
        }
        QCOMPARE(profile->clocks.size(), 2);
        QCOMPARE(parentOf(*profile, spansNamed(*profile, "cudaDeviceSynchronize").at(0)), "step");
        QCOMPARE(finishedSpans(*profile, "cuLaunchKernel"), 0);
        // A quick look-up shows only if its thread lost its core.
        QVERIFY(finishedSpans(*profile, "cudaGetDevice") < 5);
        QCOMPARE(finishedSpans(*profile, "cudaFuncGetAttributes"), 1);
    }

    void saysWhatWasDroppedOrUnfinished() {
        const Sandbox box;
        box.record(onStandIn("lose"));
        const SharedProfile profile = box.capture();
        VERIFY_CONTAINS(warningsOf(profile, "lost-records").at(0).message, "dropped 17 records");
        QCOMPARE(warningsOf(profile, "untimed-commands").size(), 1);
        QVERIFY(spansNamed(*profile, "unfinished").empty());
    }

    void saysWhyItCannotRecord_data() {
        QTest::addColumn<QString>("variable");
        QTest::addColumn<QString>("reason");
        QTest::newRow("taken") << "STAND_IN_IS_TAKEN=1" << "another tool";
        QTest::newRow("newer") << "STAND_IN_VERSION=140000" << "newer than";
        QTest::newRow("absent") << "RECKON_CUPTI=/no/libcupti.so" << "was not found";
    }

    void saysWhyItCannotRecord() {
        QFETCH(QString, variable);
        QFETCH(QString, reason);
        const Sandbox box;
        const Outcome outcome = box.record(onStandIn("steps", variable.toStdString()));
        VERIFY_STATUS(outcome, 0);
        VERIFY_CONTAINS(warningsOf(box.capture(), "not-recorded").at(0).message, reason.toStdString());
    }

    void losesNothingAtExitOrExec() {
        for (const std::string ending : {"_exit", "exec"}) {
            const Sandbox box;
            const Outcome outcome = box.record(onStandIn(ending));
            VERIFY_STATUS(outcome, 0);
            QCOMPARE(outcome.out, ending == "exec" ? "one two\n" : "");
            QCOMPARE(box.capture()->links.size(), 6);
        }
    }

    // The collector's thread may have read the step just in time.
    void saysWhenAKillCostsWork() {
        const Sandbox box;
        box.record(onStandIn("kill"));
        const SharedProfile profile = box.capture();
        QCOMPARE(warningsOf(profile, "untimed-commands").empty(), profile->links.size() == 6);
    }

    void refusesBuffersOnlyWhereCuptiSurvivesThat() {
        const Sandbox box;
        QCOMPARE(box.record(onStandIn("hold", "STAND_IN_VERSION=26")).out, "0\n");
        QCOMPARE(box.record(onStandIn("hold", "STAND_IN_VERSION=27")).out, "36\n");
    }

    void yieldsToTheProgramsOwnProfiler_data() {
        QTest::addColumn<QString>("task");
        QTest::addColumn<QString>("output");
        QTest::newRow("it gets its kernels, on CUPTI's clock") << "profile" << "3\n";
        QTest::newRow("it may subscribe") << "subscribe" << "0\n";
        QTest::newRow("its buffer is not freed, and its kinds stay on") << "foreign-buffer" << "on\n";
    }

    void yieldsToTheProgramsOwnProfiler() {
        QFETCH(QString, task);
        const Sandbox box;
        const Outcome outcome = box.record(onStandIn(task.toStdString()));
        VERIFY_STATUS(outcome, 0);
        QTEST(QString::fromStdString(outcome.out), "output");
        const SharedProfile profile = box.capture();
        QCOMPARE(profile->links.size(), 6);
        VERIFY_CONTAINS(warningsOf(profile, "not-recorded").at(0).message, "not recorded to the end: another tool");
    }

    void noticesAToolThatFindsCuptiWithDlsym() {
        const Sandbox box;
        QCOMPARE(box.record(onStandIn("profile-unseen")).status, 0);
        VERIFY_CONTAINS(warningsOf(box.capture(), "not-recorded").at(0).message, "may have taken it over");
    }

    void anAttachLeavesCuptiToTheProgramsProfiler() {
        const Sandbox box;
        Words command = onStandIn("serve");
        command.insert(command.begin(), {programPath("reckon"), "run", "--"});
        Child program(command);
        program.ask("register");
        whileAttached(box, program, [&] {
            waitUntil("the collector has declined", [&] {
                program.ask("mark");
                return box.spansStored("mark") > 0 && !warningsOf(box.capture(), "not-recorded").empty();
            });
            QCOMPARE(program.ask("step"), "off");
        });
    }

    void leavesCuptiAloneWhileDormant() {
        const Sandbox box;
        Words command = onStandIn("serve");
        command.insert(command.begin(), {programPath("reckon"), "run", "--"});
        Child program(command);
        QCOMPARE(program.ask("step"), "off");
        for (int round = 0; round < 3; ++round) {
            const SharedProfile profile = whileAttached(box, program, [&] {
                waitUntil("CUPTI is on", [&] { return program.ask("state") == "on"; });
                program.ask("step");
                waitUntil("the work has arrived", [&] { return box.spansStored("short_node") == 1; });
            });
            QCOMPARE(profile->links.size(), 6);
            waitUntil("CUPTI is off", [&] { return program.ask("state") == "off"; });
        }
    }
};

RECKON_TEST(CudaTest)
#include "cuda_test.moc"
