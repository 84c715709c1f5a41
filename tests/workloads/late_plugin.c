/* The only part of late_loader that knows libreckon. */
#include <reckon/reckon.h>

void* runPlugin(void* unused) {
    RECKON_BEGIN("plugin");
    RECKON_END();
    return unused;
}
