// A program on the stand-in for CUDA. usage: cuda_steps steps|lose|serve
#include <reckon/reckon.h>

#include <iostream>
#include <string>

extern "C" {
void standInStart();
bool standInIsProfiling();
void standInSlowLookUp();
void standInStep();
void standInLoseWork();
}

int main(int count, char** words) {
    const std::string task = count > 1 ? words[1] : "steps";
    standInStart();
    standInSlowLookUp();
    if (task == "lose")
        standInLoseWork();
    for (int step = 0; task == "steps" && step < 50; ++step) {
        RECKON_RUN("steps");
        RECKON_SCOPE("step");
        standInStep();
    }
    for (std::string line; task == "serve" && std::getline(std::cin, line);) {
        if (line == "step")
            standInStep();
        std::cout << (standInIsProfiling() ? "on" : "off") << std::endl;
    }
}
