/* Carries NVTX annotations and knows nothing of Reckon. With an argument, it names things, then waits for a line. */
#if __has_include(<nvtx3/nvToolsExt.h>)

#include <nvtx3/nvToolsExt.h>

#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static void* endRange(void* range) {
    nvtxRangeEnd(*(nvtxRangeId_t*)range);
    return NULL;
}

int main(int argc, char** argv) {
    (void)argv;
    nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), "trainer");
    nvtxDomainHandle_t io = nvtxDomainCreateA("io");
    nvtxDomainNameCategoryA(io, 3, "disk");
    nvtxEventAttributes_t load = {.version = NVTX_VERSION,
                                  .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                  .category = 3,
                                  .payloadType = NVTX_PAYLOAD_TYPE_INT64,
                                  .payload.llValue = -7,
                                  .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                  .message.registered = nvtxDomainRegisterStringA(io, "load")};
    if (argc > 1) {
        puts("ready");
        fflush(stdout);
        getchar();
    }

    nvtxRangePushA("epoch");
    nvtxRangePushW(L"gr\u00f6\u00dfe");
    nvtxMarkA("checkpoint");
    nvtxRangePop();
    /* These two overlap without nesting, as ranges of different domains may. */
    nvtxDomainRangePushEx(io, &load);
    usleep(1000);
    nvtxRangePop();
    usleep(1000);
    nvtxDomainRangePop(io);
    nvtxRangePop();

    nvtxRangeId_t range = nvtxRangeStartA("transfer");
    pthread_t thread;
    return pthread_create(&thread, NULL, endRange, &range) != 0 || pthread_join(thread, NULL) != 0;
}

#endif
