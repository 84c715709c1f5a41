// The CUDA collector on a GPU, with the real CUPTI. Only `./dev test --gpu` runs it.
#include "tests/collectors/recorded.h"

using namespace reckon;
using namespace reckon::test;

namespace {

const std::string scramble = "_Z8scramblePjj";
const std::string spin = "_Z4spinm";

Words steps(Words names = {}) {
    names.insert(names.begin(), workloadPath("cuda_gpu_steps"));
    return names;
}

} // namespace

class CudaGpuTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        if (!onGpu() || !QFile::exists(QString::fromStdString(steps().front())))
            QSKIP("needs ./dev test --gpu, nvcc and an NVIDIA GPU");
    }

    void recordsEveryCommandOnceAndChangesNoResult() {
        const Sandbox box;
        const Words command = steps({"mixed", "graph", "mixed"});
        const Outcome outcome = box.record(command);
        VERIFY_STATUS(outcome, 0);
        QCOMPARE(outcome.out, Child(command).finish().out);
        const SharedProfile profile = box.capture();
        const std::vector<std::tuple<std::string, std::size_t, std::string>> expected{{scramble, 6, "cudaLaunchKernel"},
                                                                                      {spin, 2, "cudaLaunchKernel"},
                                                                                      {"Memcpy HtoD", 2, "cudaMemcpy"},
                                                                                      {"Memcpy DtoH", 3, "cudaMemcpy"},
                                                                                      {"Memset", 4, "cudaMemsetAsync"}};
        for (const auto& [name, count, firstCall] : expected) {
            QCOMPARE(spansNamed(*profile, name).size(), count);
            QCOMPARE(launcherOf(*profile, spansNamed(*profile, name).at(0)), firstCall);
        }
        QCOMPARE(profile->links.size(), 17);
        QCOMPARE(launcherOf(*profile, spansNamed(*profile, scramble).at(1)), "cudaGraphLaunch");
        QCOMPARE(parentOf(*profile, spansNamed(*profile, "cudaMemsetAsync").at(0)), "step");
        VERIFY_CONTAINS(argumentText(*profile, spansNamed(*profile, scramble).at(0)), "grid=32x1x1 block=128x1x1");
    }

    void agreesWithTheProgramsOwnClocks() {
        const Sandbox box;
        const Outcome outcome = box.record(steps({"profiled"}));
        const SharedProfile profile = box.capture();
        const Nanos length = rangeOf(*profile, spansNamed(*profile, spin).at(0)).length();
        QCOMPARE_GE(length, 4'995'000);
        QCOMPARE_LE(length, std::stoll(outcome.out));
    }

    void placesWorkBetweenItsLaunchAndTheWait() {
        const Sandbox box;
        box.record(steps({"awaited"}));
        const SharedProfile profile = box.capture();
        const auto kernels = spansNamed(*profile, spin);
        const auto launches = spansNamed(*profile, "cudaLaunchKernel");
        const auto waits = spansNamed(*profile, "cudaDeviceSynchronize");
        QVERIFY(kernels.size() == 500 && launches.size() == 500 && waits.size() == 500);
        const Nanos error = profile->calibrations.at(0).mapping.value().errorBound;
        for (std::size_t index = 0; index < kernels.size(); ++index) {
            QCOMPARE_GE(rangeOf(*profile, kernels[index]).start + error, rangeOf(*profile, launches[index]).start);
            QCOMPARE_LE(rangeOf(*profile, kernels[index]).end - error, rangeOf(*profile, waits[index]).end);
        }
    }

    void keepsUpWithTwoThreadsThatOnlyLaunch() {
        const Sandbox box;
        box.record(steps({"flood"}));
        const SharedProfile profile = box.capture();
        QCOMPARE(finishedSpans(*profile, spin), 400'000);
        QCOMPARE(profile->links.size(), 400'001);
    }

    void keepsTheWorkBeforeAReset() {
        const Sandbox box;
        QCOMPARE(box.record(steps({"mixed", "reset"})).status, 0);
        QCOMPARE(box.capture()->links.size(), 5);
    }

    void wakesOnEachAttach() {
        const Sandbox box;
        Child program({programPath("reckon"), "run", "--", steps().front()});
        const std::string result = program.ask("mixed");
        for (int round = 0; round < 3; ++round) {
            const SharedProfile profile = whileAttached(box, program, [&] {
                waitUntil("work has arrived",
                          [&] { return program.ask("mixed") != result || box.spansStored(spin) > 0; });
            });
            QCOMPARE(launcherOf(*profile, spansNamed(*profile, spin).back()), "cudaLaunchKernel");
            QCOMPARE(program.ask("mixed"), result);
        }
        QCOMPARE(program.finish().status, 0);
    }
};

RECKON_TEST(CudaGpuTest)
#include "cuda_gpu_test.moc"
