// An ordinary SYCL program that knows nothing of Reckon. Build it with `icpx -fsycl`.
#ifdef SYCL_LANGUAGE_VERSION

#include "steps.h"

#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

class Scramble;
class Number;

namespace {

constexpr std::size_t items = 4096;

void scramble(sycl::handler& handler, std::uint32_t* values, std::size_t count, std::uint32_t rounds) {
    handler.parallel_for<Scramble>(sycl::nd_range<1>(count, 1), [=](sycl::nd_item<1> item) {
        std::uint32_t value = values[item.get_global_id(0)];
        for (std::uint32_t round = 0; round < rounds; ++round)
            value = (value ^ value >> 7) * 2654435761U + round;
        values[item.get_global_id(0)] = value;
    });
}

std::uint64_t endOf(const sycl::event& event) {
    return event.get_profiling_info<sycl::info::event_profiling::command_end>();
}

// Three regions of four kernels. It answers with the kernels' lengths, a slash, and those of the regions.
std::string tagged(const sycl::queue& other, std::uint32_t* values) {
    sycl::queue queue(other.get_context(), other.get_device(),
                      {sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()});
    std::vector<sycl::event> kernels;
    std::vector<sycl::event> tags{experimental::submit_profiling_tag(queue)};
    while (tags.size() < 4) {
        for (int count = 0; count < 4; ++count)
            kernels.push_back(queue.submit([&](sycl::handler& handler) { scramble(handler, values, items, 20); }));
        tags.push_back(experimental::submit_profiling_tag(queue));
    }
    queue.wait();
    std::string lengths;
    for (const sycl::event& kernel : kernels) {
        const std::uint64_t start = kernel.get_profiling_info<sycl::info::event_profiling::command_start>();
        lengths += std::to_string(endOf(kernel) - start) + " ";
    }
    lengths += "/";
    for (std::size_t index = 1; index < tags.size(); ++index)
        lengths += " " + std::to_string(endOf(tags[index]) - endOf(tags[index - 1]));
    return lengths;
}

// USM and buffers on a queue without profiling, partly without events.
std::string variety(sycl::queue& queue, std::uint32_t* values) {
    std::vector<std::uint32_t> result(items);
    queue.memset(values, 1, items * sizeof *values);
    experimental::submit(queue, [&](sycl::handler& handler) { scramble(handler, values, items, 3); });
    // The queue's own shortcut enqueues nothing if the kernel is done already.
    queue.submit([](sycl::handler& handler) { handler.ext_oneapi_barrier(); });
    const sycl::event copy = queue.memcpy(result.data(), values, items * sizeof *values);
    queue.wait();

    sycl::buffer<std::uint32_t, 2> grid(sycl::range<2>(64, 64));
    queue.submit([&](sycl::handler& handler) {
        const sycl::accessor cells(grid, handler, sycl::write_only, sycl::no_init);
        handler.parallel_for<Number>(sycl::nd_range<2>({64, 64}, {4, 8}), [=](sycl::nd_item<2> item) {
            cells[item.get_global_id()] = static_cast<std::uint32_t>(item.get_global_linear_id());
        });
    });
    // A part of a grid is copied by a call that takes structures by value.
    queue.submit([&](sycl::handler& handler) {
        handler.copy(sycl::accessor(grid, handler, sycl::range<2>(3, 5), sycl::id<2>(2, 2), sycl::read_only),
                     result.data());
    });
    queue.wait();
    try {
        return std::to_string(endOf(copy));
    } catch (const sycl::exception&) {
        return steps::checksum(result) + " without profiling";
    }
}

} // namespace

int main(int argc, char** argv) {
    using namespace sycl::property::queue;
    sycl::queue queue(sycl::cpu_selector_v, steps::timesItself() ? sycl::property_list(in_order(), enable_profiling())
                                                                 : sycl::property_list(in_order()));
    auto* values = sycl::malloc_device<std::uint32_t>(items, queue);
    steps::Steps all{{"tagged", [&] { return tagged(queue, values); }},
                     {"variety", [&] { return variety(queue, values); }}};
    steps::addTimings(
        all,
        [&](std::uint32_t rounds) {
            queue.submit([&](sycl::handler& handler) { scramble(handler, values, 1, rounds); });
        },
        [&] { queue.wait(); });
    return steps::run(all, argc, argv);
}

#endif
