#include "importers/text/import_ledger.h"

#include "importers/text/scan.h"

#include <algorithm>

namespace reckon {

namespace {

constexpr std::size_t placesShown = 3;
// Causes that quote the input could otherwise make a warning of every line.
constexpr std::size_t mostCauses = 50;

} // namespace

class ImportLedger::Context final : public ImportContext {
public:
    Context(ImportLedger& ledger, std::string rank)
        : m_ledger(ledger)
        , m_index(ledger.m_contexts.size())
        , m_rank(std::move(rank)) {}

    ProfileSink& sink() override { return m_ledger.m_sink; }
    const std::string& path() const override { return m_ledger.m_files.back().path; }

    SourceId source(std::string_view format) override {
        if (m_file != m_ledger.m_files.size()) {
            m_file = m_ledger.m_files.size();
            m_sources.clear();
        }
        for (const auto& [known, id] : m_sources) {
            if (known == format)
                return id;
        }
        Source source{path(), std::string(format)};
        if (!m_rank.empty())
            source.properties.push_back({"rank", m_rank});
        m_ledger.m_files.back().claims.try_emplace(m_index);
        return m_sources.emplace_back(format, sink().addSource(std::move(source))).second;
    }

    void damaged(std::string_view code, std::string place, std::string_view cause) override {
        m_ledger.damaged(code, std::move(place), cause);
    }

    void nothingToShow(std::string_view advice) override { m_ledger.m_files.back().claims[m_index] = advice; }

private:
    ImportLedger& m_ledger;
    std::size_t m_index;
    std::string m_rank;
    // The file that the sources belong to, from 1.
    std::size_t m_file = 0;
    std::vector<std::pair<std::string, SourceId>> m_sources;
};

ImportLedger::ImportLedger(ProfileSink& sink, std::span<const Format> formats)
    : m_sink(sink)
    , m_formats(formats) {}

ImportLedger::~ImportLedger() = default;

void ImportLedger::beginFile(const std::string& path) {
    m_files.push_back({.path = path});
}

ImportContext& ImportLedger::addContext(const std::string& rank) {
    return *m_contexts.emplace_back(std::make_unique<Context>(*this, rank));
}

void ImportLedger::damaged(std::string_view code, std::string place, std::string_view cause) {
    auto& all = m_files.back().damage;
    std::pair<std::string, std::string> key{code, cause};
    if (all.size() >= mostCauses && !all.contains(key))
        key.second = "further records could not be read";
    Damage& damage = all[key];
    if (++damage.count <= static_cast<std::int64_t>(placesShown))
        damage.places.push_back(std::move(place));
}

void ImportLedger::endedEarly(std::string cause) {
    m_files.back().earlyEnd = std::move(cause);
}

void ImportLedger::describeContents(std::string place, std::string description) {
    m_files.back().contents = {"", std::move(place), std::move(description)};
}

void ImportLedger::warn(const File& file, std::string_view code, const std::string& message) {
    m_sink.warn({.code = std::string(code), .message = file.path + ": " + message});
}

void ImportLedger::warnOfDamage(const File& file) {
    if (!file.earlyEnd.empty())
        warn(file, "truncated", file.earlyEnd + "; only what came before it was read");
    for (const auto& [key, damage] : file.damage) {
        std::string places;
        for (const std::string& place : damage.places)
            places += (places.empty() ? "" : ", ") + place;
        if (const auto more = damage.count - std::ssize(damage.places); more > 0)
            places += " and " + std::to_string(more) + " more";
        warn(file, key.first, places + (places.empty() ? "" : ": ") + key.second);
    }
}

Error ImportLedger::explainEmpty(const File& file, const std::string& advice) const {
    if (!file.earlyEnd.empty())
        return {file.path, "", file.earlyEnd + ", before any timings"};
    if (!file.damage.empty() && advice.empty()) {
        const auto& [key, damage] = *file.damage.begin();
        return {file.path, damage.places.front(), key.second + "; the file holds no other timings"};
    }
    if (!advice.empty())
        return {file.path, "", advice};

    std::string cause =
        file.contents.cause.empty() ? "holds no profiler output that Reckon knows" : file.contents.cause;
    cause += ". Reckon opens its own captures";
    std::vector<std::string_view> listed;
    for (const Format& format : m_formats) {
        if (std::ranges::find(listed, format.title) == listed.end())
            cause.append("; ").append(listed.emplace_back(format.title));
    }
    return {file.path, file.contents.place, cause};
}

std::vector<TextReader::EmptyFile> ImportLedger::finish() {
    std::vector<TextReader::EmptyFile> empty;
    for (const File& file : m_files) {
        bool shows = false;
        std::string advice;
        for (const auto& [context, text] : file.claims) {
            shows = shows || text.empty();
            if (!contains(advice, text))
                advice += (advice.empty() ? "" : "; ") + text;
        }
        if (shows || !advice.empty())
            warnOfDamage(file);
        if (!shows) {
            const bool recognized = !advice.empty() || !file.damage.empty() || !file.earlyEnd.empty();
            empty.push_back({explainEmpty(file, advice), recognized});
        } else if (!advice.empty()) {
            warn(file, "nothing-to-show", advice);
        }
    }
    return empty;
}

} // namespace reckon
