// The names of Taichi's tasks, such as energy_c85_0_reverse_grad_kernel_0_range_for.
#pragma once

#include "core/model/profile_sink.h"

namespace reckon::taichi {

// Interns the name and, the first time, gives it a label, fields and identities without the kernel counter.
NameId taskName(ProfileSink& sink, std::string_view name);

// Whether the name ends as a task's does, so that it cannot have been cut.
bool isWholeTaskName(std::string_view name);

} // namespace reckon::taichi
