// A first-in, first-out list of things that have a member `next`, such as work that a device has yet to finish.
#pragma once

namespace reckon::device {

// Owns nothing and takes no lock.
template <typename Node>
class LinkedQueue {
public:
    Node* front() const { return m_first; }
    bool empty() const { return m_first == nullptr; }

    void push(Node* node) {
        node->next = nullptr;
        (m_last ? m_last->next : m_first) = node;
        m_last = node;
    }

    // Unlinks and returns the node after `previous`, or the first if that is null.
    Node* take(Node* previous = nullptr) {
        Node*& link = previous ? previous->next : m_first;
        Node* node = link;
        link = node->next;
        if (node == m_last)
            m_last = previous;
        return node;
    }

private:
    Node* m_first = nullptr;
    Node* m_last = nullptr;
};

} // namespace reckon::device
