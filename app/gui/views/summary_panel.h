// The headline and the findings that the Overview opens with.
#pragma once

#include "core/present/summary.h"

#include <QWidget>

#include <array>

class QLabel;

namespace reckon {

class WrappedText;

class SummaryPanel : public QWidget {
public:
    SummaryPanel();

    void showSummary(const Summary& summary);

private:
    WrappedText* m_headline;
    std::array<WrappedText*, 3> m_findings{};
    QLabel* m_outsideRuns;
};

} // namespace reckon
