/* Reckon's C and C++ API: mark what a program does, then record it with `reckon record` or `reckon attach`.
 *
 * Link with `pkg-config --cflags --libs reckon` or CMake's Reckon::client. Every function may be called from any
 * thread, before and after main(), but not from a signal handler. None blocks, prints or changes errno, and all
 * copy the text that they are given. Text is UTF-8; NULL counts as empty. While nobody records, a macro costs the
 * test of one word in memory.
 *
 * SPDX-License-Identifier: MIT */
#ifndef RECKON_RECKON_H
#define RECKON_RECKON_H

#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(readability-identifier-naming) */

#define RECKON_API __attribute__((visibility("default")))

/* A call through the procedure linkage table takes one more jump, which shows in the cost of a span. */
#ifdef __has_attribute
#if __has_attribute(__noplt__)
#define RECKON_DETAIL_DIRECT __attribute__((__noplt__))
#endif
#endif
#ifndef RECKON_DETAIL_DIRECT
#define RECKON_DETAIL_DIRECT
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Spans, marks and counters, timed by the library ---- */

/* What a span stands for when the time of a run is divided up. */
typedef enum reckon_kind {
    RECKON_KIND_WORK = 0,
    RECKON_KIND_KERNEL = 1,
    RECKON_KIND_COPY = 2,
    RECKON_KIND_ANNOTATION = 3, /* a label around other spans, not work of its own */
    RECKON_KIND_RUNTIME_CALL = 4,
    RECKON_KIND_WAIT = 5,
    RECKON_KIND_COMPILE = 6
} reckon_kind;

/* Spans nest within a thread. An end with no open span is ignored, as happens after an attach. */
RECKON_API void reckon_begin(const char* name);
RECKON_API void reckon_begin_kind(const char* name, reckon_kind kind);
RECKON_API RECKON_DETAIL_DIRECT void reckon_end(void);

/* Adds an argument to this thread's innermost open span. */
RECKON_API void reckon_arg_int(const char* key, int64_t value);
RECKON_API void reckon_arg_double(const char* key, double value);
RECKON_API void reckon_arg_text(const char* key, const char* value);

/* A range is a span that need not nest and that any thread may end. Ending range 0 does nothing. */
RECKON_API uint64_t reckon_range_begin(const char* name);
RECKON_API void reckon_range_end(uint64_t range);

RECKON_API void reckon_mark(const char* name);
RECKON_API void reckon_counter(const char* name, double value);

/* Kept for later recordings too. Without it a thread has the name that the system knew at its first record. */
RECKON_API void reckon_thread_name(const char* name);

/* Puts a warning into the capture. `code` is lower case with hyphens; each code and message is kept once. */
RECKON_API void reckon_warn(const char* code, const char* message);

/* ---- Runs ---- */

typedef enum reckon_domain { RECKON_DOMAIN_HOST = 0, RECKON_DOMAIN_DEVICE = 1 } reckon_domain;

/* Starts the next run of this process, which ends the one before. Runs of the same thing share a scope. */
RECKON_API void reckon_run(const char* scope);
/* Ends the run that this thread started last, so that what follows belongs to no run. */
RECKON_API void reckon_run_end(void);
/* The program's own measurement of the run that this thread started last, for the accounts to check against. */
RECKON_API void reckon_baseline(reckon_domain domain, int64_t nanoseconds);

/* ---- Work that the program timed itself, as on a device ---- */

typedef struct reckon_device reckon_device;
typedef struct reckon_track reckon_track;

/* The host clock of this API: CLOCK_MONOTONIC, in nanoseconds. */
RECKON_API int64_t reckon_now(void);

/* A device and its clock. `period` is nanoseconds per tick, or 0 to have it fitted to the clock pairs; `bits` is the
 * width at which the counter wraps, 64 if it does not. Devices and tracks may be made while nobody records and serve
 * every later recording. The two create functions allocate, and return NULL if they cannot. */
RECKON_API reckon_device* reckon_device_create(const char* name, double period, unsigned bits);
/* Destroy its tracks first. */
RECKON_API void reckon_device_destroy(reckon_device* device);

/* One moment on both clocks: the device read `ticks` when reckon_now() was `host`, give or take `error` nanoseconds.
 * Pairs place the device's spans on the host's axis. Give one whenever reckon_session() changes, then now and again. */
RECKON_API void reckon_clock_pair(const reckon_device* device, uint64_t ticks, int64_t host, int64_t error);

/* A queue of `device`, timed in its ticks. With a NULL device: a host track, timed by reckon_now(). */
RECKON_API reckon_track* reckon_track_create(const reckon_device* device, const char* name);
RECKON_API void reckon_track_destroy(reckon_track* track);

/* A moment on a host thread. All zero is none. */
typedef struct reckon_launch {
    uint64_t opaque[2];
} reckon_launch;

/* Call it inside the span that launches device work, and put the result into that work's reckon_span. */
RECKON_API reckon_launch reckon_launch_here(void);

typedef enum reckon_type { RECKON_TYPE_INT = 0, RECKON_TYPE_DOUBLE = 1, RECKON_TYPE_TEXT = 2 } reckon_type;

/* Only the value that `type` names is read. */
typedef struct reckon_arg {
    const char* key;
    reckon_type type;
    int64_t integer;
    double number;
    const char* text;
} reckon_arg;

/* The span's length was measured, but its position was not. */
#define RECKON_SPAN_ESTIMATED 1u

