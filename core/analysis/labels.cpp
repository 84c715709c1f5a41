#include "core/analysis/labels.h"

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

// "void ns::kernel<float, 4>(int*) const" becomes "ns::kernel<…>". Text that is no signature stays as it is.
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
    return depth == 0 && !label.empty() ? label : signature;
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
