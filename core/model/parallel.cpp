#include "core/model/parallel.h"

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

#include <sched.h>

namespace reckon {
namespace {

// Every caller has work that only its own thread can do, so more would mostly wait.
constexpr std::size_t mostThreads = 4;

std::size_t usableCores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<std::size_t>(CPU_COUNT(&cores)) : 1;
}

struct Piece {
    std::atomic<bool> done = false;
    std::exception_ptr failure;
};

} // namespace

void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work,
                       const std::function<bool(std::size_t)>& inOrder) {
    std::vector<Piece> pieces(count);
    std::atomic<std::size_t> next = 0;
    const auto doNext = [&] {
        const std::size_t index = next++;
        if (index >= count)
            return false;
        try {
            work(index);
        } catch (...) {
            pieces[index].failure = std::current_exception();
        }
        pieces[index].done = true;
        pieces[index].done.notify_one();
        return true;
    };
    // Declared last, so that they are stopped and joined before anything that they use goes.
    std::vector<std::jthread> helpers;
    try {
        while (count > 1 && helpers.size() + 1 < std::min({count, mostThreads, usableCores()})) {
            helpers.emplace_back([&doNext](const std::stop_token& stop) {
                while (!stop.stop_requested() && doNext()) {}
            });
        }
    } catch (const std::system_error&) {
        // Under a limit on threads or memory, this one does the work.
    }
    for (std::size_t index = 0; index < count; ++index) {
        while (!pieces[index].done && doNext()) {}
        pieces[index].done.wait(false);
        if (pieces[index].failure)
            std::rethrow_exception(pieces[index].failure);
        if (inOrder && !inOrder(index))
            return;
    }
}

} // namespace reckon
