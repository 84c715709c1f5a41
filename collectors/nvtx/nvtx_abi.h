// The part of NVTX's binary interface that an injected tool meets. It is the same in versions 2 and 3, and is
// declared here so that the collector builds without the CUDA toolkit.
#pragma once

#include <cstddef>
#include <cstdint>

namespace reckon::nvtx {

enum class PayloadType : std::int32_t { None, Unsigned64, Signed64, Double, Unsigned32, Signed32, Float };
enum class MessageType : std::int32_t { None, Narrow, Wide, Registered };

struct Attributes {
    std::uint16_t version;
    std::uint16_t size;
    std::uint32_t category;
    std::int32_t colorType;
    std::uint32_t color;
    PayloadType payloadType;
    std::int32_t reserved;
    union {
        std::uint64_t unsigned64;
        std::int64_t signed64;
        double real;
        std::uint32_t unsigned32;
        std::int32_t signed32;
        float shortReal;
    } payload;
    MessageType messageType;
    const void* message;
};
static_assert(sizeof(void*) != 8 || sizeof(Attributes) == 48);

// What push and pop return when no tool counts their depth, and so what the program sees without Reckon.
inline constexpr int noDepth = -2;

using Handler = void (*)();

enum class Module : std::int32_t { Core = 1, Domains = 5 };

struct CallbackTable {
    std::size_t size;
    // Gives pointers to the program's function slots, by callback id. Id 0 is not used.
    int (*functionsOf)(Module module, Handler*** slots, unsigned* lastId);
};

inline constexpr std::uint32_t callbackTableId = 1;
using GetExportTable = const void* (*)(std::uint32_t id);

// Each of NVTX's extensions has function slots of its own, numbered from 0.
struct ExtensionSegment {
    std::size_t id;
    std::size_t slotCount;
    Handler* slots;
};

struct Extension {
    std::uint16_t nvtxVersion;
    std::uint16_t size;
    std::uint16_t id;
    // The high byte changes when the slots do.
    std::uint16_t compatibility;
    std::size_t segmentCount;
    ExtensionSegment* segments;
};

inline constexpr std::uint16_t payloadExtension = 2;
inline constexpr std::uint16_t counterExtension = 4;

} // namespace reckon::nvtx
