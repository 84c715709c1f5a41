// Stands between a Halide runtime and its print and trace handlers. This library is preloaded into every program,
// so it loads libreckon only once it has found Halide.
#pragma once

#include <cstdint>

namespace reckon::halide {

using PrintHandler = void (*)(void* context, const char* text);
using TraceHandler = std::int32_t (*)(void* context, const void* event);

// Each replaces the handler by one that records and then calls it.
void wrapPrint(PrintHandler& handler);
// Halide's own handler prints every event, so while recording it is called only if HL_TRACE_FILE asks for it.
void wrapTrace(TraceHandler& handler, bool isHalidesOwn);

// This thread is about to run a JIT pipeline. The report that follows is printed only if `printsReport`.
void beginJitCall(bool printsReport);

} // namespace reckon::halide
