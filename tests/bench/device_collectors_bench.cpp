// What the OpenCL and Unified Runtime collectors add to a launch, and to the wall time of real work.
#include "tests/bench/bench.h"
#include "tests/support/paths.h"
#include "tests/support/sandbox.h"

#include <QDir>
#include <QFile>
#include <QStandardPaths>

#include <algorithm>
#include <csignal>
#include <memory>

namespace reckon::bench {
namespace {

constexpr int pairs = 30;

// A workload that stays up, since starting a runtime takes far longer than what is measured. Between its turns it is
// stopped, and its recorder with it, so that they take nothing from the others.
class Subject {
public:
    explicit Subject(const std::string& program)
        : m_program({program}) {
        warmUp();
    }

    Subject(const std::string& program, const std::string& method, const std::string& capture)
        : m_program({"env", "RECKON_UR_METHOD=" + method, test::programPath("reckon"), "run", "--", program}) {
        m_program.ask("time-single");
        m_recorder = std::make_unique<test::Child>(
            test::Words{test::programPath("reckon"), "attach", std::to_string(m_program.pid()), "-o", capture});
        test::waitUntil("the recorder has attached", [&] { return QFile::exists(QString::fromStdString(capture)); });
        warmUp();
    }

    double ask(const std::string& step) {
        send(SIGCONT);
        const double answer = std::stod(m_program.ask(step));
        send(SIGSTOP);
        return answer;
    }

    // Throws unless the recorder saw device work and kept all of it.
    void finish() {
        send(SIGCONT);
        m_program.finish();
        const std::string summary = m_recorder->finish().err;
        if (summary.find("device spans") == std::string::npos || summary.find("warning") != std::string::npos)
            throw std::runtime_error("the recording is not whole: " + summary);
    }

private:
    // Enough launches to have been once round a ring, whose first pass costs page faults.
    void warmUp() {
        for (int round = 0; round < 40; ++round)
            ask("time-batched");
    }

    void send(int signal) const {
        m_program.signal(signal);
        if (m_recorder)
            m_recorder->signal(signal);
    }

    test::Child m_program;
    std::unique_ptr<test::Child> m_recorder;
};

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// Medians over the pairs, in nanoseconds for each launch.
struct Difference {
    double alone;
    double added;
    double percent;
};

Difference compare(Subject& alone, Subject& other, const std::string& step) {
    std::vector<double> bases;
    std::vector<double> added;
    std::vector<double> percents;
    for (int pair = 0; pair < pairs; ++pair) {
        const bool aloneFirst = pair % 2 == 0;
        const double first = (aloneFirst ? alone : other).ask(step);
        const double second = (aloneFirst ? other : alone).ask(step);
        bases.push_back(aloneFirst ? first : second);
        added.push_back(aloneFirst ? second - first : first - second);
        percents.push_back(100 * added.back() / bases.back());
    }
    return {median(bases), median(added), median(percents)};
}

void measure(Bench& bench, const std::string& name, const std::string& program, bool withXpti) {
    const test::Sandbox box;
    Subject alone(program);
    Subject control(program);
    Subject recorded(program, "preload", box.path("recorded.rkn"));
    std::optional<Subject> traced;
    if (withXpti)
        traced.emplace(program, "xpti", box.path("traced.rkn"));

    for (const auto& [step, pattern] : {std::pair{"time-batched", "100 to a wait"}, {"time-single", "each awaited"}}) {
        const std::string what = name + ", empty launches, " + pattern + ": µs on the submitting thread";
        const Difference cost = compare(alone, recorded, step);
        bench.note(what + " unrecorded", cost.alone / 1000);
        bench.atMost(what + " added", cost.added / 1000, std::max(3.0, 0.3 * cost.alone / 1000));
        bench.note(what + " added in the control", compare(alone, control, step).added / 1000);
        if (traced)
            bench.note(what + " added through XPTI", compare(alone, *traced, step).added / 1000);
    }

    const std::string rounds = "rounds " + std::to_string(static_cast<long>(alone.ask("calibrate")));
    for (Subject* subject : {&alone, &control, &recorded})
        subject->ask(rounds);
    const Difference wall = compare(alone, recorded, "time-busy");
    bench.note(name + ", long kernels: ms each", wall.alone / 1e6);
    bench.atMost(name + ", long kernels: % more wall time", wall.percent, 3);
    bench.note(name + ", long kernels: % more wall time in the control", compare(alone, control, "time-busy").percent);
    recorded.finish();
    if (traced)
        traced->finish();
}

void openCl(Bench& bench) {
    const std::string program = test::workloadPath("opencl_steps");
    const bool runs = QFile::exists(QString::fromStdString(program)) && test::Child({program}).finish().status == 0;
    if (runs)
        measure(bench, "OpenCL", program, false);
    else
        bench.note("OpenCL skipped: no CPU device; ./dev test installs one", 0);
}

void sycl(Bench& bench) {
    const QString cache = qEnvironmentVariable(
        "RECKON_CACHE", QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/reckon");
    if (const QString program = QDir(cache).filePath("runtimes/sycl_steps"); QFile::exists(program))
        measure(bench, "SYCL", program.toStdString(), true);
    else
        bench.note("SYCL skipped: ./dev test --runtimes builds its workload", 0);
}

} // namespace

RECKON_BENCH("opencl", openCl)
RECKON_BENCH("sycl", sycl)

} // namespace reckon::bench
