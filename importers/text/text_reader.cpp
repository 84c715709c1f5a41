#include "importers/text/text_reader.h"

#include "importers/text/line_repair.h"
#include "importers/text/log_prefix.h"
#include "importers/text/powershell_filter.h"
#include "importers/text/scan.h"
#include "importers/text/stream_set.h"
#include "importers/text/text_decoder.h"

#include "core/model/limits.h"

#include <array>
#include <utility>

namespace reckon {

namespace {

using namespace std::string_view_literals;

// This much of each file is read ahead, to find its encoding and to notice a copy of an earlier file.
constexpr std::size_t headBytes = std::size_t{1} << 20;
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

// Before any brace has been seen. Log records start with brackets too, and go on with a word or a number.
[[gnu::always_inline]] inline bool mayOpenList(std::string_view line) {
    line = skipPadding(line);
    return consume(line, "[") && ((line = trimLeft(line)).empty() || line[0] == ']' || line[0] == ',');
}

// Takes one file from text to lines and documents.
class FileReader {
public:
    FileReader(ImportLedger& ledger, StreamSet& streams, std::string_view head, ByteSource& rest)
        : m_ledger(ledger)
        , m_streams(streams)
        , m_decoder(head, rest)
        , m_powerShell(m_decoder.isUtf16(), [this](const Line& line) {
            startLine(line.text, line.terminated ? LineEnd::Newline : LineEnd::EndOfFile, line.number);
        }) {}

    void read() {
        for (std::string_view piece = m_decoder.next(); !piece.empty(); piece = m_decoder.next()) {
            if (m_plainDocument) {
                m_stream->documents().feedDirectly(piece);
                continue;
            }
            m_sawBrace = m_sawBrace || contains(piece, "{");
            m_sawComma = m_sawComma || contains(piece, ",");
            m_sawTab = m_sawTab || contains(piece, "\t");
            m_sawNoBreakSpace = m_sawNoBreakSpace || contains(piece, noBreakSpace);
            m_splitter.add(piece);
            while (m_splitter.next()) {
                if (!takeOrdinaryLine(m_splitter.text()))
                    route(m_splitter.text(), m_splitter.end());
            }
        }
        if (!m_plainDocument && m_splitter.last())
            route(m_splitter.text(), m_splitter.end());
        m_powerShell.flush();
        for (const auto& stream : m_streams.all()) {
            m_stream = stream.get();
            if (!stream->openLine().empty())
                logLine({}, LineEnd::EndOfFile);
            stream->endFile();
        }
        reportFindings();
    }

    // Empty inside a document, whose importer knows the place better.
    std::string place() const { return m_stream == nullptr || m_stream->documents().isOpen() ? "" : placeOf(m_number); }

private:
    static std::string placeOf(std::uint64_t line) { return Line{.number = line}.place(); }

    // A short cut for a whole line of a clean log, which route() would hand on as it is.
    bool takeOrdinaryLine(std::string_view text) {
        if (m_sawBrace || m_sawNoBreakSpace || m_inLongLine || m_splitter.end() != LineEnd::Newline
            || text.size() > limits::recordBytes || m_powerShell.wants(text) || mayHavePrefix(text, m_sawTab))
            return false;
        m_stream = &m_streams[{}];
        if (!m_stream->openLine().empty() || m_stream->documents().isOpen() || mayOpenList(text))
            return false;
        m_number = m_splitter.number();
        m_inDocument = false;
        handOn(text, LineEnd::Newline);
        return true;
    }

    void route(std::string_view text, LineEnd end) {
        bool held = false;
        if (m_inLongLine && m_inDocument) {
            m_stream->documents().takeMore({text, end});
        } else if (m_inLongLine) {
            logLine(text, end);
        } else if (end == LineEnd::More) {
            m_powerShell.flush();
            startLine(text, end, m_splitter.number());
        } else if (m_powerShell.wants(text)) {
            m_powerShell.add({text, m_splitter.number(), end == LineEnd::Newline});
            held = true;
        } else {
            startLine(text, end, m_splitter.number());
        }
        m_inLongLine = end == LineEnd::More;

        if (m_inDocument && !held && !m_sawText && m_stream->documents().bytesFed() > plainDocumentBytes) {
            m_plainDocument = true;
            m_stream->documents().feedDirectly(m_splitter.takeRest());
        }
    }

    void startLine(std::string_view text, LineEnd end, std::uint64_t number) {
        m_number = number;
        // No-break spaces in a document's strings are its own, unless they also stand for its indentation.
        if (m_sawNoBreakSpace && trimLeft(text.substr(text.starts_with('{') ? 1 : 0)).starts_with(noBreakSpace))
            text = m_repair.withPlainSpaces(text);
        if (mayHavePrefix(text, m_sawTab))
            text = selectStream(text);
        else
            m_stream = &m_streams[{}];
        if (m_stream->openLine().empty())
            return takeLine(text, end);
        const std::string joined = std::exchange(m_stream->openLine(), {}).append(text);
        takeLine(joined, end);
    }

