/* Opens the OpenCL loader, fills a buffer 100 times, and closes the loader again. It does that twice. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define CL(function) ((__typeof__(function)*)dlsym(loader, #function))

static int useOpenCl(void* loader) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (CL(clGetPlatformIDs)(1, &platform, NULL) || CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return -1;
    cl_context context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CL(clCreateCommandQueueWithProperties)(context, device, NULL, NULL);
    cl_mem buffer = CL(clCreateBuffer)(context, 0, sizeof(int), NULL, NULL);
    int value = 0;
    for (int number = 1; number <= 100; ++number)
        CL(clEnqueueFillBuffer)(queue, buffer, &number, sizeof number, 0, sizeof number, 0, NULL, NULL);
    CL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
    /* Nobody waits for this one, so the collector's thread has to read it after the loader is closed. */
    CL(clEnqueueMarkerWithWaitList)(queue, 0, NULL, NULL);
    CL(clReleaseMemObject)(buffer);
    CL(clReleaseCommandQueue)(queue);
    CL(clReleaseContext)(context);
    return value;
}

int main(void) {
    for (int round = 0; round < 2; ++round) {
        void* loader = dlopen("libOpenCL.so.1", RTLD_NOW);
        printf("%d\n", useOpenCl(loader));
        dlclose(loader);
        usleep(50000);
    }
    return 0;
}
