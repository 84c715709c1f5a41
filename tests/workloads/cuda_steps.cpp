// A program on the stand-in for CUDA.
// usage: cuda_steps steps|lose|serve|_exit|exec|kill|hold|foreign-buffer|profile|subscribe|profile-unseen
#include <cupti_activity.h>
#include <dlfcn.h>
#include <reckon/reckon.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <iostream>
#include <string>

extern "C" {
void standInStart();
bool standInIsProfiling();
bool standInHasSubscriber();
void standInSlowLookUp();
void standInStep();
int standInHoldBuffers();
void standInReturnBuffer(uint8_t* buffer, size_t size);
void standInLoseWork();
}

namespace {

alignas(8) std::array<uint8_t, 65'536> ownBuffer;
int ownKernels = 0;

void lend(uint8_t** buffer, size_t* size, size_t* maxRecords) {
    *buffer = ownBuffer.data();
    *size = ownBuffer.size();
    *maxRecords = 0;
}

// Counts the kernels whose times are on the profiler's own clock.
void count(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*size*/, size_t validSize) {
    for (CUpti_Activity* record = nullptr; cuptiActivityGetNextRecord(buffer, validSize, &record) == CUPTI_SUCCESS;) {
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            ownKernels += reinterpret_cast<CUpti_ActivityKernel4*>(record)->start > 1'600'000'000'000'000'000 ? 1 : 0;
    }
}

// What a newer torch.profiler does: it does not subscribe. Prints how many of one step's three kernels it got.
void profileOneStep(decltype(&cuptiActivityRegisterCallbacks) registerCallbacks) {
    registerCallbacks(lend, count);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    standInStep();
    cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cuptiActivityFlushAll(0);
    std::cout << ownKernels << std::endl;
}

void serve() {
    for (std::string line; std::getline(std::cin, line);) {
        if (line == "step")
            standInStep();
        if (line == "mark") {
            RECKON_SCOPE("mark");
        }
        if (line == "register")
            cuptiActivityRegisterCallbacks(lend, count);
        std::cout << (standInIsProfiling() ? "on" : "off") << std::endl;
    }
}

void afterOneStep(const std::string& task) {
    standInStep();
    if (task == "_exit") {
        _exit(0);
    } else if (task == "exec") {
        execlp("echo", "echo", "one", "two", nullptr);
    } else if (task == "kill") {
        raise(SIGKILL);
    } else if (task == "hold") {
        std::cout << standInHoldBuffers() << std::endl;
    } else if (task == "foreign-buffer") {
        standInReturnBuffer(ownBuffer.data(), ownBuffer.size());
        while (reckon_session() != 0 && standInHasSubscriber())
            usleep(1000);
        std::cout << (standInIsProfiling() ? "on" : "off") << std::endl;
    } else if (task == "profile") {
        profileOneStep(cuptiActivityRegisterCallbacks);
    } else if (task == "subscribe") {
        CUpti_SubscriberHandle handle = nullptr;
        std::cout << cuptiSubscribe(&handle, [](auto...) {}, nullptr) << std::endl;
    } else if (task == "profile-unseen") {
        void* function = dlsym(dlopen("libcupti_stand_in.so", RTLD_NOW), "cuptiActivityRegisterCallbacks");
        profileOneStep(reinterpret_cast<decltype(&cuptiActivityRegisterCallbacks)>(function));
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::string task = argc > 1 ? argv[1] : "steps";
    standInStart();
    standInSlowLookUp();
    if (task == "lose") {
        standInLoseWork();
    } else if (task == "serve") {
        serve();
    } else if (task == "steps") {
        for (int step = 0; step < 50; ++step) {
            RECKON_RUN("steps");
            RECKON_SCOPE("step");
            standInStep();
        }
    } else {
        afterOneStep(task);
    }
}
