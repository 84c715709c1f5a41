#include "collectors/device/poller.h"

#include "collectors/client/process.h"

#include <pthread.h>

#include <csignal>
#include <ctime>

namespace reckon::device {

void Poller::start() {
    if (m_running.exchange(true))
        return;
    const client::KeepErrno keepErrno;
    // The program's signals must go on reaching the program's threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_t thread{}; pthread_create(&thread, nullptr, run, this) == 0)
        pthread_detach(thread);
    else
        m_running = false;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void* Poller::run(void* self) {
    Poller& poller = *static_cast<Poller*>(self);
    pthread_setname_np(pthread_self(), "reckon");
    const timespec pause{0, poller.m_pauseNanos};
    do {
        while (poller.m_poll(poller.m_context) || reckon_session() != 0)
            nanosleep(&pause, nullptr);
        poller.m_running = false;
        // A recording may have begun just now, and its first wake() have found the thread running.
    } while (reckon_session() != 0 && !poller.m_running.exchange(true));
    return nullptr;
}

} // namespace reckon::device
