#include "collectors/recorder/shared_session.h"

#include "collectors/wire/rendezvous.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <bit>
#include <random>

namespace reckon {
namespace {

// The limit on file size applies to shared memory too, though hardly any of it is ever touched.
std::size_t slotsAllowed(std::size_t ringBytes) {
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return wire::maxSlots;
    if (limit.rlim_cur < wire::tableBytes + ringBytes)
        throw Failure("the limit on file size (ulimit -f) leaves no room for the memory shared with the program");
    return std::min<std::size_t>(wire::maxSlots, (limit.rlim_cur - wire::tableBytes) / ringBytes);
}

} // namespace

void SharedSession::Unmap::operator()(void* memory) const {
    munmap(memory, bytes);
}

template <typename T>
SharedSession::Mapping<T> SharedSession::map(std::size_t offset, std::size_t bytes) const {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, m_file.get(), static_cast<off_t>(offset));
    if (memory == MAP_FAILED)
        throw systemFailure({}, "cannot map the memory shared with the program");
    return {static_cast<T*>(memory), Unmap{bytes}};
}

SharedSession::SharedSession(std::size_t ringBytes, bool usesCycleCounter)
    : m_file(memfd_create(wire::sessionFileName, MFD_CLOEXEC | MFD_ALLOW_SEALING))
    , m_ringBytes(std::bit_ceil(std::clamp(ringBytes, wire::minRingBytes, wire::maxRingBytes)))
    , m_rings(slotsAllowed(m_ringBytes)) {
    // Sealed, because reading past the end of a file that a program had shrunk would be a SIGBUS here.
    if (!m_file || fchmod(m_file.get(), S_IRUSR | S_IWUSR) != 0
        || ftruncate(m_file.get(), static_cast<off_t>(wire::tableBytes + m_rings.size() * m_ringBytes)) != 0
        || fcntl(m_file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        throw systemFailure({}, "cannot create memory to share with the program");
    if (m_file.get() >> wire::Ticket::descriptorBits != 0)
        throw systemFailure({}, "cannot create memory to share with the program", EMFILE);

    m_ticket = wire::Ticket::make(getpid(), m_file.get(), std::max(1U, std::random_device()()));
    m_table = map<wire::SessionTable>(0, wire::tableBytes);
    m_table->version = wire::layoutVersion;
    m_table->ticket = m_ticket.bits;
    m_table->pidNamespace = wire::pidNamespace();
    m_table->slotCount = m_rings.size();
    m_table->ringBytes = m_ringBytes;
    m_table->usesCycleCounter = usesCycleCounter ? 1 : 0;
}

// A dormant thread keeps its mappings until it next records, and they would keep every page alive.
SharedSession::~SharedSession() {
    fallocate(m_file.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
              static_cast<off_t>(wire::tableBytes + m_rings.size() * m_ringBytes));
}

wire::RingReader SharedSession::reader(std::size_t slot) {
    if (!m_rings[slot])
        m_rings[slot] = map<wire::Word>(wire::tableBytes + slot * m_ringBytes, m_ringBytes);
    return {m_table->ringSlots[slot].cursors, {m_rings[slot].get(), m_ringBytes / sizeof(wire::Word)}};
}

void SharedSession::recycle(std::size_t slot) {
    wire::Slot& shared = m_table->ringSlots[slot];
    for (auto* word : {&shared.cursors.written, &shared.cursors.read, &shared.closed, &shared.drops.spans,
                       &shared.drops.others, &shared.owner})
        word->store(0);
}

std::string SharedSession::siteName(std::uint16_t cell) const {
    const std::size_t offset = cell * wire::siteCellBytes;
    const char* name = m_table->sites.data() + offset;
    return {name, strnlen(name, std::min(wire::maxTextBytes, m_table->sites.size() - offset))};
}

} // namespace reckon
