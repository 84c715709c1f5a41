// Each limit gives a clear refusal from the real program, under a cap on its memory and its CPU time.
#include "core/capture/framing.h"
#include "tests/support/paths.h"
#include "tests/support/registry.h"
#include "tests/support/sandbox.h"

#include <zlib.h>
#include <zstd.h>

using namespace reckon;
using namespace reckon::test;

namespace {

// AddressSanitizer reserves terabytes of address space, and is several times slower.
#ifdef RECKON_SANITIZE
constexpr const char* caps = "ulimit -t 600; ";
#else
constexpr const char* caps = "ulimit -t 20 -v 1000000; ";
#endif

std::string repeated(const std::string& text, std::size_t count) {
    std::string all;
    while (count-- > 0)
        all += text;
    return all;
}

std::string zstdFrame(const std::string& bytes) {
    std::string frame(ZSTD_compressBound(bytes.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
    return frame;
}

// A small file that unpacks to `head` and then 100 GiB of `unit`.
std::string bomb(const std::string& head, const std::string& unit) {
    return zstdFrame(head) + repeated(zstdFrame(repeated(unit, (8 << 20) / unit.size())), 12'800);
}

std::string hugeChunk() {
    const std::string payload(64 << 20, '\0');
    std::string chunk =
        capture::frameChunk(capture::ChunkType::Records, 0, payload).substr(0, capture::chunkHeaderBytes - 4);
    chunk[16] = 1;
    const auto checksum =
        static_cast<std::uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()));
    return capture::fileHeader() + chunk + std::string(reinterpret_cast<const char*>(&checksum), 4);
}

const std::string oneEvent = "{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":1,\"dur\":1},\n";

} // namespace

class LimitsTest : public QObject {
    Q_OBJECT

    // `script` sees the program as $1 and the input as $2.
    static void verifyRefusal(const std::string& script, const std::string& input, const std::string& place,
                              const std::string& cause) {
        const Sandbox box;
        writeFile(box.path("input"), input);
        const Outcome outcome =
            Child({"bash", "-c", caps + script, "bash", programPath("reckon"), box.path("input")}).finish();
        QVERIFY2(outcome.status == 2 && outcome.out.empty(), outcome.err.c_str());
        QVERIFY2(outcome.err.find(place) != std::string::npos && outcome.err.find(cause) != std::string::npos,
                 outcome.err.c_str());
    }

    static void verifyRefusal(const std::string& input, const std::string& place, const std::string& cause) {
        verifyRefusal(R"("$1" report --max-memory 100M "$2")", input, "input: " + place, cause);
    }

private slots:
    void aLineOfTenGigabytes() {
        verifyRefusal(R"(head -c 10G /dev/zero | tr '\0' x | "$1" report -)", "", "standard input: line 1",
                      "limit of 16 MiB");
    }

    void aBombOfOneLine() { verifyRefusal(bomb("first\n", "x"), "line 2", "limit of 16 MiB"); }
    void aBombOfOneEvent() { verifyRefusal(bomb("[" + oneEvent + "{\"name\":\"", "x"), "byte", "limit of 16 MiB"); }
    void aBombOfEvents() { verifyRefusal(bomb("[", oneEvent), "byte", "memory budget of 100 MiB"); }
    void aBombOfNothing() { verifyRefusal(bomb("first\n", std::string(1, '\0')), "", "limit"); }
    void aBombOfOtherLines() { verifyRefusal(bomb("first\n", "no record here\n"), "", "unpacking limit"); }
    void aBombOfRecords() {
        verifyRefusal(bomb("\n", readFile(dataPath("ggml/dense_plain.log"))), "line", "memory budget of 100 MiB");
    }

    void theBudgetCoversAnalysisAndOutput() {
#ifdef RECKON_SANITIZE
        QSKIP("AddressSanitizer's own allocator is not limited");
#endif
        // Reading these takes under 10 MiB.
        std::string names = "[";
        for (int index = 0; index < 50'000; ++index) {
            names += "{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"dur\":1,\"name\":\"request " + std::to_string(index)
                   + "\",\"ts\":" + std::to_string(2 * index) + "},\n";
        }
        names += oneEvent + "]";
        verifyRefusal(R"("$1" report --max-memory 24M "$2" -o "$2.json")", names, "", "memory budget of 24 MiB");
        verifyRefusal(R"("$1" compare --max-memory=24M "$2" "$2")", names, "", "memory budget of 24 MiB");
        QCOMPARE(runReckon({"convert", "--max-memory", "24M", "-", "-o", "/dev/null"}, names).status, 0);
        QCOMPARE(runReckon({"report", "--max-memory", "200M", "-", "--format", "json"}, names).status, 0);
    }

    void deepJson() {
        verifyRefusal("[" + oneEvent + "{\"args\":" + std::string(1'000'000, '['), "byte", "nesting limit of 512");
    }
    void deepSpans() { verifyRefusal("[" + repeated(oneEvent, 70'000) + "]", "", "nesting limit of 65,535"); }
    void aHugeChunk() { verifyRefusal(hugeChunk(), "byte 12", "chunk limit of 64 MiB"); }
};

RECKON_TEST(LimitsTest)
#include "limits_test.moc"
