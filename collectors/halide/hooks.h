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

// Whether trace events may go to the recording alone.
bool replacesTracing();

// For reports that only Reckon has asked for.
void hideJitReports(bool hide);
// On the thread that makes the call.
void beginJitCall();

} // namespace reckon::halide
