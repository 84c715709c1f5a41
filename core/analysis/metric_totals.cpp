#include "core/analysis/metric_totals.h"

#include <algorithm>
#include <cmath>

namespace reckon {

const MetricResult* findMetric(const std::vector<MetricResult>& results, MetricId metric) {
    const auto found = std::ranges::find(results, metric, &MetricResult::metric);
    return found == results.end() ? nullptr : &*found;
}

void MetricTotals::add(const Catalog& catalog, RunId run, const std::vector<MetricValue>& values) {
    const auto metricOf = [](const Total& total) { return total.sum.metric; };
    // Values mostly come in the order of their metrics, which spares the search.
    auto next = m_totals.begin();
    for (const MetricValue& value : values) {
        const bool isNext = next != m_totals.end() && metricOf(*next) == value.metric;
        const auto total = isNext ? next : std::ranges::lower_bound(m_totals, value.metric, {}, metricOf);
        if (total == m_totals.end() || metricOf(*total) != value.metric) {
            next = m_totals.insert(total, {value, run}) + 1;
            continue;
        }
        next = total + 1;
        const MetricRule rule = catalog.metrics[value.metric].rule;
        MetricValue& sum = total->sum;
        sum.value = rule == MetricRule::Maximum ? std::max(sum.value, value.value) : sum.value + value.value;
        if (rule != MetricRule::SharedRatio || total->lastRun != run)
            sum.weight += value.weight;
        sum.upperBound |= value.upperBound;
        total->lastRun = run;
    }
}

void MetricTotals::absorb(const Catalog& catalog, const MetricTotals& other) {
    for (const auto& [sum, lastRun] : other.m_totals)
        add(catalog, lastRun, {sum});
}

std::vector<MetricResult> MetricTotals::results(const Catalog& catalog, std::int64_t iterations) const {
    std::vector<MetricResult> results;
    for (const auto& [sum, lastRun] : m_totals) {
        const MetricRule rule = catalog.metrics[sum.metric].rule;
        long double divisor = 1;
        if (rule == MetricRule::PerRun)
            divisor = static_cast<long double>(iterations);
        else if (rule == MetricRule::Ratio || rule == MetricRule::SharedRatio)
            divisor = sum.weight;
        if (divisor > 0 && std::isfinite(sum.value / divisor))
            results.push_back({sum.value / divisor, sum.metric, sum.upperBound});
    }
    return results;
}

} // namespace reckon
