// Recordings from a real GPU, set against what the runtimes' own profilers saw of the same programs.
#include "tests/support/profiles.h"
#include "tests/support/registry.h"

#include <map>

using namespace reckon;
using namespace reckon::test;

namespace {

struct Calls {
    std::int64_t count = 0;
    Nanos time = 0;
};

// Of the device's names for which `keyOf` gives a key, over all runs.
std::map<std::string, Calls> deviceCalls(const std::string& file, std::string (*keyOf)(const Row&)) {
    std::map<std::string, Calls> calls;
    for (const Row& row : buildTable(Slice(loadData("h100/" + file))).rows) {
        if (const std::string key = keyOf(row); row.domain == Domain::Device && !key.empty()) {
            calls[key].count += row.count.value();
            calls[key].time += row.sum.value();
        }
    }
    return calls;
}

} // namespace

class GpuCapturesTest : public QObject {
    Q_OBJECT

private slots:
    void cudaKernelsAreThoseThatPyTorchsProfilerSaw() {
        const auto kernel = [](const Row& row) { return row.name.starts_with("Mem") ? "" : row.label; };
        const auto recorded = deviceCalls("cuda_pytorch.rkn", kernel);
        const auto profiled = deviceCalls("kineto_pytorch.json.gz", kernel);
        QCOMPARE(recorded.size(), 15U);
        QCOMPARE(profiled.size(), 15U);
        for (const auto& [label, calls] : profiled) {
            QCOMPARE(recorded.at(label).count, calls.count);
            QVERIFY2(std::abs(recorded.at(label).time - calls.time) < calls.time / 20, label.c_str());
        }
    }

    void theStepsOfATrainingLoopAreFound() {
        const SharedProfile profile = loadData("h100/cuda_pytorch.rkn");
        QCOMPARE(profile->runs.size(), 12U);
        QVERIFY(profile->summaries[0].warmup());
        QCOMPARE(rowOf(profile, "Memcpy DtoH").countPerRun, 1.0);
    }

    void vulkanDispatchesAreThoseThatGgmlLogged() {
        const auto product = [](const Row& row) -> std::string {
            return row.name.starts_with("mul_mat") || row.name.starts_with("MUL_MAT") ? "product" : "";
        };
        QCOMPARE(deviceCalls("vulkan_llama_isolated.rkn", product).at("product").count,
                 deviceCalls("ggml_llama.log", product).at("product").count);
    }
};

RECKON_TEST(GpuCapturesTest)
#include "gpu_captures_test.moc"
