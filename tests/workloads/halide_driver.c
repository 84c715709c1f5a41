/* Calls the pipeline that halide_blur.py compiles: driver CALLS [REPORT_EVERY]. Without end for -1 calls.
 * For the benchmarks, `driver timed` answers each line of its input with the nanoseconds of one small call. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The layout of halide_buffer_t, so that one source serves every version of Halide. */
struct Buffer {
    uint64_t device;
    void* deviceInterface;
    float* host;
    uint64_t flags;
    uint8_t typeCode;
    uint8_t typeBits;
    uint16_t typeLanes;
    int32_t dimensions;
    int32_t* shape;
    void* padding;
};

int blur(struct Buffer* output);
/* NOLINTBEGIN(readability-identifier-naming) */
void halide_profiler_report(void* context);
void halide_profiler_reset(void);
/* NOLINTEND(readability-identifier-naming) */

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int answerWithTimes(struct Buffer* output) {
    output->shape[5] = 160;
    for (char step[64]; scanf("%63s", step) == 1; fflush(stdout)) {
        const int calls = strcmp(step, "time-busy") == 0 ? 100 : 5;
        const long long start = now();
        for (int call = 0; call < calls; ++call)
            blur(output);
        printf("%lld\n", (now() - start) / calls);
    }
    return 0;
}

int main(int argc, char** argv) {
    static float pixels[1024 * 512];
    int32_t shape[] = {0, 1024, 1, 0, 0, 512, 1024, 0};
    struct Buffer output = {
        .host = pixels, .typeCode = 2, .typeBits = 32, .typeLanes = 1, .dimensions = 2, .shape = shape};
    if (argc > 1 && strcmp(argv[1], "timed") == 0)
        return answerWithTimes(&output);
    const long calls = argc > 1 ? atol(argv[1]) : 1;
    const long reportEvery = argc > 2 ? atol(argv[2]) : 0;
    for (long call = 1; calls < 0 || call <= calls; ++call) {
        if (blur(&output) != 0)
            return 1;
        if (reportEvery > 0 && call % reportEvery == 0) {
            halide_profiler_report(NULL);
            halide_profiler_reset();
        }
        if (call == 1) {
            puts("running");
            fflush(stdout);
        }
    }
    return 0;
}
