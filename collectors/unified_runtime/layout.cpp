#include "collectors/unified_runtime/layout.h"

#include <dlfcn.h>

#include <algorithm>

namespace reckon::ur {
namespace {

constexpr std::uint32_t functionIds = 1024;
constexpr std::size_t maxArguments = 32;

// x86-64 has six registers for integers and copies a large structure to the stack. Others pass its address.
#if defined(__x86_64__)
constexpr bool structuresOnStack = true;
#else
constexpr bool structuresOnStack = false;
#endif
constexpr std::size_t integerRegisters = 6;
constexpr std::size_t rectangleWords = 3;

std::optional<Argument> argumentNamed(std::string_view name) {
    constexpr std::array<std::pair<std::string_view, Argument>, 15> known{
        {{"hQueue", Argument::Queue},
         {"phEvent", Argument::Event},
         {"numEventsInWaitList", Argument::AwaitedEvents},
         {"hKernel", Argument::Kernel},
         {"size", Argument::Bytes},
         {"count", Argument::Bytes},
         {"region", Argument::Region},
         {"width", Argument::Width},
         {"height", Argument::Height},
         {"workDim", Argument::Dimensions},
         {"pGlobalWorkSize", Argument::GlobalSize},
         {"pLocalWorkSize", Argument::LocalSize},
         {"hDevice", Argument::Device},
         {"pProperties", Argument::Properties},
         {"phQueue", Argument::NewQueue}}};
    if (name.starts_with("blocking"))
        return Argument::Blocking;
    const auto* entry = std::ranges::find(known, name, &std::pair<std::string_view, Argument>::first);
    return entry != known.end() ? std::optional(entry->second) : std::nullopt;
}

// Up to the next comma that is not inside brackets.
std::string_view takeArgument(std::string_view& text) {
    std::size_t end = 0;
    for (int depth = 0; end < text.size() && (depth > 0 || text[end] != ','); ++end)
        depth += (text[end] == '{' || text[end] == '(') - (text[end] == '}' || text[end] == ')');
    const std::string_view argument(text.data(), end);
    text.remove_prefix(std::min(end + 2, text.size()));
    return argument;
}

// "UR_FUNCTION_ENQUEUE_USM_FILL_2D" is "urEnqueueUSMFill2D".
bool namesFunction(std::string_view constant, std::string_view function) {
    constexpr std::string_view prefix = "UR_FUNCTION_";
    if (!constant.starts_with(prefix))
        return false;
    constant.remove_prefix(prefix.size());
    function.remove_prefix(2);
    for (const char letter : constant) {
        if (letter == '_')
            continue;
        if (function.empty() || (function.front() | 0x20) != (letter | 0x20))
            return false;
        function.remove_prefix(1);
    }
    return function.empty();
}

} // namespace

Layout parseLayout(std::string_view printed) {
    Layout layout;
    std::size_t registers = 0;
    std::size_t stack = 0;
    for (std::uint8_t index = 0; !printed.empty(); ++index) {
        const std::string_view argument = takeArgument(printed);
        const std::size_t equals = argument.find(" = ");
        const bool isStructure = argument.find("(struct ") != std::string_view::npos;
        const bool isRectangle = argument.find("(struct ur_rect_") != std::string_view::npos;
        if (!argument.starts_with('.') || equals == std::string_view::npos || isStructure != isRectangle)
            return {};
        const bool copied = isRectangle && structuresOnStack;
        const bool inRegister = !copied && registers < integerRegisters;
        const std::size_t word = inRegister ? registers++ : integerRegisters + stack;
        if (!inRegister)
            stack += copied ? rectangleWords : 1;
        if (integerRegisters + stack > Words().size())
            return {};
        const std::optional<Argument> known = argumentNamed({argument.data() + 1, equals - 1});
        if (known && (known == Argument::Region) == copied)
            layout.places[static_cast<std::size_t>(*known)] = Place{index, static_cast<std::uint8_t>(word)};
    }
    return layout;
}

Layout probeLayout(void* loader, std::string_view function) {
    using PrintName = std::int32_t (*)(std::uint32_t, char*, std::size_t, std::size_t*);
    using PrintArguments = std::int32_t (*)(std::uint32_t, const void*, char*, std::size_t, std::size_t*);
    const auto printName = reinterpret_cast<PrintName>(dlsym(loader, "urPrintFunction"));
    const auto printArguments = reinterpret_cast<PrintArguments>(dlsym(loader, "urPrintFunctionParams"));
    if (!printName || !printArguments)
        return {};

    std::array<char, 4096> text{};
    std::size_t length = 0;
    for (std::uint32_t id = 0; id < functionIds; ++id) {
        if (printName(id, text.data(), text.size() - 1, &length) != 0 || !namesFunction(text.data(), function))
            continue;
        // The printer takes the address of each argument, and follows no null pointer.
        const std::array<Word, 16> zeros{};
        std::array<const void*, maxArguments> arguments{};
        arguments.fill(zeros.data());
        text.fill('\0');
        if (printArguments(id, arguments.data(), text.data(), text.size() - 1, &length) != 0)
            return {};
        // Release 0.11 prints false as a NUL.
        char* end = text.data() + std::string_view(text.data(), text.size()).find_last_not_of('\0') + 1;
        return parseLayout({text.data(), end});
    }
    return {};
}

} // namespace reckon::ur
