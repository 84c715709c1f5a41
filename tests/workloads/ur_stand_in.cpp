// Stands in for a Unified Runtime loader of another release than the tested one, with a program inside the same
// library. Its launch has the argument list of 2026, and its printer writes a false boolean as a NUL, as 0.11 did.
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string_view>
#include <thread>

using namespace std::string_view_literals;

namespace {

struct Event {
    std::uint64_t start;
    int references;
    std::atomic<int> questionsUntilDone;
};

struct QueueProperties {
    std::uint32_t type;
    void* next;
    std::uint32_t flags;
};

struct Box {
    std::uint64_t width, height, depth;
};

constexpr std::int32_t refused = 54;
constexpr std::uint64_t length = 100;
bool profiling;
std::atomic<int> liveEvents;
std::atomic<void*> capturingQueue;
// What would break a real graph capture: an event for a captured command, or a question about any event's status.
std::atomic<int> disturbances;
int questionsUntilDone;
std::thread::id programsThread;

std::uint64_t deviceTime() {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    return static_cast<std::uint64_t>(now.tv_sec) * 1'000'000'000 + static_cast<std::uint64_t>(now.tv_nsec);
}

std::int32_t enqueue(Event** event) {
    if (event) {
        *event = new Event{deviceTime(), 1, questionsUntilDone};
        ++liveEvents;
    }
    return 0;
}

template <typename Value>
std::int32_t answer(const Value& answer, void* value, std::size_t* size) {
    if (value)
        std::memcpy(value, &answer, sizeof answer);
    if (size)
        *size = sizeof answer;
    return 0;
}

struct Description {
    const char* constant;
    std::string_view arguments;
};

constexpr Description descriptions[] = {
    {"UR_FUNCTION_QUEUE_CREATE", ".hContext = nullptr, .hDevice = nullptr, .pProperties = nullptr, .phQueue = nullptr"},
    {"UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP",
     ".hQueue = nullptr, .hKernel = nullptr, .workDim = 0, .pGlobalWorkOffset = nullptr, .pGlobalWorkSize = nullptr, "
     ".pLocalWorkSize = nullptr, .numArgs = 0, .pArgs = nullptr {}, .launchPropList = nullptr, "
     ".numEventsInWaitList = 0, .phEventWaitList = nullptr, .phEvent = nullptr"},
    {"UR_FUNCTION_ENQUEUE_GRAPH_EXP", ".hQueue = nullptr, .hGraph = nullptr, .numEventsInWaitList = 0, "
                                      ".phEventWaitList = nullptr, .phEvent = nullptr"},
    {"UR_FUNCTION_ENQUEUE_MEM_BUFFER_READ_RECT",
     ".hQueue = nullptr, .blockingRead = \0, .origin = (struct ur_rect_offset_t){.x = 0, .y = 0, .z = 0}, "
     ".region = (struct ur_rect_region_t){.width = 0, .height = 0, .depth = 0}, .phEvent = nullptr"sv}};

} // namespace