    // Returns the line without its prefixes.
    std::string_view selectStream(std::string_view text) {
        UnprefixedLine part = m_prefixes.strip(text);
        m_sawText = m_sawText || part.text.size() != text.size();
        for (; !part.remainder.empty(); part = m_prefixes.strip(part.remainder)) {
            m_stream = &m_streams[part.stream];
            logLine(part.text, LineEnd::More);
        }
        m_stream = &m_streams[part.stream];
        return {part.text.data(), part.text.size()};
    }

    void takeLine(std::string_view text, LineEnd end) {
        DocumentFinder& documents = m_stream->documents();
        const bool mayBeJson = m_sawBrace || documents.isOpen() || mayOpenList(text);
        m_inDocument = mayBeJson && documents.take({text, end}, m_number);
        m_sawDocument = m_sawDocument || m_inDocument;
        if (!m_inDocument)
            logLine(text, end);
    }

    void logLine(std::string_view text, LineEnd end) {
        std::string& open = m_stream->openLine();
        if (open.size() + text.size() > limits::recordBytes + (text.ends_with('\r') ? 1 : 0))
            throw Failure(Error{"", placeOf(m_number), "the line is longer than the limit of 16 MiB for one log line"});
        if (end == LineEnd::More || !open.empty())
            text = open += text;
        if (end == LineEnd::More)
            return;
        handOn(m_sawNoBreakSpace ? m_repair.withPlainSpaces(text) : text, end);
        open.clear();
    }

    [[gnu::always_inline]] void handOn(std::string_view text, LineEnd end) {
        text = trimRight(text);
        m_sawText = m_sawText || !text.empty();
        if (m_sawComma && contains(text, ","))
            text = m_repair.withDecimalPoints(text, m_number);
        m_stream->line({text, m_number, end == LineEnd::Newline});
    }

    void reportFindings() {
        if (m_decoder.looksBinary())
            m_ledger.describeContents("", "is binary data, not a profile");
        else if (!m_sawText && !m_sawDocument)
            m_ledger.describeContents("", "is empty");
        if (const std::uint64_t line = m_powerShell.firstGuess())
            m_ledger.doubt("wrapped-lines", placeOf(line) + ": PowerShell wrapped long lines, and here a break cannot "
                                                + "be told from a line end for sure; redirect through cmd /c instead");
        if (const std::uint64_t line = m_repair.doubtfulComma())
            m_ledger.doubt("decimal-comma", placeOf(line) + ": the comma in a time was read as a decimal comma, "
                                                + "though it could separate thousands; run the program with LC_ALL=C");
    }

    ImportLedger& m_ledger;
    StreamSet& m_streams;
    TextDecoder m_decoder;
    LineSplitter m_splitter;
    PowerShellFilter m_powerShell;
    PrefixStripper m_prefixes;
    LineRepair m_repair;
    // Of the line in hand.
    Stream* m_stream = nullptr;
    std::uint64_t m_number = 0;
    bool m_inDocument = false;
    bool m_inLongLine = false;
    // Most logs never hold these, and one search of a piece spares one of each line.
    bool m_sawBrace = false;
    bool m_sawComma = false;
    bool m_sawTab = false;
    bool m_sawNoBreakSpace = false;
    // Anything but documents.
    bool m_sawText = false;
    bool m_sawDocument = false;
    bool m_plainDocument = false;
};

} // namespace

struct TextReader::State {
    State(ProfileSink& sink, std::span<const Format> formats)
        : ledger(sink, formats)
        , streams(ledger, formats) {}

    ImportLedger ledger;
    StreamSet streams;
};

TextReader::TextReader(ProfileSink& sink, std::span<const Format> formats)
    : m_state(std::make_unique<State>(sink, formats)) {}

TextReader::~TextReader() = default;

void TextReader::read(const std::string& path, std::string_view first, ByteSource& rest) {
    std::string head(first);
    bool hasMore = true;
    while (hasMore && head.size() < headBytes) {
        const std::string_view piece = rest.read();
        head += piece;
        hasMore = !piece.empty();
    }
    ImportLedger& ledger = m_state->ledger;
    if (!ledger.beginFile(path, std::string_view(head).substr(0, headBytes), hasMore))
        return;
    if (const std::string_view description = describeBinary(head); !description.empty()) {
        ledger.describeContents("", std::string(description));
        return;
    }
    FileReader reader(ledger, m_state->streams, head, rest);
    try {
        reader.read();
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
    for (const auto& stream : m_state->streams.all())
        stream->finish();
    return m_state->ledger.finish();
}

} // namespace reckon
