// Reads and resets Halide's profiler after each JIT call. All pipelines share one profiler, and resetting it frees
// memory that running pipelines use. So that is done only while none runs, and calls that overlap get no times.
#pragma once

namespace reckon::halide {

// Call it when a pipeline is compiled with a profiler that the program did not ask for.
void noteAddedProfiler();

// Halide resets the profiler after it has printed a report that the program asked for, and does not wait for the
// pipelines that the collector has profiled. If takesOverReset(), resetLater() must take that function's place.
bool takesOverReset();
void resetLater();

// Lives for the length of one call of a pipeline, also if that ends in an exception.
class JitCall {
public:
    JitCall();
    ~JitCall();
    JitCall(const JitCall&) = delete;
    JitCall& operator=(const JitCall&) = delete;

private:
    bool m_isNested;
};

// Warns once in each recording, also in those that begin later. `reason` completes "Halide's profiler is off for".
void noteUnprofiled(const char* reason);

} // namespace reckon::halide
