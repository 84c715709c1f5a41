#include "core/analysis/grouping.h"

#include <set>

namespace reckon {
namespace {

constexpr std::string_view processField = "process";

} // namespace

std::vector<std::string> groupingFields(const Profile& profile) {
    constexpr std::uint8_t samplesPerName = 4;
    std::set<std::string> fields;
    for (NameId name = 0; name < profile.names.size(); ++name) {
        if (const NameInfo* info = profile.names.info(name)) {
            for (const Property& field : info->fields)
                fields.insert(field.key);
        }
    }
    std::vector<std::uint8_t> sampled(profile.names.size());
    for (TrackId track = 0; track < profile.tracks.size(); ++track) {
        const SpanColumns& spans = profile.tracks[track].spans;
        for (std::uint32_t span = 0; span < spans.arguments.size(); ++span) {
            if (spans.arguments[span] == noId || sampled[spans.name[span]] == samplesPerName)
                continue;
            ++sampled[spans.name[span]];
            for (const Property& argument : profile.argumentsOf({track, span}))
                fields.insert(argument.key);
        }
    }
    fields.erase(std::string(processField));
    std::vector<std::string> ordered{std::string(processField)};
    ordered.insert(ordered.end(), fields.begin(), fields.end());
    return ordered;
}

std::string groupOf(const Profile& profile, std::string_view field, NameId name, ProcessId process, SourceId source,
                    SpanRef span) {
    std::string value;
    if (field == processField)
        value = process == noId ? profile.sources[source].path : profile.processLabel(process);
    else if (const NameInfo* info = profile.names.info(name))
        value = findProperty(info->fields, field);
    if (value.empty() && span.track != noId)
        value = findProperty(profile.argumentsOf(span), field);
    return value.empty() ? "(no " + std::string(field) + ")" : value;
}

} // namespace reckon
