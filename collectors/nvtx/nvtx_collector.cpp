// Records NVTX ranges and marks. NVTX loads this library from NVTX_INJECTION64_PATH at a program's first call to it.
#include "collectors/nvtx/nvtx_abi.h"

#include "collectors/client/collector_api.h"

#include <pthread.h>
#include <search.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <tuple>

namespace reckon::nvtx {
namespace {

// A name as UTF-8, cut if it is very long.
class Text {
public:
    Text() { m_bytes[0] = '\0'; }

    Text& add(const char* text) {
        const std::size_t length = text ? strnlen(text, m_bytes.size() - 1 - m_size) : 0;
        std::copy_n(text, length, m_bytes.data() + m_size);
        m_size += length;
        m_bytes[m_size] = '\0';
        return *this;
    }

    Text& add(const wchar_t* text) {
        for (; text && *text && m_size + 4 < m_bytes.size(); ++text)
            addCodePoint(static_cast<std::uint32_t>(*text));
        m_bytes[m_size] = '\0';
        return *this;
    }

    const char* data() const { return m_bytes.data(); }

private:
    void addCodePoint(std::uint32_t code) {
        const int following = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        constexpr std::array<std::uint32_t, 4> leads{0x00, 0xC0, 0xE0, 0xF0};
        m_bytes[m_size++] = static_cast<char>(leads[following] | code >> (6 * following));
        for (int shift = 6 * (following - 1); shift >= 0; shift -= 6)
            m_bytes[m_size++] = static_cast<char>(0x80 | (code >> shift & 0x3F));
    }

    std::size_t m_size = 0;
    std::array<char, 2048> m_bytes;
};

// A domain, a registered string or a category's name. Its address is the handle that the program gets. They are
// kept while dormant too and never freed, but asking twice for the same one gives the same entry.
struct Entry {
    enum class Kind : std::uint8_t { Domain, String, Category };

    Kind kind = Kind::String;
    std::uint8_t lane = 0;
    const char* text = "";
    const Entry* domain = nullptr;
    std::uint32_t category = 0;
};

constexpr std::uint8_t defaultLane = 1;

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
void* entries = nullptr;
std::size_t domainCount = 0;

int compareEntries(const void* left, const void* right) {
    const auto key = [](const void* pointer) {
        const auto* entry = static_cast<const Entry*>(pointer);
        return std::tuple(entry->kind, reinterpret_cast<std::uintptr_t>(entry->domain), entry->category,
                          std::string_view(entry->kind == Entry::Kind::Category ? "" : entry->text));
    };
    return (key(left) > key(right)) - (key(left) < key(right));
}

// Null if there is no such entry and `create` is false, or if there is no memory.
const Entry* lookUp(Entry wanted, bool create) {
    pthread_mutex_lock(&mutex);
    void* node = tfind(&wanted, &entries, compareEntries);
    const std::size_t length = std::strlen(wanted.text);
    if (auto* entry = !node && create ? static_cast<Entry*>(std::malloc(sizeof(Entry) + length + 1)) : nullptr) {
        wanted.text = static_cast<const char*>(std::memcpy(static_cast<void*>(entry + 1), wanted.text, length + 1));
        if (wanted.kind == Entry::Kind::Domain)
            wanted.lane = defaultLane + 1 + domainCount++ % (wire::laneCount - defaultLane - 1);
        *entry = wanted;
        node = tsearch(entry, &entries, compareEntries);
    }
    const Entry* found = node ? *static_cast<const Entry**>(node) : nullptr;
    pthread_mutex_unlock(&mutex);
    return found;
}

std::uint8_t laneOf(const Entry* domain) {
    return domain ? domain->lane : defaultLane;
}

reckon_arg payloadOf(const Attributes& attributes) {
    const auto& payload = attributes.payload;
    const auto whole = [](std::int64_t value) { return reckon_arg{"payload", RECKON_TYPE_INT, value}; };
    const auto real = [](double value) { return reckon_arg{"payload", RECKON_TYPE_DOUBLE, 0, value}; };
    switch (attributes.payloadType) {
    case PayloadType::Unsigned64:
        return payload.signed64 >= 0 ? whole(payload.signed64) : real(static_cast<double>(payload.unsigned64));
    case PayloadType::Signed64:
        return whole(payload.signed64);
    case PayloadType::Double:
        return real(payload.real);
    case PayloadType::Unsigned32:
        return whole(payload.unsigned32);
    case PayloadType::Signed32:
        return whole(payload.signed32);
    case PayloadType::Float:
        return real(payload.shortReal);
    default:
        return {};
    }
}

// One range or mark in libreckon's terms. Outside the default domain its name is "domain:message".
class Annotation {
public:
    template <typename Message>
    Annotation(const Entry* domain, const Message* message)
        : m_domain(domain) {
        if (domain)
            m_name.add(domain->text).add(":");
        read(message);
    }

