// Seeded properties over random span sets, checked against slow and obvious definitions.
#include "tests/core/draft.h"
#include "tests/support/profiles.h"
#include "tests/support/registry.h"

#include <rapidcheck.h>

#include <set>

using namespace reckon;
using namespace reckon::test;

namespace {

constexpr Nanos horizon = 60;

SharedProfile randomProfile() {
    return drafted([](Draft& s) {
        const std::vector<TrackId> tracks{s.thread, s.addTrack(Domain::Host), s.addTrack(Domain::Device)};
        s.span("a", 0, 1);
        for (int count = *rc::gen::inRange(0, 30); count > 0; --count) {
            const Nanos start = *rc::gen::resize(100, rc::gen::inRange<Nanos>(0, horizon));
            const Nanos end = *rc::gen::resize(100, rc::gen::inRange<Nanos>(start, horizon + 1));
            const TrackId track = *rc::gen::elementOf(tracks);
            s.span(
                track, *rc::gen::element("a", "b", "c"), start, end,
                {.kind = *rc::gen::element(SpanKind::Kernel, SpanKind::Copy, SpanKind::Wait, SpanKind::RuntimeCall)});
            // Even launches that come after their work.
            if (track == tracks.back())
                s.sink.link({{tracks[count % 2], *rc::gen::inRange<Nanos>(0, horizon)}, {track, start}});
        }
    });
}

void checkSelfTime(const SpanColumns& spans, std::size_t span) {
    std::set<Nanos> covered;
    for (std::size_t child = 0; child < spans.size(); ++child) {
        if (spans.parent[child] != span)
            continue;
        RC_ASSERT(child > span && spans.start[child] >= spans.start[span] && spans.end(child) <= spans.end(span));
        for (Nanos time = spans.start[child]; time < spans.end(child); ++time)
            covered.insert(time);
    }
    RC_ASSERT(spans.self[span] == spans.duration[span] - std::ssize(covered));
}

} // namespace

class InvariantsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("RC_PARAMS", "seed=1 max_success=200"); }

    void selfTimeIsWhatNoChildCovers() {
        QVERIFY(rc::check([] {
            const auto profile = randomProfile();
            for (const Track& track : profile->tracks) {
                for (std::size_t span = 0; span < track.spans.size(); ++span)
                    checkSelfTime(track.spans, span);
            }
        }));
    }

    void partsNeverExceedTheWhole() {
        QVERIFY(rc::check([] {
            const auto profile = randomProfile();
            for (const Account& account : profile->summaries.at(0).accounts) {
                RC_ASSERT(account.unattributed().value_or(0) >= 0);
                for (const AccountPart& part : account.parts)
                    RC_ASSERT(part.time.value() >= 0);
                if (account.domain == Domain::Device && !account.parts.empty())
                    RC_ASSERT(account.unattributed().value() == 0);
            }
        }));
    }

    void theCriticalPathTilesItsRun() {
        QVERIFY(rc::check([] {
            const auto profile = randomProfile();
            const Run& run = profile->runs.at(0);
            Nanos now = *run.start;
            for (const PathLeg& leg : profile->summaries[0].criticalPath) {
                RC_ASSERT(leg.range.start == now && leg.range.length() > 0);
                now = leg.range.end;
            }
            RC_ASSERT(now == *run.end || profile->summaries[0].criticalPath.empty());
            long double onPath = 0;
            for (const Row& row : buildTable(Slice(profile)).rows)
                onPath += metricOf(*profile, row, "critical_ns").value_or(0);
            RC_ASSERT(onPath <= static_cast<long double>(*run.end - *run.start));
        }));
    }

    void twoTimeRangesAddUpToTheWhole() {
        QVERIFY(rc::check([] {
            const auto profile = randomProfile();
            const Nanos cut = *rc::gen::resize(100, rc::gen::inRange<Nanos>(0, horizon));
            const auto selfIn = [&profile](std::optional<TimeRange> range) {
                Nanos self = 0;
                for (const Row& row : buildTable(Slice(profile, {.time = range})).rows)
                    self += *row.self;
                return self;
            };
            RC_ASSERT(selfIn(TimeRange{0, cut}) + selfIn(TimeRange{cut, horizon}) == selfIn(std::nullopt));
        }));
    }

    void aCaptureGivesTheSameTree() {
        QVERIFY(rc::check([] {
            const auto profile = randomProfile();
            RC_ASSERT(treeText(throughCapture(*profile)) == treeText(profile));
        }));
    }

    void aFittedClockStaysWithinItsBound() {
        QVERIFY(rc::check([] {
            const std::int64_t offset = *rc::gen::inRange<std::int64_t>(0, 1'700'000'000'000'000'000);
            const std::int64_t partsPerMillion = *rc::gen::inRange(-2000, 2000);
            const auto axisAt = [&](std::int64_t own) { return offset + own + own / 1'000'000 * partsPerMillion; };
            std::vector<ClockPair> pairs;
            for (std::int64_t own = 0; own <= 1'000'000'000; own += 100'000'000)
                pairs.push_back({own, axisAt(own) + *rc::gen::inRange(-500, 501), 500});
            const ClockMapping mapping = *fitClock(pairs);
            const std::int64_t own = *rc::gen::inRange<std::int64_t>(0, 1000) * 1'000'000;
            RC_ASSERT(std::abs(mapping.toAxis(own) - axisAt(own)) <= mapping.errorBound);
            RC_ASSERT(mapping.errorBound < 2000);
        }));
    }
};

RECKON_TEST(InvariantsTest)
#include "invariants_test.moc"