/* Start from all zero. Later versions may add members at the end, whose zero will mean what they do now. */
typedef struct reckon_span {
    const char* name;
    uint64_t start;
    uint64_t end;
    reckon_kind kind;
    uint32_t flags;
    reckon_launch launch;
    const reckon_arg* args;
    size_t arg_count;
} reckon_span;

/* Reports a finished span, from any thread and in any order. `size` is sizeof(reckon_span). */
RECKON_API void reckon_track_span(const reckon_track* track, const reckon_span* span, size_t size);
RECKON_API void reckon_track_mark(const reckon_track* track, const char* name, uint64_t time);

/* ---- Whether anyone records ---- */

/* 0 while nobody records this process, and otherwise a number that differs from one recording to the next. */
RECKON_API uint64_t reckon_session(void);

/* ---- What the macros are made of. Not for direct use. ---- */

typedef struct reckon_site {
    uint64_t cache;
} reckon_site;

/* Points to a word that is 0 while there is surely nothing to do. */
RECKON_API extern const uint64_t* reckon_gate;
/* A site remembers the name, so it must always come with the same one. */
RECKON_API RECKON_DETAIL_DIRECT void reckon_site_begin(reckon_site* site, const char* name);
RECKON_API void reckon_site_counter(reckon_site* site, const char* name, double value);

#ifdef __cplusplus
}
#endif

/* ---- The macros: RECKON_SCOPE (C++ only), RECKON_BEGIN, RECKON_END, RECKON_COUNTER and RECKON_RUN ----
 *
 * A name may be any string; a literal is fastest. Arguments are evaluated once, whether or not anyone records.
 * With RECKON_DISABLE defined they are not evaluated, and the macros need no library. */

#ifdef RECKON_DISABLE

#define RECKON_SCOPE(name) ((void)sizeof(name))
#define RECKON_BEGIN(name) ((void)sizeof(name))
#define RECKON_END() ((void)0)
#define RECKON_COUNTER(name, value) ((void)sizeof(name), (void)sizeof((value) + 0))
#define RECKON_RUN(scope) ((void)sizeof(scope))

#else

#define RECKON_DETAIL_AWAKE()                                                                                          \
    __builtin_expect(__atomic_load_n(__atomic_load_n(&reckon_gate, __ATOMIC_ACQUIRE), __ATOMIC_RELAXED) != 0, 0)

/* Only a name that is spelt as a literal is surely the same each time, even after inlining. */
#define RECKON_DETAIL_IS_LITERAL(name) ((#name)[0] == '"' && (#name)[sizeof(#name) - 2] == '"')

static __inline__ int reckon_detail_begin(reckon_site* site, int literal, const char* name) {
    if (!RECKON_DETAIL_AWAKE())
        return 0;
    if (literal)
        reckon_site_begin(site, name);
    else
        reckon_begin(name);
    return 1;
}

static __inline__ void reckon_detail_counter(reckon_site* site, int literal, const char* name, double value) {
    if (!RECKON_DETAIL_AWAKE())
        return;
    if (literal)
        reckon_site_counter(site, name, value);
    else
        reckon_counter(name, value);
}

#define RECKON_BEGIN(name)                                                                                             \
    do {                                                                                                               \
        static reckon_site reckon_detail_site;                                                                         \
        reckon_detail_begin(&reckon_detail_site, RECKON_DETAIL_IS_LITERAL(name), name);                                \
    } while (0)

#define RECKON_END()                                                                                                   \
    do {                                                                                                               \
        if (RECKON_DETAIL_AWAKE())                                                                                     \
            reckon_end();                                                                                              \
    } while (0)

#ifdef __cplusplus
#define RECKON_DETAIL_DOUBLE(value) static_cast<double>(value)
#else
#define RECKON_DETAIL_DOUBLE(value) ((double)(value))
#endif

#define RECKON_COUNTER(name, value)                                                                                    \
    do {                                                                                                               \
        static reckon_site reckon_detail_site;                                                                         \
        reckon_detail_counter(&reckon_detail_site, RECKON_DETAIL_IS_LITERAL(name), name, RECKON_DETAIL_DOUBLE(value)); \
    } while (0)

#define RECKON_RUN(scope) reckon_run(scope)

#ifdef __cplusplus

class reckon_detail_scope {
public:
    explicit reckon_detail_scope(int begun)
        : m_begun(begun) {}
    ~reckon_detail_scope() {
        if (m_begun)
            reckon_end();
    }
    reckon_detail_scope(const reckon_detail_scope&) = delete;
    reckon_detail_scope& operator=(const reckon_detail_scope&) = delete;

private:
    int m_begun;
};

#define RECKON_DETAIL_JOIN(prefix, number) prefix##number
#define RECKON_DETAIL_SCOPE(name, number)                                                                              \
    static reckon_site RECKON_DETAIL_JOIN(reckon_detail_site_, number);                                                \
    const reckon_detail_scope RECKON_DETAIL_JOIN(reckon_detail_scope_, number)(                                        \
        reckon_detail_begin(&RECKON_DETAIL_JOIN(reckon_detail_site_, number), RECKON_DETAIL_IS_LITERAL(name), name))
/* The line, not __COUNTER__, so that an inline function has the same sites in every file that includes it. */
#define RECKON_SCOPE(name) RECKON_DETAIL_SCOPE(name, __LINE__)

#endif /* __cplusplus */
#endif /* RECKON_DISABLE */

/* NOLINTEND(readability-identifier-naming) */

#endif
