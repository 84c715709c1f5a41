// An ordinary OpenCL program that knows nothing of Reckon.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS

#include "steps.h"

#include <CL/cl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace {

constexpr std::size_t items = 4096;
constexpr std::size_t bytes = items * sizeof(cl_uint);
constexpr const char* source = R"(
kernel void scramble(global uint* values, uint rounds) {
    uint value = values[get_global_id(0)];
    for (uint round = 0; round < rounds; ++round)
        value = (value ^ value >> 7) * 2654435761u + round;
    values[get_global_id(0)] = value;
}
kernel void number(global uint* values) {
    const size_t index = get_global_id(1) * get_global_size(0) + get_global_id(0);
    values[index] = index;
})";

cl_device_id device;
cl_context context;
cl_program program;
cl_mem values;

void check(cl_int result) {
    if (result != CL_SUCCESS) {
        std::fprintf(stderr, "OpenCL error %d\n", result);
        std::exit(1);
    }
}

void setUp() {
    std::array<cl_platform_id, 8> platforms{};
    check(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr));
    for (cl_platform_id platform : platforms) {
        if (platform && !device)
            clGetDeviceIDs(platform, steps::wantsGpu() ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
    }
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    const char* text = source;
    program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    std::vector<cl_uint> ones(items, 1);
    values = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, ones.data(), nullptr);
}

cl_kernel scramble(cl_mem buffer, cl_uint rounds) {
    cl_kernel kernel = clCreateKernel(program, "scramble", nullptr);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    check(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));
    return kernel;
}

void launch(cl_command_queue queue, cl_kernel kernel, cl_event* event = nullptr, const cl_event* after = nullptr) {
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, after ? 1 : 0, after, event));
}

std::string result(cl_command_queue queue) {
    std::vector<cl_uint> copy(items);
    check(clEnqueueReadBuffer(queue, values, CL_TRUE, 0, bytes, copy.data(), 0, nullptr, nullptr));
    return steps::checksum(copy);
}

cl_ulong stamp(cl_event event, cl_profiling_info which) {
    cl_ulong time = 0;
    check(clGetEventProfilingInfo(event, which, sizeof time, &time, nullptr));
    return time;
}

// Twenty kernels, whose lengths it reads for itself.
std::string profiled() {
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
    cl_kernel kernel = scramble(values, 20);
    std::array<cl_event, 20> events{};
    for (cl_event& event : events)
        launch(queue, kernel, &event);
    check(clWaitForEvents(events.size(), events.data()));
    std::string lengths;
    for (cl_event event : events) {
        lengths +=
            std::to_string(stamp(event, CL_PROFILING_COMMAND_END) - stamp(event, CL_PROFILING_COMMAND_START)) + " ";
        check(clReleaseEvent(event));
    }
    check(clReleaseCommandQueue(queue));
    return lengths;
}

// One of each kind of command, with no events.
std::string variety(cl_command_queue queue) {
    cl_kernel number = clCreateKernel(program, "number", nullptr);
    check(clSetKernelArg(number, 0, sizeof(cl_mem), &values));
    const std::array<std::size_t, 2> global{128, 32};
    const std::array<std::size_t, 2> local{8, 4};
    check(clEnqueueNDRangeKernel(queue, number, 2, nullptr, global.data(), local.data(), 0, nullptr, nullptr));
    check(clReleaseKernel(number));

    const std::array<cl_uint, 16> sevens{7, 7, 7};
    const std::array<std::size_t, 3> origin{};
    const std::array<std::size_t, 3> box{8, 3, 1};
    check(clEnqueueFillBuffer(queue, values, sevens.data(), 4, 256, 128, 0, nullptr, nullptr));
    check(clEnqueueWriteBuffer(queue, values, CL_FALSE, 512, 64, sevens.data(), 0, nullptr, nullptr));
    check(clEnqueueWriteBufferRect(queue, values, CL_FALSE, origin.data(), origin.data(), box.data(), 32, 0, 8, 0,
                                   sevens.data(), 0, nullptr, nullptr));
    check(clEnqueueCopyBuffer(queue, values, values, 0, 2048, 1024, 0, nullptr, nullptr));
    check(clEnqueueBarrierWithWaitList(queue, 0, nullptr, nullptr));
    void* mapped =
        clEnqueueMapBuffer(queue, values, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 32, 0, nullptr, nullptr, nullptr);
    ++*static_cast<cl_uint*>(mapped);
    check(clEnqueueUnmapMemObject(queue, values, mapped, 0, nullptr, nullptr));
    const cl_int refusal = clEnqueueCopyBuffer(queue, values, values, 0, bytes, 8, 0, nullptr, nullptr);
    return result(queue) + " " + std::to_string(refusal);
}

