#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

namespace reckon {

// A long log becomes millions of small allocations, and faulting their pages in one by one takes a fifth of the time
// to read it. From a few megabytes of them on, the heap grows in large steps that are mapped in one call. Spans never
// ask for that, since their large arrays are better given back to the system when they are freed.
class HeapGrowth {
public:
    void note(std::size_t bytes) {
        constexpr std::size_t fewestBytes = 8 << 20;
        constexpr int stepBytes = 4 << 20;
        m_bytes += bytes;
        if (m_bytes < fewestBytes)
            return;
        auto* const end = static_cast<char*>(sbrk(0));
        char* from = std::exchange(m_end, end);
        if (from == nullptr || end <= from)
            return;
        mallopt(M_TOP_PAD, stepBytes);
        from -= reinterpret_cast<std::uintptr_t>(from) % static_cast<std::size_t>(getpagesize());
        madvise(from, static_cast<std::size_t>(end - from), MADV_POPULATE_WRITE);
    }

private:
    std::size_t m_bytes = 0;
    char* m_end = nullptr;
};

} // namespace reckon
