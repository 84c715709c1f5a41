// The entry point for pipelines that were compiled ahead of time.
#include "collectors/halide/hooks.h"

#include <reckon/reckon.h>

namespace reckon::halide {

extern "C" RECKON_API void reckon_halide_compiled(PrintHandler* print, TraceHandler* trace) {
    announce();
    wrapPrint(*print);
    if (trace)
        wrapTrace(*trace, true);
}

} // namespace reckon::halide
