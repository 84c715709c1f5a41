#include "core/analysis/labels.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <memory>

#include <cxxabi.h>

namespace reckon {
namespace {

// The demangler recurses, and its output can grow exponentially with its input.
constexpr std::size_t longestMangledName = 2048;

void eraseAll(std::string& text, std::string_view part) {
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at))
        text.erase(at, part.size());
}

bool isWordCharacter(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// Libraries launch one generic kernel for every operation, and the last type of their own among its template
// arguments says which. Empty if there is none.
std::string_view tellingArgument(std::string_view signature) {
    static constexpr auto plain = std::to_array<std::string_view>(
        {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "true", "false",
         "operator", "half", "Half", "BFloat16", "float2", "float4"});
    std::string_view found;
    int angles = 0;
    int brackets = 0;
    for (std::size_t at = 0; at < signature.size();) {
        const std::string_view rest = signature.substr(at);
        const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, isWordCharacter));
        const bool isLibrarys = signature.substr(0, at).ends_with("std::") || word.starts_with("__");
        if (angles > 0 && brackets == 0 && !word.empty() && std::isdigit(static_cast<unsigned char>(word[0])) == 0
            && !isLibrarys && !rest.substr(word.size()).starts_with("::") && std::ranges::count(plain, word) == 0)
            found = word;
        angles += static_cast<int>(rest[0] == '<') - static_cast<int>(rest[0] == '>');
        brackets +=
            static_cast<int>(rest[0] == '(' || rest[0] == '{') - static_cast<int>(rest[0] == ')' || rest[0] == '}');
        at += std::max<std::size_t>(word.size(), 1);
    }
    return found;
}

// "void ns::kernel<float, 4>(int*) const" becomes "ns::kernel<…>", and "ns::kernel<ns::Add<float>>()" becomes
// "kernel<…Add>". Text that is no signature stays as it is.
std::string shortenSignature(std::string signature) {
    if (signature.find("operator") != std::string::npos && signature.find("operator()") == std::string::npos)
        return signature;
    eraseAll(signature, "(anonymous namespace)::");
    eraseAll(signature, " const");
    std::string label;
    int depth = 0;
    for (const char c : signature) {
        const bool opens = c == '<' || c == '(';
        if (depth == 0 && c == ' ')
            label.clear();
        else if (depth == 0 && c == '<')
            label += "<…>";
        else if (depth == 0 && !opens)
            label += c;
        depth += static_cast<int>(opens) - static_cast<int>(c == '>' || c == ')');
    }
    if (depth != 0 || label.empty())
        return signature;
    // Only a function's own arguments tell, not those of its class.
    const bool hasOneList = label.ends_with("<…>") && label.find('<') == label.rfind('<');
    const std::string_view argument = hasOneList ? tellingArgument(signature) : "";
    if (argument.empty())
        return label;
    label.insert(label.size() - 1, argument);
    return label.substr(label.rfind(':') + 1);
}

} // namespace

std::string demangle(std::string_view name) {
    std::string text(name);
    if (!name.starts_with("_Z") || name.size() > longestMangledName)
        return text;
    const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr),
                                                       std::free);
    if (plain)
        text = plain.get();
    // SYCL names a kernel after a type.
    eraseAll(text, "typeinfo name for ");
    return text;
}

std::string labelOf(const NameTable& names, NameId name) {
    if (const NameInfo* info = names.info(name); info != nullptr && !info->label.empty())
        return info->label;
    std::string plain = demangle(names[name]);
    // GPU tracers demangle for themselves, and every kernel returns void.
    const bool isSignature = plain != names[name] || (plain.starts_with("void ") && plain.ends_with(')'));
    return isSignature ? shortenSignature(std::move(plain)) : plain;
}

} // namespace reckon
