// Importers give their records only at the end of a log, so a recorder that is killed would lose all that its program
// printed. Meanwhile it therefore stores the text itself, in chunks of their own. Whoever opens the capture imports
// the text if the recorder never got that far.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace reckon::capture {

struct PrintedText {
    // "standard error", for example.
    std::string stream;
    std::uint32_t repetition = 0;
    // Continues the stream's text.
    std::string text;
    // Runtimes that a collector has recorded, and whose printed reports must not count again.
    std::vector<std::string> collected;
    // The stream's records follow, so its text so far is to be forgotten.
    bool imported = false;
};

// A whole chunk, which any thread may make. CaptureWriter::addChunk() gives it its place.
std::string framePrintedText(const PrintedText& printed);

// Adds a chunk's payload to the streams that are still waiting for their import. Throws Malformed.
void collectPrintedText(std::string_view payload, std::vector<PrintedText>& waiting);

// Copies a whole, undamaged capture without these chunks. `read` gives that many bytes, or fewer at the end.
// Returns false if the capture does not reach its end chunk.
bool copyWithoutPrintedText(const std::function<std::string(std::size_t)>& read,
                            const std::function<void(std::string_view)>& write);

} // namespace reckon::capture
