#include "core/model/name_table.h"

namespace reckon {

std::string_view findProperty(const std::vector<Property>& properties, std::string_view key) {
    for (const Property& property : properties) {
        if (property.key == key)
            return property.value;
    }
    return {};
}

NameId NameTable::intern(std::string_view text) {
    const std::size_t slot = slotOf(text);
    if (m_slots[slot] != noId)
        return m_slots[slot];
    const auto name = static_cast<NameId>(size());
    m_slots[slot] = name;
    m_text.append(text);
    m_offsets.push_back(m_text.size());
    if (size() * 2 > m_slots.size())
        grow();
    return name;
}

NameId NameTable::find(std::string_view text) const {
    return m_slots[slotOf(text)];
}

const NameInfo* NameTable::info(NameId name) const {
    const auto found = m_infos.find(name);
    return found == m_infos.end() ? nullptr : &found->second;
}

std::size_t NameTable::memoryBytes() const {
    return m_text.size() + m_offsets.size() * sizeof(std::size_t) + m_slots.size() * sizeof(NameId)
         + m_infos.size() * 2 * sizeof(NameInfo);
}

std::size_t NameTable::slotOf(std::string_view text) const {
    const std::size_t mask = m_slots.size() - 1;
    std::size_t slot = std::hash<std::string_view>()(text) & mask;
    while (m_slots[slot] != noId && (*this)[m_slots[slot]] != text)
        slot = (slot + 1) & mask;
    return slot;
}

void NameTable::grow() {
    m_slots.assign(m_slots.size() * 4, noId);
    for (NameId name = 0; name < size(); ++name)
        m_slots[slotOf((*this)[name])] = name;
}

} // namespace reckon