// All that shows whether queues have profiling.
std::string introspect() {
    const std::array<cl_queue_properties, 3> noFlags{CL_QUEUE_PROPERTIES, 0, 0};
    std::string seen;
    for (cl_command_queue queue : {clCreateCommandQueue(context, device, 0, nullptr),
                                   clCreateCommandQueueWithProperties(context, device, nullptr, nullptr),
                                   clCreateCommandQueueWithProperties(context, device, noFlags.data(), nullptr)}) {
        std::array<cl_queue_properties, 8> list{};
        std::size_t size = 0;
        check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof list[0], list.data(), nullptr));
        check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 7 * sizeof list[0], &list[1], &size));
        for (std::size_t index = 0; index <= size / sizeof list[0]; ++index)
            seen += std::to_string(list[index]) + ",";
        cl_event event = nullptr;
        check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event));
        check(clFinish(queue));
        seen += std::to_string(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, list.data(), nullptr)) + " ";
    }
    return seen;
}

// Four threads launch 100 kernels each, on one out-of-order queue.
std::string threads() {
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr);
    std::array<std::thread, 4> workers;
    for (std::thread& worker : workers) {
        worker = std::thread([=, kernel = scramble(clCreateBuffer(context, 0, bytes, nullptr, nullptr), 10)] {
            for (int count = 0; count < 100; ++count)
                launch(queue, kernel);
            check(clFinish(queue));
        });
    }
    for (std::thread& worker : workers)
        worker.join();
    return "joined";
}

std::string awaitEach(cl_command_queue queue) {
    cl_kernel kernel = scramble(values, 0);
    for (int count = 0; count < 200; ++count) {
        launch(queue, kernel);
        check(clFinish(queue));
    }
    return "awaited";
}

// The kernel cannot start before the thousandth question.
std::string poll(cl_command_queue queue) {
    cl_event gate = clCreateUserEvent(context, nullptr);
    cl_event event = nullptr;
    launch(queue, scramble(values, 0), &event, &gate);
    check(clFlush(queue));
    for (cl_int status = CL_QUEUED, count = 0; status > CL_COMPLETE; ++count) {
        if (count == 1000)
            check(clSetUserEventStatus(gate, CL_COMPLETE));
        check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr));
    }
    return "polled";
}

// Leaves a kernel waiting for ever, which would hang a collector that waited for it.
std::string stuck() {
    cl_event never = clCreateUserEvent(context, nullptr);
    cl_mem buffer = clCreateBuffer(context, 0, bytes, nullptr, nullptr);
    launch(clCreateCommandQueue(context, device, 0, nullptr), scramble(buffer, 1), nullptr, &never);
    return "stuck";
}

} // namespace

int main(int argc, char** argv) {
    setUp();
    const bool timed = steps::timesItself();
    cl_command_queue queue = timed ? clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr)
                                   : clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    steps::Steps all{{"ready", [] { return "ready"; }},
                     {"profiled", profiled},
                     {"variety", [=] { return variety(queue); }},
                     {"introspect", introspect},
                     {"threads", threads},
                     {"await-each", [=] { return awaitEach(queue); }},
                     {"poll", [=] { return poll(queue); }},
                     {"exec", [] { return std::to_string(execlp("true", "true", nullptr)); }},
                     {"kill", [] { return std::to_string(raise(SIGKILL)); }},
                     {"stuck", stuck},
                     {"vanish", []() -> std::string { _exit(0); }}};
    steps::addRunAhead(
        all,
        [queue, kernels = std::array{scramble(values, 1000), scramble(values, 2000)}](std::uint32_t size) {
            launch(queue, kernels.at(size - 1));
        },
        [=] { check(clFinish(queue)); });
    steps::addTimings(
        all,
        [queue, timed, kernel = scramble(values, 0)](cl_uint rounds) {
            constexpr std::size_t one = 1;
            check(clSetKernelArg(kernel, 1, sizeof rounds, &rounds));
            cl_event event = nullptr;
            check(
                clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, timed ? &event : nullptr));
            if (timed)
                check(clReleaseEvent(event));
        },
        [=] { check(clFinish(queue)); });
    return steps::run(all, argc, argv);
}
