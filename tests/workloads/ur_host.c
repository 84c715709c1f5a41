/* Runs the program in the library that it is given, which stays out of the global scope as Python's modules do. */
#include <dlfcn.h>

int main(int argc, char** argv) {
    int (*runProgram)(void) = 0;
    *(void**)&runProgram = dlsym(dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL), "runProgram");
    return runProgram();
}
