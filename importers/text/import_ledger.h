// Keeps what the importers report about each file (sources, damage, advice) and turns it into warnings and errors.
#pragma once

#include "importers/text/text_reader.h"

#include <map>

namespace reckon {

class ImportLedger {
public:
    ImportLedger(ProfileSink& sink, std::span<const Format> formats);
    ~ImportLedger();

    void beginFile(const std::string& path);
    // A context for one importer, which lasts as long as the ledger. `rank` is empty for lines without a rank tag.
    ImportContext& addContext(const std::string& rank);

    // The rest concern the current file.
    void damaged(std::string_view code, std::string place, std::string_view cause);
    // The file could not be read to its end.
    void endedEarly(std::string cause);
    // What to say, before the list of formats, should no importer know the file.
    void describeContents(std::string place, std::string description);

    // Gives the warnings and returns the files that had nothing to show.
    std::vector<TextReader::EmptyFile> finish();

private:
    class Context;

    struct Damage {
        std::int64_t count = 0;
        std::vector<std::string> places;
    };

    struct File {
        std::string path;
        // By code and cause.
        std::map<std::pair<std::string, std::string>, Damage> damage;
        std::string earlyEnd;
        Error contents;
        // By context: empty for an importer that found something to show, else its advice.
        std::map<std::size_t, std::string> claims;
    };

    void warn(const File& file, std::string_view code, const std::string& message);
    void warnOfDamage(const File& file);
    Error explainEmpty(const File& file, const std::string& advice) const;

    ProfileSink& m_sink;
    std::span<const Format> m_formats;
    std::vector<File> m_files;
    std::vector<std::unique_ptr<Context>> m_contexts;
};

} // namespace reckon
