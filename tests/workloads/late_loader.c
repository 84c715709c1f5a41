/* Twice loads the plugin that it is given, runs it on two threads and unloads it. */
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

int main(int argc, char** argv) {
    for (int round = 0; round < 2; ++round) {
        void* plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
        if (!plugin)
            return 1;
        void* (*run)(void*) = (void* (*)(void*))dlsym(plugin, "runPlugin");
        pthread_t thread;
        if (pthread_create(&thread, NULL, run, NULL) != 0)
            return 1;
        run(NULL);
        pthread_join(thread, NULL);
        dlclose(plugin);
    }
    return 0;
}
