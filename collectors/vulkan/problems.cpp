#include "collectors/vulkan/problems.h"

#include <reckon/reckon.h>

#include <array>
#include <atomic>

namespace reckon::vulkan {
namespace {

struct Wording {
    const char* code;
    const char* message;
};

// In the order of Problem, after None.
constexpr std::array<Wording, 7> wordings{{
    {"coarse-submissions", "Some Vulkan command buffers were filled before the recording began, so each submission of "
                           "them is one span. Use `reckon record` to see their commands."},
    {"coarse-submissions",
     "Some Vulkan command buffers allow simultaneous use, so each execution of them is one span."},
    {"coarse-submissions", "Some Vulkan render passes are suspended in one command buffer and resumed in another, so "
                           "those buffers are timed as a whole."},
    {"coarse-submissions", "The Vulkan layer ran out of timestamp queries or memory, so some command buffers are timed "
                           "as a whole."},
    {"untimed-commands",
     "Some Vulkan work ran where the layer cannot take timestamps: on a transfer-only queue of a "
     "device made without hostQueryReset, in protected memory or on a device group. Only its calls are shown."},
    {"untimed-commands", "Some Vulkan command buffers could not even be timed as a whole, so only their calls are "
                         "shown."},
    {"untimed-commands", "Some Vulkan work had not finished when the program freed or reused its command buffer, so "
                         "only its calls are shown."},
}};

constinit std::array<std::atomic<std::uint64_t>, wordings.size()> warnedIn{};

} // namespace

void warn(Problem problem) {
    if (problem == Problem::None)
        return;
    const std::size_t index = static_cast<std::size_t>(problem) - 1;
    if (const std::uint64_t session = reckon_session(); warnedIn[index].exchange(session) != session)
        reckon_warn(wordings[index].code, wordings[index].message);
}

} // namespace reckon::vulkan
