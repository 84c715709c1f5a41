#include "importers/chrome/batch_parser.h"

#include "importers/text/scan.h"

// simdjson's checks on the use of its API assert on damaged input, which is expected here.
#ifndef NDEBUG
#define NDEBUG
#endif
#include <simdjson.h>

#include <algorithm>

namespace reckon::chrome {
namespace {

namespace json = simdjson::ondemand;

// Up to the last "}" that is followed by ", {". The guess only has to fall outside a string: if it falls inside an
// event, that event fails to parse and is left for later.
std::string_view wholeEvents(std::string_view text) {
    for (std::size_t brace = text.rfind('}'); brace != std::string_view::npos && brace > 0;
         brace = text.rfind('}', brace - 1)) {
        std::string_view rest = trimLeft(text.substr(brace + 1));
        if (consume(rest, ",") && trimLeft(rest).starts_with('{'))
            return text.substr(0, brace + 1);
    }
    return {};
}

std::string_view keyOf(const json::field& member) {
    const char* const start = member.key().raw();
    const char* end = start;
    while (*end != '"')
        ++end;
    return {start, end};
}

// simdjson only counts the brackets of what it skips, so the scanner checks the inside.
bool readContainer(json::value& value, Field field, Event& event) {
    std::string_view text;
    if (simdjson::to_json_string(value).get(text))
        return false;
    JsonScanner scanner(text);
    const auto valid = scanner.value(event.scratch(field));
    if (!valid || scanner.guessed() || scanner.peek() != '\0')
        return false;
    event.set(field, *valid);
    return true;
}

bool readValue(json::value& value, Field field, Event& event, bool hasBackslashes) {
    const std::string_view token = trimRight(value.raw_json_token());
    switch (token.empty() ? ',' : token.front()) {
    case '{':
    case '[':
        return readContainer(value, field, event);
    case '"':
        if (value.get_raw_json_string().error())
            return false;
        if (field == Field::Arguments)
            break;
        event.set(field, hasBackslashes ? decodeJson(token, event.scratch(field)) : token.substr(1, token.size() - 2));
        return true;
    case ',':
    case ':':
    case '}':
    case ']':
        return false;
    default:
        if (token == "null")
            return true;
        event.set(field, token);
        // simdjson lets a bare word run on into a string.
        return field != Field::Arguments && std::ranges::find(token, '"') == token.end();
    }
    // Arguments stay JSON, even where they are one string.
    const auto valid = JsonScanner(token).value(event.scratch(field));
    event.set(field, valid.value_or(""));
    return valid.has_value();
}

bool readEvent(json::value& element, Event& event, bool hasBackslashes) {
    json::object object;
    if (element.get_object().get(object))
        return false;
    event.clear();
    for (auto result : object) {
        if (result.error())
            return false;
        json::field& member = result.value_unsafe();
        const Field field = fieldOf(keyOf(member));
        if (field == Field::TraceEvents || !readValue(member.value(), field, event, hasBackslashes))
            return false;
    }
    return true;
}

} // namespace

struct BatchParser::State {
    json::parser parser;
    // The events between brackets, and simdjson's padding.
    std::string batch;
};

BatchParser::BatchParser()
    : m_state(std::make_unique<State>()) {}

BatchParser::~BatchParser() = default;

std::size_t BatchParser::parse(std::string_view text, std::uint64_t offset, Event& event, EventHandler& handler) {
    text = wholeEvents(text);
    if (text.empty())
        return 0;
    std::string& batch = m_state->batch;
    batch.assign("[").append(text).append("]").append(simdjson::SIMDJSON_PADDING, '\0');

    json::document document;
    json::array elements;
    if (m_state->parser.iterate(batch.data(), text.size() + 2, batch.size()).get(document)
        || document.get_array().get(elements))
        return 0;

    const bool hasBackslashes = contains(text, "\\");
    std::size_t taken = 0;
    bool pending = false;
    for (auto result : elements) {
        if (result.error())
            break;
        // Only the start of the next element shows that an event ended where it seemed to.
        if (pending)
            handler.event(event);
        json::value& element = result.value_unsafe();
        taken = std::min(static_cast<std::size_t>(element.raw_json_token().data() - batch.data()) - 1, text.size());
        event.offset = offset + taken;
        pending = readEvent(element, event, hasBackslashes);
        if (!pending)
            break;
    }
    return taken;
}

} // namespace reckon::chrome
