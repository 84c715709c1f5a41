// An ordinary CUDA program that knows nothing of Reckon. It needs a GPU.
#include "steps.h"

#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <thread>

__global__ void scramble(std::uint32_t* values, std::uint32_t rounds) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    std::uint32_t value = values[index];
    for (std::uint32_t round = 0; round < rounds; ++round)
        value = (value ^ value >> 7) * 2654435761U + round;
    values[index] = value;
}

// Lasts as long as it is told, by the GPU's own clock.
__global__ void spin(std::uint64_t nanoseconds) {
    std::uint64_t start = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    for (std::uint64_t now = start; now - start < nanoseconds;)
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
}

namespace {

constexpr unsigned blocks = 32;
constexpr unsigned threads = 128;
constexpr std::size_t bytes = blocks * threads * sizeof(std::uint32_t);

std::uint32_t* values;
std::array<cudaStream_t, 2> streams;

void check(cudaError_t result) {
    if (result != cudaSuccess) {
        std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(result));
        std::exit(1);
    }
}

std::string result() {
    check(cudaDeviceSynchronize());
    std::vector<std::uint32_t> copy(blocks * threads);
    check(cudaMemcpy(copy.data(), values, bytes, cudaMemcpyDeviceToHost));
    return steps::checksum(copy);
}

std::string mixed() {
    nvtxRangePushA("step");
    const std::vector<std::uint32_t> ones(blocks * threads, 1);
    check(cudaMemcpy(values, ones.data(), bytes, cudaMemcpyHostToDevice));
    check(cudaMemsetAsync(values, 7, 512, streams[0]));
    scramble<<<blocks, threads, 0, streams[0]>>>(values, 10'000);
    spin<<<1, 1, 0, streams[1]>>>(200'000);
    std::string sum = result();
    nvtxRangePop();
    return sum;
}

// Three nodes, launched twice.
std::string graph() {
    cudaGraph_t captured{};
    cudaGraphExec_t runnable{};
    check(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
    check(cudaMemsetAsync(values, 1, bytes, streams[0]));
    for (int node = 0; node < 2; ++node)
        scramble<<<blocks, threads, 0, streams[0]>>>(values, 100);
    check(cudaStreamEndCapture(streams[0], &captured));
    check(cudaGraphInstantiateWithFlags(&runnable, captured, 0));
    for (int launch = 0; launch < 2; ++launch)
        check(cudaGraphLaunch(runnable, streams[0]));
    return result();
}

// Answers with what its own events measure around a kernel of five milliseconds.
std::string profiled() {
    std::array<cudaEvent_t, 2> events{};
    for (cudaEvent_t& event : events)
        check(cudaEventCreate(&event));
    check(cudaEventRecord(events[0]));
    spin<<<1, 1>>>(5'000'000);
    check(cudaEventRecord(events[1]));
    check(cudaEventSynchronize(events[1]));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
    return std::to_string(static_cast<std::int64_t>(milliseconds * 1e6));
}

std::string flood() {
    const auto launchMany = [](cudaStream_t stream) {
        for (int launch = 0; launch < 200'000; ++launch)
            spin<<<1, 1, 0, stream>>>(0);
    };
    std::thread other(launchMany, streams[1]);
    launchMany(streams[0]);
    other.join();
    return result();
}

} // namespace

int main(int argc, char** argv) {
    check(cudaMalloc(&values, bytes));
    for (cudaStream_t& stream : streams)
        check(cudaStreamCreate(&stream));

    steps::Steps all{{"mixed", mixed}, {"graph", graph}, {"profiled", profiled}, {"flood", flood}};
    all["awaited"] = [] {
        for (int launch = 0; launch < 500; ++launch) {
            spin<<<1, 1>>>(1000);
            check(cudaDeviceSynchronize());
            usleep(5000);
        }
        return std::string("done");
    };
    all["unfinished"] = [] {
        spin<<<1, 1>>>(2'000'000'000);
        return std::string("launched");
    };
    all["reset"] = [] { return std::to_string(cudaDeviceReset()); };
    cudaEvent_t stamp = nullptr;
    if (steps::timesItself())
        check(cudaEventCreate(&stamp));
    const auto launch = [stamp](std::uint32_t rounds) {
        scramble<<<1, 1>>>(values, rounds);
        if (stamp)
            check(cudaEventRecord(stamp));
    };
    steps::addTimings(all, launch, [] { check(cudaDeviceSynchronize()); });
    return steps::run(all, argc, argv);
}
