// Allocation for code that has no C++ runtime, and that carries on when there is no memory.
#pragma once

#include <cstdlib>
#include <new>
#include <type_traits>

namespace reckon::vulkan {

// Null if there is no memory.
template <typename Value>
Value* create() {
    void* memory = std::malloc(sizeof(Value));
    return memory ? new (memory) Value() : nullptr;
}

template <typename Value>
void destroy(Value* value) {
    if (value)
        value->~Value();
    std::free(value);
}

template <typename Value>
class Array {
    static_assert(std::is_trivially_copyable_v<Value>);

public:
    Array() = default;
    ~Array() { std::free(m_values); }
    Array(const Array&) = delete;
    Array& operator=(const Array&) = delete;

    [[nodiscard]] bool reserve(std::size_t capacity) {
        if (capacity <= m_capacity)
            return true;
        void* larger = std::realloc(static_cast<void*>(m_values), capacity * sizeof(Value));
        if (!larger)
            return false;
        m_values = static_cast<Value*>(larger);
        m_capacity = capacity;
        return true;
    }

    // Cannot fail while reserved room is left.
    bool push(const Value& value) {
        if (m_size == m_capacity && !reserve(2 * m_capacity + 4))
            return false;
        m_values[m_size++] = value;
        return true;
    }

    // New values are zero.
    [[nodiscard]] bool resize(std::size_t size) {
        if (!reserve(size))
            return false;
        while (m_size < size)
            push({});
        m_size = size;
        return true;
    }

    Value pop() { return m_values[--m_size]; }
    void clear() { m_size = 0; }

    std::size_t size() const { return m_size; }
    bool empty() const { return m_size == 0; }
    Value* begin() const { return m_values; }
    Value* end() const { return m_values + m_size; }
    Value& back() const { return m_values[m_size - 1]; }
    Value& operator[](std::size_t index) const { return m_values[index]; }

private:
    Value* m_values = nullptr;
    std::size_t m_size = 0;
    std::size_t m_capacity = 0;
};

} // namespace reckon::vulkan
