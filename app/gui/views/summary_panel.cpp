#include "app/gui/views/summary_panel.h"

#include "app/gui/theme/text.h"
#include "app/gui/widgets/parts.h"

namespace reckon {

SummaryPanel::SummaryPanel()
    : m_headline(new WrappedText(tr("Headline")))
    , m_findings(new WrappedText(tr("Findings")))
    , m_outsideRuns(mutedLabel()) {
    QFont large = font();
    large.setPointSizeF(large.pointSizeF() * 1.3);
    large.setBold(true);
    m_headline->setFont(large);
    m_outsideRuns->setWordWrap(true);
    QVBoxLayout* column = flushColumn(this);
    column->setSpacing(6);
    column->addWidget(m_headline);
    column->addWidget(m_findings);
    column->addWidget(m_outsideRuns);
}

void SummaryPanel::showSummary(const Summary& summary) {
    m_headline->showText(displayText(summary.headline));
    QStringList findings;
    for (const Finding& finding : summary.findings)
        findings << QString("%1.  %2").arg(findings.size() + 1).arg(displayText(finding.text));
    m_findings->showText(findings.join('\n'));
    m_outsideRuns->setText(toQString(summary.outsideRuns));
    m_outsideRuns->setVisible(!summary.outsideRuns.empty());
}

} // namespace reckon
