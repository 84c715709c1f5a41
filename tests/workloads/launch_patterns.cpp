// An OpenCL program with one of the faults that Reckon warns of, or its twin with that fault mended.
// usage: launch_patterns starved|tiny|waits|copies|compiles faulty|mended
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl.h>
#include <reckon/reckon.h>
#include <sched.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr int runs = 12;
// About a millisecond of one core.
constexpr cl_uint millisecond = 500'000;
constexpr const char* source = R"(
kernel void churn(global uint* value, uint rounds) {
    uint state = *value;
    for (uint round = 0; round < rounds; ++round)
        state = (state ^ state >> 7) * 2654435761u + round;
    *value = state;
})";

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_kernel churn;

void check(cl_int result) {
    if (result != CL_SUCCESS) {
        std::fprintf(stderr, "OpenCL error %d\n", result);
        std::exit(1);
    }
}

cl_program compile() {
    const char* text = source;
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    return program;
}

void setUp() {
    std::array<cl_platform_id, 8> platforms{};
    check(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr));
    for (cl_platform_id platform : platforms) {
        if (platform != nullptr && device == nullptr)
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
    }
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    churn = clCreateKernel(compile(), "churn", nullptr);
    cl_uint seed = 1;
    cl_mem value = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof seed, &seed, nullptr);
    check(clSetKernelArg(churn, 0, sizeof(cl_mem), &value));
}

// Threads inherit this. It leaves a machine with one core as it is.
void keepToCore(const cpu_set_t& allowed, int nth) {
    cpu_set_t chosen{};
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &allowed) && nth-- == 0)
            CPU_SET(core, &chosen);
    }
    sched_setaffinity(0, sizeof chosen, &chosen);
}

// A real device never takes the host's core, as the scheduler otherwise lets the driver's thread do.
void setUpApart() {
    cpu_set_t allowed{};
    sched_getaffinity(0, sizeof allowed, &allowed);
    setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
    keepToCore(allowed, 1);
    setUp();
    keepToCore(allowed, 0);
}

// One work item, so that the device takes one core and leaves the host the other.
void launch(cl_uint rounds) {
    constexpr std::size_t one = 1;
    check(clSetKernelArg(churn, 1, sizeof rounds, &rounds));
    check(clEnqueueNDRangeKernel(queue, churn, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
}

void prepareBatch(std::int64_t nanoseconds) {
    RECKON_SCOPE("prepare batch");
    for (const std::int64_t done = reckon_now() + nanoseconds; reckon_now() < done;) {}
}

void starved(bool mended) {
    launch(4 * millisecond);
    check(mended ? clFlush(queue) : clFinish(queue));
    prepareBatch(2'000'000);
}

void tiny(bool mended) {
    constexpr int launches = 200;
    constexpr cl_uint rounds = 20;
    launch(millisecond / 4);
    for (int i = 0; i < (mended ? 1 : launches); ++i)
        launch(mended ? launches * rounds : rounds);
}

void waits(bool mended) {
    for (int i = 0; i < 60; ++i) {
        prepareBatch(20'000);
        launch(millisecond / 20);
        if (!mended)
            check(clFinish(queue));
    }
}

void copies(bool mended) {
    static const std::vector<char> batch(8 << 20, 1);
    static cl_mem staging = clCreateBuffer(context, CL_MEM_READ_ONLY, batch.size(), nullptr, nullptr);
    static cl_command_queue second = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
    for (int i = 0; i < 8; ++i) {
        check(clEnqueueWriteBuffer(mended ? second : queue, staging, CL_FALSE, 0, batch.size(), batch.data(), 0,
                                   nullptr, nullptr));
        launch(2 * millisecond);
    }
    check(clFlush(queue));
    check(clFinish(second));
}

void compiles(bool mended) {
    if (!mended)
        check(clReleaseProgram(compile()));
    launch(4 * millisecond);
}

} // namespace

int main(int argc, char** argv) {
    const std::map<std::string, void (*)(bool)> patterns{
        {"starved", starved}, {"tiny", tiny}, {"waits", waits}, {"copies", copies}, {"compiles", compiles}};
    if (argc != 3 || !patterns.contains(argv[1]))
        return 2;
    // Overlapping copies needs both cores for the device.
    (std::string(argv[1]) == "copies" ? setUp : setUpApart)();
    // The driver compiles for the device at the first launch.
    launch(1);
    check(clFinish(queue));
    for (int run = 0; run < runs; ++run) {
        RECKON_RUN("step");
        patterns.at(argv[1])(std::string(argv[2]) == "mended");
        check(clFinish(queue));
    }
    reckon_run_end();
}