    client::Event event() const {
        return {wire::Collector::Nvtx, m_name.data(), RECKON_KIND_WORK, {m_arguments.data(), m_argumentCount}};
    }

private:
    void read(const char* message) { m_name.add(message); }
    void read(const wchar_t* message) { m_name.add(message); }

    void read(const Attributes* attributes) {
        if (!attributes || attributes->size < sizeof(Attributes))
            return;
        if (attributes->messageType == MessageType::Narrow)
            m_name.add(static_cast<const char*>(attributes->message));
        else if (attributes->messageType == MessageType::Wide)
            m_name.add(static_cast<const wchar_t*>(attributes->message));
        else if (attributes->messageType == MessageType::Registered && attributes->message)
            m_name.add(static_cast<const Entry*>(attributes->message)->text);

        if (const reckon_arg payload = payloadOf(*attributes); payload.key)
            m_arguments[m_argumentCount++] = payload;
        if (attributes->category != 0) {
            const Entry* named =
                lookUp({.kind = Entry::Kind::Category, .domain = m_domain, .category = attributes->category}, false);
            m_arguments[m_argumentCount++] = named ? reckon_arg{"category", RECKON_TYPE_TEXT, 0, 0, named->text}
                                                   : reckon_arg{"category", RECKON_TYPE_INT, attributes->category};
        }
    }

