#include "importers/text/text_reader.h"

#include "importers/text/document_finder.h"
#include "importers/text/import_ledger.h"
#include "importers/text/scan.h"
#include "importers/text/text_decoder.h"

#include "core/model/limits.h"

#include <array>

namespace reckon {

namespace {

using namespace std::string_view_literals;

// A file that starts with a document and is still inside it after this much is taken to be nothing else.
constexpr std::uint64_t plainDocumentBytes = std::uint64_t{2} << 20;

// Files that are often found beside logs, and that are not worth reading to their end.
std::string_view describeBinary(std::string_view head) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kinds{{
        {"\177ELF", "is a program or library, not a profile"},
        {"GGUF\3\0"sv, "is a GGUF model, not a profile"},
        {"\x89PNG", "is an image, not a profile"},
        {"\xFF\xD8\xFF", "is an image, not a profile"},
        {"%PDF-", "is a PDF document, not a profile"},
        {"SQLite format 3\0"sv, "is an SQLite database; export it as Chrome trace JSON"},
        {"PK\3\4", "is a zip archive; unpack it first"},
        {"7z\xBC\xAF", "is a 7-Zip archive; unpack it first"},
        {"\3757zXZ", "is packed with xz; unpack it first, or use gzip or zstd"},
        {"BZh91AY&SY", "is packed with bzip2; unpack it first, or use gzip or zstd"},
    }};
    for (const auto& [magic, description] : kinds) {
        if (head.starts_with(magic))
            return description;
    }
    return {};
}

// The importers of one rank.
class Lane {
public:
    Lane(ImportLedger& ledger, std::span<const Format> formats, std::string rank)
        : m_ledger(ledger)
        , m_formats(formats)
        , m_rank(std::move(rank))
        , m_documents([this](std::string_view head, std::uint64_t line) { return openDocument(head, line); }) {
        for (const Format& format : formats) {
            if (format.makeLogImporter != nullptr)
                m_logs.push_back(format.makeLogImporter(ledger.addContext(m_rank)));
        }
    }

    DocumentFinder& documents() { return m_documents; }

    void line(const Line& line) {
        for (const auto& log : m_logs)
            log->line(line);
    }

    void endFile() {
        m_documents.close();
        for (const auto& log : m_logs)
            log->endFile();
    }

    void finish() {
        for (const auto& log : m_logs)
            log->finish();
    }

private:
    std::unique_ptr<DocumentImporter> openDocument(std::string_view head, std::uint64_t line) {
        for (const Format& format : m_formats) {
            if (format.recognizesDocument != nullptr && format.recognizesDocument(head))
                return format.makeDocumentImporter(m_ledger.addContext(m_rank));
        }
        m_ledger.describeContents(Line{.number = line}.place(), "this JSON is of no format that Reckon knows");
        return nullptr;
    }

    ImportLedger& m_ledger;
    std::span<const Format> m_formats;
    std::string m_rank;
    DocumentFinder m_documents;
    std::vector<std::unique_ptr<LogImporter>> m_logs;
};

// Takes one file from text to lines and documents.
class FileReader {
public:
    FileReader(ImportLedger& ledger, Lane& lane)
        : m_ledger(ledger)
        , m_lane(lane) {}

    void read(TextDecoder& decoder) {
        for (std::string_view piece = decoder.next(); !piece.empty(); piece = decoder.next()) {
            if (m_plainDocument) {
                m_lane.documents().feedDirectly(piece);
                continue;
            }
            m_splitter.add(piece);
            while (const auto line = m_splitter.next())
                route(*line);
        }
        if (const auto line = m_splitter.last(); line && !m_plainDocument)
            route(*line);
        if (decoder.looksBinary())
            m_ledger.describeContents("", "is binary data, not a profile");
        else if (!m_sawText && !m_sawDocument)
            m_ledger.describeContents("", "is empty");
    }

    // Empty inside a document, whose importer knows the place better.
    std::string place() const { return m_lane.documents().isOpen() ? "" : Line{.number = m_splitter.number()}.place(); }

private:
    enum class Part : std::uint8_t { First, OfDocument, OfLog };

    void route(RawLine line) {
        DocumentFinder& documents = m_lane.documents();
        if (m_part == Part::OfDocument)
            documents.takeMore(line);
        else if (m_part == Part::First)
            m_part = documents.take(line, m_splitter.number()) ? Part::OfDocument : Part::OfLog;

        if (m_part == Part::OfLog) {
            logLine(line);
        } else {
            m_sawDocument = true;
            if (!m_sawText && documents.bytesFed() > plainDocumentBytes) {
                m_plainDocument = true;
                documents.feedDirectly(m_splitter.takeRest());
            }
        }
        if (line.end != LineEnd::More)
            m_part = Part::First;
    }

    void logLine(RawLine line) {
        if (m_longLine.size() + line.text.size() > limits::recordBytes + (line.text.ends_with('\r') ? 1 : 0))
            throw Failure(Error{"", Line{.number = m_splitter.number()}.place(),
                                "the line is longer than the limit of 16 MiB for one log line"});
        if (line.end == LineEnd::More || !m_longLine.empty())
            line.text = m_longLine += line.text;
        if (line.end == LineEnd::More)
            return;
        const std::string_view text = trimRight(line.text);
        m_sawText = m_sawText || !text.empty();
        m_lane.line({text, m_splitter.number(), line.end == LineEnd::Newline});
        m_longLine.clear();
    }

    ImportLedger& m_ledger;
    Lane& m_lane;
    LineSplitter m_splitter;
    Part m_part = Part::First;
    std::string m_longLine;
    bool m_sawText = false;
    bool m_sawDocument = false;
    bool m_plainDocument = false;
};

} // namespace

struct TextReader::State {
    State(ProfileSink& sink, std::span<const Format> formats)
        : ledger(sink, formats)
        , lane(ledger, formats, "") {}

    ImportLedger ledger;
    Lane lane;
    bool readAny = false;
};

TextReader::TextReader(ProfileSink& sink, std::span<const Format> formats)
    : m_state(std::make_unique<State>(sink, formats)) {}

TextReader::~TextReader() = default;

void TextReader::read(const std::string& path, std::string_view first, ByteSource& rest) {
    ImportLedger& ledger = m_state->ledger;
    ledger.beginFile(path);
    m_state->readAny = true;
    if (const std::string_view description = describeBinary(first); !description.empty()) {
        ledger.describeContents("", std::string(description));
        return;
    }
    FileReader reader(ledger, m_state->lane);
    try {
        TextDecoder decoder(first, rest);
        reader.read(decoder);
        m_state->lane.endFile();
    } catch (const Failure& failure) {
        Error error = failure.error();
        if (error.path.empty() && error.place.empty())
            error.place = reader.place();
        if (error.path.empty())
            error.path = path;
        throw Failure(std::move(error));
    }
    ledger.endedEarly(rest.damage());
}

std::vector<TextReader::EmptyFile> TextReader::finish() {
    if (m_state->readAny)
        m_state->lane.finish();
    return m_state->ledger.finish();
}

} // namespace reckon
