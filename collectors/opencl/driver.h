// The OpenCL implementation below the layer, and the commands that are followed on it.
#pragma once

#include "collectors/device/command_tracker.h"

#include <CL/cl_layer.h>

namespace reckon::opencl {

// Entries that the loader does not have are null.
extern cl_icd_dispatch driver;
extern device::CommandTracker tracker;

// Answers a query as OpenCL does: into `value` if it is given and has the room, and the length into `size`.
cl_int answer(const void* bytes, std::size_t count, std::size_t room, void* value, std::size_t* size);
// Null if the event has none.
cl_command_queue queueOf(cl_event event);

// Each replaces some entries of the layer's table.
void hookQueues(cl_icd_dispatch& table);
void hookCalls(cl_icd_dispatch& table);

} // namespace reckon::opencl