    const Entry* m_domain;
    Text m_name;
    std::array<reckon_arg, 2> m_arguments{};
    std::size_t m_argumentCount = 0;
};

template <typename Message>
void markIn(const Entry* domain, const Message* message) {
    if (RECKON_DETAIL_AWAKE())
        client::mark(Annotation(domain, message).event());
}

template <typename Message>
std::uint64_t startIn(const Entry* domain, const Message* message) {
    return RECKON_DETAIL_AWAKE() ? client::beginRange(Annotation(domain, message).event()) : 0;
}

void endIn(const Entry* /*domain*/, std::uint64_t range) {
    reckon_range_end(range);
}

template <typename Message>
int pushIn(const Entry* domain, const Message* message) {
    if (RECKON_DETAIL_AWAKE())
        client::beginSpan(Annotation(domain, message).event(), laneOf(domain));
    return noDepth;
}

int popIn(const Entry* domain) {
    if (RECKON_DETAIL_AWAKE())
        client::endSpan(laneOf(domain));
    return noDepth;
}

// The calls of the payload extension have no message. What follows the domain is a payload, which is not read.
constexpr const char* payloadName = "(payload)";

void markWithPayload(const Entry* domain) {
    markIn(domain, payloadName);
}

int pushWithPayload(const Entry* domain) {
    return pushIn(domain, payloadName);
}

std::uint64_t startWithPayload(const Entry* domain) {
    return startIn(domain, payloadName);
}

template <typename Char>
void nameCategoryIn(const Entry* domain, std::uint32_t category, const Char* name) {
    lookUp({.kind = Entry::Kind::Category, .text = Text().add(name).data(), .domain = domain, .category = category},
           true);
}

template <typename Char>
const Entry* registerStringIn(const Entry* /*domain*/, const Char* text) {
    return lookUp({.kind = Entry::Kind::String, .text = Text().add(text).data()}, true);
}

template <typename Char>
const Entry* createDomain(const Char* name) {
    return lookUp({.kind = Entry::Kind::Domain, .text = Text().add(name).data()}, true);
}

template <typename Char>
void nameThread(std::uint32_t thread, const Char* name) {
    // NVTX asks for the kernel's id, but many programs pass pthread_self().
    const bool own = thread == static_cast<std::uint32_t>(pthread_self());
    client::nameThread(own ? gettid() : static_cast<int>(thread), Text().add(name).data());
}

template <typename Function>
Handler handler(Function* function) {
    return reinterpret_cast<Handler>(function);
}

template <auto function>
struct InDefaultDomain;

template <typename Result, typename... Arguments, Result (*function)(const Entry*, Arguments...)>
struct InDefaultDomain<function> {
    static Result call(Arguments... arguments) { return function(nullptr, arguments...); }
};

template <auto function>
Handler inDefaultDomain() {
    return handler(InDefaultDomain<function>::call);
}

// `handlers` are in the order of their callback ids, from 1. NVTX makes a no-op of each slot that is left alone.
bool install(const CallbackTable& table, Module module, std::initializer_list<Handler> handlers) {
    Handler** slots = nullptr;
    unsigned lastId = 0;
    if (!table.functionsOf(module, &slots, &lastId) || !slots)
        return false;
    unsigned id = 0;
    for (const Handler function : handlers) {
        if (++id <= lastId && function && slots[id])
            *slots[id] = function;
    }
    return true;
}

[[gnu::constructor]] void prepareForFork() {
    const auto unlock = [] { pthread_mutex_unlock(&mutex); };
    pthread_atfork([] { pthread_mutex_lock(&mutex); }, unlock, unlock);
}

} // namespace

// Called once by each library of the program that has NVTX compiled in.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" RECKON_API int InitializeInjectionNvtx2(GetExportTable getExportTable) {
    const auto* table = static_cast<const CallbackTable*>(getExportTable(callbackTableId));
    if (!table || table->size < sizeof(CallbackTable))
        return 0;
    install(*table, Module::Domains,
            {handler(markIn<Attributes>), handler(startIn<Attributes>), handler(endIn), handler(pushIn<Attributes>),
             handler(popIn), /* resources */ nullptr, nullptr, handler(nameCategoryIn<char>),
             handler(nameCategoryIn<wchar_t>), handler(registerStringIn<char>), handler(registerStringIn<wchar_t>),
             handler(createDomain<char>), handler(createDomain<wchar_t>)});
    return install(
        *table, Module::Core,
        {inDefaultDomain<markIn<Attributes>>(), inDefaultDomain<markIn<char>>(), inDefaultDomain<markIn<wchar_t>>(),
         inDefaultDomain<startIn<Attributes>>(), inDefaultDomain<startIn<char>>(), inDefaultDomain<startIn<wchar_t>>(),
         inDefaultDomain<endIn>(), inDefaultDomain<pushIn<Attributes>>(), inDefaultDomain<pushIn<char>>(),
         inDefaultDomain<pushIn<wchar_t>>(), inDefaultDomain<popIn>(), inDefaultDomain<nameCategoryIn<char>>(),
         inDefaultDomain<nameCategoryIn<wchar_t>>(), handler(nameThread<char>), handler(nameThread<wchar_t>)});
}

// Called once by each library for each extension that it uses. 0 leaves the extension's calls doing nothing.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" RECKON_API int InitializeInjectionNvtxExtension(const Extension* extension) {
    if (extension->id == counterExtension)
        reckon_warn("not-recorded", "The program uses NVTX's counter extension, whose samples are not recorded.");
    if (extension->id != payloadExtension)
        return 0;
    constexpr std::size_t firstSlot = 2;
    const std::array handlers{handler(markWithPayload), handler(pushWithPayload), handler(popIn),
                              handler(startWithPayload), handler(endIn)};
    if (extension->compatibility >> 8 != 1 || extension->segmentCount == 0
        || extension->segments->slotCount < firstSlot + handlers.size()) {
        reckon_warn("not-recorded", "This version of NVTX's payload extension is not known. Its ranges are missing, "
                                    "and other NVTX ranges may have wrong lengths.");
        return 0;
    }
    std::ranges::copy(handlers, extension->segments->slots + firstSlot);
    return 1;
}

} // namespace reckon::nvtx
