// The Unified Runtime collector against a stand-in loader, for what the one real release in tests/runtimes cannot show.
#include "tests/collectors/recorded.h"

using namespace reckon;
using namespace reckon::test;

namespace {

// One variable of a program under `reckon run`, given these others.
std::string printed(Words variables, const std::string& name) {
    variables.insert(variables.begin(), "env");
    variables.insert(variables.end(), {programPath("reckon"), "run", "--", "printenv", name});
    return Child(variables).finish().out;
}

} // namespace

class UnifiedRuntimeTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheArgumentsOfAnotherRelease() {
        const Sandbox box;
        const Outcome outcome = box.record({workloadPath("ur_host"), workloadPath("libur_stand_in.so")});
        VERIFY_STATUS(outcome, 0);
        const SharedProfile profile = box.capture();
        const SpanRef kernel = spansNamed(*profile, "saxpy").at(0);
        QCOMPARE(rangeOf(*profile, kernel).length(), 100);
        VERIFY_CONTAINS(argumentText(*profile, kernel), "work_items=256 global_size=32x8 start_ns=");
        VERIFY_CONTAINS(argumentText(*profile, {kernel.track, 1}), "bytes=120 ");
        QCOMPARE(profile->links.size(), 2);
        QCOMPARE(propertyOf(*profile, "device"), "stand-in");
    }

    void recordsOnlyCallsWhereTheLoaderCannotSay() {
        const Sandbox box;
        const Outcome outcome =
            box.record({"env", "STAND_IN_CANNOT_PRINT=1", workloadPath("ur_host"), workloadPath("libur_stand_in.so")});
        VERIFY_STATUS(outcome, 0);
        const SharedProfile profile = box.capture();
        QCOMPARE(finishedSpans(*profile, "urEnqueueKernelLaunchWithArgsExp"), 1);
        QVERIFY(profile->clocks.empty());
        VERIFY_CONTAINS(warningsOf(profile, "untimed-commands").at(0).message, "where their arguments are");
    }

    // The stand-in fails if a captured command gets an event, or if an event is asked for its status meanwhile.
    void timesAGraphsLaunchAndNotItsCapture() {
        const Sandbox box;
        const Outcome outcome =
            box.record({"env", "STAND_IN_CAPTURES=1", workloadPath("ur_host"), workloadPath("libur_stand_in.so")});
        VERIFY_STATUS(outcome, 0);
        const SharedProfile profile = box.capture();
        QCOMPARE(finishedSpans(*profile, "urEnqueueKernelLaunchWithArgsExp"), 6);
        QCOMPARE(finishedSpans(*profile, "saxpy"), 2);
        QCOMPARE(launcherOf(*profile, spansNamed(*profile, "urEnqueueGraphExp").back()), "urEnqueueGraphExp");
        QCOMPARE(profile->links.size(), 4);
        QVERIFY(warningsOf(profile, "untimed-commands").empty());
    }

    void takesPollingForWaiting() {
        const Sandbox box;
        box.record({"env", "STAND_IN_POLLS=1", workloadPath("ur_host"), workloadPath("libur_stand_in.so")});
        const SharedProfile profile = box.capture();
        const std::vector<SpanRef> waits = spansNamed(*profile, "urEventGetInfo");
        QVERIFY(!waits.empty() && waits.size() <= 10);
        QCOMPARE(profile->tracks[waits[0].track].spans.kind[waits[0].index], SpanKind::Wait);
    }

    void canBeTurnedOff() {
        const Sandbox box;
        const Outcome outcome =
            box.record({"env", "RECKON_UR_METHOD=off", workloadPath("ur_host"), workloadPath("libur_stand_in.so")});
        VERIFY_STATUS(outcome, 0);
        QCOMPARE(box.capture()->spanCount(), 0U);
    }

    void asksForXptiOnlyWithoutASharedLoader() {
        const Sandbox box;
        const std::string sycl = box.path("libsycl.so.9");
        const std::string loader = box.path("libur_loader.so.0");
        for (const std::string& copy : {sycl, loader})
            writeFile(copy, readFile(workloadPath("libur_tag_support.so")));
        QCOMPARE(printed({}, "UR_ENABLE_LAYERS"), "");
        QCOMPARE(printed({"LD_PRELOAD=" + sycl + ":" + loader}, "UR_ENABLE_LAYERS"), "");
        QCOMPARE(printed({"LD_PRELOAD=" + sycl, "UR_ENABLE_LAYERS=OTHER"}, "UR_ENABLE_LAYERS"),
                 "OTHER;UR_LAYER_TRACING\n");
    }

    void keepsWhatTheUserHasSet() {
        const Sandbox box;
        const std::string preloaded = printed({"LD_PRELOAD=libm.so.6 libdl.so.2"}, "LD_PRELOAD");
        QVERIFY(preloaded.starts_with("libm.so.6 libdl.so.2:") && preloaded.find("-preload.so") != std::string::npos);
        QCOMPARE(printed({"LD_PRELOAD=" + preloaded.substr(0, preloaded.size() - 1)}, "LD_PRELOAD"), preloaded);
        QCOMPARE(printed({"ASAN_OPTIONS=detect_leaks=0"}, "ASAN_OPTIONS"), "detect_leaks=0:verify_asan_link_order=0\n");
    }
};

RECKON_TEST(UnifiedRuntimeTest)
#include "unified_runtime_test.moc"
