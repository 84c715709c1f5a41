// Runs Halide JIT pipelines in ways that Halide's profiler does not survive by itself. The tests build it against each
// Halide. usage: halide_calls threads|nested|errors|bounds|fork|mixed|export|release
#if __has_include(<Halide.h>)

#include <Halide.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <thread>

namespace {

using Halide::Buffer;
using Halide::Func;

Func makePipeline(const std::string& name, int seed) {
    const Halide::Var x("x");
    const Halide::Var y("y");
    Func inner(name + "_inner");
    Func outer(name);
    inner(x, y) = x * seed + y;
    outer(x, y) = inner(x, y) + inner(x + 1, y);
    inner.compute_at(outer, y);
    return outer;
}

int run(Func& pipeline, int calls) {
    Buffer<int> out(1024, 256);
    for (int call = 0; call < calls; ++call)
        pipeline.realize(out);
    return out(5, 7);
}

void runAtOnce(std::vector<Func> pipelines) {
    std::vector<std::thread> threads;
    threads.reserve(pipelines.size());
    for (Func& pipeline : pipelines)
        threads.emplace_back([&pipeline] { run(pipeline, 500); });
    for (std::thread& thread : threads)
        thread.join();
}

void discard(Halide::JITUserContext* /*context*/, const char* /*text*/) {}

void nested() {
    static Func inside = makePipeline("inside", 2);
    const Halide::Var x("x");
    Func printing("printing");
    printing(x) = Halide::print(x);
    printing.jit_handlers().custom_print = [](auto*, const char*) { std::printf("%d\n", run(inside, 1)); };
    printing.realize({3});
}

void errors() {
    const Halide::Var x("x");
    Halide::Param<int> limit("limit");
    Func failing("failing");
    failing(x) = Halide::require(x < limit, x, "too large");
    limit.set(1);
    try {
        failing.realize({8});
    } catch (const Halide::Error& error) {
        std::puts(error.what());
    }
}

// The pipeline is gone before the next one runs.
void bounds() {
    const Halide::Var x("x");
    Halide::ImageParam input(Halide::Int(32), 1, "input");
    Func shifted("shifted");
    shifted(x) = input(x + 4);
    shifted.infer_input_bounds({8});
    std::printf("%d\n", input.get().min(0));
}

void forkOften(Func& pipeline) {
    run(pipeline, 1);
    for (int child = 0; child < 50; ++child) {
        if (fork() == 0)
            _exit(run(pipeline, 1));
        int status = 0;
        wait(&status);
        std::printf("%d ", status);
    }
}

// Only the second pipeline has the profiler by the program's wish.
void mixed(Func& plain) {
    plain.compile_jit();
    Func wished = makePipeline("wished", 3);
    wished.jit_handlers().custom_print = discard;
    wished.compile_jit(Halide::get_jit_target_from_environment().with_feature(Halide::Target::Profile));
    runAtOnce({plain, wished});
}

} // namespace

int main(int /*count*/, char** words) {
    const std::string task = words[1];
    Func last = makePipeline("last", 1);
    if (task == "threads") {
        runAtOnce({makePipeline("a", 2), makePipeline("b", 3), makePipeline("c", 4), makePipeline("d", 5)});
    } else if (task == "nested") {
        nested();
    } else if (task == "errors") {
        errors();
    } else if (task == "bounds") {
        bounds();
    } else if (task == "fork") {
        forkOften(last);
    } else if (task == "mixed") {
        mixed(last);
    } else if (task == "export") {
        const Halide::Target target = Halide::get_jit_target_from_environment();
        std::puts(target.to_string().c_str());
        last.compile_to_lowered_stmt("last.stmt", {}, Halide::Text, target);
    } else if (task == "release") {
        Func first = makePipeline("first", 2);
        run(first, 1);
        Halide::Internal::JITSharedRuntime::release_all();
    }
    std::printf("%d\n", run(last, 5));
}

#endif
