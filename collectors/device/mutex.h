// A mutex for code that has no C++ runtime. It is constant-initialised and never destroyed.
#pragma once

#include <pthread.h>

namespace reckon::device {

class Mutex {
public:
    void lock() { pthread_mutex_lock(&m_mutex); }
    void unlock() { pthread_mutex_unlock(&m_mutex); }

private:
    pthread_mutex_t m_mutex = PTHREAD_MUTEX_INITIALIZER;
};

class [[nodiscard]] Lock {
public:
    explicit Lock(Mutex& mutex)
        : m_mutex(mutex) {
        mutex.lock();
    }
    ~Lock() { m_mutex.unlock(); }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

private:
    Mutex& m_mutex;
};

} // namespace reckon::device
