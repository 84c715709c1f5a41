// The views of a comparison that read like a page of a report: metrics and accounts, warnings, and overlap.
#pragma once

#include "app/gui/compare/compare_view.h"
#include "app/gui/jobs/job.h"

class QScrollArea;

namespace reckon {

class SectionsView : public CompareView {
    Q_OBJECT

public:
    enum class Topic : std::uint8_t { Details, Warnings, Overlap };

    explicit SectionsView(Topic topic);

    void setSearchText(const QString& text) override;
    QWidget* content() override;

private:
    void refresh() override;

    Topic m_topic;
    QScrollArea* m_area;
    QString m_searchText;
    Job m_job;
};

} // namespace reckon
