/* Records from C, before, in and after main(). */
#include <reckon/reckon.h>

#include <stdlib.h>

__attribute__((constructor)) static void beforeMain(void) {
    RECKON_BEGIN("constructor");
    RECKON_END();
}

__attribute__((destructor)) static void afterMain(void) {
    RECKON_BEGIN("destructor");
    RECKON_END();
}

static void atExit(void) {
    RECKON_BEGIN("atexit");
    RECKON_END();
}

int main(void) {
    RECKON_RUN("once");
    RECKON_BEGIN("main");
    RECKON_COUNTER("answer", 42);
    RECKON_END();
    return atexit(atExit);
}
