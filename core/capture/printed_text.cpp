#include "core/capture/printed_text.h"

#include "core/capture/framing.h"
#include "core/capture/varint.h"

#include <algorithm>

namespace reckon::capture {

std::string framePrintedText(const PrintedText& printed) {
    std::string payload;
    putBytes(payload, printed.stream);
    putVarint(payload, printed.repetition);
    putBytes(payload, printed.text);
    putVarint(payload, printed.collected.size());
    for (const std::string& runtime : printed.collected)
        putBytes(payload, runtime);
    putVarint(payload, printed.imported ? 1 : 0);
    return frameChunk(ChunkType::PrintedText, 0, payload);
}

void collectPrintedText(std::string_view payload, std::vector<PrintedText>& waiting) {
    const std::string_view name = takeBytes(payload);
    const auto repetition = static_cast<std::uint32_t>(takeVarint(payload));
    auto stream = std::ranges::find_if(
        waiting, [&](const PrintedText& known) { return known.stream == name && known.repetition == repetition; });
    if (stream == waiting.end()) {
        // A program has two streams, and each is imported before the next repetition starts.
        constexpr std::size_t mostWaiting = 64;
        if (waiting.size() == mostWaiting)
            throw Malformed("too many streams of printed text");
        stream = waiting.insert(stream, {std::string(name), repetition});
    }
    stream->text += takeBytes(payload);
    for (std::uint64_t count = takeVarint(payload); count > 0; --count)
        stream->collected.emplace_back(takeBytes(payload));
    if (takeVarint(payload) != 0)
        waiting.erase(stream);
}

bool copyWithoutPrintedText(const std::function<std::string(std::size_t)>& read,
                            const std::function<void(std::string_view)>& write) {
    write(read(fileHeaderBytes));
    for (std::uint32_t sequence = 0;;) {
        std::string chunk = read(chunkHeaderBytes);
        const std::optional<ChunkHeader> header = parseChunkHeader(chunk);
        if (!header)
            return false;
        chunk += read(header->packedBytes);
        if (header->type != ChunkType::PrintedText)
            write(withSequence(std::move(chunk), sequence++));
        if (header->type == ChunkType::End)
            return true;
    }
}

} // namespace reckon::capture
