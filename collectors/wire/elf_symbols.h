// Looks up symbols in a program's full symbol table, which also has those that the dynamic loader cannot see.
#pragma once

#include <cstdint>
#include <string_view>

namespace reckon::wire {

class ElfSymbols {
public:
    // A file that cannot be read, is stripped or is no 64-bit ELF file has no symbols.
    explicit ElfSymbols(const char* path);
    ~ElfSymbols();
    ElfSymbols(const ElfSymbols&) = delete;
    ElfSymbols& operator=(const ElfSymbols&) = delete;

    // How far the symbol lies from where the file's first byte is loaded; 0 if the file does not define it.
    std::uint64_t offsetOf(std::string_view name) const;

private:
    std::string_view m_file;
    std::string_view m_symbols;
    std::string_view m_names;
    std::uint64_t m_firstAddress = 0;
};

} // namespace reckon::wire
