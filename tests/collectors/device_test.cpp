// What the device collectors share, driven by made-up devices through libreckon and the recorder.
#include "collectors/device/handle_map.h"
#include "tests/collectors/recorded.h"

#include <random>
#include <unordered_map>

using namespace reckon;
using namespace reckon::test;

namespace {

Words synthetic(const QString& arguments) {
    Words words{workloadPath("synthetic_clocks")};
    for (const QString& word : arguments.split(' '))
        words.push_back(word.toStdString());
    return words;
}

// The device spans that lie within their clock's bound of the host time that they are named after. Outside the pairs,
// where the bound is not claimed, the clock may have drifted by 2,000 parts in a million.
int placedWithinBound(const Profile& profile) {
    int placed = 0;
    for (TrackId track = 0; track < profile.tracks.size(); ++track) {
        if (profile.trackInfos[track].domain != Domain::Device)
            continue;
        const Calibration& calibration = profile.calibrations.at(profile.trackInfos[track].clock);
        const auto [first, last] = std::ranges::minmax(calibration.pairs, {}, &ClockPair::axis);
        const SpanColumns& spans = profile.tracks[track].spans;
        for (std::size_t span = 0; span < spans.size(); ++span) {
            const Nanos truth = std::stoll(std::string(profile.names[spans.name[span]]));
            const Nanos outside = std::max({Nanos{0}, first.axis - truth, truth - last.axis});
            placed += std::abs(spans.start[span] - truth) <= calibration.mapping.value().errorBound + outside / 500;
        }
    }
    return placed;
}

} // namespace

class DeviceTest : public QObject {
    Q_OBJECT

private slots:
    void recoversAClock_data() {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<int>("loosestBound");
        QTest::newRow("an epoch's offset") << "pairs 1 1 64" << 2500;
        QTest::newRow("drift") << "pairs 1 1.0004 64" << 2500;
        QTest::newRow("drift and wrap") << "pairs 1 0.9998 33" << 2500;
        QTest::newRow("a rounded period, and wrap") << "pairs 52 52.08333 28" << 2500;
        QTest::newRow("no stated period") << "pairs 0 83.33333 64" << 2500;
        QTest::newRow("no pairs") << "bounds 1 1.0003 64" << 100'000;
        QTest::newRow("no pairs, and wrap") << "bounds 52.083 52.07 28" << 100'000;
    }

    void recoversAClock() {
        QFETCH(QString, arguments);
        QFETCH(int, loosestBound);
        const Sandbox box;
        QCOMPARE(box.record(synthetic(arguments)).status, 0);
        const SharedProfile profile = box.capture();
        QCOMPARE(placedWithinBound(*profile), 100);
        QCOMPARE_LE(profile->calibrations.at(0).mapping->errorBound, loosestBound);
    }

    void followsAClockThatRestarts() {
        const Sandbox box;
        QCOMPARE(box.record(synthetic("restart")).status, 0);
        const SharedProfile profile = box.capture();
        QCOMPARE(placedWithinBound(*profile), 100);
        QCOMPARE(profile->calibrations.size(), 2);
        QCOMPARE(warningsOf(profile, "clock-wrap").size(), 1);
    }

    void holdsOnlySoMuchAndSaysWhatItCannotTime() {
        const Sandbox box;
        const Outcome outcome = box.record(synthetic("trouble"), {"--ring-size", "32M"});
        VERIFY_STATUS(outcome, 0);
        QVERIFY2(std::stoi(outcome.out) < 200'000 && outcome.out.ends_with(" 0"), outcome.out.c_str());
        const SharedProfile profile = box.capture();
        std::string reasons;
        for (const Warning& warning : warningsOf(profile, "untimed-commands"))
            reasons += warning.message;
        for (const char* reason : {"failed", "impossible", "too many", "had not finished"})
            VERIFY_CONTAINS(reasons, reason);
        QVERIFY(profile->links.empty());
    }

    void neverNestsOneCommandInAnother_data() {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<std::size_t>("timed");
        QTest::addColumn<std::size_t>("lanes");
        QTest::addColumn<std::size_t>("warnings");
        QTest::newRow("each outlasts the one before") << "overlap 5000 10" << 5000UL << 64UL << 0UL;
        QTest::newRow("each lies within the one before") << "overlap 300 -10" << 300UL << 300UL << 0UL;
        QTest::newRow("more of those than there are lanes") << "overlap 1100 -10" << 1024UL << 1024UL << 1UL;
    }

    void neverNestsOneCommandInAnother() {
        QFETCH(QString, arguments);
        const Sandbox box;
        QCOMPARE(box.record(synthetic(arguments), {"--ring-size", "32M"}).status, 0);
        const SharedProfile profile = box.capture();
        std::size_t outermost = 0;
        std::size_t lanes = 0;
        for (TrackId track = 0; track < profile->tracks.size(); ++track) {
            if (profile->trackInfos[track].domain == Domain::Device) {
                outermost += std::ranges::count(profile->tracks[track].spans.parent, noId);
                ++lanes;
            }
        }
        QTEST(outermost, "timed");
        QTEST(profile->links.size(), "timed");
        QTEST(lanes, "lanes");
        QTEST(warningsOf(profile, "untimed-commands").size(), "warnings");
    }

    void aHandleMapAgreesWithTheStandardOne() {
        device::HandleMap<int> map;
        std::unordered_map<std::uint64_t, int> expected;
        std::mt19937 random(1);
        for (int step = 0; step < 20'000; ++step) {
            const std::uint64_t handle = (random() % 300 + 1) * 64;
            const int* found = map.find(handle);
            QCOMPARE(found ? *found : -1, expected.contains(handle) ? expected[handle] : -1);
            if (random() % 2 == 0) {
                expected[handle] = *map.insert(handle, step);
            } else {
                map.erase(handle);
                expected.erase(handle);
            }
        }
        QCOMPARE(map.size(), expected.size());
        map.clear();
    }
};

RECKON_TEST(DeviceTest)
#include "device_test.moc"
