// How often the verdicts are wrong, on simulated timings whose truth is known. docs/compare.md quotes these figures.
#include "tests/core/tally_sides.h"
#include "tests/support/registry.h"

#include <algorithm>
#include <random>

using namespace reckon;
using namespace reckon::test;

namespace {

struct Scenario {
    std::size_t names = 50;
    std::size_t units = 10;
    bool repetitions = true;
    double noise = 0.03;
    // The share of samples that are 1.5 to 3 times slower.
    double outliers = 0.05;
    // How much of one run's noise carries over into the next.
    double drift = 0;
    // Of the name "0", on the new side.
    double slowdown = 0;
    int pairs = 1000;
};

class Simulation {
public:
    explicit Simulation(const Scenario& scenario)
        : m_scenario(scenario) {}

    // The share of pairs for which `holds` does.
    double shareOf(bool (*holds)(const Comparison&)) {
        int count = 0;
        for (int pair = 0; pair < m_scenario.pairs; ++pair) {
            std::vector<double> times(m_scenario.names);
            for (double& time : times)
                time = std::pow(10, uniform(5, 7));
            const TallySide base = draw(times);
            times.front() *= 1 + m_scenario.slowdown;
            count += holds(compareSides(base, draw(times))) ? 1 : 0;
        }
        const double share = static_cast<double>(count) / m_scenario.pairs;
        qInfo("%.1f%% of %d pairs", 100 * share, m_scenario.pairs);
        return share;
    }

private:
    double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(m_random); }

    TallySide draw(const std::vector<double>& times) {
        TallySide side{.runs = std::vector<std::vector<Timed>>(m_scenario.units),
                       .runsPerRepetition = m_scenario.repetitions ? 1U : 0U};
        std::normal_distribution normal(0.0, m_scenario.noise);
        for (std::size_t name = 0; name < times.size(); ++name) {
            double noise = normal(m_random);
            for (std::vector<Timed>& run : side.runs) {
                noise =
                    m_scenario.drift * noise + std::sqrt(1 - m_scenario.drift * m_scenario.drift) * normal(m_random);
                const double spike = uniform(0, 1) < m_scenario.outliers ? uniform(1.5, 3) : 1;
                run.push_back({std::to_string(name), times[name] * std::exp(noise) * spike});
            }
        }
        return side;
    }

    Scenario m_scenario;
    std::mt19937_64 m_random{2026};
};

bool anyVerdict(const Comparison& comparison) {
    return comparison.overall.verdict != Verdict::Same
        || std::ranges::any_of(comparison.changes,
                               [](const Change& change) { return change.estimate.verdict != Verdict::Same; });
}

bool findsSlowdown(const Comparison& comparison) {
    return changeNamed(comparison, "0").estimate.verdict == Verdict::Slower;
}

} // namespace

class CompareSimulationTest : public QObject {
    Q_OBJECT

private slots:
    void identicalSidesRarelyGetAVerdict() { QVERIFY(Simulation({}).shareOf(anyVerdict) <= 0.05); }

    void aSlowdownOfTenPercentIsFound() { QVERIFY(Simulation({.slowdown = 0.1}).shareOf(findsSlowdown) >= 0.9); }

    void theIntervalHoldsTheTruth() {
        const auto holdsTruth = [](const Comparison& comparison) {
            const Estimate& estimate = changeNamed(comparison, "0").estimate;
            return estimate.ratioLow < 1.1 && estimate.ratioHigh > 1.1;
        };
        QVERIFY(Simulation({.names = 5, .slowdown = 0.1}).shareOf(holdsTruth) >= 0.98);
    }

    void threeRepetitionsRarelyMislead() { QVERIFY(Simulation({.units = 3}).shareOf(anyVerdict) <= 0.05); }

    void fiveRepetitionsRarelyMislead() { QVERIFY(Simulation({.units = 5}).shareOf(anyVerdict) <= 0.05); }

    void fiveRepetitionsFindALargerSlowdown() {
        QVERIFY(Simulation({.units = 5, .slowdown = 0.25, .pairs = 500}).shareOf(findsSlowdown) >= 0.8);
    }

    void aNoisyMachineRarelyMisleads() { QVERIFY(Simulation({.units = 4, .noise = 0.3}).shareOf(anyVerdict) <= 0.05); }

    void runsThatDriftTogetherRarelyMislead() {
        QVERIFY(Simulation({.names = 10, .units = 100, .repetitions = false, .drift = 0.8, .pairs = 400})
                    .shareOf(anyVerdict)
                <= 0.05);
    }
};

RECKON_TEST(CompareSimulationTest)
#include "compare_simulation_test.moc"
