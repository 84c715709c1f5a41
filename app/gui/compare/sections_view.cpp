#include "app/gui/compare/sections_view.h"

#include "app/gui/compare/report_grid.h"
#include "app/gui/theme/text.h"
#include "app/gui/widgets/parts.h"
#include "app/gui/widgets/plot.h"
#include "core/model/units.h"
#include "core/report/comparison_grids.h"

#include <QScrollArea>

namespace reckon {
namespace {

// Every section and paragraph is a widget. What lies beyond these is counted, and is in the exports.
constexpr std::size_t mostSections = 24;
constexpr std::size_t mostParagraphs = 100;
constexpr std::size_t mostCharted = 24;
constexpr std::size_t allRows = std::numeric_limits<std::size_t>::max();
constexpr int rowsBeforeScrolling = 14;

struct Section {
    QString heading;
    // Explains the section, in a muted colour.
    QString note;
    QStringList paragraphs;
    std::shared_ptr<const Grid> table;
    std::optional<Chart> chart;
};

using Sections = std::vector<Section>;

Section tableSection(QString heading, QString note, Grid table, const QString& whyEmpty) {
    if (table.rows.empty())
        return {std::move(heading), whyEmpty};
    return {std::move(heading), std::move(note), {}, std::make_shared<const Grid>(std::move(table))};
}

QString leftOutNote(std::size_t count, std::string_view noun) {
    return QObject::tr("File > Export has %1.").arg(toQString(formatCount(static_cast<std::int64_t>(count), noun)));
}

Sections detailSections(const Comparison& comparison) {
    Sections sections{
        tableSection(QObject::tr("Metrics that moved"), {}, metricGrid(comparison, allRows), QObject::tr("None."))};
    for (const AccountChange& account : comparison.accounts) {
        if (sections.size() > mostSections) {
            sections.push_back({{}, leftOutNote(comparison.accounts.size() - mostSections, "more account")});
            break;
        }
        sections.push_back(tableSection(
            displayText(accountTitle(comparison, account)),
            QObject::tr("Plain means per run. The parts and the unattributed time add up to what was measured."),
            accountGrid(account), {}));
    }
    return sections;
}

Section warningSection(QString heading, const std::vector<ComparisonWarning>& warnings, bool withSide) {
    Section section{std::move(heading), warnings.empty() ? QObject::tr("None.") : QString()};
    for (const ComparisonWarning& entry : std::span(warnings).first(std::min(warnings.size(), mostParagraphs))) {
        const std::string place = warningPlace(entry, withSide);
        std::string text =
            (place.empty() ? "" : place + ": ") + entry.warning.message + " [" + entry.warning.code + "]";
        std::ranges::replace(text, '\n', ' ');
        section.paragraphs << displayText(text);
    }
    if (warnings.size() > mostParagraphs)
        section.note = leftOutNote(warnings.size() - mostParagraphs, "more warning");
    return section;
}

Sections warningSections(const Comparison& comparison) {
    return {warningSection(QObject::tr("Before you trust the figures"), comparison.warnings, true),
            warningSection(QObject::tr("New warnings"), comparison.newWarnings, false),
            warningSection(QObject::tr("Fixed warnings"), comparison.fixedWarnings, false)};
}

Chart groupChart(const OverlapStudy& study) {
    using Shape = ChartSeries::Shape;
    ChartSeries together{Shape::Bars, {Fill::Kind::Accent}, "Together"};
    ChartSeries sums{Shape::Dashes, {Fill::Kind::Text}, "Sum of members"};
    ChartSeries longest{Shape::Rings, {Fill::Kind::Text}, "Longest member"};
    Chart chart;
    QStringList descriptions;
    for (const OverlapGroup& group : std::span(study.groups).first(std::min(study.groups.size(), mostCharted))) {
        const auto x = static_cast<double>(chart.targets.size() + 1);
        chart.targets.emplace_back(x, group.time);
        together.add(x, group.time);
        if (group.sum && group.maximum) {
            sums.add(x, *group.sum);
            longest.add(x, *group.maximum);
        }
        chart.top = std::max({chart.top, group.time, group.sum.value_or(0)});
        descriptions << QObject::tr("%1\nTogether: %2\nSum of members: %3\nLongest member: %4")
                            .arg(displayText(group.name), toQString(formatDuration(group.time)),
                                 toQString(formatDuration(group.sum)), toQString(formatDuration(group.maximum)));
    }
    chart.series = {together, sums, longest};
    chart.label = [](int x) { return QString::number(x); };
    chart.describe = [descriptions](std::size_t target) { return descriptions[static_cast<qsizetype>(target)]; };
    return chart;
}

Sections overlapSections(const Comparison& comparison) {
    Sections sections;
    const std::size_t shown = std::min(comparison.overlap.size(), mostSections / 4);
    for (const OverlapStudy& study : std::span(comparison.overlap).first(shown)) {
        const QString scope = displayText(comparison.scopes[study.scope].name);
        const QString prefix = comparison.overlap.size() > 1 ? scope + ": " : "";
        sections.push_back(tableSection(QObject::tr("Isolated against concurrent in %1").arg(scope), {},
                                        overlapTotalsGrid(study), {}));
        sections.back().paragraphs << displayText(study.conclusion);
        sections.push_back(tableSection(
            prefix + QObject::tr("What to tune"),
            QObject::tr("An op that is hidden runs in the shadow of a longer one, so tuning it gains little."),
            overlapOpGrid(study, allRows), QObject::tr("No op was timed.")));
        sections.push_back(tableSection(prefix + QObject::tr("Groups"),
                                        QObject::tr("Without overlap a group takes the sum of its members' isolated "
                                                    "times, and with full overlap only the longest."),
                                        overlapGroupGrid(study, allRows), QObject::tr("No ops ran together.")));
        if (!study.groups.empty())
            sections.back().chart = groupChart(study);
        sections.push_back(tableSection(prefix + QObject::tr("Controls"),
                                        QObject::tr("These ran alone on both sides, so their times should agree."),
                                        overlapControlGrid(study, allRows),
                                        QObject::tr("No op ran alone on both sides.")));
    }
    if (shown < comparison.overlap.size())
        sections.push_back({{}, leftOutNote(comparison.overlap.size() - shown, "more scope")});
    return sections;
}

QWidget* pageOf(const Sections& sections) {
    auto* page = new QWidget;
    page->setBackgroundRole(QPalette::Base);
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(14, 0, 14, 10);
    const auto addText = [column](QLabel* label) {
        label->setWordWrap(true);
        label->setMinimumWidth(1);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        if (label->text().isEmpty())
            delete label;
        else
            column->addWidget(label);
    };
    for (const Section& section : sections) {
        column->addSpacing(12);
        addText(headingLabel(section.heading));
        addText(mutedLabel(section.note));
        for (const QString& paragraph : section.paragraphs)
            addText(plainLabel(paragraph));
        if (section.chart) {
            auto* plot = new Plot(section.heading);
            plot->setChart(*section.chart);
            plot->setFixedHeight(11 * page->fontMetrics().height());
            column->addWidget(plot);
        }
        if (section.table) {
            auto* grid = new ReportGrid(section.heading);
            grid->setFitsRows(rowsBeforeScrolling);
            grid->setEmptyText(QObject::tr("No name matches the search."));
            grid->setMaximumWidth(static_cast<int>(section.table->columns.size() + 3) * 7
                                  * page->fontMetrics().height());
            grid->setTable(section.table);
            column->addWidget(grid);
        }
    }
    column->addStretch();
    return page;
}

} // namespace

SectionsView::SectionsView(Topic topic)
    : m_topic(topic)
    , m_area(scrollInside(this, new QWidget)) {
    m_area->setFocusPolicy(Qt::StrongFocus);
    setFocusProxy(m_area);
}

QWidget* SectionsView::content() {
    return m_area->widget();
}

void SectionsView::refresh() {
    const auto work = [compared = comparison(), topic = m_topic] {
        if (topic == Topic::Details)
            return detailSections(*compared);
        return topic == Topic::Warnings ? warningSections(*compared) : overlapSections(*compared);
    };
    m_job.start(work, [this](const Sections& sections) {
        m_area->setWidget(pageOf(sections));
        setSearchText(m_searchText);
    });
}

void SectionsView::setSearchText(const QString& text) {
    m_searchText = text;
    for (ReportGrid* grid : findChildren<ReportGrid*>())
        grid->setFilter(text);
}

} // namespace reckon
