#include "tests/support/profile_draft.h"

namespace reckon::test {

ProfileDraft::ProfileDraft()
    : source(builder.addSource({"draft", "test"}))
    , scope(builder.scope("work"))
    , process(builder.addProcess({source, "7", "app"})) {}

TrackId ProfileDraft::track(std::string name, Domain domain) {
    return builder.addTrack({process, scope, domain, std::move(name)});
}

void ProfileDraft::span(TrackId track, std::string_view name, Nanos start, Nanos duration, RunId run,
                        std::uint8_t flags) {
    builder.span(track, {builder.name(name), start, duration, run, SpanKind::Work, flags});
}

RunId ProfileDraft::run(std::string label, std::optional<TimeRange> range, std::string warmupReason) {
    Run run{.source = source,
            .scope = scope,
            .process = process,
            .label = std::move(label),
            .warmupReason = std::move(warmupReason)};
    if (range) {
        run.start = range->start;
        run.end = range->end;
    }
    return builder.addRun(std::move(run));
}

SharedProfile ProfileDraft::finish() {
    return analyze(builder.finish());
}

} // namespace reckon::test
