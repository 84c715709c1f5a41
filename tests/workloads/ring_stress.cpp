// Passes records of every length through a small ring between two threads, for ThreadSanitizer to watch.
// With an argument the reader hands the room back before it has read it, which the sanitizer must report.
#include "collectors/wire/ring.h"

#include <thread>
#include <vector>

namespace {

using namespace reckon::wire;

constexpr std::uint64_t wordCount = 300'000;

void writeWords(RingWriter writer) {
    for (std::uint64_t next = 0; next < wordCount;) {
        const std::uint64_t length = std::min(1 + next % 7, wordCount - next);
        while (!writer.hasRoom(length))
            std::this_thread::yield();
        // The last word goes in as the end of a span does.
        writer.promise(1);
        for (std::uint64_t word = 1; word < length; ++word)
            writer.put(next++);
        writer.publish();
        writer.redeem(1);
        writer.put(next++);
        writer.publish();
    }
}

} // namespace

int main(int argc, char** /*argv*/) {
    RingCursors cursors{};
    std::vector<Word> words(4096);
    const std::jthread writer(writeWords, RingWriter(cursors, words));

    RingReader reader(cursors, words);
    std::vector<Word> batch;
    bool inOrder = true;
    for (std::uint64_t expected = 0; expected < wordCount; std::this_thread::yield()) {
        batch.resize(reader.available().value());
        if (batch.empty())
            continue;
        if (argc > 1)
            cursors.read.store(expected + batch.size(), std::memory_order_relaxed);
        reader.peek(batch);
        for (const Word word : batch)
            inOrder = word == expected++ && inOrder;
        if (argc > 1)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        reader.consume(batch.size());
    }
    return inOrder ? 0 : 1;
}
