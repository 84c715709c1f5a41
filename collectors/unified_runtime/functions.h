// The Unified Runtime functions that are followed, and how the preloaded library hands their calls to the collector.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

// X(function, role). No one release has them all.
#define RECKON_UR_FUNCTIONS(X)                                                                                         \
    X(urEnqueueKernelLaunch, Kernel)                                                                                   \
    X(urEnqueueKernelLaunchWithArgsExp, Kernel)                                                                        \
    X(urEnqueueKernelLaunchCustomExp, Kernel)                                                                          \
    X(urEnqueueCooperativeKernelLaunchExp, Kernel)                                                                     \
    X(urEnqueueCommandBufferExp, Kernel)                                                                               \
    X(urCommandBufferEnqueueExp, Kernel)                                                                               \
    X(urEnqueueGraphExp, Kernel)                                                                                       \
    X(urEnqueueMemBufferRead, Copy)                                                                                    \
    X(urEnqueueMemBufferWrite, Copy)                                                                                   \
    X(urEnqueueMemBufferCopy, Copy)                                                                                    \
    X(urEnqueueMemBufferFill, Copy)                                                                                    \
    X(urEnqueueMemBufferReadRect, Copy)                                                                                \
    X(urEnqueueMemBufferWriteRect, Copy)                                                                               \
    X(urEnqueueMemBufferCopyRect, Copy)                                                                                \
    X(urEnqueueMemBufferMap, Copy)                                                                                     \
    X(urEnqueueMemUnmap, Copy)                                                                                         \
    X(urEnqueueMemImageRead, ImageCopy)                                                                                \
    X(urEnqueueMemImageWrite, ImageCopy)                                                                               \
    X(urEnqueueMemImageCopy, ImageCopy)                                                                                \
    X(urBindlessImagesImageCopyExp, ImageCopy)                                                                         \
    X(urEnqueueUSMMemcpy, Copy)                                                                                        \
    X(urEnqueueUSMMemcpy2D, Copy)                                                                                      \
    X(urEnqueueUSMFill, Copy)                                                                                          \
    X(urEnqueueUSMFill2D, Copy)                                                                                        \
    X(urEnqueueUSMPrefetch, Copy)                                                                                      \
    X(urEnqueueDeviceGlobalVariableRead, Copy)                                                                         \
    X(urEnqueueDeviceGlobalVariableWrite, Copy)                                                                        \
    X(urEnqueueReadHostPipe, Copy)                                                                                     \
    X(urEnqueueWriteHostPipe, Copy)                                                                                    \
    X(urEnqueueUSMAdvise, OtherWork)                                                                                   \
    X(urEnqueueUSMDeviceAllocExp, OtherWork)                                                                           \
    X(urEnqueueUSMSharedAllocExp, OtherWork)                                                                           \
    X(urEnqueueUSMHostAllocExp, OtherWork)                                                                             \
    X(urEnqueueUSMFreeExp, OtherWork)                                                                                  \
    X(urEnqueueNativeCommandExp, OtherWork)                                                                            \
    X(urEnqueueEventsWait, Marker)                                                                                     \
    X(urEnqueueEventsWaitWithBarrier, Barrier)                                                                         \
    X(urEnqueueEventsWaitWithBarrierExt, Barrier)                                                                      \
    X(urEnqueueTimestampRecordingExp, Tag)                                                                             \
    X(urQueueFinish, Wait)                                                                                             \
    X(urEventWait, Wait)                                                                                               \
    X(urEventGetInfo, EventInfo)                                                                                       \
    X(urQueueBeginGraphCaptureExp, BeginCapture)                                                                       \
    X(urQueueBeginCaptureIntoGraphExp, BeginCapture)                                                                   \
    X(urQueueEndGraphCaptureExp, EndCapture)                                                                           \
    X(urProgramBuild, Compile)                                                                                         \
    X(urProgramBuildExp, Compile)                                                                                      \
    X(urProgramCompile, Compile)                                                                                       \
    X(urProgramCompileExp, Compile)                                                                                    \
    X(urProgramLink, Compile)                                                                                          \
    X(urProgramLinkExp, Compile)                                                                                       \
    X(urProgramCreateWithIL, Compile)                                                                                  \
    X(urProgramCreateWithBinary, Compile)                                                                              \
    X(urPlatformGet, Plain)                                                                                            \
    X(urContextCreate, Plain)                                                                                          \
    X(urKernelCreate, Plain)                                                                                           \
    X(urMemBufferCreate, Plain)                                                                                        \
    X(urUSMDeviceAlloc, Plain)                                                                                         \
    X(urUSMHostAlloc, Plain)                                                                                           \
    X(urUSMSharedAlloc, Plain)                                                                                         \
    X(urUSMFree, Plain)                                                                                                \
    X(urQueueFlush, Plain)                                                                                             \
    X(urQueueCreate, CreateQueue)                                                                                      \
    X(urQueueRetain, RetainQueue)                                                                                      \
    X(urQueueRelease, ReleaseQueue)                                                                                    \
    X(urContextRelease, ReleaseContext)                                                                                \
    X(urAdapterRelease, TearDown)                                                                                      \
    X(urLoaderTearDown, TearDown)

namespace reckon::ur {

enum class Role : std::uint8_t {
    // These enqueue a command.
    Kernel,
    Copy,
    ImageCopy,
    OtherWork,
    Marker,
    Barrier,
    Tag,
    // These do not.
    Wait,
    EventInfo,
    BeginCapture,
    EndCapture,
    Compile,
    Plain,
    CreateQueue,
    RetainQueue,
    ReleaseQueue,
    ReleaseContext,
    TearDown
};

struct Function {
    const char* name;
    Role role;
};

#define RECKON_UR_DESCRIBE(function, role) Function{#function, Role::role},
inline constexpr std::array functions{RECKON_UR_FUNCTIONS(RECKON_UR_DESCRIBE)};
#undef RECKON_UR_DESCRIBE

// Argument lists change between releases that have the same version number. But no argument is a float, so a call can
// be passed on as its integer registers and enough of its stack, whatever they hold.
using Word = std::uintptr_t;
using Words = std::array<Word, 22>;

inline std::int32_t callWith(void* function, const Words& words) {
    return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
        return reinterpret_cast<std::int32_t (*)(decltype(Word{Index})...)>(function)(words[Index]...);
    }(std::make_index_sequence<Words().size()>());
}

// The collector's entry point for the preloaded library. `index` is into `functions`.
using Intercept = std::int32_t (*)(std::size_t index, void* real, Words& words);
inline constexpr const char* interceptName = "reckon_ur_intercept";

} // namespace reckon::ur
