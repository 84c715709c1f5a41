/* Pairs the calls of NVTX's payload extension with plain ones, and with each other. */
#if __has_include(<nvtx3/nvToolsExtPayload.h>)

#include <nvtx3/nvToolsExtPayload.h>

static void push(nvtxDomainHandle_t domain, const char* name) {
    const nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                              .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                              .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                              .message.ascii = name};
    nvtxDomainRangePushEx(domain, &attributes);
}

int main(void) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("app");
    const nvtxPayloadData_t payload = {NVTX_TYPE_PAYLOAD_SCHEMA_RAW, 4, "data"};
    push(domain, "outer");
    nvtxRangePushPayload(domain, &payload, 1);
    nvtxDomainRangePop(domain);
    push(domain, "first");
    nvtxRangePopPayload(domain, &payload, 1);
    push(domain, "second");
    nvtxDomainRangePop(domain);
    nvtxDomainRangePop(domain);
    nvtxRangeEndPayload(domain, nvtxRangeStartPayload(domain, &payload, 1), &payload, 1);
    return 0;
}

#endif
