/* Has a span inside malloc(), which libreckon itself reaches while it starts up. */
#include <reckon/reckon.h>

#include <malloc.h>

void* malloc(size_t size) {
    RECKON_BEGIN("malloc");
    void* memory = memalign(16, size);
    RECKON_END();
    return memory;
}

int main(void) {
    void* (*volatile allocate)(size_t) = malloc;
    return allocate(1) == NULL;
}
