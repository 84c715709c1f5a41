#include "importers/chrome/own_export.h"

#include "core/model/record_words.h"
#include "importers/text/decimal.h"
#include "importers/text/scan.h"

#include <algorithm>

namespace reckon::chrome {
namespace {

std::string textOf(std::string_view facts, std::string_view key) {
    return memberOf(facts, key).value_or("");
}

std::optional<std::int64_t> numberOf(std::string_view facts, std::string_view key) {
    const auto value = parseInteger(textOf(facts, key));
    return value >= 0 && value < maxTime ? value : std::nullopt;
}

Domain domainOf(std::string_view facts) {
    return textOf(facts, "domain") == domainName(Domain::Device) ? Domain::Device : Domain::Host;
}

// "kernel,estimated,level=2".
void readCategory(std::string_view category, SpanRecord& span) {
    for (; !category.empty(); consume(category, ",")) {
        std::string_view word = takeWhile(category, [](char c) { return c != ','; });
        if (const auto kind = std::ranges::find(kindWords, word); kind != kindWords.end())
            span.kind = static_cast<SpanKind>(kind - kindWords.begin());
        else if (const auto bit = std::ranges::find(flagWords, word); bit != flagWords.end())
            span.flags |= static_cast<std::uint8_t>(1 << (bit - flagWords.begin()));
        else if (consume(word, "level="))
            span.level = static_cast<std::uint8_t>(parseUnsigned(word).value_or(0));
    }
}

} // namespace

void OwnExport::metadata(const Event& event) {
    if (event[Field::Name] == "reckon_track")
        defineTrack(event);
    else if (event[Field::Name] == "reckon_run")
        defineRun(event[Field::Arguments]);
}

void OwnExport::defineTrack(const Event& event) {
    const std::string_view facts = event[Field::Arguments];
    Thread& thread = m_tracks.thread(event[Field::Process], event[Field::Thread]);
    const auto [known, isNew] = m_trackIds.try_emplace(textOf(facts, "track"));
    if (isNew) {
        const TrackInfo info{.process = m_tracks.idOf(*thread.process),
                             .scope = m_sink.scope(textOf(facts, "scope")),
                             .domain = domainOf(facts),
                             .name = textOf(facts, "name"),
                             .sortIndex = thread.sortIndex.value_or(0),
                             .nesting = textOf(facts, "nesting") == "level" ? Nesting::ByLevel : Nesting::ByTime,
                             .placementNote = textOf(facts, "note")};
        known->second = m_sink.addTrack(info);
        m_trackInfos.emplace(known->second, info);
    }
    thread.track = known->second;
}

void OwnExport::defineRun(std::string_view facts) {
    Run run{.source = m_source,
            .scope = m_sink.scope(textOf(facts, "scope")),
            .label = textOf(facts, "label"),
            .step = numberOf(facts, "step"),
            .start = numberOf(facts, "start_ns"),
            .end = numberOf(facts, "end_ns"),
            .iterations = numberOf(facts, "iterations").value_or(1),
            .timedIterations = numberOf(facts, "timed_iterations").value_or(1),
            .samples = numberOf(facts, "samples"),
            .complete = numberOf(facts, "complete") != 0,
            .warmupReason = textOf(facts, "warmup")};
    if (run.start && numberOf(facts, "by_time") == 1)
        run.membership = Membership::ByTime;
    if (const auto pid = memberOf(facts, "process"))
        run.process = m_tracks.idOf(m_tracks.process(*pid));
    for (const Domain domain : {Domain::Host, Domain::Device}) {
        const std::string prefix(domainName(domain));
        if (const auto basis = numberOf(facts, prefix + "_basis");
            basis && basis <= static_cast<int>(AccountBasis::Tallies)) {
            run.accounts.push_back({domain, static_cast<AccountBasis>(*basis), numberOf(facts, prefix + "_baseline_ns"),
                                    numberOf(facts, prefix + "_measured_ns")});
        }
    }
    m_runIds[textOf(facts, "run")] = m_sink.addRun(std::move(run));
}

bool OwnExport::complete(const Event& event, Nanos time, Nanos duration) {
    if (m_trackIds.empty() && m_runIds.empty())
        return false;
    SpanRecord span{.start = time, .duration = duration, .arguments = event[Field::Arguments]};
    readCategory(event[Field::Category], span);
    if (const auto run = m_runIds.find(event[Field::Id]); run != m_runIds.end())
        span.run = run->second;
    if (span.run != noId && event[Field::Category].starts_with(tallyWord)) {
        addTally(event, span.run, span.flags);
        return true;
    }
    const TrackId track = m_tracks.thread(event[Field::Process], event[Field::Thread]).track;
    if (!m_trackInfos.contains(track))
        return false;
    span.name = m_sink.name(event[Field::Name]);
    m_sink.span(track, span);
    return true;
}

void OwnExport::addTally(const Event& event, RunId run, std::uint8_t flags) {
    const std::string_view facts = event[Field::Arguments];
    const auto part = memberOf(facts, "part");
    m_sink.reserveMemory(sizeof(Tally));
    m_tallies[{run, domainOf(facts)}].push_back(
        {.name = m_sink.name(event[Field::Name]),
         .parent = static_cast<std::uint32_t>(numberOf(facts, "parent").value_or(noId)),
         .category = part ? m_sink.name(*part) : noId,
         .flags = flags,
         .count = numberOf(facts, "count"),
         .total = numberOf(facts, "total_ns"),
         .self = numberOf(facts, "self_ns"),
         .min = numberOf(facts, "min_ns"),
         .max = numberOf(facts, "max_ns")});
}

void OwnExport::finish() {
    for (const auto& [track, info] : m_trackInfos)
        m_sink.editTrack(track) = info;
    for (auto& [owner, tallies] : m_tallies)
        m_sink.tallies({owner.first, owner.second, std::move(tallies)});
}

} // namespace reckon::chrome
