// Reading a tracing-layer log in which every launch is timed.
#include "tests/bench/log_speed.h"

namespace reckon::bench {
namespace {

std::string call(const std::string& name, const std::string& arguments) {
    return "   ---> " + name + "\n   <--- " + name + "(" + arguments + ") -> UR_RESULT_SUCCESS;\n";
}

std::string launch(std::size_t index) {
    const std::size_t now = 1'000'000'000'000 + index * 50'000;
    const std::string kernel = "0x32db70" + std::to_string(10 + index % 40);
    const std::string event = "0x330fb4" + std::to_string(10 + index % 64);
    const auto stamp = [&](const std::string& which, std::size_t time) {
        return call("urEventGetProfilingInfo", ".hEvent = " + event + ", .propName = UR_PROFILING_INFO_COMMAND_" + which
                                                   + ", .propSize = 8, .pPropValue = 0x7ffff8cb54c8 ("
                                                   + std::to_string(time) + "), .pPropSizeRet = nullptr");
    };
    return call("urDeviceGetGlobalTimestamps",
                ".hDevice = 0x315797a0, .pDeviceTimestamp = nullptr, .pHostTimestamp = 0x7ffff8cb4028 ("
                    + std::to_string(now) + ")")
         + call("urKernelSetArgPointer",
                ".hKernel = " + kernel + ", .argIndex = 0, .pProperties = nullptr, .pArgValue = 0x7ffb578fe000")
         + call("urEnqueueKernelLaunch",
                ".hQueue = 0x31649900, .hKernel = " + kernel
                    + ", .workDim = 1, .pGlobalWorkOffset = nullptr, .pGlobalWorkSize = 0x3168da40 (262144), "
                      ".pLocalWorkSize = nullptr, .numPropsInLaunchPropList = 0, .launchPropList = nullptr, "
                      ".numEventsInWaitList = 0, .phEventWaitList = nullptr, .phEvent = 0x7ffff8cb3f70 ("
                    + event + ")")
         + call("urEventWait", ".numEvents = 1, .phEventWaitList = 0x7ffff8cb5450 {" + event + "}")
         + stamp("START", now + 9'000) + stamp("END", now + 20'000 + index % 997)
         + call("urEventRelease", ".hEvent = " + event);
}

void readTracingLayer(Bench& bench) {
    checkLogSpeed(bench, "Unified Runtime", launch);
}

RECKON_BENCH("unified_runtime", readTracingLayer)

} // namespace
} // namespace reckon::bench
