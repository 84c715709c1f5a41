// Spreads independent pieces of work over the cores.
#pragma once

#include <cstddef>
#include <functional>

namespace reckon {

// Calls work(index) for each index below `count`, on this thread and a few others. If there is an `inOrder`, this
// thread calls it for each index as soon as that work is done, and the rest is dropped once it returns false. What
// either throws comes out here, from the lowest index.
void forEachInParallel(std::size_t count, const std::function<void(std::size_t)>& work,
                       const std::function<bool(std::size_t)>& inOrder = {});

} // namespace reckon