extern "C" {

std::int32_t urPrintFunction(std::uint32_t id, char* text, std::size_t room, std::size_t*) {
    std::snprintf(text, room, "%s", id < std::size(descriptions) ? descriptions[id].constant : "unknown enumerator");
    return 0;
}

std::int32_t urPrintFunctionParams(std::uint32_t id, const void*, char* text, std::size_t room, std::size_t*) {
    descriptions[id].arguments.copy(text, room);
    return std::getenv("STAND_IN_CANNOT_PRINT") ? refused : 0;
}

std::int32_t urQueueCreate(void*, void* device, const QueueProperties* properties, void** queue) {
    profiling = properties && properties->type == 14 && properties->flags == 2;
    *queue = device;
    return 0;
}

std::int32_t urEnqueueKernelLaunchWithArgsExp(void* queue, void*, std::uint32_t, const std::size_t*, const std::size_t*,
                                              const std::size_t*, std::uint32_t, void*, void*, std::uint32_t,
                                              void* waitList, Event** event) {
    if (queue == capturingQueue) {
        disturbances += event ? 1 : 0;
        return 0;
    }
    return waitList ? refused : enqueue(event);
}

std::int32_t urEnqueueMemBufferReadRect(void*, bool, Box origin, Box region, Event** event) {
    return origin.depth == 3 && region.depth == 6 ? enqueue(event) : refused;
}

std::int32_t urEventRetain(Event* event) {
    ++event->references;
    return 0;
}

std::int32_t urEventRelease(Event* event) {
    if (--event->references == 0) {
        delete event;
        --liveEvents;
    }
    return 0;
}

// As on Level Zero, the times of queueing and submission are 0.
std::int32_t urEventGetProfilingInfo(Event* event, std::uint32_t what, std::size_t, void* value, std::size_t* size) {
    if (!profiling || what > 3)
        return refused;
    return answer(what < 2 ? 0 : event->start + (what - 2) * length, value, size);
}

std::int32_t urEventGetInfo(Event* event, std::uint32_t what, std::size_t, void* value, std::size_t* size) {
    disturbances += capturingQueue ? 1 : 0;
    if (std::this_thread::get_id() == programsThread && event->questionsUntilDone > 0)
        --event->questionsUntilDone;
    return what == 3 ? answer(event->questionsUntilDone > 0 ? 1 : 0, value, size) : refused;
}

std::int32_t urQueueFinish(void*) {
    return 0;
}

std::int32_t urQueueBeginGraphCaptureExp(void* queue) {
    capturingQueue = queue;
    return 0;
}

std::int32_t urQueueBeginCaptureIntoGraphExp(void* queue, void*) {
    capturingQueue = queue;
    return 0;
}

std::int32_t urQueueEndGraphCaptureExp(void*, void**) {
    capturingQueue = nullptr;
    return 0;
}

std::int32_t urQueueIsGraphCaptureEnabledExp(void* queue, bool* result) {
    *result = queue == capturingQueue;
    return 0;
}

std::int32_t urEnqueueGraphExp(void*, void*, std::uint32_t, void*, Event** event) {
    return enqueue(event);
}

std::int32_t urKernelGetInfo(void*, std::uint32_t, std::size_t, void* value, std::size_t* size) {
    return answer("saxpy", value, size);
}

std::int32_t urQueueGetInfo(void* queue, std::uint32_t what, std::size_t, void* value, std::size_t* size) {
    return what == 1 ? answer(queue, value, size) : refused;
}

std::int32_t urDeviceGetInfo(void*, std::uint32_t what, std::size_t, void* value, std::size_t* size) {
    return what == 66 ? answer("stand-in", value, size) : refused;
}

std::int32_t urPlatformGetInfo(void*, std::uint32_t, std::size_t, void*, std::size_t*) {
    return refused;
}

std::int32_t urDeviceGetGlobalTimestamps(void*, std::uint64_t* device, std::uint64_t*) {
    *device = deviceTime();
    return 0;
}
}

namespace {

int launch(void* queue, Event** event = nullptr) {
    const std::size_t global[] = {32, 8};
    return urEnqueueKernelLaunchWithArgsExp(queue, queue, 2, nullptr, global, nullptr, 0, nullptr, nullptr, 0, nullptr,
                                            event);
}

// During each capture, another queue goes on with one launch.
int captureGraphs(void* queue) {
    void* other = nullptr;
    int failures = urQueueCreate(nullptr, &liveEvents, nullptr, &other);
    for (const bool intoGraph : {false, true}) {
        failures += intoGraph ? urQueueBeginCaptureIntoGraphExp(queue, nullptr) : urQueueBeginGraphCaptureExp(queue);
        failures += launch(queue) + launch(other) + launch(queue);
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        failures += urQueueEndGraphCaptureExp(queue, nullptr);
        failures += urEnqueueGraphExp(queue, nullptr, 0, nullptr, nullptr);
        failures += urQueueFinish(queue);
    }
    return failures + disturbances;
}

void poll(void* queue) {
    programsThread = std::this_thread::get_id();
    questionsUntilDone = 1000;
    for (int round = 0; round < 10; ++round) {
        Event* event = nullptr;
        launch(queue, &event);
        for (int status = 1; status != 0;)
            urEventGetInfo(event, 3, sizeof status, &status, nullptr);
        urEventRelease(event);
    }
}

} // namespace

// Its status counts the failed calls and the events that were not released.
extern "C" int runProgram() {
    void* queue = nullptr;
    int failures = urQueueCreate(nullptr, &profiling, nullptr, &queue);
    if (std::getenv("STAND_IN_CAPTURES"))
        return failures + captureGraphs(queue);
    if (std::getenv("STAND_IN_POLLS")) {
        poll(queue);
        return failures;
    }
    failures += launch(queue);
    failures += urEnqueueMemBufferReadRect(queue, true, {1, 2, 3}, {4, 5, 6}, nullptr);
    return failures + liveEvents;
}
