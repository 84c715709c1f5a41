#include "tests/support/sketch.h"

namespace reckon::test {

Sketch::Sketch()
    : source(builder.addSource({"sketch", "test"}))
    , scope(builder.scope("work"))
    , process(builder.addProcess({source, "7", "app"})) {}

TrackId Sketch::track(std::string name, Domain domain) {
    return builder.addTrack({process, scope, domain, std::move(name)});
}

void Sketch::span(TrackId track, std::string_view name, Nanos start, Nanos duration, RunId run, std::uint8_t flags) {
    builder.span(track, {builder.name(name), start, duration, run, SpanKind::Work, flags});
}

RunId Sketch::run(std::string label, std::optional<TimeRange> range, std::string warmupReason) {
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

SharedProfile Sketch::finish() {
    return analyze(builder.finish());
}

} // namespace reckon::test
